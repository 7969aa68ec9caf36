/**
 * @file A port of the Python library's sampling steps. Truncation keeps the top-ranked tokens, and temperature does not
 * change the ranking. So the distribution after a step is defined by a kept token count and a temperature.
 */

/** Relative tolerance for the top-p and min-p thresholds. The Python library uses the same value. */
export const TOLERANCE = 1e-12;

/** For `rankLogits`' cache, keyed by temperature: T and T / 2 for each of the temperature slider's 60 values. */
const MAX_CACHE_SIZE = 120;

/** The key in `ENGINES` of the Python library's own sampler chain, which the site's articles describe. */
export const REFERENCE_ENGINE_NAME = "article";

/**
 * Each inference engine's step order and options.
 * @type {Record<string, Engine>}
 */
export const ENGINES = {
	[REFERENCE_ENGINE_NAME]: { order: ["temperature", "topK", "topP", "minP"] },
	transformers: { order: ["temperature", "topK", "topP", "minP"], tieKeepingStep: "topK" },
	"llama.cpp": { order: ["topK", "topP", "minP", "temperature"] },
	"mlx-lm": { order: ["topP", "minP", "topK", "temperature"], skipsRenormalising: true, tieKeepingStep: "topP" },
	vllm: { order: ["temperature", "minP", "topK", "topP"], minTemperature: 0.01 },
	sglang: { order: ["temperature", "topK", "topP", "minP"], skipsRenormalising: true },
};

/**
 * Returns the first index below `end` for which `predicate` is false, or `end` if there is none.
 * @param {number} end @param {(i: number) => boolean} predicate
 */
function bisectIndex(end, predicate) {
	let start = 0;
	while (start < end) {
		const middle = (start + end) >> 1;
		if (predicate(middle)) start = middle + 1;
		else end = middle;
	}
	return start;
}

/**
 * Sorts the tokens by descending logit, and returns the order with functions that compute probabilities from it. A
 * token's weight is its probability divided by the top token's.
 * @param {number[]} logits
 */
export function rankLogits(logits) {
	const sortedTokenIds = [...logits.keys()].sort((a, b) => logits[b] - logits[a] || a - b);
	const sortedLogits = Float64Array.from(sortedTokenIds, (tokenId) => logits[tokenId]);
	const finiteCount = bisectIndex(logits.length, (rank) => sortedLogits[rank] > -Infinity);
	const ranks = new Uint32Array(logits.length);
	for (const [rank, tokenId] of sortedTokenIds.entries()) ranks[tokenId] = rank;
	/** Cumulative sums of the weights, by temperature. @type {Map<number, Float64Array>} */
	const cache = new Map();

	/** @param {number} rank @param {number} temperature */
	const computeWeight = (rank, temperature) => Math.exp((sortedLogits[rank] - sortedLogits[0]) / temperature);

	/** Returns the total weight of the kept tokens, by Kahan summation. @param {Distribution} distribution */
	function sumWeights({ keptCount, temperature }) {
		let sums = cache.get(temperature);
		if (!sums) {
			if (cache.size >= MAX_CACHE_SIZE) cache.clear();
			sums = new Float64Array(finiteCount + 1);
			for (let rank = 0, error = 0; rank < finiteCount; rank++) {
				const term = computeWeight(rank, temperature) + error;
				sums[rank + 1] = sums[rank] + term;
				error = term - (sums[rank + 1] - sums[rank]);
			}
			cache.set(temperature, sums);
		}
		return sums[keptCount];
	}

	/** @param {Distribution} distribution @param {number} tokenId */
	const computeProb = (distribution, tokenId) =>
		ranks[tokenId] < distribution.keptCount
			? computeWeight(ranks[tokenId], distribution.temperature) / sumWeights(distribution)
			: 0;

	return {
		logits,
		sortedTokenIds,
		sortedLogits,
		finiteCount,
		ranks,
		computeWeight,
		sumWeights,
		computeProb,
		/** @param {Distribution} distribution */
		computeProbs: (distribution) => logits.map((_, tokenId) => computeProb(distribution, tokenId)),
		/**
		 * Returns Σp², the probability that two samples are equal. Squaring the weights halves the temperature.
		 * @param {Distribution} distribution
		 */
		computeCollisionProb: (distribution) =>
			sumWeights({ ...distribution, temperature: distribution.temperature / 2 || distribution.temperature }) /
			sumWeights(distribution) ** 2,
	};
}

/**
 * Applies the four steps in the order of `engine`. Returns, for each step, the distributions before and after it,
 * and `topPInput`, the distribution whose probabilities top-p accumulates.
 * @param {Ranking} ranking @param {Omit<Settings, "greedy">} settings
 */
export function applySteps(ranking, settings, engine = ENGINES[REFERENCE_ENGINE_NAME]) {
	const { topK, topP, minP } = settings;
	const { sortedLogits, finiteCount, computeWeight, sumWeights } = ranking;
	const { order, skipsRenormalising, tieKeepingStep, minTemperature = 0 } = engine;
	let after = { keptCount: finiteCount, temperature: 1 };
	return order.map((name) => {
		const before = after;
		let { keptCount, temperature } = before;
		const topPInput = { keptCount: skipsRenormalising ? finiteCount : keptCount, temperature };
		if (name === "temperature") temperature = Math.max(settings.temperature, minTemperature);
		if (name === "topK" && topK) keptCount = Math.min(keptCount, topK);
		if (name === "topP" && topP && topP < 1) {
			const threshold = (topP - TOLERANCE) * sumWeights(topPInput);
			keptCount =
				bisectIndex(keptCount - 1, (rank) => sumWeights({ keptCount: rank + 1, temperature }) <= threshold) + 1;
		}
		if (name === "minP" && minP)
			keptCount = bisectIndex(keptCount, (rank) => computeWeight(rank, temperature) >= minP * (1 - TOLERANCE));
		if (name === tieKeepingStep)
			while (keptCount < before.keptCount && sortedLogits[keptCount] === sortedLogits[keptCount - 1]) keptCount++;
		after = { keptCount, temperature };
		return { name, before, after, topPInput };
	});
}

/**
 * Returns the 32-bit hash function of NumPy's SeedSequence. Each call multiplies `key` by `factor`.
 * @param {number} key @param {number} factor
 */
const createHash = (key, factor) => (/** @type {number} */ word) => {
	word ^= key;
	key = Math.imul(key, factor);
	return xorShift(Math.imul(word, key));
};

/** @param {number} word */
const xorShift = (word) => (word ^ (word >>> 16)) >>> 0;

/**
 * Expands `seed` to two 128-bit integers, with the algorithm and constants of NumPy's SeedSequence.
 * @param {number} seed
 */
function expandSeed(seed) {
	const hashInput = createHash(0x43b0d7e5, 0x931e8875);
	const pool = [seed >>> 0, (seed / 2 ** 32) >>> 0, 0, 0].map(hashInput);
	for (const from of pool.keys())
		for (const to of pool.keys())
			if (from !== to)
				pool[to] = xorShift(Math.imul(0xca01f9dd, pool[to]) - Math.imul(0x4973f715, hashInput(pool[from])));

	const hashOutput = createHash(0x8b51f9dd, 0x58f38ded);
	const generateUint128 = () => {
		const words = pool.map(hashOutput).map(BigInt);
		return (words[1] << 96n) | (words[0] << 64n) | (words[3] << 32n) | words[2];
	};
	return [generateUint128(), generateUint128()];
}

/**
 * Returns NumPy's `default_rng(seed).random(count)`, bit for bit. The constants are those of PCG64.
 * @param {number} seed @param {number} count
 */
export function generateUniforms(seed, count) {
	const [initialState, stream] = expandSeed(seed);
	const increment = (stream << 1n) | 1n;
	let state = increment + initialState;
	const advanceState = () => {
		state = BigInt.asUintN(128, state * 0x2360ed051fc65da44385df649fccf645n + increment);
	};
	advanceState();
	return new Float64Array(count).map(() => {
		advanceState();
		const bits = BigInt.asUintN(64, (state >> 64n) ^ state);
		const rotated = BigInt.asUintN(64, ((bits << 64n) | bits) >> (state >> 122n));
		return Number(rotated >> 11n) / 2 ** 53;
	});
}

/**
 * Returns a function that counts the samples of `tokenId` by inverse transform sampling: the number of `sortedUniforms`
 * in that token's interval of the cumulative distribution.
 * @param {number[]} probs
 */
export function createSampleCounter(probs) {
	const sums = new Float64Array(probs.length + 1);
	for (let i = 0; i < probs.length; i++) sums[i + 1] = sums[i] + probs[i];
	return (/** @type {Float64Array} */ sortedUniforms, /** @type {number} */ tokenId) => {
		/** @param {number} sum */
		const countUniformsBelow = (sum) =>
			bisectIndex(sortedUniforms.length, (i) => sortedUniforms[i] < sum / sums[probs.length]);
		return countUniformsBelow(sums[tokenId + 1]) - countUniformsBelow(sums[tokenId]);
	};
}
