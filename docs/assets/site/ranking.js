/**
 * @file Ranks the site's sections for a query. search.js loads it when the dialog opens.
 *
 * Pagefind, the search library, scores by term frequency, which does not indicate whether a section explains a term. So
 * a section scores higher if the term is one of its keywords (listed in docs/_search.yml), or if its text
 * defines the term.
 */

import { computeSimilarity, isTypoOf, tokenize, translateTerm } from "./search-terms.js";

/**
 * The metadata that the build indexes with each section.
 * @typedef {object} Metadata
 * @property {string} link
 * @property {string} pageTitle
 * @property {string} title
 * @property {string} translatedTitle Its title in the other language.
 * @property {string} [keywords] Comma-separated keywords for the topics that the section explains.
 * @property {string} [definedTerms] Comma-separated phrases that the section emphasises, which count as definitions.
 * @property {"explanation" | "documentation"} kind "documentation" is a how-to or reference page.
 */
/** @typedef {{ meta: Metadata, content: string, excerpt: string }} SearchResult */
/** @typedef {{ id: string, score: number, data(): Promise<SearchResult> }} Hit */
/** @typedef {{ search(query: string | null): Promise<{ results: Hit[] }> }} Pagefind */
/** @typedef {{ hit: Hit, meta: Metadata, words: string[], keywords: string[][], definitions: string[][] }} Section */
/** @typedef {{ word: string, hitsById: Map<string, Hit>, maxScore: number, weight: number }} Term */

/** The weight of a query term, for each way in which a section can match it. */
const MATCH_WEIGHTS = { keyword: 1, partialKeyword: 0.3, definition: 0.4, fullText: 0.6 };
/** Multiplies the definition and full-text scores of a section of a how-to or reference page. */
const DOCUMENTATION_WEIGHT = 0.4;
/** Without a matching keyword, a section must match this fraction of the query, by term weight. */
const MIN_COVERAGE = 0.45;
const MAX_RESULT_COUNT = 20;
/** Each term is a separate Pagefind search, so a long pasted query is truncated. */
const MAX_TERM_COUNT = 12;
const MIN_CORRECTABLE_WORD_LENGTH = 5;
/** A section must contain a query word's stem: a prefix of at least this length, and this fraction of the word. */
const MIN_STEM_LENGTH = 4;
const MIN_STEM_FRACTION = 0.65;

export const PAGEFIND_OPTIONS = {
	excerptLength: 22,
	excerptEllipsis: "…",
	ranking: {
		// A long section that repeats a word should outrank a short one that mentions it.
		pageLength: 0.3,
		termSaturation: 2,
		diacriticSimilarity: 0,
		metaWeights: { title: 2, translatedTitle: 1, keywords: 0.5, definedTerms: 0, pageTitle: 0, link: 0, kind: 0 },
	},
};

/**
 * Returns a function from a query to its results, best first.
 * @param {Pagefind} pagefind @param {string} language The language of the index.
 */
export async function createSearcher(pagefind, language) {
	const { results: allHits } = await pagefind.search(null);
	const sections = await Promise.all(allHits.map(loadSection));

	/** @param {string} query */
	return async (query) => {
		const words = [...new Set(tokenize(query))].slice(0, MAX_TERM_COUNT).map((word) => correctTypo(word, sections));
		const terms = await Promise.all(words.map((word) => searchTerm(word, language, sections, pagefind)));
		const rankedSections = sections
			.map((section) => ({
				section,
				score: matchesIdentifier(section, query) ? Infinity : computeScore(section, terms),
			}))
			.filter(({ score }) => score > 0)
			.sort((first, second) => second.score - first.score);
		return Promise.all(rankedSections.slice(0, MAX_RESULT_COUNT).map(({ section }) => loadResult(section, terms)));
	};
}

/** @param {Hit} hit @returns {Promise<Section>} */
async function loadSection(hit) {
	const { meta, content } = await hit.data();
	const { title, translatedTitle, keywords = "", definedTerms = "" } = meta;
	const words = [...new Set(tokenize([title, translatedTitle, keywords, content].join(" ")))];
	return { hit, meta, words, keywords: parsePhrases(keywords), definitions: parsePhrases(definedTerms) };
}

/** @param {string} commaSeparatedPhrases */
function parsePhrases(commaSeparatedPhrases) {
	return commaSeparatedPhrases.split(",").map(tokenize);
}

/**
 * Returns a word of a keyword that is one edit away from `queryWord`, if no section contains `queryWord`. Otherwise returns
 * `queryWord`.
 * @param {string} queryWord @param {Section[]} sections
 */
function correctTypo(queryWord, sections) {
	const isIndexed = sections.some((section) => hasPrefix(section, queryWord));
	if (isIndexed || queryWord.length < MIN_CORRECTABLE_WORD_LENGTH) return queryWord;
	const candidateWords = sections.flatMap(({ keywords }) => keywords.flat());
	return candidateWords.find((word) => isTypoOf(queryWord, word)) ?? queryWord;
}

/** Returns whether any word of `section` starts with `prefix`. @param {Section} section @param {string} prefix */
function hasPrefix({ words }, prefix) {
	return words.some((word) => word.startsWith(prefix));
}

/**
 * Searches for one query word, and returns its hits by section id, with the term's weight.
 * @param {string} word @param {string} language @param {Section[]} sections @param {Pagefind} pagefind
 * @returns {Promise<Term>}
 */
async function searchTerm(word, language, sections, pagefind) {
	const translatedWord = translateTerm(word, language);
	const { results } = await pagefind.search(translatedWord);
	// Pagefind shortens a word until it matches, even to a one-letter variable. Hits that lack `stem` are discarded.
	const stem = translatedWord.slice(0, Math.max(MIN_STEM_LENGTH, Math.ceil(translatedWord.length * MIN_STEM_FRACTION)));
	const matchingIds = new Set(sections.filter((section) => hasPrefix(section, stem)).map(({ hit }) => hit.id));
	const hits = results.filter(({ id }) => matchingIds.has(id));
	return {
		word,
		hitsById: new Map(hits.map((hit) => [hit.id, hit])),
		maxScore: Math.max(0, ...hits.map(({ score }) => score)),
		// A smoothed inverse document frequency.
		weight: Math.log(2 + sections.length / (hits.length + 5)),
	};
}

/**
 * Returns whether `query` is an identifier, such as keep_top_p, and `section` is its reference entry.
 * @param {Section} section @param {string} query
 */
function matchesIdentifier({ meta }, query) {
	const name = query.replace("()", "");
	const isIdentifier = name !== query || name.includes("_") || name.includes(".");
	return isIdentifier && `.${meta.title}`.endsWith(`.${name}`);
}

/** @param {Section} section @param {Term[]} terms */
function computeScore(section, terms) {
	const textWeight = section.meta.kind === "documentation" ? DOCUMENTATION_WEIGHT : 1;
	let [score, matchedWeight, totalWeight] = [0, 0, 0];
	let hasKeywordMatch = false;
	for (const term of terms) {
		const keywordSimilarity = computePhraseSimilarity(section.keywords, term, terms);
		const partialKeywordSimilarity = Math.max(
			0,
			...section.keywords.flat().map((word) => computeSimilarity(term.word, word)),
		);
		const definitionSimilarity = computePhraseSimilarity(section.definitions, term, terms);
		const hit = term.hitsById.get(section.hit.id);
		const fullTextSimilarity = hit?.score ? hit.score / term.maxScore : 0;
		const keywordScore = Math.max(
			MATCH_WEIGHTS.keyword * keywordSimilarity,
			MATCH_WEIGHTS.partialKeyword * partialKeywordSimilarity,
		);
		const textScore = MATCH_WEIGHTS.definition * definitionSimilarity + MATCH_WEIGHTS.fullText * fullTextSimilarity;
		score += term.weight * (keywordScore + textWeight * textScore);
		totalWeight += term.weight;
		if (keywordScore || textScore) matchedWeight += term.weight;
		if (keywordSimilarity) hasKeywordMatch = true;
	}
	const coverage = matchedWeight / totalWeight;
	return hasKeywordMatch || coverage >= MIN_COVERAGE ? score * coverage : 0;
}

/**
 * Returns the highest similarity of `term` to a word of `phrases`, multiplied by that phrase's specificity. Only
 * phrases whose words all match `terms` count.
 * @param {string[][]} phrases @param {Term} term @param {Term[]} terms
 */
function computePhraseSimilarity(phrases, term, terms) {
	const isInQuery = (/** @type {string} */ word) =>
		terms.some((queryTerm) => computeSimilarity(queryTerm.word, word) > 0);
	let maxSimilarity = 0;
	for (const phrase of phrases) {
		if (!phrase.every(isInQuery)) continue;
		// "confidence interval" is more specific than "confidence", so each extra word adds 25%.
		const specificity = 1 + (phrase.length - 1) / 4;
		const similarities = phrase.map((word) => specificity * computeSimilarity(term.word, word));
		maxSimilarity = Math.max(maxSimilarity, ...similarities);
	}
	return maxSimilarity;
}

/**
 * Loads a section's search result. Its excerpt is around the rarest matching term, or at the section's start if none
 * matches.
 * @param {Section} section @param {Term[]} terms
 */
function loadResult({ hit }, terms) {
	const termsByRarity = terms.toSorted((first, second) => second.weight - first.weight);
	const termHit = termsByRarity.map(({ hitsById }) => hitsById.get(hit.id)).find(Boolean);
	return (termHit ?? hit).data();
}
