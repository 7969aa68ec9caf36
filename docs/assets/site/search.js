/** @file The search dialog. The Pagefind search index and ranking.js are loaded when it first opens. */

import { queryElement, queryElements } from "./query.js";

/** @import { SearchResult } from "./ranking.js" */

const SITE_URL = new URL("../..", import.meta.url);
const language = document.documentElement.lang;
const dialog = queryElement(HTMLDialogElement, "dialog.search");
const queryInput = queryElement(HTMLInputElement, ".search input");
const statusElement = queryElement(HTMLElement, ".search [role=status]");
const retryButton = queryElement(HTMLButtonElement, ".search .retry");
const resultList = queryElement(HTMLOListElement, ".search ol");

/** @type {Promise<(query: string) => Promise<SearchResult[]>> | undefined} */
let searcherPromise;
let attemptCount = 0;
let pendingSearch = Promise.resolve();

/** @param {string} name */
async function fetchPagefindFile(name) {
	const response = await fetch(new URL(`pagefind/${name}`, SITE_URL));
	if (!response.ok) throw new Error(`HTTP ${response.status} for ${name}`);
	return response.text();
}

/**
 * Imports `path` with a different URL on each attempt, because a browser may cache a failed import.
 * @param {string} path
 */
function importUncached(path) {
	return import(`${SITE_URL}${path}?attempt=${attemptCount}`);
}

/** Fetches the index chunks, and throws on failure. Pagefind itself would report a failed request as "no results". */
async function prefetchIndex() {
	/** @type {string[]} */
	const chunkNames = JSON.parse(await fetchPagefindFile("chunks.json"));
	await Promise.all(
		chunkNames.filter((name) => name.startsWith(language)).map((name) => fetchPagefindFile(`index/${name}`)),
	);
}

async function loadSearcher() {
	attemptCount++;
	const [pagefind] = await Promise.all([importUncached("pagefind/pagefind.js"), prefetchIndex()]);
	try {
		// ranking.js is imported only after the prefetch succeeds, because the browser would cache a failure of its static
		// import of search-terms.js.
		const [ranking] = await Promise.all([importUncached("assets/site/ranking.js"), pagefind.init()]);
		await pagefind.options(ranking.PAGEFIND_OPTIONS);
		return await ranking.createSearcher(pagefind, language);
	} catch (error) {
		pagefind.destroy(); // Otherwise each failed attempt would leak a worker.
		throw error;
	}
}

/** @param {SearchResult} result */
function renderResult({ excerpt, meta }) {
	const link = document.createElement("a");
	link.href = new URL(meta.link, SITE_URL).href;
	// Pagefind escapes its excerpts, and wraps the matches in <mark>.
	link.innerHTML = `<strong></strong> <small></small> <span>${excerpt}</span>`;
	const [sectionTitle, pageTitle] = link.children;
	sectionTitle.textContent = meta.title;
	pageTitle.textContent = meta.pageTitle === meta.title ? "" : meta.pageTitle;
	const item = document.createElement("li");
	item.append(link);
	return item;
}

/** @param {"hint" | "loading" | "found" | "noResults" | "failed"} state @param {SearchResult[]} results */
function renderState(state, results = []) {
	statusElement.textContent = `${statusElement.dataset[state]} ${results.length || ""}`;
	retryButton.hidden = state !== "failed";
	resultList.replaceChildren(...results.map(renderResult));
}

async function runSearch() {
	const query = queryInput.value.trim();
	const isQueryCurrent = () => query === queryInput.value.trim();
	if (!query) renderState("hint");
	else if (!resultList.children.length) renderState("loading");
	searcherPromise ??= loadSearcher();
	const awaitedPromise = searcherPromise;
	try {
		const search = await awaitedPromise;
		// The query may have changed while the index was loading.
		if (!query || !isQueryCurrent()) return;
		const results = await search(query);
		if (isQueryCurrent()) renderState(results.length ? "found" : "noResults", results);
	} catch {
		// A later search may already have replaced `searcherPromise`, which must then not be cleared.
		if (searcherPromise === awaitedPromise) searcherPromise = undefined;
		if (isQueryCurrent()) renderState("failed");
	}
}

function updateResults() {
	pendingSearch = runSearch();
}

function openDialog() {
	dialog.showModal();
	queryInput.select();
	updateResults();
}

queryElement(HTMLButtonElement, ".search-button").addEventListener("click", openDialog);
queryElement(HTMLButtonElement, ".search .close").addEventListener("click", () => dialog.close());
queryInput.addEventListener("input", updateResults);
retryButton.addEventListener("click", () => {
	queryInput.focus();
	updateResults();
});
dialog.addEventListener("submit", async (event) => {
	event.preventDefault();
	await pendingSearch;
	resultList.querySelector("a")?.click();
});
// A drag that selects the query and ends on the backdrop is not a click on the backdrop.
let isPointerDownOnBackdrop = false;
dialog.addEventListener("pointerdown", ({ target }) => {
	isPointerDownOnBackdrop = target === dialog;
});
dialog.addEventListener("click", ({ target }) => {
	// A result may be on the current page, where the dialog would cover it.
	const isResultLink = target instanceof Element && target.closest("a");
	if (isResultLink || (isPointerDownOnBackdrop && target === dialog)) dialog.close();
});
dialog.addEventListener("keydown", (event) => {
	if (event.key === "Escape") dialog.close(); // In a search input, Escape by default only clears the text.
	const offset = { ArrowDown: 1, ArrowUp: -1 }[event.key];
	if (!offset) return;
	event.preventDefault();
	const focusables = queryElements(HTMLElement, ".search :is(input, a)");
	const focusedIndex = focusables.findIndex((element) => element.matches(":focus"));
	focusables[focusedIndex + offset]?.focus();
});
addEventListener("keydown", (event) => {
	const isTyping = document.querySelector(":is(input, textarea, select):focus");
	if (event.key !== "/" || dialog.open || isTyping) return;
	event.preventDefault();
	openDialog();
});

// The 404 page submits its query as ?search=. The parameter is removed, so that a reload does not repeat the search.
const pageUrl = new URL(location.href);
queryInput.value = pageUrl.searchParams.get("search") ?? "";
if (queryInput.value) {
	pageUrl.searchParams.delete("search");
	history.replaceState(history.state, "", pageUrl);
	openDialog();
}
