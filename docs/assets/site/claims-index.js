/**
 * @file The script of the page that lists every claim (a value or statement in a page that the build verifies). It
 * filters the list, and reveals the entry (one claim's list item) that the URL's fragment identifies.
 */

import { formatNumber, translate } from "../shared/format.js";
import { getSearchParam, scrollToResults, updateUrl } from "./filters.js";
import { queryElement, queryElements } from "./query.js";
import { findMissingTerms, parseQuery } from "./text-filter.js";

/** With more matches than this, the sections stay collapsed. */
const MAX_EXPANDED_MATCHES = 60;

const language = document.documentElement.lang;
const form = queryElement(HTMLElement, ".claims-filters");
const statusElement = queryElement(HTMLElement, ".claims-filters [role=status]");
const queryInput = queryElement(HTMLInputElement, ".claims-filters [name=find]");
/** The filter fields, by their key in the URL. */
const fields = {
	page: queryElement(HTMLSelectElement, ".claims-filters [name=page]"),
	kind: queryElement(HTMLSelectElement, ".claims-filters [name=kind]"),
	find: queryInput,
};
// With scripting enabled, the markup inside <noscript> is raw text, which the filter would match.
for (const noscript of queryElements(HTMLElement, ".claims-index noscript")) noscript.remove();
const entries = queryElements(HTMLLIElement, ".claims-index li");

function applyFilters() {
	const terms = parseQuery(queryInput.value);
	for (const entry of entries) entry.hidden = !matchesFilters(entry, terms);
	const matchCount = entries.filter((entry) => !entry.hidden).length;
	const isFiltered = Object.values(fields).some((field) => field.value.trim());
	// A sentence, a section or a page is visible if any of its claims is.
	for (const group of queryElements(HTMLElement, ".claims-index, .claims-index > *, .claims-index .sentence")) {
		const groupMatchCount = group.querySelectorAll("li:not([hidden])").length;
		const isInSelectedPage = group.closest(".claims-index")?.getAttribute("data-page") === fields.page.value;
		// The groups that list a page's code and declared names contain no claims. While filtering, they are visible only
		// if that page is selected and no other filter is set.
		const matchesPageFilterOnly = isInSelectedPage && !fields.kind.value && !terms.length;
		group.hidden = isFiltered && groupMatchCount === 0 && !matchesPageFilterOnly;
		if (group instanceof HTMLDetailsElement) {
			group.open = isFiltered && groupMatchCount > 0 && matchCount <= MAX_EXPANDED_MATCHES;
		}
		const counter = group.querySelector(":scope > summary .claim-count");
		if (counter) counter.textContent = formatNumber(groupMatchCount);
	}
	const [matchText, totalText] = [formatNumber(matchCount), formatNumber(entries.length)];
	statusElement.textContent = translate(
		`${matchText} de ${totalText} afirmaciones`,
		`${matchText} of ${totalText} claims`,
	);
}

/** @param {HTMLLIElement} entry @param {import("./text-filter.js").Term[]} terms */
function matchesFilters(entry, terms) {
	if (fields.kind.value && entry.dataset.kind !== fields.kind.value) return false;
	if (fields.page.value && !entry.id.startsWith(`${fields.page.value}--`)) return false;
	const missingTerms = findMissingTerms(entry.textContent, terms, language);
	// A word may match the enclosing sentence. A number must match `entry` itself, because the other numbers in the
	// sentence are other claims.
	if (missingTerms.some(([normalForm]) => /^[\d.]+$/.test(normalForm))) return false;
	const sentence = entry.closest(".sentence")?.querySelector("p")?.textContent ?? "";
	return findMissingTerms(sentence, missingTerms, language).length === 0;
}

/** Scrolls to the fragment's element, even if it is collapsed or filtered out. */
function revealTarget() {
	const target = document.getElementById(location.hash.slice(1));
	if (!target) return;
	for (let node = /** @type {HTMLElement | null} */ (target); node; node = node.parentElement) {
		node.hidden = false;
		if (node instanceof HTMLDetailsElement) node.open = true;
	}
	// A page's entries are its heading's next sibling.
	if (target.matches("h2")) target.nextElementSibling?.removeAttribute("hidden");
	target.scrollIntoView();
}

for (const [key, field] of Object.entries(fields)) {
	field.value = getSearchParam(key);
	// A value that is not among a <select>'s options would leave it blank.
	field.value ||= "";
	field.addEventListener("input", () => {
		updateUrl({ [key]: field.value }, "");
		applyFilters();
		scrollToResults(statusElement, field);
	});
}
// Store the clicked link's entry in the fragment, so that the Back button returns to that entry.
document.addEventListener("click", ({ target }) => {
	const entry = target instanceof Element && target.closest(".claims-index a")?.closest("li");
	if (entry) updateUrl({}, entry.id);
});
addEventListener("hashchange", revealTarget);
applyFilters();
if (location.search) form.scrollIntoView();
revealTarget();
