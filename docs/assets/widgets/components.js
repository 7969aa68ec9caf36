/**
 * @file The sliders, tables and metric views of the articles' widgets and of the lab (the interactive sampling page).
 */

import { createElement, createMetricView, createSlider, setText } from "../shared/dom.js";
import { formatPercent, localizeDecimalSeparator, translate } from "../shared/format.js";

/** Returns the integers from 1 to `length`, each divided by `scale`. @param {number} length */
const createRange = (length, scale = 1) => Array.from({ length }, (_, i) => (i + 1) / scale);

export const OFF_LABEL = translate("sin recorte", "off");
export const GREEDY_LABEL = translate("Voraz", "Greedy");
export const PROBABILITY_LABEL = translate("Probabilidad", "Probability");
export const SAMPLER_STEP_TITLES = {
	temperature: translate("Temperatura", "Temperature"),
	topK: "Top-k",
	topP: "Top-p",
	minP: "Min-p",
};
/** The value at each slider position. Null disables that sampler step. */
export const SLIDER_VALUES = {
	temperature: createRange(60, 20),
	topK: [...createRange(10), 15, 20, 30, 40, 50, 70, 100, 150, 200, 300, 500, 700, 1000],
	topP: [...createRange(99, 100), null],
	minP: [null, ...createRange(100, 100)],
};

/**
 * Creates the slider of a sampling parameter. A value that is not in `SLIDER_VALUES` selects the nearest position.
 * @param {Store} store @param {StepName} key
 */
export function createParameterSlider(store, key) {
	let values = SLIDER_VALUES[key];
	const slider = createSlider(SAMPLER_STEP_TITLES[key], (index) => store.setState({ [key]: values[index] }));
	store.subscribe(({ state }) => {
		if (key === "topK") values = [...SLIDER_VALUES.topK.filter((topK) => topK < state.logits.length), null];
		const parameterValue = state[key];
		const noOpValue = { temperature: 1, topK: state.logits.length, topP: 1, minP: 0 }[key];
		// Without the cap, rounding would make all distances to a value such as 1e300 equal.
		const target = Math.min(parameterValue ?? noOpValue, 1e9);
		const distances = values.map((value) => Math.abs((value ?? noOpValue) - target));
		const index = distances.indexOf(Math.min(...distances));
		slider.render(
			index,
			values.length - 1,
			parameterValue === null ? OFF_LABEL : localizeDecimalSeparator(parameterValue),
		);
		slider.input.disabled = state.greedy;
	});
	return slider;
}

/**
 * Creates a table with a row for each candidate, which shows its probability before and after a step as two bars.
 * @param {string} ariaLabel @param {string[]} headers
 */
export function createBarTable(ariaLabel, headers) {
	const headerCells = [translate("Candidato", "Candidate"), ...headers].map((text) => createElement("th", {}, text));
	const node = createElement("table", { className: "widget-bars", ariaLabel });
	node.createTHead().append(createElement("tr", {}, ...headerCells));
	const body = node.createTBody();

	return {
		node,
		body,
		/**
		 * @param {{labels: string[], topTokenMask?: boolean[]}} rows One item for each row.
		 * @param {number[]} probsBefore The lengths of the background bars.
		 * @param {number[]} probsAfter The lengths of the foreground bars, and the values of the first data column.
		 * @param {string[][]} columns The text of any further columns.
		 */
		render({ labels, topTokenMask = [] }, probsBefore, probsAfter, ...columns) {
			while (body.rows.length > labels.length) body.deleteRow(-1);
			for (const [i, label] of labels.entries()) {
				if (!body.rows[i])
					body.insertRow().append(createElement("th", { scope: "row" }), ...headers.map(() => createElement("td")));
				const row = body.rows[i];
				const probText = probsAfter[i] ? formatPercent(probsAfter[i]) : translate("fuera", "out");
				const texts = [label, probText, ...columns.map((column) => column[i])];
				for (const [j, text] of texts.entries()) setText(row.cells[j], text);
				row.classList.toggle("widget-masked-token", !probsAfter[i]);
				row.classList.toggle("widget-top-token", Boolean(topTokenMask[i]));
				row.style.setProperty("--input-prob", probsBefore[i].toFixed(4));
				row.style.setProperty("--output-prob", probsAfter[i].toFixed(4));
			}
		},
	};
}

/**
 * Creates two metric views: the probability that a sample is correct, and that two samples are equal.
 * @param {Store} store
 */
export function createAccuracyMetrics(store) {
	const accuracy = createMetricView("solid-line", translate("Un sorteo acierta", "A draw is right"));
	const agreement = createMetricView("dashed-line", translate("Dos sorteos coinciden", "Two draws agree"));
	store.subscribe(({ state, ranking, finalDistribution, computeAccuracy }) => {
		accuracy.render(state.correctTokenId === null ? "?" : formatPercent(computeAccuracy(finalDistribution)));
		agreement.render(formatPercent(ranking.computeCollisionProb(finalDistribution)));
	});
	return createElement("div", { role: "status", className: "widget-metrics" }, accuracy.node, agreement.node);
}
