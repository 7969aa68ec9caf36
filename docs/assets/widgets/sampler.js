/**
 * @file An article's compact sampler widget (interactive figure): sliders for temperature, top-k and top-p, a selector
 * for the correct token, and the counts of seeded samples.
 * It links to the same state in the lab (the interactive sampling page).
 */

import { createButton, createCheckbox, createElement, setText } from "../shared/dom.js";
import { formatNumber, translate } from "../shared/format.js";
import {
	createAccuracyMetrics,
	createBarTable,
	createParameterSlider,
	GREEDY_LABEL,
	PROBABILITY_LABEL,
} from "./components.js";
import { createSampleCounter, generateUniforms } from "./decoding.js";
import { bindProseLinks } from "./prose-links.js";
import { createStore, getDefaultName, QUERY_KEYS } from "./state.js";

/** @param {number[]} logits */
export function createWidget(logits) {
	const store = createStore(logits);
	const { state, initialState, setState } = store;
	const resetState = () => setState({ ...initialState, correctTokenId: 1 });
	const table = createBarTable(PROBABILITY_LABEL, [PROBABILITY_LABEL, ""]);
	const countsHeader = table.node.rows[0].cells[2];
	const answerSelect = createElement("select", {
		onchange: () => setState({ correctTokenId: answerSelect.selectedIndex }),
	});
	answerSelect.append(...logits.map((_, tokenId) => new Option(getDefaultName(tokenId))));
	const greedyCheckbox = createCheckbox(GREEDY_LABEL, (greedy) => setState({ greedy }));
	const note = createElement("span", "note");
	const link = createElement("a", {}, translate("Seguir en el laboratorio →", "Carry on in the lab →"));
	store.subscribe((view) => {
		const { ranking, finalDistribution, computeRowProbs, visibleTokenIds, steps } = view;
		const countSamples = createSampleCounter(ranking.computeProbs(finalDistribution));
		const uniforms = generateUniforms(state.seed, state.sampleCount).sort();
		const counts = visibleTokenIds.map((tokenId) => formatNumber(countSamples(uniforms, tokenId)));
		table.render(view, computeRowProbs(steps[0].before), computeRowProbs(finalDistribution), counts);
		setText(countsHeader, translate(`En ${state.sampleCount} sorteos`, `In ${state.sampleCount} draws`));
		setText(note, `${translate("En tenue, T = 1. Semilla", "Faint bars: T = 1. Seed")} ${state.seed}.`);
		answerSelect.selectedIndex = Number(state.correctTokenId);
		greedyCheckbox.input.checked = state.greedy;
		link.href = `../lab/${store.getQuery()}`;
	});
	const sliders = /** @type {const} */ (["temperature", "topK", "topP"]).map(
		(key) => createParameterSlider(store, key).node,
	);
	const answerLabel = createElement("label", "toggle", translate("Respuesta correcta", "Right answer"), answerSelect);
	const seedButton = createButton(translate("Otra semilla", "Another seed"), () => setState({ seed: state.seed + 1 }));
	const node = createElement(
		"div",
		"root",
		createElement("div", "sliders", ...sliders),
		table.node,
		createAccuracyMetrics(store),
		createElement("p", "footer", answerLabel, greedyCheckbox.node),
		createElement("p", "footer widget-secondary", note, seedButton),
		createElement("p", "footer widget-secondary", link, createButton(translate("Reiniciar", "Reset"), resetState)),
	);
	const stateKeys = ["temperature", "topK", "topP", "greedy", "seed", "sampleCount", "correctTokenId"];
	const stateKeysByQueryKey = new Map(stateKeys.map((key) => [QUERY_KEYS[key] ?? key, key]));
	// The article's links to the lab update this widget instead of navigating.
	bindProseLinks(node, "../lab/", stateKeysByQueryKey, (changes) =>
		setState({ ...initialState, correctTokenId: state.correctTokenId, ...changes, greedy: Boolean(changes.greedy) }),
	);
	resetState();
	return node;
}
