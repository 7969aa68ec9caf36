/**
 * @file Stores a page's filter values in the URL, so that they persist across reloads, shared links and language
 * switches.
 */

import { queryElement } from "./query.js";

const languageLink = queryElement(HTMLAnchorElement, ".language");
languageLink.search = location.search;

/** @param {string} key */
export function getSearchParam(key) {
	return new URLSearchParams(location.search).get(key) ?? "";
}

/**
 * Sets `params` and `hash` in the current history entry, and in the link to the page's translation.
 * @param {Record<string, string>} params An empty value deletes its key.
 * @param {string} hash
 */
export function updateUrl(params, hash) {
	const url = new URL(location.href);
	for (const [key, value] of Object.entries(params)) {
		if (value) url.searchParams.set(key, value);
		else url.searchParams.delete(key);
	}
	url.hash = hash;
	history.replaceState(history.state, "", url);
	languageLink.search = url.search;
	languageLink.hash = hash;
}

/**
 * Scrolls until `results` fills the lower half of the viewport, but keeps `field` in view.
 * @param {Element} results @param {Element} field
 */
export function scrollToResults(results, field) {
	// The visual viewport excludes an on-screen keyboard.
	const viewportMiddle = (visualViewport?.height ?? innerHeight) / 2;
	const neededScroll = results.getBoundingClientRect().top - viewportMiddle;
	const maxScroll = field.getBoundingClientRect().top - 2 * queryElement(HTMLElement, "header").offsetHeight;
	scrollBy(0, Math.max(0, Math.min(neededScroll, maxScroll)));
}
