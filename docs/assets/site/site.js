/**
 * @file The script of every page: tracks the current section, closes the menu, switches colour scheme and copies code.
 */

import { queryElement, queryElements } from "./query.js";
import "./claim-links.js";
import "./search.js";

const COPY_FEEDBACK_MS = 1500;
const [COPY_LABEL, COPIED_LABEL] = document.documentElement.lang === "es" ? ["Copiar", "Copiado"] : ["Copy", "Copied"];

const languageLink = queryElement(HTMLAnchorElement, ".language");
const menu = queryElement(HTMLElement, "#site-menu");
const schemeButton = queryElement(HTMLButtonElement, ".scheme-button");

/** Returns the element that the URL's fragment names, if it is in the viewport. */
function getVisibleTarget() {
	const target = document.getElementById(location.hash.slice(1));
	const rect = target?.getBoundingClientRect();
	return rect && rect.bottom > 0 && rect.top < innerHeight ? target : null;
}

/** Returns the last heading that has reached the top third of the viewport. A hidden heading has no height. */
function findCurrentHeading() {
	return queryElements(HTMLElement, "article :is(h2, h3)[id]").findLast((heading) => {
		const { top, height } = heading.getBoundingClientRect();
		return height > 0 && top < innerHeight / 3;
	});
}

/** Points the language link at the current scroll position, and highlights its section in the table of contents. */
function updateCurrentSection() {
	const target = getVisibleTarget();
	const heading = target?.matches("h2, h3") ? target : findCurrentHeading();
	// A fragment that starts with "#?" is not an anchor: the lab (the interactive sampling page) stores its state there
	// when it is too long for the query string.
	const hasLabState = languageLink.hash.startsWith("#?");
	if (!hasLabState) languageLink.hash = (target ?? heading)?.id ?? "";
	for (const link of queryElements(HTMLAnchorElement, ".sections a")) {
		link.classList.toggle("current", link.hash === `#${heading?.id}`);
	}
}

addEventListener("scroll", updateCurrentSection);
addEventListener("hashchange", updateCurrentSection);
languageLink.addEventListener("click", updateCurrentSection);
updateCurrentSection();

menu.addEventListener("click", ({ target }) => {
	if (target instanceof HTMLAnchorElement) menu.togglePopover(false);
});
// Tabbing out of the open menu would otherwise focus links that it covers.
menu.addEventListener("focusout", ({ relatedTarget }) => {
	if (relatedTarget instanceof Element && !relatedTarget.closest("#site-menu, .menu-button")) menu.togglePopover(false);
});

// In Material for MkDocs, the dark scheme is named "slate" and the light scheme "default".
const isDarkScheme = () => document.body.dataset.mdColorScheme === "slate";
const updateSchemeButton = () => schemeButton.setAttribute("aria-pressed", `${isDarkScheme()}`);
// partials/scheme.html also changes the scheme, when the system preference changes.
new MutationObserver(updateSchemeButton).observe(document.body, { attributeFilter: ["data-md-color-scheme"] });
updateSchemeButton();
schemeButton.addEventListener("click", () => {
	const scheme = isDarkScheme() ? "default" : "slate";
	document.body.dataset.mdColorScheme = scheme;
	// A scheme that equals the system preference is not stored, so that later changes to that preference apply.
	if (isDarkScheme() === matchMedia("(prefers-color-scheme: dark)").matches) localStorage.removeItem("scheme");
	else localStorage.setItem("scheme", scheme);
});

/** Adds a button that copies the code of `pre`, or of its editor if one is open. @param {HTMLElement} pre */
function addCopyButton(pre) {
	const button = document.createElement("button");
	button.className = "copy";
	button.title = COPY_LABEL;
	button.ariaLabel = COPY_LABEL;
	button.addEventListener("click", async () => {
		const editor = pre.parentElement?.querySelector("textarea");
		await navigator.clipboard.writeText(editor?.value ?? pre.textContent.trimEnd());
		button.textContent = COPIED_LABEL;
		button.ariaLabel = COPIED_LABEL;
		setTimeout(() => {
			button.textContent = "";
			button.ariaLabel = COPY_LABEL;
		}, COPY_FEEDBACK_MS);
	});
	pre.after(button);
}

// The clipboard API exists only in secure contexts.
if (navigator.clipboard) queryElements(HTMLElement, ".highlight:not(.no-copy) > pre").forEach(addCopyButton);
