/** @file Matches a filter's query against text, by token prefix. Case, accents and number formats are ignored. */

/** @typedef {string[]} Term One token of a query, as its alternative normal forms: 1,024 is 1024 or 1.024. */

/** A word, or digits with any points and commas between them: "top", "57.5", "49,152". */
const TOKEN_PATTERN = /\d+(?:[.,]\d+)+|[\p{Letter}\p{Number}]+/gu;
/** A number with a space of any width between its thousands: "49 152". */
const SPACE_GROUPED_NUMBER_PATTERN = /(?<![\d.,])[1-9]\d{0,2}(?:\p{Space_Separator}\d{3})+(?!\d)/gu;
/** A number with commas as thousands separators: "49,152", "1,234.5". */
const COMMA_GROUPED_NUMBER_PATTERN = /^[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/;
/** A number with points as thousands separators: "49.152", "1.234,5". */
const POINT_GROUPED_NUMBER_PATTERN = /^[1-9]\d{0,2}(\.\d{3})+(,\d+)?$/;

/**
 * Splits `query` into terms. Its numbers may be in English or Spanish format.
 * "¿Perú, 57,5 %?" gives [["peru"], ["57.5"]].
 * @param {string} query @returns {Term[]}
 */
export function parseQuery(query) {
	return tokenize(joinDigitGroups(query)).map((token) => {
		const forms = [token.replaceAll(",", ".")];
		if (COMMA_GROUPED_NUMBER_PATTERN.test(token)) forms.push(token.replaceAll(",", ""));
		if (POINT_GROUPED_NUMBER_PATTERN.test(token)) forms.push(token.replaceAll(".", "").replace(",", "."));
		return forms;
	});
}

/**
 * Returns the `terms` that are not a prefix of any token of `text`.
 * @param {string} text @param {Term[]} terms
 * @param {string} language The language of `text`. In English, a comma separates thousands.
 */
export function findMissingTerms(text, terms, language) {
	if (!terms.length) return [];
	// "575 211" may be one number or two.
	const tokens = [...tokenize(text), ...tokenize(joinDigitGroups(text))].map((token) => {
		const hasThousandsSeparator = language === "en" && COMMA_GROUPED_NUMBER_PATTERN.test(token);
		return token.replaceAll(",", hasThousandsSeparator ? "" : ".");
	});
	return terms.filter((forms) => !forms.some((form) => tokens.some((token) => token.startsWith(form))));
}

/** @param {string} text @returns {string[]} */
function tokenize(text) {
	const unaccentedText = text.normalize("NFD").replace(/\p{Mark}/gu, "");
	return unaccentedText.toLowerCase().match(TOKEN_PATTERN) ?? [];
}

/** Removes spaces that separate thousands: "49 152" gives "49152". @param {string} text */
function joinDigitGroups(text) {
	return text.replace(SPACE_GROUPED_NUMBER_PATTERN, (number) => number.replace(/\D/g, ""));
}
