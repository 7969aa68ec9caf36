// Tests search ranking, with a fake of the Pagefind search library.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createSearcher } from "../../docs/assets/site/ranking.js";

/**
 * Returns the titles of the results, in rank order. The fake Pagefind scores each section by its occurrences of
 * `getMatchedText(word)`.
 */
async function searchSections(sections, query, { language = "en", getMatchedText = (word) => word } = {}) {
	const hits = sections.map(({ content = "", ...meta }) => ({
		id: meta.title,
		content,
		data: async () => ({ content, meta: { translatedTitle: "", kind: "explanation", ...meta } }),
	}));
	const scoreHits = (word) =>
		hits
			.map((hit) => ({ ...hit, score: hit.content.split(getMatchedText(word)).length - 1 }))
			.filter(({ score }) => score > 0);
	const pagefind = { search: async (word) => ({ results: word === null ? hits : scoreHits(word) }) };
	const search = await createSearcher(pagefind, language);
	return (await search(query)).map(({ meta }) => meta.title);
}

test("search ranks a keyword above a definition, and a definition above a mention", async () => {
	const sections = [
		{ title: "mention", content: "entropy" },
		{ title: "definition", content: "entropy", definedTerms: "entropy" },
		{ title: "keyword", content: "entropy", keywords: "entropy" },
		{ title: "unrelated", content: "seed" },
	];
	assert.deepEqual(await searchSections(sections, "entropy"), ["keyword", "definition", "mention"]);
});

test("search ranks an explanation above a reference page with a higher term frequency", async () => {
	const sections = [
		{ title: "reference", kind: "documentation", content: "logits logits" },
		{ title: "explanation", content: "logits" },
	];
	assert.deepEqual(await searchSections(sections, "logits"), ["explanation", "reference"]);
});

test("search ranks a longer keyword above a shorter one only if the query has all its words", async () => {
	const sections = [
		{ title: "short", keywords: "confidence, interval" },
		{ title: "long", keywords: "confidence interval" },
	];
	assert.equal((await searchSections(sections, "confidence interval"))[0], "long");
	assert.equal((await searchSections(sections, "confidence"))[0], "short");
});

test("search ranks the reference entry first when the query is an identifier", async () => {
	const sections = [
		{ title: "article", keywords: "sample", content: "sample" },
		{ title: "decoding.sample", kind: "documentation" },
	];
	assert.equal((await searchSections(sections, "sample()"))[0], "decoding.sample");
	assert.equal((await searchSections(sections, "sample"))[0], "article");
});

test("search corrects a typo of a keyword", async () => {
	assert.deepEqual(await searchSections([{ title: "a", keywords: "logprobs" }], "logprbos"), ["a"]);
});

test("search translates a term into the index's language", async () => {
	assert.deepEqual(await searchSections([{ title: "a", content: "voraz" }], "greedy", { language: "es" }), ["a"]);
});

test("search discards a match on a word that Pagefind truncated", async () => {
	const getMatchedText = (word) => word[0];
	assert.deepEqual(await searchSections([{ title: "a", content: "p = 1" }], "pterodactyl", { getMatchedText }), []);
});

test("search discards a number whose decimal point is in a different position", async () => {
	const [sections, getMatchedText] = [[{ title: "a", content: "41.2%" }], () => "41.2"];
	assert.deepEqual(await searchSections(sections, "41,2", { getMatchedText }), ["a"]);
	assert.deepEqual(await searchSections(sections, "4.12", { getMatchedText }), []);
});
