// Parses and formats a list of candidate tokens. Either every row is a logit, or every row is a name and a logit in the
// same format. Ambiguous text is rejected.

import { lang, localizeDecimalSeparator, translate } from "../../../shared/format.js";
import { getDisplayNames } from "../candidates.js";
import { limits } from "../limits.js";
import { parseLiteral, unquoteString, unwrapNumbers } from "./literals.js";
import { parseLogitCells, splitLine, throwAmbiguousCommaError, throwLengthError, validateLogits } from "./logits.js";
import { ParseError, throwParseError, validateName } from "./values.js";

/** Allows 400 characters for each candidate. The patterns below use the same bound for a name. */
const MAX_TEXT_LENGTH = 400 * limits.maxCandidateCount;

/** Composes a case-insensitive regular expression. @param {TemplateStringsArray} template @param {RegExp[]} parts */
const composeRegExp = (template, ...parts) =>
	new RegExp(String.raw(template, ...parts.map(({ source }) => `(?:${source})`)), "i");

/**
 * Matches "2", "−0,5", "1e-3" or "-inf". It also matches "1.2.3", "57%" and "nan", so that these are rejected as
 * invalid numbers and not parsed as part of a name.
 */
const NUMBER_PATTERN = /[-+−–]?(?:\.?\d(?:[\d.,]{0,40}\d)?\.?(?:e[-+]?\d+)?%?|inf(?:inity)?|∞|nan)/;
/** "a \"b\"" as in JSON, "a ""b""" as in CSV, or 'a' as in Python. */
const QUOTED_NAME_PATTERN = /"(?:[^"\\\n]|\\.|""){0,400}"|'(?:[^'\\\n]|\\.){0,400}'/;
const FULLY_QUOTED_NAME_PATTERN = composeRegExp`^${QUOTED_NAME_PATTERN}$`;
/** A line of logits without names: "2, 1" or "2", but not "1945: 2", whose first number is a name. */
export const LOGITS_ONLY_LINE_PATTERN = composeRegExp`^ *${NUMBER_PATTERN}($|[\s,;])[^:]*$`;

/** A literal such as "[2, 1]", "{'a': 2}" or "z = tensor([[2, 1]], device='cpu')". Captures the brackets' contents. */
const BRACKETED_LITERAL_PATTERN = /^(?:\w+ ?[=:] ?)?[\w.]*[[({]{1,3}(.*?)[\])}]{1,3}(?:,\s*[a-z][^[]{0,200}\))?;?$/s;
/** A header row, such as "logit" or "token,score". */
const HEADER_ROW_PATTERN =
	/^[^\d\n]{0,80}\b(logits?|logprobs?|scores?|values?|puntuaci[oó]n(es)?|valor(es)?)"?[:,;]? *\n/i;
/** "Name: logit, dtype: float64", which pandas prints under a column. */
const PANDAS_FOOTER_PATTERN = /\n(Name: .*, )?dtype: (float|int)\d+$/;
/** The row number and its separator in "1. a 2", "1) 2.5", "0    2.5", "1;2,5", "0 Madrid" or "0,Madrid,2.5". */
const ROW_NUMBER_PATTERN = /^ *(\d+)(?:[.)]\s+|\)| *[\t;] *| {2,}| (?=[^\d.,][^\t:]*$)|,(?=\p{L}|-?\d+\.))(?=\S)/u;
/** The ellipsis of abbreviated output, as in "[2., ..., 1.]". pandas prints two dots for omitted rows. */
const ELLIPSIS_PATTERN = /(^|[\s,[])(\.{2,3}|…)($|[\s,\]])/;

/**
 * Returns the pattern of a named row. Its groups capture the name, the separator and the logit.
 * @param {RegExp} separator
 */
const createRowPattern = (separator) =>
	composeRegExp`^\s*(${QUOTED_NAME_PATTERN}|.{0,400}?\S)(${separator})(${NUMBER_PATTERN}|"${NUMBER_PATTERN}")[,;]?\s*$`;
/** "Madrid: 2.5", with a tab, "=", ";", ", " or a space allowed instead of the colon. */
const DELIMITED_ROW_PATTERN = createRowPattern(/ *[\t:=;] *|,? +|\u00a0/);
/** "Madrid,2.5". */
const CSV_ROW_PATTERN = createRowPattern(/ *, */);
/**
 * Captures the comma or semicolon that ends a row in "a: 2, b: 1" or `"a":2,"b":1`. The first alternative consumes
 * quoted names, so that separators inside them are skipped. An apostrophe inside a word does not open a quote.
 */
const ROW_END_PATTERN = new RegExp(
	composeRegExp`(?<![^\s,;])${QUOTED_NAME_PATTERN}|(?<=[\d.∞]|inf|infinity)([,;])(?![-−.\d])`,
	"gi",
);
/** A name with a separate number, a trailing sign or a tab, such as "a 2" from "a 2 3", or "a -" from "a - 3". */
const NAME_WITH_NUMBER_PATTERN = composeRegExp`(^|[\s,;:=[({])${NUMBER_PATTERN}($|[\s,;])|[-+−–]$|\t`;
/** "San Juan" or "GPT-4", which can be written without quotes. */
const UNQUOTED_NAME_PATTERN = /^\p{L}([ -]?[\p{L}\d])*$/u;

/**
 * Returns whether an unquoted `name` appears to include another cell or row.
 * @param {string} name @param {string} separator
 */
function isMergedName(name, separator) {
	if (separator.includes("\t")) return /\t|: [-−]?\d/.test(name);
	return /[:=;]/.test(separator) ? /[\t:=;]/.test(name) : NAME_WITH_NUMBER_PATTERN.test(name);
}

/** @param {string} row @param {RegExp} rowPattern */
function parseNamedRow(row, rowPattern) {
	const [, name, separator, logitText] = row.match(rowPattern) ?? [];
	if (rowPattern === CSV_ROW_PATTERN && /^[^"]*,/.test(logitText)) throwAmbiguousCommaError(row);
	if (!name || (!FULLY_QUOTED_NAME_PATTERN.test(name) && isMergedName(name, separator)))
		throwParseError(
			"no distingo un nombre y un número. Escríbelo así: «Madrid: 2,5».",
			"this is not one name and one number. Write it like “Madrid: 2.5”.",
			row.trim(),
		);
	return {
		name: FULLY_QUOTED_NAME_PATTERN.test(name) ? unquoteString(name) : name,
		logitText: logitText.replaceAll('"', ""),
	};
}

/**
 * @param {string[]} lines
 * @param {boolean} isLocaleIndependent Whether `lines` are code or program output, whose decimal separator is a point.
 * @returns {Candidates}
 */
function parseNamedRows(lines, isLocaleIndependent, headerRow = "") {
	// Blank rows are skipped. They indicate a missing value only in a column of logits without names.
	const rows = lines.filter((line) => /[^\s,;]/.test(line));
	const isCsv =
		headerRow.includes(",") || rows.some((row) => CSV_ROW_PATTERN.test(row) && !DELIMITED_ROW_PATTERN.test(row));
	const entries = rows.map((row) => parseNamedRow(row, isCsv ? CSV_ROW_PATTERN : DELIMITED_ROW_PATTERN));

	// " Paris" and "Paris" are different tokens, but a leading space may also be alignment padding.
	// It is preserved in CSV and tab-separated rows, and if two names would be equal without it.
	const hasDuplicates = new Set(entries.map(({ name }) => name)).size < entries.length;
	const names = entries.map(({ name }, i) => {
		const keepsSpace = (isCsv || rows[i].includes("\t") || hasDuplicates) && /^ [^\s"']/.test(rows[i]);
		return validateName(keepsSpace ? ` ${name}` : name);
	});
	const cells = entries.map(({ logitText }) => logitText);
	return { logits: parseLogitCells(cells, isLocaleIndependent), names };
}

/** Splits "a: 2, b: 1" into rows. A line with a tab is one row of a spreadsheet. @param {string} line */
function splitIntoRows(line) {
	if (line.includes("\t")) return [line];
	const rows = line.replace(ROW_END_PATTERN, (match, separator) => (separator ? "\n" : match)).split("\n");
	return rows.map((row) => row.trim());
}

/**
 * Returns whether the numbers that `prefix` captures in `lines` are consecutive, starting at 0 or 1.
 * @param {string[]} lines @param {RegExp} prefix
 */
function areLinesNumbered(lines, prefix) {
	const numbers = lines.map((line) => Number(line.match(prefix)?.[1]));
	return lines.length > 1 && numbers[0] <= 1 && numbers.every((number, i) => number === numbers[0] + i);
}

/**
 * Returns one cell for each line or, if `lines` are a single list with line wrapping, the cells of that list.
 * @param {string[]} lines Without surrounding whitespace.
 */
function splitColumn(lines) {
	if (lines.slice(0, -1).every((line) => /[,;]$/.test(line))) return splitLine(lines.join(" "), false);
	const lineWithSeveralValues = lines.find((line) => /\d[\s;]+\S|,\s+\S/.test(line));
	if (lineWithSeveralValues)
		throwParseError(
			"hay varios valores en esta fila. Pega una columna, o pon dos puntos tras cada nombre.",
			"this row has several values. Paste one column, or put a colon after each name.",
			lineWithSeveralValues,
		);
	// "1,5" above "2,3" may be a CSV file whose rows are numbered.
	if (lang === "en" && areLinesNumbered(lines, /^(\d+),/)) throwAmbiguousCommaError(lines[0]);
	return lines;
}

/** @param {string} text @returns {Candidates} */
function parseTable(text) {
	const isLocaleIndependent = PANDAS_FOOTER_PATTERN.test(text);
	let lines = text.replace(HEADER_ROW_PATTERN, "").replace(PANDAS_FOOTER_PATTERN, "").split("\n");
	if (lines.length > limits.maxCandidateCount) throwLengthError();
	if (areLinesNumbered(lines, ROW_NUMBER_PATTERN)) lines = lines.map((line) => line.replace(ROW_NUMBER_PATTERN, ""));

	const hasNames = lines.some(
		(line) => !LOGITS_ONLY_LINE_PATTERN.test(line) && (DELIMITED_ROW_PATTERN.test(line) || CSV_ROW_PATTERN.test(line)),
	);
	if (hasNames)
		return parseNamedRows(
			lines.length > 1 ? lines : splitIntoRows(lines[0]),
			isLocaleIndependent,
			text.match(HEADER_ROW_PATTERN)?.[0],
		);
	return { logits: parseLogitCells(splitColumn(lines.map((line) => line.trim())), isLocaleIndependent), names: [] };
}

/** @param {Json} item */
const isNameLogitPair = (item) =>
	item?.length === 2 && typeof item[0] === "string" && typeof item[1] === "number" && item[1] < Infinity;

/**
 * Parses a list, a dict or a list of (name, logit) pairs.
 * @param {RegExpMatchArray} match A match of `BRACKETED_LITERAL_PATTERN`. @returns {Candidates}
 */
function parseBracketedLiteral([text, contents]) {
	const pairs = parseLiteral(text.replace(/^\w+ ?= ?/, ""));
	if (Array.isArray(pairs) && pairs.every(isNameLogitPair))
		return {
			logits: validateLogits(pairs.map(([, logit]) => logit)),
			names: pairs.map(([name]) => validateName(name)),
		};

	const line = contents.replace(/[\t\n]/g, " ").trim();
	if (/[:=]/.test(line)) return parseNamedRows(splitIntoRows(line), true);
	return { logits: parseLogitCells(splitLine(line, true), true), names: [] };
}

/** @param {string} text */
function normalizeText(text) {
	const normalized = text
		.replace(/^\ufeff/, "")
		.replace(/\r\n?/g, "\n")
		// The row patterns would take quadratic time on a long run of spaces.
		.replace(/[ \t]{100,}/g, "  ")
		// Removes leading blank lines, but preserves a leading space in the first name.
		.replace(/^\s*\n/, "");
	return unwrapNumbers(normalized.trimEnd());
}

/** @param {string} rawText @returns {Candidates} */
export function parseCandidates(rawText) {
	if (rawText.length > MAX_TEXT_LENGTH) throwLengthError();
	const text = normalizeText(rawText);
	const literalMatch = text.trim().match(BRACKETED_LITERAL_PATTERN);
	try {
		return literalMatch ? parseBracketedLiteral(literalMatch) : parseTable(text);
	} catch (error) {
		// "..." can also be a name, so it is reported only once the list has failed to parse.
		if (!(error instanceof ParseError && ELLIPSIS_PATTERN.test(text))) throw error;
		throwParseError(
			"La lista está incompleta: «...» sustituye a parte de las puntuaciones. Imprímela entera, con .tolist().",
			"The list is incomplete: “...” stands for some of its scores. Print it whole, with .tolist().",
		);
	}
}

/**
 * Formats `candidates` as text that `parseCandidates` parses back to the same values.
 * @param {Candidates} candidates
 */
export function formatCandidates(candidates) {
	const cells = candidates.logits.map(localizeDecimalSeparator);
	if (candidates.names.some(Boolean)) {
		const names = getDisplayNames(candidates).map((name) =>
			UNQUOTED_NAME_PATTERN.test(name) ? name : JSON.stringify(name),
		);
		return cells.map((cell, i) => `${names[i]}: ${cell}`).join("\n");
	}
	// In Spanish, a single "0,5" needs a trailing semicolon to distinguish it from two logits.
	if (cells.length === 1) return cells[0] + translate(";", "");
	return cells.join(translate("; ", ", "));
}
