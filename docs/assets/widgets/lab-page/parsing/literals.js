// Parses quoted strings and literals in JSON, Python and CSV syntax.

/**
 * An escape: `\n`, `\xa0`, `\u200b`, `\U000e0001` or CSV's `""`. The groups capture the hexadecimal digits or the
 * escaped character.
 */
const ESCAPE_SEQUENCE_PATTERN =
	/\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|U00((?:0[\da-fA-F]|10)[\da-fA-F]{4})|([nrtbf"'\\/]))|""/g;
/** @type {Record<string, string>} */
const CONTROL_CHARACTERS = { n: "\n", r: "\r", t: "\t", b: "\b", f: "\f" };

/**
 * A single- or double-quoted string. The closing quote is optional, so matching takes linear time on truncated text.
 */
const QUOTED_STRING_PATTERN = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|'[^'\\\n]*(?:\\.[^'\\\n]*)*'?/g;
/** Matches np.float32(2.5), float('-inf') or np.inf. Each alternative captures its number in a group. */
const WRAPPED_NUMBER_PATTERN =
	/np\.(?:float|int)\d+\(([^()]{1,40})\)|float\(["'](-?inf)["']\)|\b(?:np|math|torch)\.(inf)\b/;
const STRING_OR_WRAPPED_NUMBER_PATTERN = new RegExp(
	`(${QUOTED_STRING_PATTERN.source})|${WRAPPED_NUMBER_PATTERN.source}`,
	"g",
);
/**
 * A token to convert to JSON: adjacent strings (`pprint` splits long strings), a keyword or name, a parenthesis, or a
 * trailing comma.
 */
const PYTHON_TOKEN_PATTERN = new RegExp(
	String.raw`(?:(?:${QUOTED_STRING_PATTERN.source})\s*)+|\b[A-Za-z]+\b|[()]|,(?=\s*[\])}])`,
	"g",
);
/** JSON has no infinity, but a number that overflows is parsed as one. */
const JSON_BY_PYTHON_TOKEN = new Map([
	["(", "["],
	[")", "]"],
	[",", ""],
	["None", "null"],
	["True", "true"],
	["False", "false"],
	["inf", "1e999"],
	["Infinity", "1e999"],
	["nan", '"nan"'],
	["NaN", '"nan"'],
]);

/** Removes the outer quotes of `quoted` and decodes its escapes. @param {string} quoted */
export function unquoteString(quoted) {
	return quoted.slice(1, -1).replace(ESCAPE_SEQUENCE_PATTERN, (match, hex2, hex4, hex6, character) => {
		if (character) return CONTROL_CHARACTERS[character] ?? character;
		// CSV doubles a quote between double quotes.
		if (match === '""') return quoted.startsWith('"') ? '"' : match;
		return String.fromCodePoint(Number.parseInt(hex2 ?? hex4 ?? hex6, 16));
	});
}

/**
 * Replaces wrapped numbers, such as np.float32(2.5), with their values, except inside quoted strings.
 * @param {string} text
 */
export const unwrapNumbers = (text) =>
	text.replace(
		STRING_OR_WRAPPED_NUMBER_PATTERN,
		(_, quoted, numpyScalar, floatArgument, moduleConstant) => quoted ?? numpyScalar ?? floatArgument ?? moduleConstant,
	);

/** Rewrites a Python literal, such as [('a', -0.1)], as JSON. @param {string} text */
function convertPythonToJson(text) {
	return unwrapNumbers(text).replace(PYTHON_TOKEN_PATTERN, (token) => {
		const strings = token.match(QUOTED_STRING_PATTERN);
		return strings ? JSON.stringify(strings.map(unquoteString).join("")) : (JSON_BY_PYTHON_TOKEN.get(token) ?? token);
	});
}

/**
 * Parses `text` as JSON or as a Python literal. Returns undefined if it is neither.
 * @param {string} text @returns {Json}
 */
export function parseLiteral(text) {
	for (const convertToJson of [String, convertPythonToJson]) {
		try {
			return JSON.parse(convertToJson(text));
		} catch {
			// Try the next syntax.
		}
	}
}
