// A one-line summary of the final probabilities, which is sticky on narrow screens.

import { createElement, setText } from "../../shared/dom.js";
import { formatPercent, translate } from "../../shared/format.js";
import { REFERENCE_ENGINE_NAME } from "../decoding.js";
import { formatEngineName } from "./engines.js";

/** If more tokens than this are kept, the last entry is reserved for the correct token, if any. */
const MAX_LISTED_TOKENS = 4;

/** @param {ViewModel} view */
function formatEntries({ state, labels, visibleTokenIds, computeRowProbs, finalDistribution }) {
	const probs = computeRowProbs(finalDistribution);
	const keptRowIndices = [...visibleTokenIds.keys()]
		.filter((rowIndex) => probs[rowIndex])
		.sort((a, b) => probs[b] - probs[a]);
	const shouldList = (/** @type {number} */ rowIndex, /** @type {number} */ rank) =>
		rank < MAX_LISTED_TOKENS - 1 || visibleTokenIds[rowIndex] === state.correctTokenId;
	const listedRowIndices =
		keptRowIndices.length > MAX_LISTED_TOKENS ? keptRowIndices.filter(shouldList) : keptRowIndices;
	const entryTexts = listedRowIndices.map((rowIndex) => `${labels[rowIndex]}\u00a0${formatPercent(probs[rowIndex])}`);

	const otherProb = probs.reduce((sum, prob, rowIndex) => (listedRowIndices.includes(rowIndex) ? sum : sum + prob), 0);
	if (otherProb) entryTexts.push(`${translate("el resto", "the rest")}\u00a0${formatPercent(otherProb)}`);
	return entryTexts;
}

/** @param {LabStore} store */
export function createSummary(store) {
	const title = createElement("bdi");
	// Each entry is a <bdi>, so that a right-to-left name cannot reorder the adjacent entries.
	const entryNodes = Array.from({ length: MAX_LISTED_TOKENS + 1 }, () => createElement("bdi"));
	store.subscribe((view) => {
		const { engine } = view.state;
		const engineSuffix = engine === REFERENCE_ENGINE_NAME ? "" : ` (${formatEngineName(engine)})`;
		setText(title, `${translate("Resultado", "Result")}${engineSuffix}:`);
		const entryTexts = formatEntries(view);
		for (const [i, entryNode] of entryNodes.entries()) setText(entryNode, entryTexts[i] ?? "");
	});
	return createElement(
		"p",
		{ role: "status", className: "widget-result" },
		title,
		...entryNodes.flatMap((entryNode) => [" ", entryNode]),
	);
}
