// The panel for a pasted API response: its tokens and their probabilities, and the probability mass that the selected
// position's logprobs omit. A position is the list of candidates for one generated token.

import { createElement, setText } from "../../shared/dom.js";
import { formatNumber, formatPercent, translate } from "../../shared/format.js";
import { MIN_PROB } from "../state.js";
import { createTokenView, TOKEN_LEGEND } from "../token-view.js";
import { areArraysEqual } from "./candidates.js";
import { bindPagePaste } from "./paste.js";
import { canBeLogprobs, findTokenPosition, getChangesForTokenPosition, ROUNDING_TOLERANCE } from "./positions.js";

const INSTRUCTIONS = translate(
	"Pulsa un token para ver entre qué candidatos salió.",
	"Press a token to see the candidates that it came from.",
);
const NOT_LOGPROBS_NOTE = translate(
	"Estos valores vienen como logprobs, pero no pueden serlo: hay alguno positivo, o todos son demasiado bajos. Los leo como logits, sin saber cuánto deja fuera la lista.",
	"These values are labelled as logprobs, but cannot be: some are positive, or all are too low. They are read as logits, with no telling how much the list leaves out.",
);
const RAW_LOGITS_NOTE = translate(
	"Los valores de esta respuesta no son logprobs, así que no dan la probabilidad de sus tokens.",
	"This reply’s values are not logprobs, so they do not give its tokens’ probabilities.",
);
const TEXT_MISMATCH_NOTE = translate(
	"Estos tokens no forman el texto de la respuesta: el servidor ha omitido o cambiado alguno, así que no doy su probabilidad.",
	"These tokens do not spell the reply’s text: the server left some out or listed others, so its probability is not given.",
);
const UNKNOWN_PROB_NOTE = translate(
	"El servidor no da la probabilidad de algún token, así que tampoco se sabe la del texto.",
	"The server gives no probability for some token, so that of the whole text is unknown.",
);
const POST_SAMPLING_NOTE = translate(
	"Son probabilidades posteriores a los ajustes del servidor, no las del modelo.",
	"These probabilities come after the server’s settings, and are not the model’s own.",
);
/** For a probability of "1 in N", an N of at least this value is formatted as a power of ten. */
const MIN_POWER_OF_TEN_DENOMINATOR = 1e9;

/** @param {number[]} values */
const sumValues = (values) => values.reduce((sum, value) => sum + value, 0);

/**
 * Returns exp(`logprob`), clamped so that a finite logprob never underflows to 0 and a rounded one never exceeds 1.
 * @param {number} logprob
 */
const convertToProb = (logprob) => (logprob === -Infinity ? 0 : Math.min(Math.max(Math.exp(logprob), MIN_PROB), 1));

/**
 * Formats exp(`logprob`) as "12.5%" or, below 1%, as "about 1 in 4,300" or "about 1 in 10⁴⁰".
 * @param {number} logprob
 */
function formatSequenceProb(logprob) {
	const denominator = Math.exp(-logprob);
	if (denominator <= 100) return formatPercent(convertToProb(logprob));
	const exponent = `${Math.round(-logprob / Math.LN10)}`.replace(/\d/g, (digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[Number(digit)]);
	const denominatorText =
		denominator < MIN_POWER_OF_TEN_DENOMINATOR ? formatNumber(Number(denominator.toPrecision(2))) : `10${exponent}`;
	return translate(`alrededor de 1 entre ${denominatorText}`, `about 1 in ${denominatorText}`);
}

/**
 * Returns nodes that state the probability of the completion and of its prefix up to `selectedIndex`, or the reason why
 * the probability is unknown.
 * @param {Completion} completion @param {(number | null)[] | null} logprobs @param {number} selectedIndex
 */
function describeCompletion({ matchesText, isPostSampling }, logprobs, selectedIndex) {
	if (!logprobs) return [RAW_LOGITS_NOTE];
	if (!matchesText) return [TEXT_MISMATCH_NOTE];
	if (!logprobs.every((logprob) => logprob !== null)) return [UNKNOWN_PROB_NOTE];
	const prefixProb = formatSequenceProb(sumValues(logprobs.slice(0, selectedIndex + 1)));
	const hasPrefix = selectedIndex > 0 && selectedIndex < logprobs.length - 1;
	return [
		translate("Probabilidad de este texto, token a token: ", "Probability of this text, token for token: "),
		createElement("b", {}, formatSequenceProb(sumValues(logprobs))),
		".",
		hasPrefix ? translate(` Hasta el token pulsado: ${prefixProb}.`, ` Up to the pressed token: ${prefixProb}.`) : "",
		isPostSampling ? ` ${POST_SAMPLING_NOTE}` : "",
	];
}

/** @param {LabStore} store @param {Completion} completion @param {string} title */
function createCompletionView(store, completion, title) {
	const { positions } = completion;
	const hasLogprobs = positions.every(({ logits }) => canBeLogprobs(logits));
	const logprobs = positions.map(({ sampled }) => (hasLogprobs ? (sampled?.logprob ?? null) : null));
	const tokens = positions.map(({ names, sampled }, i) => ({
		text: names[sampled?.index ?? 0],
		probability: logprobs[i] === null ? null : convertToProb(logprobs[i]),
	}));
	const tokenView = createTokenView(title, (index) => {
		// Resets `correctTokenId`, because it refers to a candidate of the previous position.
		if (positions[index].logits !== store.state.logits)
			store.setState({ ...getChangesForTokenPosition(positions[index]), correctTokenId: null });
	});
	const summary = createElement("p", "sequence-prob");
	return {
		node: createElement("div", {}, createElement("b", {}, title), tokenView.node, summary),
		/** @param {TokenPosition | undefined} selectedPosition */
		render(selectedPosition) {
			const selectedIndex = selectedPosition ? positions.indexOf(selectedPosition) : -1;
			tokenView.render(tokens, selectedIndex);
			summary.replaceChildren(...describeCompletion(completion, hasLogprobs ? logprobs : null, selectedIndex));
		},
	};
}

/** @param {LabStore} store */
function createCompletionList(store) {
	const list = createElement("div", "completions");
	const node = createElement("div", {}, list, createElement("p", "note", `${TOKEN_LEGEND} ${INSTRUCTIONS}`));
	/** @type {ReturnType<typeof createCompletionView>[]} */
	let completionViews = [];
	/** @type {unknown[]} */
	let renderedInputs = [];
	store.subscribe(({ state }) => {
		const { completions, logits, names } = state;
		if (areArraysEqual([completions, logits, names], renderedInputs)) return;
		if (completions !== renderedInputs[0]) {
			const sampledCompletions = completions.filter(({ positions }) => positions[0].sampled);
			const title = translate("Esto escribió tu modelo", "Your model wrote this");
			completionViews = sampledCompletions.map((completion, i) =>
				createCompletionView(store, completion, sampledCompletions.length > 1 ? `${title} (${i + 1})` : title),
			);
			list.replaceChildren(...completionViews.map((view) => view.node));
			node.hidden = !completionViews.length;
		}
		renderedInputs = [completions, logits, names];
		const position = findTokenPosition(completions, state);
		for (const view of completionViews) view.render(position);
	});
	return node;
}

/** @param {number} listedProb The sum of the candidates' probabilities. */
function describeUnlistedProb(listedProb) {
	if (listedProb > 1 + ROUNDING_TOLERANCE)
		return translate(
			`Suman el ${formatPercent(listedProb)}, así que no se sabe cuánto deja fuera la lista.`,
			`They add up to ${formatPercent(listedProb)}, so there is no telling how much the list leaves out.`,
		);
	if (listedProb >= 1)
		return translate("La lista no deja fuera nada apreciable.", "The list leaves out nothing measurable.");
	const unlistedPercent = formatPercent(1 - listedProb);
	return translate(
		`La lista deja fuera el ${unlistedPercent} de la probabilidad. Los pasos de abajo lo reparten entre los que están, como haría top-k.`,
		`The list leaves out ${unlistedPercent} of the probability. The steps below share that among those listed, as top-k would.`,
	);
}

/**
 * Creates an element with the label and the probability of each table row.
 * @param {ViewModel} view @param {number[]} probs @param {TokenPosition["sampled"]} [sampled]
 */
function createProbEntries({ visibleTokenIds, labels, hiddenTokenCount }, probs, sampled) {
	const rowProbs = visibleTokenIds.map((tokenId) => probs[tokenId]);
	if (hiddenTokenCount) rowProbs.push(sumValues(probs.filter((_, tokenId) => !visibleTokenIds.includes(tokenId))));
	return rowProbs.map((prob, i) => {
		const isSampled = sampled && sampled.index === visibleTokenIds[i];
		const probNode = createElement("b", {}, isSampled && sampled.logprob === null ? "?" : formatPercent(prob));
		const suffix = isSampled ? translate(" (elegido)", " (chosen)") : "";
		return createElement("span", {}, createElement("bdi", {}, labels[i]), " ", probNode, suffix);
	});
}

/**
 * Creates the list of probabilities as the server reported them, before softmax renormalises them.
 * @param {LabStore} store
 */
function createReportedProbs(store) {
	const probList = createElement("p", "reported-probs");
	const note = createElement("p", { role: "status", className: "widget-unreported-mass" });
	const node = createElement("div", {}, probList, note);
	/** @type {unknown[]} */
	let renderedInputs = [];
	store.subscribe((view) => {
		const { logits, names, pinnedTokenIds, completions, prompt } = view.state;
		const inputs = [logits, names, pinnedTokenIds, completions, view.state.correctTokenId];
		if (areArraysEqual(inputs, renderedInputs)) return;
		renderedInputs = inputs;
		const position = findTokenPosition(completions, view.state);
		// `prompt` is set if the candidates are a recorded prompt's raw logits.
		const probs = !prompt && canBeLogprobs(logits) ? logits.map(convertToProb) : null;
		// A URL encodes the values and names, but not that the values are logprobs, so this is inferred.
		const looksLikeLogprobs = probs && names.some(Boolean) && sumValues(probs) <= 1 + ROUNDING_TOLERANCE;
		node.hidden = !position && !looksLikeLogprobs;
		if (node.hidden) return;
		probList.hidden = !probs;
		setText(note, probs ? describeUnlistedProb(sumValues(probs)) : NOT_LOGPROBS_NOTE);
		if (!probs) return;
		probList.replaceChildren(
			translate("Leídas como logprobs, las puntuaciones dan:", "Read as logprobs, the scores give:"),
			...createProbEntries(view, probs, position?.sampled),
		);
	});
	return node;
}

/** @param {LabStore} store */
export function createApiResponsePanel(store) {
	const node = createElement("div", "response", createCompletionList(store), createReportedProbs(store));
	bindPagePaste(store, node);
	return node;
}
