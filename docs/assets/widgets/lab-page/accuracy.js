// The panel that plots, against temperature, accuracy (the probability of sampling the correct token) and
// agreement (the probability that two samples are equal).

import { createElement, setText } from "../../shared/dom.js";
import { translate } from "../../shared/format.js";
import { createAccuracyMetrics, createParameterSlider, SLIDER_VALUES } from "../components.js";
import { createLineChart } from "../plot.js";
import { computeSteps } from "../state.js";
import { areArraysEqual, getLabel } from "./candidates.js";
import { createErrorMessage } from "./fields.js";
import { subscribeDebounced } from "./scheduler.js";

/** A published URL anchor. */
export const ACCURACY_PANEL_ID = "truth";
const MIN_TEMPERATURE = Math.min(...SLIDER_VALUES.temperature);
const MAX_TEMPERATURE = Math.max(...SLIDER_VALUES.temperature);

/** Maps `temperature` to the chart's x coordinate, from 0 to 1. @param {number} temperature */
const scaleX = (temperature) => (temperature - MIN_TEMPERATURE) / (MAX_TEMPERATURE - MIN_TEMPERATURE);

/** @param {ViewModel} view @param {number[]} accuracyCurve The accuracy at each slider temperature. */
function describeTemperatureEffect(
	{ state, ranking: { sortedLogits }, finalDistribution, computeAccuracy },
	accuracyCurve,
) {
	if (state.correctTokenId === null)
		return translate(
			"Marca uno como verdadero: el modelo no se enterará.",
			"Mark one as true: the model will never know.",
		);
	const accuracy = computeAccuracy(finalDistribution);
	if (accuracyCurve.every((prob) => prob === accuracy))
		return accuracy
			? translate(
					"Con estos ajustes, la temperatura no cambia nada.",
					"With these settings, the temperature changes nothing.",
				)
			: translate(
					"El verdadero queda fuera, y mover la temperatura aquí no lo recupera.",
					"The true one is out, and no temperature here brings it back.",
				);
	if (state.logits[state.correctTokenId] < sortedLogits[0])
		return accuracy
			? translate(
					"El líder es falso: si enfrías lo bastante, el error se vuelve seguro.",
					"The leader is wrong: enough cooling makes the error certain.",
				)
			: translate(
					"El verdadero ha quedado fuera: el error ya es seguro.",
					"The true one has been cut: the error is already certain.",
				);
	if (sortedLogits[1] === sortedLogits[0])
		return translate(
			"Empata en cabeza: enfriar no deshace el empate.",
			"It is tied for the lead: cooling does not break the tie.",
		);
	if (finalDistribution.keptCount === 1)
		return translate(
			"Solo queda el verdadero: ya acierta siempre.",
			"Only the true one is left: it is always right already.",
		);
	return translate(
		"El líder es verdadero, así que enfriar ayuda. Marca otro y compara.",
		"The leader is right, so cooling helps. Mark another and compare.",
	);
}

/**
 * Returns null (no selection), followed by the token ids that can be selected as correct. For a recorded prompt, tokens
 * without text in `prompt.tokens` are omitted.
 * @param {ViewModel} view
 */
function getSelectableTokenIds({ state, ranking }) {
	const { logits, prompt } = state;
	const tokenIds = prompt ? ranking.sortedTokenIds.filter((tokenId) => tokenId in prompt.tokens) : logits.keys();
	return [...new Set([null, ...tokenIds, state.correctTokenId])];
}

/** @param {LabStore} store */
function createCorrectTokenSelect(store) {
	/** The token id of each <option>. @type {(number | null)[]} */
	let tokenIds = [];
	/** @type {unknown[]} */
	let renderedInputs = [];
	const select = createElement("select", {
		onchange: () => store.setState({ correctTokenId: tokenIds[select.selectedIndex] }),
	});
	store.subscribe((view) => {
		const { state } = view;
		const inputs = [state.logits, state.names];
		if (!areArraysEqual(inputs, renderedInputs) || !tokenIds.includes(state.correctTokenId)) {
			renderedInputs = inputs;
			tokenIds = getSelectableTokenIds(view);
			const labels = tokenIds.map((tokenId) =>
				tokenId === null ? translate("Ninguno", "None") : getLabel(state, tokenId),
			);
			select.replaceChildren(...labels.map((label) => new Option(label)));
		}
		if (tokenIds[select.selectedIndex] !== state.correctTokenId)
			select.selectedIndex = tokenIds.indexOf(state.correctTokenId);
	});
	return createElement("label", "field", translate("¿Cuál es verdadero?", "Which is true?"), select);
}

/**
 * Returns the function that computes each curve: agreement and, if `state.correctTokenId` is set, accuracy.
 * @param {ViewModel} view
 */
const getMetricFunctions = ({ state, ranking, computeAccuracy }) =>
	state.correctTokenId === null ? [ranking.computeCollisionProb] : [ranking.computeCollisionProb, computeAccuracy];

/** @param {LabStore} store */
export function createAccuracyPanel(store) {
	const chart = createLineChart(["dashed-line", "solid-line"]);
	const note = createElement("p", "accuracy-note");

	store.subscribe((view) => {
		const { state, finalDistribution } = view;
		const metricValues = getMetricFunctions(view).map((metric) => metric(finalDistribution));
		// Greedy mode has no temperature, so x = -1 hides the marker.
		chart.renderMarker(state.greedy ? -1 : scaleX(state.temperature), metricValues);
	});
	subscribeDebounced(store, chart.node, (view) => {
		const finalDistributions = SLIDER_VALUES.temperature.map(
			(temperature) => computeSteps(view.ranking, { ...view.state, temperature })[3].after,
		);
		const curves = getMetricFunctions(view).map((metric) => finalDistributions.map(metric));
		chart.renderCurves(curves.map((curve) => curve.map((y, i) => [scaleX(SLIDER_VALUES.temperature[i]), y])));
		setText(note, describeTemperatureEffect(view, curves[1]));
	});
	return createElement(
		"section",
		{ id: ACCURACY_PANEL_ID, className: "widget-accuracy-panel" },
		createElement("h2", {}, translate("Repetirse no es acertar", "Repeating is not being right")),
		createElement("div", "row", createCorrectTokenSelect(store)),
		createErrorMessage(store, "correctTokenId"),
		createAccuracyMetrics(store),
		chart.node,
		createParameterSlider(store, "temperature").node,
		note,
	);
}
