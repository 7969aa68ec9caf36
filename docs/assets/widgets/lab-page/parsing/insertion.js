// Inserts pasted candidates into the text of a candidate list as separate entries, so that a spreadsheet cell "5" after
// "0.1" does not become "0.15".

import { concatCandidates, getDisplayNames, padNames } from "../candidates.js";
import { formatCandidates, LOGITS_ONLY_LINE_PATTERN, parseCandidates } from "./list.js";
import { parseLogitCells } from "./logits.js";
import { ParseError, throwParseError } from "./values.js";

/** @type {Candidates} */
const NO_CANDIDATES = { logits: [], names: [] };

/** Returns `parseCandidates(text)`, or null if `text` is invalid. @param {string} text */
function tryParseCandidates(text) {
	try {
		return parseCandidates(text);
	} catch (error) {
		if (error instanceof ParseError) return null;
		throw error;
	}
}

/**
 * Parses the list's text on one side of the caret. Returns null if it is invalid.
 * @param {string} text @param {boolean} hasSemicolons Whether the list uses semicolons as separators.
 */
function parseFragment(text, hasSemicolons) {
	const fragment = text.replace(/^[\s,;]+/, "").trimEnd();
	if (!fragment) return NO_CANDIDATES;
	// With a trailing semicolon, the comma of a single value such as "0,5" is parsed as a decimal mark.
	return tryParseCandidates(hasSemicolons ? fragment.replace(/;?$/, ";") : fragment);
}

/**
 * Returns the number of leading characters of `textAfter` that belong to the entry at the caret.
 * @param {string} textBefore @param {string} textAfter
 */
function measureEntryRemainder(textBefore, textAfter) {
	const lineBeforeCaret = textBefore.slice(textBefore.lastIndexOf("\n") + 1);
	const [lineAfterCaret] = textAfter.split("\n", 1);
	if (!LOGITS_ONLY_LINE_PATTERN.test(lineBeforeCaret + lineAfterCaret))
		return lineBeforeCaret.trim() ? lineAfterCaret.length : 0;
	return /[^\s;]$/.test(textBefore) ? lineAfterCaret.split(/[\s;]/, 1)[0].length : 0;
}

/**
 * Returns the list's new text, split at the new caret position, or null if the browser's default paste should apply.
 * Throws a ParseError if `pastedText` would merge with an entry.
 * @param {string} textBefore @param {string} textAfter The text on each side of the selection.
 * @param {string} pastedText @param {boolean} isFromSpreadsheet Whether `pastedText` comes from a spreadsheet.
 * @returns {[string, string] | null}
 */
export function insertIntoList(textBefore, textAfter, pastedText, isFromSpreadsheet) {
	const mayContinueNumber = !isFromSpreadsheet && /^[.,]?\d+$/.test(pastedText);
	// A spreadsheet cell contains one number, so its comma is a decimal mark.
	const isDecimalCommaCell = isFromSpreadsheet && /^[-−]?\d+,\d+$/.test(pastedText);
	const pastedCandidates = isDecimalCommaCell
		? { logits: parseLogitCells([pastedText]), names: [] }
		: tryParseCandidates(pastedText);
	if (mayContinueNumber || !pastedCandidates) return null;

	const splitIndex = measureEntryRemainder(textBefore, textAfter);
	const hasSemicolons = (textBefore + textAfter).includes(";");
	const candidatesBefore = parseFragment(textBefore + textAfter.slice(0, splitIndex), hasSemicolons);
	const candidatesAfter = parseFragment(textAfter.slice(splitIndex), hasSemicolons);
	if (!candidatesBefore || !candidatesAfter) {
		// A single number can complete an entry such as "Quito: ".
		const isAdjacentToNumber = /[\d.]$/.test(textBefore) || /^[\d.]/.test(textAfter);
		const isSingleNumber = pastedCandidates.logits.length === 1 && !pastedCandidates.names.length;
		if (isSingleNumber && !isAdjacentToNumber) return [textBefore + pastedText, textAfter];
		throwParseError(
			"No he pegado nada: se mezclaría con una entrada incompleta. Termínala o bórrala antes.",
			"Nothing was pasted: it would merge with an incomplete entry. Finish or delete that first.",
		);
	}

	// In a named list the correct token is tracked by name, so existing candidates keep their default names (A, B…).
	const existingCandidates = concatCandidates(candidatesBefore, candidatesAfter);
	const hasNames = [...existingCandidates.names, ...pastedCandidates.names].some(Boolean);
	const existingNames = hasNames ? getDisplayNames(existingCandidates) : existingCandidates.names;
	const insertionIndex = candidatesBefore.logits.length;
	const listText = formatCandidates({
		logits: existingCandidates.logits.toSpliced(insertionIndex, 0, ...pastedCandidates.logits),
		names: existingNames.toSpliced(insertionIndex, 0, ...padNames(pastedCandidates)),
	});
	const separator = hasNames ? "\n" : " ";
	const entriesBeforeCaret = listText.split(separator).slice(0, insertionIndex + pastedCandidates.logits.length);
	const caretIndex = entriesBeforeCaret.join(separator).replace(/[,;]$/, "").length;
	return [listText.slice(0, caretIndex), listText.slice(caretIndex)];
}
