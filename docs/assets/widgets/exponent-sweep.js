/**
 * @file The widget (interactive figure) that plots each candidate's probability against the exponent m, which is the
 * inverse temperature 1/τ.
 */

import { createButton, createCheckbox, createElement, createMetricView, createSlider } from "../shared/dom.js";
import { formatNumber, formatPercent, localizeDecimalSeparator, translate } from "../shared/format.js";
import { rankLogits } from "./decoding.js";
import { createLineChart } from "./plot.js";
import { bindProseLinks } from "./prose-links.js";

/** Round numbers that are spaced about evenly over one decade of a logarithmic axis. */
const DECADE_STEPS = [10, 11, 12, 14, 16, 18, 20, 22, 25, 28, 30, 35, 40, 45, 50, 55, 60, 70, 80, 90];
/** 10 × m at each slider position. Integers avoid rounding errors in the multiplication. */
const EXPONENTS_IN_TENTHS = [
	...Array(10).keys(),
	...[1, 10, 100].flatMap((scale) => DECADE_STEPS.map((step) => step * scale)),
	10000,
];
/** The slider's values of m: linear from 0 to 1, then logarithmic up to 1000. */
const EXPONENTS = EXPONENTS_IN_TENTHS.map((tenths) => tenths / 10);

/**
 * Maps `m` to an x coordinate. The range 0 to 1 takes 1/7 of the width, and each of the three decades takes 2/7.
 * @param {number} m
 */
const scaleX = (m) => (m < 1 ? m : 1 + 2 * Math.log10(m)) / 7;

/** @param {number} m */
function formatExponent(m) {
	if (m === 0) return "m = 0; τ → ∞";
	const tau = Number((1 / m).toPrecision(2));
	return `m = ${localizeDecimalSeparator(m)}; τ ${tau === 1 / m ? "=" : "≈"} ${localizeDecimalSeparator(tau)}`;
}

/**
 * Formats `prob` without ever showing exactly 0% or 100%, because this widget truncates no token.
 * @param {number} prob
 */
const formatClampedPercent = (prob) => formatPercent(Math.min(Math.max(prob, 1e-9), 1 - 1e-9));

/** @param {number[]} probs */
export function createWidget(probs) {
	const logits = probs.map(Math.log).sort((a, b) => b - a);
	const untiedRanking = rankLogits(logits);
	const tiedRanking = rankLogits(logits.with(1, logits[0]));
	const initialState = { m: 1, isTied: false };
	const state = { ...initialState };

	/** The CSS class of each curve, by rank. */
	const classNames = logits.map((_, i) => ["top-token", "dashed-line", "third-token"][i] ?? "other-tokens");
	const otherCount = logits.length - 3;
	const metricViews = [
		translate("El mayor", "Largest"),
		translate("El segundo", "Second"),
		translate("El tercero", "Third"),
		translate(`Los otros ${otherCount}`, `The other ${otherCount}`),
	].map((label, i) => createMetricView(classNames[i], label));
	const chart = createLineChart(
		classNames,
		[0, 1, 3, 10, 30, 100, 1000].map((m) => [scaleX(m), formatNumber(m)]),
	);
	const slider = createSlider(translate("Exponente", "Exponent"), (index) => setState({ m: EXPONENTS[index] }));
	const tieLabel = translate("Empatar los dos mayores", "Tie the top two");
	const tieCheckbox = createCheckbox(tieLabel, (isTied) => setState({ isTied }));

	/** @param {number} m */
	const computeProbs = (m) =>
		(state.isTied ? tiedRanking : untiedRanking).computeProbs({ keptCount: logits.length, temperature: 1 / m });

	/** @param {Partial<typeof initialState>} changes */
	function setState(changes) {
		const { m, isTied } = Object.assign(state, changes);
		const probsByExponent = EXPONENTS.map(computeProbs);
		chart.renderCurves(logits.map((_, i) => EXPONENTS.map((m, index) => [scaleX(m), probsByExponent[index][i]])));
		const [topProb, secondProb, thirdProb, ...otherProbs] = computeProbs(m);
		chart.renderMarker(scaleX(m), [topProb, secondProb, thirdProb]);
		const otherProbSum = otherProbs.reduce((sum, prob) => sum + prob);
		for (const [i, prob] of [topProb, secondProb, thirdProb, otherProbSum].entries())
			metricViews[i].render(formatClampedPercent(prob));
		const index = EXPONENTS.findLastIndex((exponent) => exponent <= m);
		slider.render(index, EXPONENTS.length - 1, formatExponent(m));
		tieCheckbox.input.checked = isTied;
	}

	const resetButton = createButton(translate("Reiniciar", "Reset"), () => setState(initialState));
	const node = createElement(
		"div",
		"root",
		createElement("div", { role: "status", className: "widget-metrics" }, ...metricViews.map(({ node }) => node)),
		chart.node,
		slider.node,
		createElement("p", "footer widget-secondary", tieCheckbox.node, resetButton),
	);
	bindProseLinks(node, ".", new Map([["m", "m"]]), (changes) => setState({ ...initialState, ...changes }));
	const m = Number(new URLSearchParams(location.search).get("m") ?? initialState.m);
	setState(m >= 0 && m < Infinity ? { m } : initialState);
	return node;
}
