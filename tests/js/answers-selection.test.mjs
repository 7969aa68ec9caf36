// Tests the filters and summary statistics of the page that lists a model's recorded answers.

import assert from "node:assert/strict";
import { test } from "node:test";
import { convertToQueryParams, parseFilters } from "../../docs/assets/widgets/answers-query.js";
import { applyFilters } from "../../docs/assets/widgets/answers-selection.js";

/**
 * Returns a question with four samples per setting. `samples` has the [answer, label, count] entries at T=1. Its first
 * entry is also the greedy answer, and that entry's count is the agreement rule's confidence.
 */
function createQuestion(id, split, text, samples) {
	const [group, lang] = id.split("-");
	const [answer, label, confidence] = samples[0];
	const sampleSets = [
		{ setting: "greedy", answers: [[answer, label, 4]], areAllEqual: true },
		{ setting: "T=1", answers: samples, areAllEqual: samples.length === 1 },
	];
	return {
		id,
		group,
		lang,
		split,
		text,
		targets: [],
		sampleSets,
		predictions: { agree: { answer, label, confidence } },
	};
}

const RECORDING = {
	settings: ["greedy", "T=1"],
	rules: { agree: { kind: "agreement", settings: ["greedy", "T=1"], threshold: 2, maxConfidence: 4 } },
	questions: [
		createQuestion("peru-en", "tuning", "Capital of Peru?", [["Lima", "right", 4]]),
		createQuestion("peru-es", "tuning", "¿Capital de Perú?", [
			["Lima", "right", 1],
			["Quito", "wrong", 3],
		]),
		createQuestion("chile-en", "held-out", "Capital of Chile?", [
			["Lima or Santiago", "unclear", 2],
			["Santiago", "right", 2],
		]),
		createQuestion("chile-es", "held-out", "¿Capital de Chile?", [["Quito", "wrong", 4]]),
	],
};
const NO_FILTERS = parseFilters("");

/** Each case: the filters, the expected question ids, and the expected statistics as "name count/total". */
const CASES = [
	[{}, "peru-en peru-es chile-en chile-es", "questions 4, right 15/32"],
	[{ lang: "es", setting: "T=1" }, "peru-es chile-es", "questions 2, right 1/8"],
	[{ split: "held-out", setting: "greedy,T=1" }, "chile-en chile-es", "questions 2, right 0/8, right 2/8"],
	[{ questionIds: "peru,chile-es" }, "peru-en peru-es chile-es", "questions 3, right 13/24"],
	[{ outcome: "wrong", setting: "T=1" }, "peru-es chile-es", "wrong 7/16, questions 2"],
	[{ outcome: "same-answer", setting: "T=1" }, "peru-en chile-es", "same-answer 2/4"],
	[{ outcome: "same-wrong-answer", setting: "greedy" }, "chile-es", "same-wrong-answer 1/4"],
	[{ outcome: "always-right", setting: "greedy", lang: "en" }, "peru-en", "always-right 1/2"],
	[{ outcome: "never-right", setting: "greedy" }, "chile-en chile-es", "never-right 2/4"],
	[{ searchText: "«capital PERU»" }, "peru-en peru-es", "search-matches 16/32, questions 2"],
	[{ searchText: "peru quito", setting: "T=1" }, "peru-es", "search-matches 3/16, questions 1"],
	[{ ruleName: "agree" }, "peru-en peru-es chile-en chile-es", "accepted-right 1/3, overall-right 2/4"],
	[{ ruleName: "agree", outcome: "accepted" }, "peru-en chile-en chile-es", "accepted 3/4"],
	[{ ruleName: "agree", outcome: "accepted", ruleThreshold: "3" }, "peru-en chile-es", "accepted 2/4"],
	[{ ruleName: "agree", outcome: "accepted", ruleThreshold: "0" }, "peru-en peru-es chile-en chile-es", "accepted 4/4"],
	[{ ruleName: "agree", outcome: "accepted", ruleThreshold: "many" }, "peru-en chile-en chile-es", "accepted 3/4"],
	[{ ruleName: "agree", outcome: "accepted", ruleThreshold: "5" }, "peru-en chile-en chile-es", "accepted 3/4"],
	[{ ruleName: "agree", outcome: "accepted-right", lang: "en" }, "peru-en", "accepted-right 1/2"],
	[{ ruleName: "agree", outcome: "accepted-not-right" }, "chile-en chile-es", "accepted-not-right 2/3"],
	[{ ruleName: "agree", outcome: "rejected-right" }, "peru-es", "rejected-right 1/2"],
];

for (const [filters, expectedIds, expectedStatistics] of CASES) {
	test(`applyFilters returns the expected matches and statistics for ${JSON.stringify(filters)}`, () => {
		const { matches, statistics } = applyFilters(RECORDING, { ...NO_FILTERS, ...filters });
		const statisticTexts = statistics.map(({ name, count, total }) => `${name} ${count}${total ? `/${total}` : ""}`);
		assert.equal(matches.map(({ question }) => question.id).join(" "), expectedIds);
		assert.equal(statisticTexts.join(", "), expectedStatistics);
	});
}

test("filters round-trip through the published query keys and outcome values", () => {
	const outcomes = "right wrong unclear repeated stable always never passed passed-right passed-wrong withheld";
	for (const show of outcomes.split(" ")) {
		const params = { model: "a", setting: "b", rule: "c", min: "d", show, lang: "e", part: "f", q: "g", find: "h" };
		assert.deepEqual(convertToQueryParams(parseFilters(`${new URLSearchParams(params)}`)), params);
	}
	assert.deepEqual(parseFilters("show=constructor"), NO_FILTERS);
});
