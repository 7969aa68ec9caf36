/**
 * @file Formats numbers and selects messages in the page's language. A port of the Python module decoding.formatting.
 */

export const lang = document.documentElement.lang;

/** Returns the Spanish or the English message, according to `lang`. @param {string} es @param {string} en */
export const translate = (es, en) => (lang === "es" ? es : en);

/** @type {Record<string, Intl.NumberFormat>} */
const formatters = {};

/**
 * Formats `value` with `digits` decimals. It uses the English locale and then replaces the separators, because the
 * Spanish locale's output differs between browsers.
 * @param {number} value @param {"decimal" | "percent"} style
 */
export function formatNumber(value, digits = 0, style = "decimal") {
	formatters[style + digits] ??= new Intl.NumberFormat("en", {
		style,
		minimumFractionDigits: digits,
		maximumFractionDigits: digits,
		signDisplay: "negative",
		useGrouping: lang === "es" ? "min2" : "always",
	});
	const text = formatters[style + digits].format(Number.isInteger(value) ? value : removeRoundingError(value));
	return localizeDecimalSeparator(
		text.replaceAll(",", translate("\u202f", ",")).replace("%", translate("\u00a0%", "%")),
	);
}

/**
 * Formats `fraction` as a percentage. A value that would round to 0% or 100% gives "<0.1%" or ">99.9%".
 * @param {number} fraction @returns {string}
 */
export function formatPercent(fraction) {
	fraction = removeRoundingError(fraction);
	if (fraction > 0 && fraction < 0.0005) return `<${formatPercent(0.001)}`;
	if (fraction >= 0.9995 && fraction < 1) return `>${formatPercent(0.999)}`;
	return formatNumber(fraction, 1, "percent");
}

/**
 * Formats `value` without rounding or digit grouping, with the decimal separator of `lang`.
 * @param {number | string} value
 */
export const localizeDecimalSeparator = (value) =>
	`${value}`.replace(".", translate(",", ".")).replace(/^-/, "−").replace("Infinity", "∞");

/** Rounds to 12 significant digits, beyond which Python's and JavaScript's results may differ. @param {number} value */
const removeRoundingError = (value) => Number(value.toPrecision(12));
