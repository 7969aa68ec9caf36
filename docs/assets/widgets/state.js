/**
 * @file A widget's store: its state, the view model derived from the state, and the subscribers that render it.
 */

import { formatNumber, translate } from "../shared/format.js";
import { applySteps, ENGINES, REFERENCE_ENGINE_NAME, rankLogits } from "./decoding.js";

/** A copy of `defaults` in limits.json, which articles then need not fetch. A test compares the two. */
export const SAMPLING_DEFAULTS = { seed: 7, sampleCount: 100 };

/** The URL query key of each state key whose name differs. @type {Record<string, string>} */
export const QUERY_KEYS = {
	temperature: "t",
	topK: "k",
	topP: "p",
	minP: "minp",
	sampleCount: "n",
	correctTokenId: "true",
};

/** @type {Settings} */
export const NO_OP_SETTINGS = { temperature: 1, topK: null, topP: null, minP: null, greedy: false };

/** Replaces a probability that underflows, so that a kept token is never shown as truncated. */
export const MIN_PROB = 1e-300;

/** A list of more than `MAX_ROW_COUNT` candidates shows only the `TOP_ROW_COUNT` likeliest. */
export const MAX_ROW_COUNT = 10;
export const TOP_ROW_COUNT = 8;

/**
 * Applies the four sampler steps of `state.engine`. Greedy mode is top-k with k = 1, for every engine.
 * @param {Ranking} ranking @param {State} state
 */
export const computeSteps = (ranking, state) =>
	state.greedy
		? applySteps(ranking, { ...NO_OP_SETTINGS, topK: 1 })
		: applySteps(ranking, state, ENGINES[state.engine]);

/** Returns a name like a spreadsheet column's: A to Z, then AA, AB… @param {number} tokenId @returns {string} */
export function getDefaultName(tokenId) {
	if (tokenId < 0) return "";
	return getDefaultName(Math.floor(tokenId / 26) - 1) + String.fromCharCode(65 + (tokenId % 26));
}

/**
 * Derives the values that subscribers render. Each table has a row for each of `visibleTokenIds`, and a last row that
 * aggregates the `hiddenTokenCount` other tokens, if there are any.
 * @param {Ranking} ranking @param {State} state @param {LabelGetter} getLabel
 */
export function createViewModel(ranking, state, getLabel) {
	const { logits, prompt, pinnedTokenIds } = state;
	const steps = computeSteps(ranking, state);
	const exceedsMaxRowCount = logits.length > MAX_ROW_COUNT;
	const topTokenIds = exceedsMaxRowCount ? ranking.sortedTokenIds.slice(0, TOP_ROW_COUNT) : logits.keys();
	const tokenIds = [...pinnedTokenIds, ...topTokenIds, prompt?.correctTokenId, state.correctTokenId];
	const visibleTokenIds = [...new Set(tokenIds)].filter((tokenId) => tokenId != null);
	const hiddenTokenCount = logits.length - visibleTokenIds.length;
	const labels = visibleTokenIds.map(
		(tokenId) => getLabel(state, tokenId) + (tokenId === state.correctTokenId ? " ✓" : ""),
	);
	if (hiddenTokenCount) labels.push(`${formatNumber(hiddenTokenCount)} ${translate("más", "more")}`);

	/** Returns the probability of each table row in `distribution`. @param {Distribution} distribution */
	function computeRowProbs(distribution) {
		const probs = visibleTokenIds.map((tokenId) =>
			ranking.ranks[tokenId] < distribution.keptCount ? ranking.computeProb(distribution, tokenId) || MIN_PROB : 0,
		);
		const remainder = probs.reduce((remainder, prob) => remainder - prob, 1);
		const hidesKeptTokens = probs.filter(Boolean).length < distribution.keptCount;
		if (hiddenTokenCount) probs.push(hidesKeptTokens ? Math.max(remainder, MIN_PROB) : 0);
		return probs;
	}

	return {
		state,
		ranking,
		steps,
		finalDistribution: steps[3].after,
		exceedsMaxRowCount,
		visibleTokenIds,
		hiddenTokenCount,
		topTokenMask: visibleTokenIds.map((tokenId) => logits[tokenId] === ranking.sortedLogits[0]),
		labels,
		computeRowProbs,
		/** Returns the probability of the correct token. @param {Distribution} distribution */
		computeAccuracy: (distribution) =>
			computeRowProbs(distribution)[visibleTokenIds.indexOf(state.correctTokenId ?? -1)],
	};
}

/**
 * Returns a URL query with the keys of `state` that differ from `initialState`.
 * @param {State} state @param {State} initialState
 */
function formatQuery(state, initialState) {
	const { prompt, names, pinnedTokenIds, completions, ...params } = state;
	/** @type {Record<string, unknown>} */
	const defaults = prompt
		? { ...initialState, logits: state.logits, correctTokenId: prompt.correctTokenId }
		: initialState;
	const pairs = prompt ? [`prompt=${prompt.id}`] : [];
	for (const [key, value] of Object.entries(params)) {
		if (value === defaults[key] || `${value}` === `${defaults[key]}`) continue;
		const text = value === true ? 1 : (value ?? "none");
		// A query decodes "+" as a space, so 1e+21 is written as 1e21.
		pairs.push(`${QUERY_KEYS[key] ?? key}=${text}`.replaceAll("+", ""));
	}
	if (names.some(Boolean)) pairs.push(`${new URLSearchParams(names.map((name) => ["name", name]))}`);
	return pairs.length ? `?${pairs.join("&")}` : "";
}

/** @param {number[]} logits The initial logits, which `getQuery` omits. @param {LabelGetter} getLabel */
export function createStore(logits, getLabel = (_, tokenId) => getDefaultName(tokenId)) {
	const candidates = { logits, names: [], prompt: null, pinnedTokenIds: [], completions: [] };
	/** @type {State} */
	const initialState = {
		...candidates,
		...NO_OP_SETTINGS,
		engine: REFERENCE_ENGINE_NAME,
		...SAMPLING_DEFAULTS,
		correctTokenId: null,
	};
	const state = { ...initialState };
	let ranking = rankLogits(logits);
	/** @type {((view: ViewModel) => void)[]} */
	const subscribers = [];
	return {
		initialState,
		state,
		getQuery: () => formatQuery(state, initialState),
		/** @param {(view: ViewModel) => void} subscriber */
		subscribe: (subscriber) => subscribers.push(subscriber),
		/**
		 * Applies `changes` and notifies the subscribers. Setting `logits` resets `pinnedTokenIds`.
		 * @param {Partial<State>} changes
		 */
		setState(changes) {
			if (changes.logits) state.pinnedTokenIds = [];
			Object.assign(state, changes);
			if (ranking.logits !== state.logits) ranking = rankLogits(state.logits);
			const view = createViewModel(ranking, state, getLabel);
			for (const subscriber of subscribers) subscriber(view);
		},
	};
}
