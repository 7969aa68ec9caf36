// An editable row (name, logit, remove button) for each visible candidate. Edits set `state.pinnedTokenIds`, so that
// rows are not reordered during editing.

import { createButton, createElement } from "../../shared/dom.js";
import { localizeDecimalSeparator, translate } from "../../shared/format.js";
import { getDefaultName, MAX_ROW_COUNT } from "../state.js";
import {
	concatCandidates,
	escapeWhitespace,
	getLabel,
	padNames,
	remapTokenId,
	unescapeWhitespace,
} from "./candidates.js";
import { bindField } from "./fields.js";
import { limits } from "./limits.js";
import { parseCandidates } from "./parsing/list.js";
import { parseLogitCells, validateLogits } from "./parsing/logits.js";
import { validateName } from "./parsing/values.js";

/** @param {State} state @param {number[]} visibleTokenIds @param {number} removedTokenId @returns {Partial<State>} */
function getChangesForRemoval(state, visibleTokenIds, removedTokenId) {
	/** @param {number} tokenId */
	const shiftTokenId = (tokenId) => (tokenId > removedTokenId ? tokenId - 1 : tokenId);
	return {
		logits: state.logits.toSpliced(removedTokenId, 1),
		names: state.names.toSpliced(removedTokenId, 1),
		correctTokenId:
			state.correctTokenId === null || state.correctTokenId === removedTokenId
				? null
				: shiftTokenId(state.correctTokenId),
		pinnedTokenIds: visibleTokenIds.filter((tokenId) => tokenId !== removedTokenId).map(shiftTokenId),
	};
}

/**
 * Returns the state changes that append the candidates in `text`, which was pasted in the row of `tokenId`.
 * If that row is the last one and has no name and a logit of 0, it is replaced.
 * @param {State} state @param {number[]} visibleTokenIds @param {number} tokenId @param {string} text
 */
function getChangesForAppend(state, visibleTokenIds, tokenId, text) {
	const isEmptyRow = tokenId === state.logits.length - 1 && !state.names[tokenId] && state.logits[tokenId] === 0;
	const keptCount = isEmptyRow ? tokenId : state.logits.length;
	const keptCandidates = { logits: state.logits.slice(0, keptCount), names: state.names };
	const { logits, names } = concatCandidates(keptCandidates, parseCandidates(text));
	const newTokenIds = [...logits.keys()].slice(keptCount, keptCount + MAX_ROW_COUNT);
	return { logits: validateLogits(logits), names, pinnedTokenIds: [...visibleTokenIds, ...newTokenIds] };
}

/** Returns whether a finite logit remains after removing `tokenId`. @param {State} state @param {number} tokenId */
const isRemovable = ({ logits }, tokenId) =>
	logits.some((logit, otherTokenId) => otherTokenId !== tokenId && logit > -Infinity);

/** @param {LabStore} store @param {number} rowIndex @param {() => void} onRemove */
function createCandidateRow(store, rowIndex, onRemove) {
	const { state } = store;
	/** @type {number[]} */
	let visibleTokenIds = [];
	let tokenId = 0;
	let lastRenderKey = "";

	const nameInput = createElement("input");
	const logitInput = createElement("input");
	const removeButton = createElement("button", {}, "×");
	const node = createElement("div", "candidate-row", nameInput, logitInput, removeButton);
	store.subscribe((view) => {
		visibleTokenIds = view.visibleTokenIds;
		const isUnused = Boolean(state.prompt) || rowIndex >= visibleTokenIds.length;
		if (node.hidden !== isUnused) node.hidden = isUnused;
		if (isUnused) return;
		tokenId = visibleTokenIds[rowIndex];
		removeButton.disabled = !isRemovable(state, tokenId);
		const label = getLabel(state, tokenId);
		const fallbackName = state.names[tokenId] ? getDefaultName(tokenId) : label;
		if (lastRenderKey === `${fallbackName} ${label}`) return;
		lastRenderKey = `${fallbackName} ${label}`;
		nameInput.placeholder = fallbackName;
		nameInput.ariaLabel = translate("Nombre de ", "Name of ") + fallbackName;
		logitInput.ariaLabel = translate("Puntuación de ", "Score of ") + label;
		removeButton.ariaLabel = translate("Quitar ", "Remove ") + label;
	});

	// A field's pending edit is submitted on blur, between pointerdown and click, and may assign another candidate to
	// this row.
	/** @type {{candidates: Candidates, tokenId: number} | null} */
	let pointerDownTarget = null;
	removeButton.onpointerdown = () => {
		pointerDownTarget = { candidates: { logits: state.logits, names: state.names }, tokenId };
	};
	removeButton.onclick = (event) => {
		// The second click of a double click would remove the row that has moved under the pointer.
		if (event.detail > 1) return;
		const isPointerClick = event.detail > 0;
		const removedTokenId =
			pointerDownTarget && isPointerClick
				? remapTokenId(pointerDownTarget.candidates, pointerDownTarget.tokenId, state)
				: tokenId;
		pointerDownTarget = null;
		if (removedTokenId === null || !isRemovable(state, removedTokenId)) return;
		store.setState(getChangesForRemoval(state, visibleTokenIds, removedTokenId));
		onRemove();
	};

	/** @type {Parser} */
	const parsePastedCells = (text) => getChangesForAppend(state, visibleTokenIds, tokenId, text);
	const nameField = bindField(store, `names ${rowIndex}`, nameInput, {
		getText: () => escapeWhitespace(state.names[tokenId] ?? ""),
		parse(text) {
			return { names: padNames(state).with(tokenId, validateName(unescapeWhitespace(text.trimEnd()))) };
		},
		parsePastedCells,
	});
	const logitField = bindField(store, `logits ${rowIndex}`, logitInput, {
		getText: () => localizeDecimalSeparator(state.logits[tokenId] ?? ""),
		parse: (text) => ({
			logits: parseLogitCells(state.logits.map(localizeDecimalSeparator).with(tokenId, text)),
			pinnedTokenIds: visibleTokenIds,
		}),
		parsePastedCells,
	});
	node.append(createElement("div", "messages", nameField.errorMessage, logitField.errorMessage));
	return { node, nameInput, hints: [nameField.hint, logitField.hint] };
}

/** Creates the candidate rows (`node`), and a `footer` with their buttons and hints. @param {LabStore} store */
export function createCandidateRows(store) {
	const { state } = store;
	/** @type {ReturnType<typeof createCandidateRow>[]} */
	const rows = [];
	/** @type {number[]} */
	let visibleTokenIds = [];

	const addButton = createButton(translate("Añadir candidato", "Add a candidate"), () => {
		const tokenId = state.logits.length;
		const names = state.names.length ? [...state.names, ""] : [];
		store.setState({ logits: [...state.logits, 0], names, pinnedTokenIds: [...visibleTokenIds, tokenId] });
		rows[visibleTokenIds.indexOf(tokenId)].nameInput.focus();
	});
	const focusAddButton = () => addButton.focus({ preventScroll: true });
	const sortButton = createButton(translate("Ver los más probables", "Show the likeliest"), () => {
		// Setting the same candidates resets `pinnedTokenIds`, and clears the errors of rows that are about to be
		// reordered.
		store.setState({ logits: state.logits, names: state.names });
		focusAddButton();
	});
	const node = createElement("div");
	// The hints go in the footer, because a hint between two rows would shift the rows below it.
	const hintContainer = createElement("div");

	store.subscribe((view) => {
		visibleTokenIds = view.visibleTokenIds;
		// A new row subscribes to the store, so the current notification loop also renders it.
		while (!state.prompt && rows.length < visibleTokenIds.length) {
			const row = createCandidateRow(store, rows.length, focusAddButton);
			rows.push(row);
			node.append(row.node);
			hintContainer.append(...row.hints);
		}
		const maxNameLength = `${Math.max(...view.labels.slice(0, visibleTokenIds.length).map(({ length }) => length))}`;
		node.style.setProperty("--name-length", maxNameLength);
		addButton.hidden = Boolean(state.prompt) || state.logits.length === limits.maxCandidateCount;
		sortButton.hidden = !view.exceedsMaxRowCount || !state.pinnedTokenIds.length;
	});
	return { node, footer: createElement("div", {}, createElement("div", "row", addButton, sortButton), hintContainer) };
}
