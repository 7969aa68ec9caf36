// Synchronises the state of the lab (the interactive sampling page) with the URL, and records each change in the
// browser's history.

import { QUERY_KEYS } from "../state.js";
import { tryParse } from "./fields.js";
import { parseCandidates } from "./parsing/list.js";
import { parseLogitCells } from "./parsing/logits.js";
import { parseInteger, SETTING_PARSERS, throwParseError, validateName } from "./parsing/values.js";
import { findTokenPosition, getChangesForTokenPosition } from "./positions.js";
import { cancelPromptLoad, loadPrompt } from "./prompts.js";
import { runAfterInputUp } from "./scheduler.js";

/** Servers reject long queries, so a query above this length goes in the fragment, which browsers do not send. */
export const MAX_QUERY_LENGTH = 2000;

/** A semicolon, or a space with no comma beside it, as in "2;1;0,5" or "2 1". */
const NON_COMMA_SEPARATOR_PATTERN = /;|[^,\s]\s+[^,\s]/;

/** @param {string} query */
export const buildUrl = (query, path = location.pathname) =>
	path + (query.length > MAX_QUERY_LENGTH ? "#" : "") + query;

const hasQueryInFragment = () => location.hash.startsWith("#?");
const getUrlQuery = () => (hasQueryInFragment() ? location.hash.slice(1) : location.search);

/**
 * Parses the `logits` parameter. A comma is a separator, not a decimal mark, unless `text` has another separator.
 * @type {Parser}
 */
function parseLogitsParam(text) {
	if (NON_COMMA_SEPARATOR_PATTERN.test(text)) return parseCandidates(`[${text}]`);
	const cells = text.trim().replace(/,$/, "").split(",");
	return { logits: parseLogitCells(cells, /* isLocaleIndependent */ true) };
}

/** @param {string[]} names @param {number} candidateCount */
function parseNameParams(names, candidateCount) {
	if (names.length && names.length !== candidateCount)
		throwParseError("El enlace no trae un nombre por puntuación.", "The link does not have one name for each score.");
	return { names: names.map(validateName) };
}

/** @param {string} text @param {number} candidateCount */
function parseCorrectTokenParam(text, candidateCount) {
	if (!text) return {};
	return { correctTokenId: text === "none" ? null : parseInteger(text, 0, candidateCount - 1) };
}

/**
 * Returns the state that `query` encodes, or null if another change superseded it while its prompt was loading.
 * An invalid parameter is recorded in `store.errors`, and the valid parameters still apply.
 * @param {LabStore} store @param {URLSearchParams} query
 */
async function parseState(store, query) {
	const state = { ...store.initialState };
	/** @param {string} key A state key. @param {Parser} parse */
	function applyParam(key, parse, text = query.getAll(QUERY_KEYS[key] ?? key).at(-1)) {
		if (text !== undefined) Object.assign(state, tryParse(store.errors, key, text, parse));
	}
	cancelPromptLoad();
	store.errors.clear();

	const promptId = query.get("prompt");
	if (promptId === null) applyParam("logits", parseLogitsParam);
	else {
		const promptChanges = await loadPrompt(store, promptId);
		if (!promptChanges) return null;
		Object.assign(state, promptChanges);
	}
	// The names and the correct token refer to this URL's logits, so they are ignored if those are invalid.
	const areLogitsValid = store.errors.size === 0;
	const candidateCount = state.logits.length;
	if (areLogitsValid && promptId === null)
		applyParam("names", () => parseNameParams(query.getAll("name"), candidateCount), "");
	if (areLogitsValid) applyParam("correctTokenId", (text) => parseCorrectTokenParam(text, candidateCount));
	for (const [key, parse] of Object.entries(SETTING_PARSERS)) applyParam(key, parse);
	return state;
}

/**
 * Returns the state changes that restore the most recent of `responses` that contains `candidates`, if any.
 * @param {Completion[][]} responses @param {Candidates} candidates
 */
function getChangesForPastResponse(responses, candidates) {
	for (const completions of responses.toReversed()) {
		const position = findTokenPosition(completions, candidates);
		if (position) return { ...getChangesForTokenPosition(position), completions };
	}
	return {};
}

/**
 * Scrolls to the target of a clicked anchor link if navigating to it would overwrite a query in the fragment.
 * @param {MouseEvent} event
 */
function scrollToAnchor(event) {
	const anchor = event.target instanceof Element && event.target.closest("a[href^='#']");
	if (!(anchor instanceof HTMLAnchorElement) || !hasQueryInFragment()) return;
	event.preventDefault();
	document.getElementById(anchor.hash.slice(1))?.scrollIntoView();
}

/** Loads the state from the URL, and then keeps both in sync. @param {LabStore} store */
export async function syncWithUrl(store) {
	/** The query in the address bar, which may have invalid or unknown keys. */
	let urlQuery = "";
	/** `urlQuery` after parsing and reserialisation by `store.getQuery`. */
	let canonicalQuery = "";
	let pendingLoadCount = 0;
	/** The element that had the focus at the last history update. @type {Element | null} */
	let lastControl = null;
	/**
	 * Pasted API responses, which URLs do not encode. History navigation restores them from here.
	 * @type {Set<Completion[]>}
	 */
	const responses = new Set();

	async function loadFromUrl() {
		urlQuery = getUrlQuery();
		lastControl = null;
		pendingLoadCount++;
		const state = await parseState(store, new URLSearchParams(urlQuery));
		pendingLoadCount--;
		if (state) {
			// Bypasses `store.setState`, which would clear the errors that `parseState` recorded for these keys.
			Object.assign(store.state, state, getChangesForPastResponse([...responses], state));
			canonicalQuery = store.getQuery();
		}
		store.setState({});
	}

	function saveToHistory() {
		const query = store.getQuery();
		if (pendingLoadCount || query === canonicalQuery) return;
		// Consecutive moves of one slider share a history entry.
		const control = document.activeElement;
		const isSameSlider = control === lastControl && control?.matches("[type=range]");
		if (isSameSlider) history.replaceState(null, "", buildUrl(query));
		else history.pushState(null, "", buildUrl(query));
		urlQuery = query;
		canonicalQuery = query;
		lastControl = control;
	}

	function updateLanguageLinks() {
		for (const link of document.links) if (link.hreflang) link.href = buildUrl(urlQuery, link.pathname);
	}

	store.subscribe(({ state }) => {
		if (state.completions.length) responses.add(state.completions);
		runAfterInputUp(saveToHistory);
		runAfterInputUp(updateLanguageLinks);
	});
	addEventListener("popstate", () => {
		if (getUrlQuery() !== urlQuery) loadFromUrl();
	});
	addEventListener("click", scrollToAnchor);
	await loadFromUrl();
}
