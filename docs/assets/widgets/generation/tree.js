/**
 * @file A port of `decoding.generate` that samples from a recorded token tree instead of a model. Each node lists the
 * top candidate tokens after one prefix. A candidate's `children` is empty where the text is complete, and missing
 * where the recording ends. docs/_analysis/generation.py describes the file format.
 */

import { applySteps, createSampleCounter, generateUniforms, rankLogits } from "../decoding.js";

/** @typedef {[tokenId: number, logprob: number, children?: Candidate[]]} Candidate */
/**
 * @typedef {object} Tree
 * @property {string} prompt
 * @property {Record<number, string>} vocabulary The text of each token id.
 * @property {Candidate[]} root The candidates for the first token.
 * @property {string} [answer] The correct answer, if `prompt` asks for a fact.
 * @property {string} [correct_token] The first token of `answer`.
 */
/** @typedef {Omit<Settings, "minP">} SamplerSettings */
/** @typedef {{candidates: Candidate[], probs: number[], chosenIndex: number}} GenerationStep */

/** The number of seeds, from 0, that `countDistinctTexts` uses. */
export const RUN_COUNT = 100;

/** Returns the number of tokens in the longest path. @param {Candidate[]} candidates @returns {number} */
const computeDepth = (candidates) =>
	Math.max(0, ...candidates.map(([, , children = []]) => 1 + computeDepth(children)));

/**
 * Returns the probabilities of `candidates` after temperature, top-k and top-p. Their log-probabilities are used as
 * logits, since softmax ignores a constant offset.
 * @param {Candidate[]} candidates @param {SamplerSettings} settings
 */
export function computeCandidateProbs(candidates, { temperature, topK, topP, greedy }) {
	const ranking = rankLogits(candidates.map(([, logprob]) => logprob));
	const samplerSteps = applySteps(ranking, { temperature, topK: greedy ? 1 : topK, topP, minP: null });
	return ranking.computeProbs(samplerSteps[samplerSteps.length - 1].after);
}

/**
 * Returns the index whose interval of the cumulative sum contains `uniform`.
 * @param {number[]} probs @param {number} uniform
 */
function sampleIndex(probs, uniform) {
	const countSamples = createSampleCounter(probs);
	return probs.findIndex((_, index) => countSamples(Float64Array.of(uniform), index) > 0);
}

/**
 * Returns the product of the chosen tokens' probabilities, clamped so that it never underflows to 0.
 * @param {GenerationStep[]} steps
 */
export function computeTextProbability(steps) {
	const chosenProbs = steps.map(({ probs, chosenIndex }) => probs[chosenIndex]);
	const product = chosenProbs.reduce((product, prob) => product * prob, 1);
	return chosenProbs.includes(0) ? 0 : Math.max(product, Number.MIN_VALUE);
}

/** @param {Tree} tree */
export function createGenerator({ root }) {
	const depth = computeDepth(root);
	const uniformsBySeed = Array.from({ length: RUN_COUNT }, (_, seed) => generateUniforms(seed, depth));

	/**
	 * Follows `forcedCandidateIndices` from the root, then samples until it reaches a leaf. Step i always uses
	 * `uniforms[i]`, so forcing the token that was sampled does not change the rest of the text.
	 * @param {(candidates: Candidate[]) => number[]} getProbs
	 * @param {Float64Array} uniforms @param {number[]} forcedCandidateIndices
	 */
	function walkTree(getProbs, uniforms, forcedCandidateIndices) {
		/** @type {GenerationStep[]} */
		const steps = [];
		/** @type {Candidate[] | undefined} */
		let candidates = root;
		while (candidates?.length) {
			const probs = getProbs(candidates);
			/** @type {number} */
			const chosenIndex = forcedCandidateIndices[steps.length] ?? sampleIndex(probs, uniforms[steps.length]);
			steps.push({ candidates, probs, chosenIndex });
			candidates = candidates[chosenIndex][2];
		}
		return { steps, isTruncated: candidates === undefined };
	}

	return {
		depth,

		/**
		 * Generates until the text is complete or the recording ends (`isTruncated`).
		 * @param {SamplerSettings} settings @param {number} seed
		 * @param {number[]} forcedCandidateIndices The index of the candidate to take at each of the first steps.
		 */
		generateText: (settings, seed, forcedCandidateIndices = []) =>
			walkTree(
				(candidates) => computeCandidateProbs(candidates, settings),
				generateUniforms(seed, depth),
				forcedCandidateIndices,
			),

		/**
		 * Counts the distinct texts among RUN_COUNT seeded runs. The count is a lower bound if two runs end at the same
		 * unrecorded node, since they might diverge after it.
		 * @param {SamplerSettings} settings
		 */
		countDistinctTexts(settings) {
			/** @type {Map<Candidate[], number[]>} */
			const probsByNode = new Map();
			/** @param {Candidate[]} candidates */
			function getProbs(candidates) {
				const probs = probsByNode.get(candidates) ?? computeCandidateProbs(candidates, settings);
				probsByNode.set(candidates, probs);
				return probs;
			}
			const canDiverge = !settings.greedy && settings.topK !== 1;
			const pathKeys = new Set();
			let isLowerBound = false;
			for (const uniforms of uniformsBySeed) {
				const { steps, isTruncated } = walkTree(getProbs, uniforms, []);
				const pathKey = steps.map(({ chosenIndex }) => chosenIndex).join();
				isLowerBound ||= canDiverge && isTruncated && pathKeys.has(pathKey);
				pathKeys.add(pathKey);
			}
			return { textCount: pathKeys.size, isLowerBound };
		},
	};
}
