// Finds and displays a token position (the candidates for one generated token) in a pasted API response, and checks
// whether a position's values can be logprobs.

import { MAX_ROW_COUNT, TOP_ROW_COUNT } from "../state.js";
import { areCandidatesEqual } from "./candidates.js";

/** Logprobs that were rounded for printing can exceed 0, and their probabilities can add up to more than 1. */
export const ROUNDING_TOLERANCE = 0.001;
/** A lower bound on the top token's logprob, for a vocabulary of up to a million tokens. */
const MIN_TOP_LOGPROB = Math.log(1e-6);

/**
 * Returns the token position in `completions` that has `candidates`, or undefined. Several positions can have equal
 * candidates, so a match by array identity takes precedence.
 * @param {Completion[]} completions @param {Candidates} candidates
 */
export function findTokenPosition(completions, candidates) {
	const positions = completions.flatMap((completion) => completion.positions);
	return (
		positions.find(({ logits, names }) => logits === candidates.logits && names === candidates.names) ??
		positions.find((position) => areCandidatesEqual(position, candidates))
	);
}

/**
 * Returns the state changes that display `position`, including a row for its sampled token.
 * @param {TokenPosition} position
 */
export function getChangesForTokenPosition({ logits, names, sampled }) {
	const isSampledRowHidden = sampled && logits.length > MAX_ROW_COUNT && sampled.index >= TOP_ROW_COUNT;
	return {
		logits,
		names,
		prompt: null,
		pinnedTokenIds: isSampledRowHidden ? [...Array(TOP_ROW_COUNT).keys(), sampled.index] : [],
	};
}

/** Returns false for raw logits, whose maximum is positive or, in some models, near −100. @param {number[]} values */
export function canBeLogprobs(values) {
	const maxValue = Math.max(...values);
	// A single value may be the logprob of a sampled token, which can be arbitrarily low.
	return maxValue <= ROUNDING_TOLERANCE && (maxValue >= MIN_TOP_LOGPROB || values.length === 1);
}
