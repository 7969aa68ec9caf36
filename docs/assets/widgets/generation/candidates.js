/** @file A table of one generation step's candidate tokens, each with a probability bar and a button to force it. */

import { createButton, createElement, setText } from "../../shared/dom.js";
import { translate } from "../../shared/format.js";
import { createBarTable, PROBABILITY_LABEL } from "../components.js";
import { formatToken } from "../token-view.js";

const CHOOSE_LABEL = translate("Elegir", "Choose");
const CHOSEN_LABEL = translate("Elegido", "Chosen");

/** @param {string} text */
export const quoteToken = (text) => translate("«", "“") + formatToken(text).trim() + translate("»", "”");

/** @param {(candidateIndex: number) => void} onChoose */
export function createCandidateTable(onChoose) {
	const table = createBarTable(translate("Candidatos", "Candidates"), [
		PROBABILITY_LABEL,
		translate("Elección", "Choice"),
	]);
	const heading = createElement("p", { role: "status", className: "widget-step-heading" });
	const legend = translate(
		"En tenue, la probabilidad entre todos los tokens del modelo, antes de los ajustes.",
		"Faint bars: the probability among all the model's tokens, before these settings.",
	);
	/** @type {HTMLButtonElement[]} */
	const buttons = [];
	/** The candidate index of each row, by descending probability. @type {number[]} */
	let rankedIndices = [];

	/**
	 * @param {import("./tree.js").Tree} tree
	 * @param {import("./tree.js").GenerationStep} step A `chosenIndex` of -1 means that no token has been chosen yet.
	 * @param {number} stepIndex
	 */
	function renderCandidates(
		{ vocabulary, correct_token: correctToken },
		{ candidates, probs, chosenIndex },
		stepIndex,
	) {
		const tokenTexts = candidates.map(([tokenId]) => vocabulary[tokenId]);
		const modelProbs = candidates.map(([, logprob]) => Math.exp(logprob));
		rankedIndices = [...candidates.keys()].sort((first, second) => modelProbs[second] - modelProbs[first]);
		const labels = rankedIndices.map((index) => {
			const isCorrect = stepIndex === 0 && tokenTexts[index] === correctToken;
			return formatToken(tokenTexts[index]).trim() + (isCorrect ? " ✓" : "");
		});
		table.render(
			{ labels, topTokenMask: rankedIndices.map((_, rank) => rank === 0) },
			rankedIndices.map((index) => modelProbs[index]),
			rankedIndices.map((index) => probs[index]),
		);
		for (const [rank, index] of rankedIndices.entries()) {
			buttons[rank] ??= table.body.rows[rank].cells[2].appendChild(
				createButton("", () => onChoose(rankedIndices[rank])),
			);
			const buttonLabel = index === chosenIndex ? CHOSEN_LABEL : CHOOSE_LABEL;
			setText(buttons[rank], buttonLabel);
			buttons[rank].ariaLabel = `${buttonLabel} ${quoteToken(tokenTexts[index])}`;
			buttons[rank].ariaPressed = String(index === chosenIndex);
		}
		const title = translate(`Candidatos al token ${stepIndex + 1}`, `Candidates for token ${stepIndex + 1}`);
		setText(heading, chosenIndex < 0 ? title : `${title}, ${quoteToken(tokenTexts[chosenIndex])}`);
	}

	return {
		node: createElement("div", {}, heading, table.node, createElement("p", "note", legend)),
		render: renderCandidates,
	};
}
