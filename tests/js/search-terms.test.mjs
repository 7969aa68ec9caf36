// Tests the tokenization, word similarity, typo detection and translation of search queries.

import assert from "node:assert/strict";
import { test } from "node:test";
import { computeSimilarity, isTypoOf, tokenize, translateTerm } from "../../docs/assets/site/search-terms.js";

for (const [behaviour, texts, expected] of [
	["normalises the spellings of top-p", ["top-p", "top p", "¿Qué es Top_P?", "p="], ["topp"]],
	["drops case and accents", ["MÁXIMO", "maximo"], ["maximo"]],
	["converts temperature 0 to the word zero", ["T = 0", "temp=0.0", "temperatura 0"], ["temperature", "zero"]],
	["keeps a non-zero temperature", ["T = 0.5", "temperature 0,5"], ["temperature", "0.5"]],
	["keeps a decimal point", ["41.2%", "41,2 %"], ["41.2"]],
	["keeps three decimals after a zero", ["0.575", "0,575"], ["0.575"]],
	["drops every thousands separator", ["1,000,000", "1000000"], ["1000000"]],
	["keeps a stop word inside an identifier", ["what does do_sample do"], ["do", "sample"]],
]) {
	test(`tokenize ${behaviour}`, () => {
		for (const text of texts) assert.deepEqual(tokenize(text), expected, text);
	});
}

test("computeSimilarity decreases in the order equality, plural, synonym, shared stem, prefix and too short a prefix", () => {
	const similarities = [
		["seed", "seed"],
		["seeds", "seed"],
		["reply", "answer"],
		["reproducibility", "reproducible"],
		["soft", "softmax"],
		["sof", "softmax"],
	].map(([queryWord, word]) => computeSimilarity(queryWord, word));
	for (const [index, similarity] of similarities.slice(1).entries()) assert.ok(similarity < similarities[index]);
	assert.deepEqual([similarities[0], similarities.at(-1)], [1, 0]);
});

test("isTypoOf allows one edit after the first letter", () => {
	for (const typo of ["logprbs", "logprrobs", "logprabs", "logprbos"]) assert.ok(isTypoOf(typo, "logprobs"), typo);
	for (const word of ["ogprobs", "lgprbs", "logits"]) assert.ok(!isTypoOf(word, "logprobs"), word);
});

test("translateTerm translates technical terms only", () => {
	assert.equal(translateTerm("greedy", "es"), "voraz");
	assert.equal(translateTerm("voraz", "en"), "greedy");
	assert.equal(translateTerm("softmax", "es"), "softmax");
});
