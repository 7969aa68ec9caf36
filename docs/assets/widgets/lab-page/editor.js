// The logits editor: a textarea with the candidate list, and a row for each visible candidate.

import { createButton, createElement, setText } from "../../shared/dom.js";
import { formatNumber, translate } from "../../shared/format.js";
import { areArraysEqual } from "./candidates.js";
import { bindField, createErrorMessage } from "./fields.js";
import { formatCandidates } from "./parsing/list.js";
import { bindListPaste, parseListOrResponse } from "./paste.js";
import { createCandidateRows } from "./rows.js";

const TITLE = translate("Puntuaciones (logits)", "Scores (logits)");

/** @param {ViewModel} view */
function describeVisibleRows({ state, visibleTokenIds, hiddenTokenCount }) {
	const totalCount = formatNumber(state.logits.length);
	if (hiddenTokenCount && state.pinnedTokenIds.length) {
		const visibleCount = formatNumber(visibleTokenIds.length);
		return translate(
			`Ves ${visibleCount} de ${totalCount} candidatos.`,
			`Showing ${visibleCount} of ${totalCount} candidates.`,
		);
	}
	if (hiddenTokenCount)
		return translate(`Los más probables de ${totalCount} candidatos.`, `The likeliest of ${totalCount} candidates.`);
	if (state.names.some(Boolean)) return "";
	return translate("Pulsa una letra para darle nombre.", "Press a letter to give it a name.");
}

/** Creates rows for the logits of a recorded prompt, which cannot be edited. @param {ViewModel} view */
function createReadOnlyRows({ state, visibleTokenIds, labels }) {
	if (!state.prompt) return [];
	return visibleTokenIds.map((tokenId, i) =>
		createElement("p", {}, createElement("b", {}, labels[i]), formatNumber(state.logits[tokenId], 2)),
	);
}

/** @param {LabStore} store */
export function createLogitsCard(store) {
	const { state } = store;
	const textarea = createElement("textarea", {
		ariaLabel: TITLE,
		placeholder: translate("O pega las tuyas", "Or paste your own"),
	});
	// On focus, browsers scroll only the caret into view, so the page header may cover part of the textarea.
	textarea.onkeyup = ({ key }) => {
		if (key === "Tab") textarea.scrollIntoView({ block: "nearest" });
	};
	// The textarea submits on blur, so the button only needs to take the focus.
	const okButton = createButton("OK", () => okButton.focus());
	const promptParagraph = createElement("p", "prompt-text");
	const readOnlyRows = createElement("div", "read-only-rows");
	const note = createElement("p", "note");

	let listText = "";
	/** @type {unknown[]} */
	let renderedInputs = [];
	store.subscribe((view) => {
		const { logits, names, prompt, pinnedTokenIds } = state;
		const inputs = [logits, names, pinnedTokenIds, state.correctTokenId];
		// Formatting up to a thousand logits on every slider input would be too slow.
		if (areArraysEqual(inputs, renderedInputs)) return;
		renderedInputs = inputs;
		listText = prompt ? "" : formatCandidates(state);
		textarea.rows = prompt ? 1 : 3;
		textarea.classList.toggle("widget-has-names", names.some(Boolean));
		promptParagraph.lang = prompt?.lang ?? "";
		setText(promptParagraph, prompt ? `${prompt.text}…` : "");
		readOnlyRows.replaceChildren(...createReadOnlyRows(view));
		setText(note, describeVisibleRows(view));
	});
	const { errorMessage, hint } = bindField(store, "logits", textarea, {
		getText: () => listText,
		// The textarea is empty while a recorded prompt is loaded, so submitting empty text only clears the field's error.
		parse: (text) => (state.prompt && !text.trim() ? { logits: state.logits } : parseListOrResponse(state, text)),
	});
	bindListPaste(textarea, hint);

	const rows = createCandidateRows(store);
	const header = createElement(
		"div",
		{},
		createElement("b", {}, TITLE),
		promptParagraph,
		createElement("div", "logits-editor", textarea, okButton),
	);
	header.append(errorMessage, hint, createErrorMessage(store, "names"));
	return createElement("div", "card", header, rows.node, readOnlyRows, createElement("div", {}, rows.footer, note));
}
