// The home page's widget (interactive figure): a temperature slider, and a model's next-token probabilities for one
// prompt in two languages. The build precomputes the probabilities, so the browser downloads no logits.

import { createElement, createSlider, loadStylesheet } from "../shared/dom.js";
import { localizeDecimalSeparator, translate } from "../shared/format.js";
import { createBarTable, PROBABILITY_LABEL, SAMPLER_STEP_TITLES } from "./components.js";

/** @param {TemperatureSweep} sweep */
export async function createWidget({ temperatures, answers, prompts }) {
	await loadStylesheet("widgets/home");
	const baselineIndex = temperatures.indexOf(1);
	const labels = [`${answers[0]} ✓`, `${answers[1]} ✗`, translate("Los demás", "All others")];
	const tables = prompts.map(({ text }) => createBarTable(text, [PROBABILITY_LABEL]));
	const slider = createSlider(SAMPLER_STEP_TITLES.temperature, renderTemperature);

	/** @param {number} index An index into `temperatures`. */
	function renderTemperature(index) {
		slider.render(index, temperatures.length - 1, localizeDecimalSeparator(temperatures[index]));
		for (const [i, { probsByTemperature }] of prompts.entries()) {
			const [correctProb, incorrectProb] = probsByTemperature[baselineIndex];
			const topTokenMask = [correctProb > incorrectProb, incorrectProb > correctProb, false];
			tables[i].render({ labels, topTokenMask }, probsByTemperature[baselineIndex], probsByTemperature[index]);
		}
	}

	renderTemperature(baselineIndex);
	const hint = createElement("span", {}, translate("← Arrastra para enfriar", "← Drag to cool"));
	const legend = createElement("span", {}, translate("En tenue, T = 1", "Faint bars: T = 1"));
	const controls = createElement("div", {}, slider.node, createElement("p", "footer widget-note", hint, legend));
	const panels = prompts.map(({ text, lang }, i) =>
		createElement("div", {}, createElement("p", { lang }, `${text}…`), tables[i].node),
	);
	return createElement("div", "root", controls, ...panels);
}
