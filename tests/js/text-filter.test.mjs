// Tests the matching of a filter's query against text, including English and Spanish number formats.

import assert from "node:assert/strict";
import { test } from "node:test";
import { findMissingTerms, parseQuery } from "../../docs/assets/site/text-filter.js";

const matchesQuery = (text, query, language) => findMissingTerms(text, parseQuery(query), language).length === 0;

test("the filter ignores case, accents and punctuation, and matches prefixes in any order", () => {
	assert.ok(matchesQuery("¿Cuál es la capital de Perú?", "«PERU capit»", "es"));
	assert.ok(!matchesQuery("¿Cuál es la capital de Perú?", "apital", "es"));
});

test("findMissingTerms returns only the terms that the text lacks", () => {
	assert.deepEqual(findMissingTerms("greedy 12", parseQuery("greedy beam 12"), "en"), [["beam"]]);
	assert.deepEqual(findMissingTerms("greedy", parseQuery(" ¿? "), "en"), []);
});

for (const [language, percentText, integerText, threeDecimalsText] of [
	["en", "41.2%", "32,768", "27.183"],
	["es", "41,2\u00a0%", "32\u202f768", "27,183"],
]) {
	test(`the filter matches a decimal in ${language} with either separator, only at the same position`, () => {
		for (const query of ["41.2", "41,2 %", "41", "41."]) assert.ok(matchesQuery(percentText, query, language), query);
		for (const query of ["4.12", "4,12", "412", "2"]) assert.ok(!matchesQuery(percentText, query, language), query);
		for (const query of ["27.183", "27,183"]) assert.ok(matchesQuery(threeDecimalsText, query, language), query);
		for (const query of ["27183", "27 183"]) assert.ok(!matchesQuery(threeDecimalsText, query, language), query);
	});

	test(`the filter matches an integer in ${language} with any thousands separator`, () => {
		for (const query of ["32768", "32,768", "32.768", "32 768", "«32\u202f768»", "32\u00a0768", "327"]) {
			assert.ok(matchesQuery(`${integerText} tokens`, query, language), query);
		}
		for (const query of ["3.2768", "32.7"]) assert.ok(!matchesQuery(integerText, query, language), query);
	});
}

test("the filter matches a query with both a thousands and a decimal separator", () => {
	for (const query of ["1,234.5", "1.234,5", "1 234,5"]) assert.ok(matchesQuery("1234.5", query, "en"), query);
});

test("the filter matches space-separated digit groups as one number or as several", () => {
	for (const query of ["300 000", "300000", "000"]) assert.ok(matchesQuery("300 000 km", query, "es"), query);
});
