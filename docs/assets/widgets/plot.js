/**
 * @file SVG line charts of probabilities, with a marker at one x value. Coordinates are from 0 to 1, and y points up.
 */

import { createElement, loadStylesheet } from "../shared/dom.js";
import { formatNumber } from "../shared/format.js";

await loadStylesheet("widgets/plot");

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";

/** Creates an SVG of the unit square, with one empty path for each class name. @param {string[]} classNames */
export function createSvg(...classNames) {
	const svg = document.createElementNS(SVG_NAMESPACE, "svg");
	svg.setAttribute("viewBox", "0 0 1 1");
	svg.setAttribute("preserveAspectRatio", "none");
	svg.setAttribute("aria-hidden", "true");
	for (const className of classNames)
		svg.appendChild(document.createElementNS(SVG_NAMESPACE, "path")).classList.add(`widget-${className}`);
	return svg;
}

/**
 * Sets the `d` attribute of each path of `svg` from `pathData`. Paths without an entry are cleared.
 * @param {Element} svg @param {string[]} pathData
 */
export function setPaths(svg, ...pathData) {
	for (const [i, path] of [...svg.children].entries()) path.setAttribute("d", pathData[i] ?? "");
}

/** @param {number[]} point */
const formatPoint = ([x, y]) => `${x.toFixed(4)} ${(1 - y).toFixed(4)}`;

/**
 * Returns the path data of a dot: a line of almost zero length, drawn with round caps.
 * @param {number} x @param {number} y
 */
export const createDotPath = (x, y) => `M${formatPoint([x, y])}h.0001`;

/**
 * @param {string[]} classNames One for each curve.
 * @param {[number, string][]} xTicks The x coordinate and the label of each tick.
 * @param {number} yMax The probability at the top of the chart.
 */
export function createLineChart(classNames, xTicks = [], yMax = 1) {
	const lines = createSvg(...classNames);
	const marker = createSvg("marker-line", "point");
	const yLabels = [yMax, yMax / 2, 0].map((y) => createElement("span", {}, formatNumber(y, 0, "percent")));
	const xLabels = xTicks.map(([x, text]) => createElement("i", { style: `left:${100 * x}%` }, text));
	return {
		node: createElement("div", { className: "widget-plot", ariaHidden: "true" }, ...yLabels, ...xLabels, lines, marker),
		/** @param {number[][][]} curves */
		renderCurves: (curves) => setPaths(lines, ...curves.map((points) => `M${points.map(formatPoint)}`)),
		/**
		 * Draws a vertical line at `x` with a dot at each of `ys`. An `x` outside [0, 1] hides the marker.
		 * @param {number} x @param {number[]} ys
		 */
		renderMarker(x, ys) {
			if (x < 0 || x > 1) return setPaths(marker);
			const dots = ys.map((y) => createDotPath(x, y));
			setPaths(marker, `M${formatPoint([x, 0])}V0`, dots.join(""));
		},
	};
}
