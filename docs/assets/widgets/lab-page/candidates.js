// Formats the labels of candidate tokens, compares candidate lists, and remaps token ids when a list is edited.

import { translate } from "../../shared/format.js";
import { getDefaultName } from "../state.js";

/** Invisible characters, each with the symbol that is displayed for it. */
const WHITESPACE_SYMBOLS = Object.entries({ "\n": "↵", "\r": "␍", "\t": "⇥" });
const SPACE_SYMBOL = "␣";
/** Leading and trailing spaces. */
const OUTER_SPACES_PATTERN = /^ +| +$/g;

/** @param {string} text */
const escapeControlCharacters = (text) =>
	WHITESPACE_SYMBOLS.reduce((escaped, [character, symbol]) => escaped.replaceAll(character, symbol), text);

/** Replaces invisible whitespace with symbols: " Paris\n" becomes "␣Paris↵". @param {string} name */
export const escapeWhitespace = (name) =>
	escapeControlCharacters(name.replace(OUTER_SPACES_PATTERN, ({ length }) => SPACE_SYMBOL.repeat(length)));

/** Reverses `escapeWhitespace`. @param {string} escaped */
export const unescapeWhitespace = (escaped) =>
	WHITESPACE_SYMBOLS.reduce(
		(name, [character, symbol]) => name.replaceAll(symbol, character),
		escaped.replaceAll(SPACE_SYMBOL, " "),
	);

/**
 * Returns `names[tokenId]` or, if it is empty, a default name (A, B, C…). If another candidate has that name, returns
 * an unused default name from an index beyond the end of the list.
 * @param {string[]} names @param {number} tokenId
 */
export function getDisplayName(names, tokenId) {
	if (names[tokenId]) return names[tokenId];
	let index = tokenId;
	while (names.includes(getDefaultName(index))) index += names.length;
	return getDefaultName(index);
}

/** @param {State} state @param {number} tokenId */
export function getLabel({ prompt, names }, tokenId) {
	if (!prompt) return escapeWhitespace(getDisplayName(names, tokenId));
	const text = escapeControlCharacters(prompt.tokens[tokenId] ?? `#${tokenId}`);
	return translate(`«${text}»`, `“${text}”`);
}

/** @param {Candidates} candidates */
export const getDisplayNames = ({ logits, names }) => logits.map((_, tokenId) => getDisplayName(names, tokenId));

/** Returns one name for each logit, with "" for a missing name. @param {Candidates} candidates */
export const padNames = ({ logits, names }) => logits.map((_, tokenId) => names[tokenId] ?? "");

/** @param {Candidates[]} lists @returns {Candidates} */
export const concatCandidates = (...lists) => ({
	logits: lists.flatMap(({ logits }) => logits),
	names: lists.flatMap(padNames),
});

/** @param {unknown[]} left @param {unknown[]} right */
export const areArraysEqual = (left, right) =>
	left.length === right.length && left.every((item, i) => item === right[i]);

/** @param {Candidates} left @param {Candidates} right */
export const areCandidatesEqual = (left, right) =>
	areArraysEqual(left.logits, right.logits) && areArraysEqual(left.names, right.names);

/** @param {Candidates} before @param {number} tokenId @param {Candidates} after */
function remapByName(before, tokenId, after) {
	const namesBefore = getDisplayNames(before);
	const namesAfter = getDisplayNames(after);
	const name = namesBefore[tokenId];
	if (namesAfter[tokenId] === name) return tokenId;
	if (namesAfter.includes(name)) return namesAfter.indexOf(name);
	const wasOnlyRenamed =
		areArraysEqual(before.logits, after.logits) && areArraysEqual(namesAfter.with(tokenId, name), namesBefore);
	return wasOnlyRenamed ? tokenId : null;
}

/** @param {number[]} before @param {number} tokenId @param {number[]} after */
function remapByIndex(before, tokenId, after) {
	// If the length is unchanged, only logits were edited, so every token keeps its id.
	if (before.length === after.length) return tokenId;
	const prefix = before.slice(0, tokenId + 1);
	if (areArraysEqual(prefix, after.slice(0, prefix.length))) return tokenId;
	const suffix = before.slice(tokenId);
	if (areArraysEqual(suffix, after.slice(-suffix.length))) return after.length - suffix.length;
	return null;
}

/**
 * Returns the id in `after` of the candidate that has `tokenId` in `before`, or null if it was removed.
 * @param {Candidates} before @param {number} tokenId @param {Candidates} after
 */
export function remapTokenId(before, tokenId, after) {
	const hasNames = [...before.names, ...after.names].some(Boolean);
	return hasNames ? remapByName(before, tokenId, after) : remapByIndex(before.logits, tokenId, after.logits);
}

/**
 * Returns the state changes that replace the candidates and clear the prompt and the pasted API response.
 * `state.correctTokenId` is remapped to the new list.
 * @param {State} state @param {Candidates} candidates @returns {Partial<State>}
 */
export function getChangesForCandidates(state, { logits, names }) {
	const correctTokenId =
		state.prompt || state.correctTokenId === null ? null : remapTokenId(state, state.correctTokenId, { logits, names });
	return { logits, names, prompt: null, correctTokenId, completions: [] };
}
