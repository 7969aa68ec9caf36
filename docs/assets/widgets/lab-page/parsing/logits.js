// Parses lists of logits without names. Text from a program or a URL is locale-independent: its decimal mark is ".".

import { formatNumber, lang } from "../../../shared/format.js";
import { limits } from "../limits.js";
import { GROUPED_DIGITS_PATTERN, parseDecimals, throwParseError, throwThousandsError } from "./values.js";

/** A comma directly before a digit, as in "0,5", with up to 9 characters on each side for the error message. */
const COMMA_BEFORE_DIGIT_PATTERN = /\S{0,9}[\d\s],\d\S{0,9}/;
// No logit has a leading zero, so "1 000" and "1,05" are single numbers and must not be split.
const SPACE_BEFORE_ZERO_PATTERN = /\d{1,3} 0\d\d\b/;
const COMMA_BEFORE_ZERO_PATTERN = /,0\d/;

/** @param {string} text */
export const throwAmbiguousCommaError = (text) =>
	throwParseError(
		"no sé si esa coma es decimal o separa. Pon punto y coma entre los números.",
		"that comma is ambiguous. Use a point for decimals and a space after each comma.",
		text,
	);

export function throwLengthError() {
	const maxCount = formatNumber(limits.maxCandidateCount);
	throwParseError(`Escribe de 1 a ${maxCount} puntuaciones.`, `Type from 1 to ${maxCount} scores.`);
}

/** @param {number[]} logits */
export function validateLogits(logits) {
	if (!logits.length || logits.length > limits.maxCandidateCount) throwLengthError();
	if (!logits.some(Number.isFinite))
		throwParseError("Alguna puntuación debe ser finita.", "At least one score must be finite.");
	return logits;
}

/** @param {string[]} cells */
export function parseLogitCells(cells, isLocaleIndependent = false) {
	const trimmedCells = cells.map((cell) => cell.trim());
	for (const [index, cell] of trimmedCells.entries()) {
		if (!cell) throwParseError(`Falta la puntuación ${index + 1}.`, `Score ${index + 1} is missing.`);
		if (cell.includes("%")) throwParseError("escribe logits, no porcentajes.", "type logits, not percentages.", cell);
	}
	return validateLogits(parseDecimals(trimmedCells, isLocaleIndependent));
}

/**
 * Splits `text` into cells at the first separator type that it contains: semicolon or tab, comma with a space, space,
 * or comma without a space. Throws a ParseError if the separators are ambiguous.
 * @param {string} text @param {boolean} isLocaleIndependent
 */
export function splitLine(text, isLocaleIndependent) {
	const line = text.replace(/[,;]$/, "").trim();
	if (!line) return [];
	// `formatCandidates` writes a single logit as "0,5;" in Spanish.
	if (lang === "es" && /^[^\s,;]+,[^\s,;]+;$/.test(text)) return [line];
	if (/[;\t]/.test(line)) return line.split(/[;\t]/);

	const commaExcerpt = line.match(COMMA_BEFORE_DIGIT_PATTERN)?.[0];
	if (/,\s|\s,/.test(line)) return commaExcerpt ? throwAmbiguousCommaError(commaExcerpt) : line.split(",");

	if (line.includes(" ")) {
		const thousandsMatch = line.match(SPACE_BEFORE_ZERO_PATTERN);
		if (thousandsMatch) throwThousandsError(thousandsMatch[0]);
		// Rejects a numbered list on one line, such as "1. 2.5 2. 1.5". In code, "1." is a float, as NumPy prints it.
		if (!isLocaleIndependent && /\d\. /.test(line))
			throwParseError("Pon cada elemento en una línea.", "Put each item on a line of its own.");
		return line.split(/ +/);
	}

	const cells = line.split(",");
	if (!commaExcerpt) return cells;
	if (!isLocaleIndependent && GROUPED_DIGITS_PATTERN.test(line)) throwThousandsError(line);
	const mayBeDecimal = !isLocaleIndependent && !line.includes(".") && (lang === "es" || cells.length === 2);
	return COMMA_BEFORE_ZERO_PATTERN.test(line) || mayBeDecimal ? throwAmbiguousCommaError(line) : cells;
}
