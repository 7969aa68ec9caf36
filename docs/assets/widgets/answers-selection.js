/**
 * @file Filters a recording (a model's sampled answers to a set of questions, with their labels) for the page that
 * lists those answers, and computes summary statistics. Uses no DOM.
 */

import { findMissingTerms, parseQuery } from "../site/text-filter.js";

/** @typedef {"right" | "wrong" | "unclear"} Label */

/**
 * One question's samples under one sampler setting, such as "greedy" or "T=1".
 * @typedef {object} SampleSet
 * @property {string} setting
 * @property {[text: string, label: Label, count: number][]} answers The distinct answers, most frequent first.
 * @property {boolean} areAllEqual All samples are equal after normalisation.
 */

/**
 * The answer that an abstention rule tests, and the confidence that it compares with its threshold.
 * @typedef {{answer: string, label: Label, confidence: number}} Prediction
 */

/**
 * @typedef {object} Question
 * @property {string} id
 * @property {string} group Shared by the translations of one question.
 * @property {string} lang
 * @property {"held-out" | "tuning"} split
 * @property {string} text
 * @property {string[]} targets The correct answers.
 * @property {SampleSet[]} sampleSets
 * @property {Record<string, Prediction>} predictions Keyed by rule name.
 */

/**
 * An abstention rule: it accepts an answer whose confidence reaches `threshold`, and otherwise the model abstains.
 * @typedef {object} AbstentionRule
 * @property {"agreement" | "majority" | "probability"} kind
 * @property {string[]} settings The settings whose samples the rule uses. Agreement is counted under the last one.
 * @property {number} threshold The minimum accepted confidence.
 * @property {number} maxConfidence
 */

/**
 * A file that docs/_analysis/answers_page.py writes.
 * @typedef {{settings: string[], rules: Record<string, AbstentionRule>, questions: Question[]}} Recording
 */

/**
 * An empty filter selects everything.
 * @typedef {object} Filters
 * @property {string} setting Comma-separated sampler settings.
 * @property {string} ruleName An abstention rule, whose own settings override `setting`.
 * @property {string} ruleThreshold Overrides the rule's default threshold.
 * @property {string} outcome A Label, or a key of RULE_OUTCOMES or QUESTION_OUTCOMES.
 * @property {string} lang
 * @property {string} split
 * @property {string} questionIds Comma-separated ids or groups.
 * @property {string} searchText
 */

/**
 * @typedef {object} Match
 * @property {Question} question
 * @property {SampleSet[]} sampleSets All of the question's samples under the selected settings.
 * @property {SampleSet[]} visibleSets The subset of `sampleSets` that matches the outcome filter and the search.
 * @property {boolean} isAnswerMatch A search term matches only answers, not the question or its targets.
 * @property {Prediction & {isAccepted: boolean}} [prediction] Present if a rule is selected.
 */

/**
 * One line of the summary: `count` out of `total`. `name` is a key of STATISTIC_LABELS in answers-list.js.
 * @typedef {{name: string, count: number, total?: number, setting?: string}} Statistic
 */

/** @typedef {(match: Match) => boolean} Predicate */
/** @type {Predicate} */
const matchAll = () => true;
/** @type {Predicate} */
const isAccepted = ({ prediction }) => prediction?.isAccepted === true;
/** @type {Predicate} */
const isCorrect = ({ prediction }) => prediction?.label === "right";

/**
 * The outcomes when an abstention rule is selected. Each selects the questions that satisfy both predicates, and its
 * statistic divides their count by that of `population`.
 * @type {Record<string, {population: Predicate, condition: Predicate}>}
 */
const RULE_OUTCOMES = {
	accepted: { population: matchAll, condition: isAccepted },
	"accepted-right": { population: isAccepted, condition: isCorrect },
	"accepted-not-right": { population: isAccepted, condition: (match) => !isCorrect(match) },
	"rejected-right": { population: isCorrect, condition: (match) => !isAccepted(match) },
};

/**
 * The outcomes that select entire sample sets when no rule is selected.
 * @type {Record<string, (sampleSets: SampleSet[]) => SampleSet[]>}
 */
const QUESTION_OUTCOMES = {
	"same-answer": (sampleSets) => sampleSets.filter(({ areAllEqual }) => areAllEqual),
	"same-wrong-answer": (sampleSets) => sampleSets.filter((set) => set.areAllEqual && allHaveLabel([set], "wrong")),
	"always-right": (sampleSets) => (allHaveLabel(sampleSets, "right") ? sampleSets : []),
	"never-right": (sampleSets) => (countSamples(sampleSets, "right") ? [] : sampleSets),
};

/** Counts all samples, or those with `label`. @param {SampleSet[]} sampleSets @param {string} [label] */
export function countSamples(sampleSets, label) {
	let total = 0;
	for (const [, answerLabel, count] of sampleSets.flatMap(({ answers }) => answers)) {
		if (!label || answerLabel === label) total += count;
	}
	return total;
}

/**
 * Returns the matching questions, their summary statistics, and the selected rule with its threshold.
 * @param {Recording} recording @param {Filters} filters
 */
export function applyFilters(recording, filters) {
	const rule = resolveRule(recording, filters);
	const settings = rule ? rule.settings.join(",") : filters.setting;
	/** The questions that match `lang`, `split` and `questionIds`: the denominator of the statistics. @type {Match[]} */
	const candidates = recording.questions
		.filter(({ lang, split }) => isListed(lang, filters.lang) && isListed(split, filters.split))
		.filter(({ id, group }) => isListed(id, filters.questionIds) || isListed(group, filters.questionIds))
		.map((question) => {
			const sampleSets = question.sampleSets.filter(({ setting }) => isListed(setting, settings));
			/** @type {Match} */
			const match = { question, sampleSets, visibleSets: sampleSets, isAnswerMatch: false };
			if (!rule) return match;
			const prediction = question.predictions[filters.ruleName];
			return { ...match, prediction: { ...prediction, isAccepted: prediction.confidence >= rule.threshold } };
		});
	const terms = parseQuery(filters.searchText);
	const matches = candidates
		.map((match) => ({ ...match, visibleSets: selectOutcome(match, filters.outcome) }))
		.map((match) => applySearch(match, terms))
		.filter(({ visibleSets }) => visibleSets.length > 0);
	const statistics = terms.length
		? countAnswers("search-matches", matches, candidates)
		: computeStatistics(matches, candidates, filters);
	return { matches, statistics, rule };
}

/** @param {Recording} recording @param {Filters} filters @returns {AbstentionRule | undefined} */
function resolveRule({ rules }, filters) {
	if (!filters.ruleName) return undefined;
	const rule = rules[filters.ruleName];
	const threshold = Number.parseFloat(filters.ruleThreshold);
	return threshold >= 0 && threshold <= rule.maxConfidence ? { ...rule, threshold } : rule;
}

/** @param {string} value @param {string} list Comma-separated. An empty list contains every value. */
function isListed(value, list) {
	return !list || list.split(",").includes(value);
}

/** @param {SampleSet[]} sampleSets @param {Label} label */
function allHaveLabel(sampleSets, label) {
	return countSamples(sampleSets, label) === countSamples(sampleSets);
}

/** Returns the sample sets of `match` that have `outcome`. @param {Match} match @param {string} outcome */
function selectOutcome(match, outcome) {
	if (!outcome) return match.sampleSets;
	if (outcome in QUESTION_OUTCOMES) return QUESTION_OUTCOMES[outcome](match.sampleSets);
	if (outcome in RULE_OUTCOMES) {
		const { population, condition } = RULE_OUTCOMES[outcome];
		return population(match) && condition(match) ? match.sampleSets : [];
	}
	return filterAnswers(match.sampleSets, (_, label) => label === outcome);
}

/**
 * Filters `match.visibleSets` to the answers that contain all the `terms` missing from the question and its targets.
 * @param {Match} match @param {string[][]} terms
 */
function applySearch(match, terms) {
	const { text, targets, lang } = match.question;
	const missingTerms = findMissingTerms([text, ...targets].join(" "), terms, lang);
	if (!missingTerms.length) return match;
	const hasTerms = (/** @type {string} */ answer) => findMissingTerms(answer, missingTerms, lang).length === 0;
	return { ...match, visibleSets: filterAnswers(match.visibleSets, hasTerms), isAnswerMatch: true };
}

/** @param {SampleSet[]} sampleSets @param {(text: string, label: Label) => boolean} predicate */
function filterAnswers(sampleSets, predicate) {
	return sampleSets
		.map((set) => ({ ...set, answers: set.answers.filter(([text, label]) => predicate(text, label)) }))
		.filter(({ answers }) => answers.length > 0);
}

/** @param {Match[]} matches @param {Match[]} candidates @param {Filters} filters @returns {Statistic[]} */
function computeStatistics(matches, candidates, { outcome, ruleName, setting }) {
	if (outcome in RULE_OUTCOMES) return [countRuleOutcome(outcome, candidates)];
	if (outcome in QUESTION_OUTCOMES) return [{ name: outcome, count: matches.length, total: candidates.length }];
	if (outcome) return countAnswers(outcome, matches, candidates);
	if (ruleName) {
		const overallAccuracy = {
			name: "overall-right",
			count: candidates.filter(isCorrect).length,
			total: candidates.length,
		};
		return [countRuleOutcome("accepted-right", candidates), overallAccuracy];
	}
	// Settings that the URL selects together are counted separately, for comparison.
	const allSets = matches.flatMap(({ sampleSets }) => sampleSets);
	const accuracies = setting.split(",").map((name) => {
		const sampleSets = allSets.filter((set) => isListed(set.setting, name));
		return { name: "right", setting: name, count: countSamples(sampleSets, "right"), total: countSamples(sampleSets) };
	});
	return [{ name: "questions", count: matches.length }, ...accuracies];
}

/** @param {string} name @param {Match[]} candidates @returns {Statistic} */
function countRuleOutcome(name, candidates) {
	const population = candidates.filter(RULE_OUTCOMES[name].population);
	return { name, count: population.filter(RULE_OUTCOMES[name].condition).length, total: population.length };
}

/** @param {string} name @param {Match[]} matches @param {Match[]} candidates @returns {Statistic[]} */
function countAnswers(name, matches, candidates) {
	const count = countSamples(matches.flatMap(({ visibleSets }) => visibleSets));
	const total = countSamples(candidates.flatMap(({ sampleSets }) => sampleSets));
	return [
		{ name, count, total },
		{ name: "questions", count: matches.length },
	];
}
