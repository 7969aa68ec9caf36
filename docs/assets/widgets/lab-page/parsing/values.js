// Parses single numbers and settings from user input. Invalid text throws a ParseError that states the cause.

import { formatNumber, lang, translate } from "../../../shared/format.js";
import { ENGINES } from "../../decoding.js";
import { limits } from "../limits.js";

/** A number that appears to have the page language's thousands separator: "1.000" in Spanish, "-12,500" in English. */
const LOCALE_THOUSANDS_PATTERN = lang === "es" ? /^\D?[1-9]\d{0,2}\.\d{3}$/ : /^\D?[1-9]\d{0,2},\d{3}$/;
/** Digits in groups of three, with any separator: "1 000", "1.234,5" or "1'000". */
export const GROUPED_DIGITS_PATTERN = /^[-+]?\d{1,3}([\s.,']\d{3})+([.,]\d+)?$/;
/** "-inf", "-Infinity" or "-∞". */
const MINUS_INFINITY_PATTERN = /^-(inf|infinity|∞)$/i;
/** The characters of "-1.5e+3". `Number` alone would also accept "0x10". */
const DECIMAL_CHARACTERS_PATTERN = /^[\d.,e+-]+$/i;
/** "10000", "10,000" or "10 000". */
const INTEGER_PATTERN = /^(\d+|[1-9]\d{0,2}([.,\s]\d{3})+)$/;
const MAX_EXCERPT_LENGTH = 24;

/** An input error whose message is user-facing, in the page's language. */
export class ParseError extends Error {}

/**
 * Truncates `text` to at most `maxLength` code points, including a final "…" if it was longer.
 * @param {string} text @param {number} maxLength
 */
export function truncateText(text, maxLength) {
	const characters = [...text];
	return characters.length > maxLength ? `${characters.slice(0, maxLength - 1).join("")}…` : text;
}

/**
 * Throws a ParseError in the page's language. If `invalidText` is passed, the message starts with an excerpt of it.
 * @param {string} spanishMessage @param {string} englishMessage @param {string} [invalidText] @returns {never}
 */
export function throwParseError(spanishMessage, englishMessage, invalidText) {
	if (!invalidText) throw new ParseError(translate(spanishMessage, englishMessage));
	const excerpt = truncateText(invalidText, MAX_EXCERPT_LENGTH);
	throw new ParseError(translate(`«${excerpt}»: ${spanishMessage}`, `“${excerpt}”: ${englishMessage}`));
}

/** @param {string} text */
export const throwThousandsError = (text) =>
	throwParseError(
		"parece llevar separador de miles. Quítalo, o usa coma si son decimales.",
		"this seems to have a thousands separator. Remove it, or use a point for decimals.",
		text,
	);

/** Parses a finite number with "." or "," as its decimal mark, or minus infinity. @param {string} text */
function parseDecimal(text) {
	const asciiText = text.replace(/[−–]/g, "-");
	if (!text) throwParseError("Escribe un número.", "Type a number.");
	if (MINUS_INFINITY_PATTERN.test(asciiText)) return -Infinity;
	const value = Number(asciiText.replace(",", "."));
	if (DECIMAL_CHARACTERS_PATTERN.test(asciiText) && Number.isFinite(value)) return value;
	if (GROUPED_DIGITS_PATTERN.test(asciiText)) throwThousandsError(text);
	throwParseError("no puedo leerlo como número.", "this cannot be read as a number.", text);
}

/**
 * Parses each cell as a number. Rejects the ambiguous "1,250" in English and "1.250" in Spanish, unless another cell,
 * such as "0,5", shows that the separator is a decimal mark.
 * @param {string[]} cells Without surrounding whitespace.
 * @param {boolean} allowsAmbiguousPoint If true, "1.250" is parsed as 1.25 in Spanish too.
 */
export function parseDecimals(cells, allowsAmbiguousPoint) {
	const cellsWithSeparator = cells.filter((cell) => cell.includes(translate(".", ",")));
	const mayBeThousands =
		cellsWithSeparator.length && cellsWithSeparator.every((cell) => LOCALE_THOUSANDS_PATTERN.test(cell));
	if (mayBeThousands && !(allowsAmbiguousPoint && lang === "es")) throwThousandsError(cellsWithSeparator[0]);
	return cells.map(parseDecimal);
}

/** @param {string} text @param {number} min */
export function parseInteger(text, min, max = Number.MAX_SAFE_INTEGER) {
	const value = Number(text.replace(/\D/g, ""));
	if (INTEGER_PATTERN.test(text.trim()) && value >= min && value <= max) return value;
	// The message omits the default `max` unless `value` exceeds it.
	if (max === Number.MAX_SAFE_INTEGER && value <= max)
		throwParseError(`Escribe un entero, ${min} o mayor.`, `Type a whole number, ${min} or more.`);
	const maxText = formatNumber(max);
	throwParseError(`Escribe un entero de ${min} a ${maxText}.`, `Type a whole number from ${min} to ${maxText}.`);
}

/** @param {string} name */
export function validateName(name) {
	if ([...name].length <= limits.maxNameLength) return name;
	throwParseError(
		`un nombre admite ${limits.maxNameLength} caracteres.`,
		`a name can have ${limits.maxNameLength} characters at most.`,
		name,
	);
}

/** Parses a value from 0 to 1, written as "0.9" or "90%". @param {string} text */
function parseFraction(text) {
	// Replacing "%" with "e-2" avoids the rounding error of a division by 100.
	const [value] = parseDecimals([text.trim().replace(/\s?%$/, "e-2")], true);
	if (value >= 0 && value <= 1) return value;
	throwParseError("Escribe un valor de 0 a 1.", "Type a value from 0 to 1.");
}

/** @param {string} text */
function parseTemperature(text) {
	const [temperature] = parseDecimals([text.trim()], true);
	if (temperature > 0) return temperature;
	throwParseError(
		"T debe ser mayor que 0. Para tomar siempre el máximo, usa el modo voraz.",
		"T must be above 0. To always take the top score, use greedy mode.",
	);
}

/** @param {string} text */
function parseTopP(text) {
	const p = parseFraction(text);
	if (p > 0) return p;
	throwParseError("p debe ser mayor que 0.", "p must be above 0.");
}

/** @param {string} text */
function parseEngine(text) {
	const engine = text.toLowerCase();
	if (Object.hasOwn(ENGINES, engine)) return engine;
	throwParseError("El enlace pide un motor desconocido.", "The link asks for an unknown engine.");
}

/**
 * The parser of each setting, for its input field and its URL parameter. Empty text disables a truncation step.
 * @type {Record<string, Parser>}
 */
export const SETTING_PARSERS = {
	temperature: (text) => ({ temperature: parseTemperature(text) }),
	topK: (text) => ({ topK: text.trim() ? parseInteger(text, 1) : null }),
	topP: (text) => ({ topP: text.trim() ? parseTopP(text) : null }),
	minP: (text) => ({ minP: text.trim() ? parseFraction(text) : null }),
	seed: (text) => ({ seed: parseInteger(text, 0) }),
	sampleCount: (text) => ({ sampleCount: parseInteger(text, 1, limits.maxSampleCount) }),
	greedy: (text) => ({ greedy: parseInteger(text, 0, 1) === 1 }),
	engine: (text) => ({ engine: parseEngine(text) }),
};
