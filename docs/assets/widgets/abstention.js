/**
 * @file The widget (interactive component) of an abstention rule: the model answers only if at least `threshold`
 * samples agree with its greedy answer. The widget plots error rate against coverage (the fraction of questions
 * answered). docs/_analysis/abstention_figure.py precomputes the data for every threshold.
 */

import {
	createButton,
	createCheckbox,
	createElement,
	createMetricView,
	createSlider,
	loadStylesheet,
	setText,
} from "../shared/dom.js";
import { formatNumber, formatPercent, localizeDecimalSeparator, translate } from "../shared/format.js";
import { createLineChart } from "./plot.js";

/**
 * @typedef {[question: string, lang: string, answer: string, agreementCount: number]} Example
 * @typedef {object} OperatingPoint The rule's results at one threshold.
 * @property {number} coverage
 * @property {number} errorRate
 * @property {[questionCount: number, example: Example | null][]} errorTypes The incorrect answers that the rule
 * accepts, then the correct answers that it rejects.
 */

/**
 * Creates a view of one error type: its question count, and an example.
 * @param {string} title
 * @param {string} countSuffix Follows the example's agreement count, as in " of 10".
 */
function createErrorTypeView(title, countSuffix) {
	const heading = createElement("b");
	const quotation = createElement("span");
	const agreement = createElement("span", "note");

	/** @param {number} questionCount @param {Example | null} example */
	function renderErrorType(questionCount, example) {
		const [question, lang, answer, agreementCount] = example ?? ["", "", "", 0];
		quotation.lang = lang;
		setText(heading, `${title}: ${questionCount}`);
		setText(quotation, example ? `${question} →\u00a0${answer}` : "");
		setText(agreement, example ? `(${agreementCount}${countSuffix})` : "");
	}
	return { node: createElement("p", "error-type", heading, quotation, " ", agreement), render: renderErrorType };
}

/**
 * Plots error rate against coverage, and labels each curve at its last point.
 * @param {OperatingPoint[][]} curves
 * @param {number[]} temperatures
 * @param {number} yMax
 */
function createErrorChart(curves, temperatures, yMax) {
	/** @type {[number, string][]} */
	const xTicks = [0, 0.5, 1].map((coverage) => [coverage, formatNumber(coverage, 0, "percent")]);
	const chart = createLineChart(["solid-line", "dashed-line"], xTicks, yMax);
	const lines = curves.map((points) => points.map(({ coverage, errorRate }) => [coverage, errorRate / yMax]));
	chart.renderCurves(lines);
	for (const [index, line] of lines.entries()) {
		const [x, y] = line[line.length - 1];
		const style = `right: ${100 * (1 - x)}%; bottom: ${100 * y}%`;
		const label = `T = ${localizeDecimalSeparator(temperatures[index])}`;
		chart.node.append(createElement("b", { className: "widget-curve-label", style }, label));
	}
	/** @param {OperatingPoint} point */
	const renderMarker = ({ coverage, errorRate }) => chart.renderMarker(coverage, [errorRate / yMax]);
	return { node: chart.node, renderMarker };
}

/**
 * @param {{defaultThreshold: number, yMax: number, temperatures: number[], curves: OperatingPoint[][]}} input
 *   `temperatures` and `curves` have two entries: the rule's default temperature, then a lower temperature.
 */
export async function createWidget({ defaultThreshold, yMax, temperatures, curves }) {
	await loadStylesheet("widgets/abstention");
	const initialState = { threshold: defaultThreshold, isLowTemperature: false };
	const state = { ...initialState };
	const [, lowTemperature] = temperatures;
	const [defaultTemperatureCurve, lowTemperatureCurve] = curves;
	const sampleCount = defaultTemperatureCurve.length - 1;
	const countSuffix = `\u00a0${translate("de", "of")}\u00a0${sampleCount}`;

	const coverageView = createMetricView("coverage", translate("respondidas", "answered"));
	const errorRateView = createMetricView("errors", translate("de ellas, erróneas", "of those are wrong"));
	const chart = createErrorChart(curves, temperatures, yMax);
	const slider = createSlider(translate("Sorteos que deben coincidir", "Draws that must agree"), (threshold) =>
		setState({ threshold }),
	);
	const checkboxLabel = `${translate("Enfriar a", "Cool to")} T = ${localizeDecimalSeparator(lowTemperature)}`;
	const checkbox = createCheckbox(checkboxLabel, (isLowTemperature) => setState({ isLowTemperature }));
	const resetButton = createButton(translate("Reiniciar", "Reset"), () => setState(initialState));
	const errorTypeViews = [
		createErrorTypeView(translate("Errores que se cuelan", "Errors that get through"), countSuffix),
		createErrorTypeView(translate("Aciertos que se pierden", "Right answers withheld"), countSuffix),
	];

	/** @param {Partial<typeof initialState>} changes */
	function setState(changes) {
		const { threshold, isLowTemperature } = Object.assign(state, changes);
		const point = (isLowTemperature ? lowTemperatureCurve : defaultTemperatureCurve)[threshold];
		chart.renderMarker(point);
		errorRateView.render(formatPercent(point.errorRate));
		coverageView.render(formatPercent(point.coverage));
		for (const [index, errorType] of point.errorTypes.entries()) errorTypeViews[index].render(...errorType);
		slider.render(threshold, sampleCount, threshold + countSuffix);
		checkbox.input.checked = isLowTemperature;
	}

	setState(initialState);
	return createElement(
		"div",
		"root",
		createElement("div", { role: "status", className: "widget-metrics" }, coverageView.node, errorRateView.node),
		createElement("p", "note", translate("Errores entre las respuestas dadas", "Errors among the answers given")),
		chart.node,
		createElement("p", "note widget-x-label", translate("Preguntas respondidas", "Questions answered")),
		slider.node,
		...errorTypeViews.map(({ node }) => node),
		createElement("p", "footer widget-secondary", checkbox.node, resetButton),
	);
}
