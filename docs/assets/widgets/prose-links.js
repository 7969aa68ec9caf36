/**
 * @file Makes links in an article's text update the article's widget (its interactive figure) instead of navigating.
 */

/**
 * Intercepts clicks on links to `path`: calls `onClick` with the query as state changes, and makes `widget` visible.
 * @param {HTMLElement} widget @param {string} path The URL path of the links to intercept, relative to this page.
 * @param {Map<string, string>} stateKeysByQueryKey A link with any other query key navigates normally.
 * @param {(changes: Record<string, number>) => void} onClick
 */
export function bindProseLinks(widget, path, stateKeysByQueryKey, onClick) {
	const { origin, pathname } = new URL(path, location.href);
	for (const link of document.querySelectorAll("a")) {
		const params = [...new URLSearchParams(link.search)];
		const matchesPath = link.origin + link.pathname === origin + pathname;
		const isSupported =
			params.length && params.every(([key, text]) => stateKeysByQueryKey.has(key) && Number(text) >= 0);
		if (!link.closest("article") || !matchesPath || !isSupported) continue;
		link.classList.add("widget-prose-link");
		link.onclick = (event) => {
			if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
			event.preventDefault();
			onClick(Object.fromEntries(params.map(([key, text]) => [stateKeysByQueryKey.get(key), Number(text)])));
			import("./overlay.js").then(
				({ revealWidget }) => revealWidget(widget, link),
				() => widget.scrollIntoView({ block: "center" }),
			);
		};
	}
}
