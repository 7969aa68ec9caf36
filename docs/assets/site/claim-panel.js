/**
 * @file The claim panel: a popover that shows a claim's expression, code and derivation (arithmetic steps). A claim is
 * a value or statement in a page that the build verifies. claim-links.js imports this module on first use.
 */

import { createElement, loadStylesheet } from "../shared/dom.js";
import { lang, translate } from "../shared/format.js";

/**
 * One claim of the page, as the build writes it to proofs.json. The keys are a public format.
 * @typedef {object} ClaimRecord
 * @property {string} url The claim's URL. Its fragment is the id of the claim's element.
 * @property {keyof typeof KIND_DESCRIPTIONS} kind
 * @property {string} stated The claim's text, as written in the page.
 * @property {unknown} value The computed value.
 * @property {string | null} expression The Python expression that gives `value`.
 * @property {string} code The Python statements that `expression` depends on.
 * @property {Record<string, string>} inputs The source text of each input's value, by variable name.
 * @property {string[]} functions The names of the library functions that the code calls.
 * @property {string | null} working The derivation, as HTML.
 * @property {string | null} source The citation, for a cited value.
 * @property {string | null} source_url
 * @property {string | null} command The shell command, for a measured value.
 */

/** The title and the explanation of each kind of claim. */
const KIND_DESCRIPTIONS = {
	result: [
		translate("Resultado", "A result"),
		translate(
			"Se obtiene de nuevo cada vez que se genera el sitio.",
			"It is worked out again each time the site is built.",
		),
	],
	input: [
		translate("Dato de entrada", "An input"),
		translate(
			"No hay nada que calcular: lo elegimos nosotros. Se comprueba que el texto y el código usan este mismo valor.",
			"There is nothing to work out: we chose it. The check is that the text and the code use this very value.",
		),
	],
	statement: [
		translate("Enunciado comprobado", "A checked statement"),
		translate(
			"El código lo pone a prueba cada vez que se genera el sitio, y se cumple.",
			"Code tests it each time the site is built, and it holds.",
		),
	],
	cited: [
		translate("Cifra citada", "A cited figure"),
		translate(
			"Procede de esta fuente, y el sitio no la recalcula.",
			"It comes from this source, and is not recomputed.",
		),
	],
	measured: [
		translate("Medición", "A measurement"),
		translate(
			"Se midió con este comando. No se vuelve a medir al generar el sitio, y en tu equipo puede variar.",
			"This command measured it. It is not measured again on each build, and may differ on your machine.",
		),
	],
};
/** The distance between the panel and its link, or the edge of the viewport. */
const PANEL_MARGIN_PX = 8;
const LOADING_MESSAGE_DELAY_MS = 150;

const panel = createElement("div", {
	className: "claim-panel",
	role: "dialog",
	tabIndex: -1,
	hidden: true,
	ariaLabel: translate("Prueba", "Proof"),
});
const closeButton = createElement(
	"button",
	{ className: "close", ariaLabel: translate("Cerrar", "Close"), onclick: closeAndRestoreFocus },
	"×",
);
/** The link whose panel is open or loading. @type {HTMLAnchorElement | undefined} */
let activeLink;
/** @type {Promise<ClaimRecord[]> | undefined} */
let claimsPromise;

/** Resolves to the page's claims, or to an empty array on failure, which is not cached. */
function loadClaims() {
	claimsPromise ??= fetch("proofs.json")
		.then((response) => response.json())
		.catch(() => {
			claimsPromise = undefined;
			return [];
		});
	return claimsPromise;
}

loadClaims();
await loadStylesheet("site/claim-panel");
document.body.append(panel);

/** @param {HTMLAnchorElement} link */
export async function togglePanel(link) {
	if (link === activeLink) return closeAndRestoreFocus();
	closePanel();
	activeLink = link;
	link.setAttribute("aria-expanded", "true");
	const loadingMessage = createElement("p", {}, translate("Cargando la prueba…", "Loading the proof…"));
	const loadingTimer = setTimeout(
		() => link === activeLink && showPanel(link, [loadingMessage], []),
		LOADING_MESSAGE_DELAY_MS,
	);
	const pageClaims = await loadClaims();
	clearTimeout(loadingTimer);
	if (link !== activeLink) return;

	// The claims of a formula (.maths) share one link.
	const claimIds = [link, ...(link.closest(".maths")?.querySelectorAll("[id]") ?? [])].map(({ id }) => id);
	const claims = pageClaims.filter(({ url }) => claimIds.includes(url.split("#")[1]));
	const errorMessage = createElement(
		"p",
		{},
		translate("No se ha podido cargar la prueba.", "The proof could not be loaded."),
	);
	const functionNames = new Set(claims.flatMap((claim) => claim.functions));
	showPanel(link, claims.length ? claims.flatMap(renderClaim) : [errorMessage], [...functionNames]);
}

/**
 * Fills the panel with `content`, and opens it beside `link`.
 * @param {HTMLAnchorElement} link @param {HTMLElement[]} content
 * @param {string[]} functionNames The library functions that the claim's code calls. Each links to the API reference.
 */
function showPanel(link, content, functionNames) {
	const referenceLinks = functionNames.map((name) => {
		const href = new URL(`../reference/#${name}`, link.href);
		return createElement("a", { href }, createElement("code", {}, `${name.replace("decoding.", "")}()`));
	});
	const indexEntryLink = createElement("a", { href: link.href }, translate("Ficha completa", "Full entry"));
	panel.replaceChildren(
		closeButton,
		...content,
		createElement("p", { className: "links" }, ...referenceLinks, indexEntryLink),
	);
	panel.hidden = false;
	panel.scrollTop = 0;
	scrollBy(0, positionPanel(link));
	// A screen reader announces the new content only if the focus changes, so blur first.
	panel.blur();
	panel.focus({ preventScroll: true });
}

/** Returns the panel's elements for one claim. The rows that contain no Python come first. @param {ClaimRecord} claim */
function renderClaim(claim) {
	const { kind, stated: claimText, value, expression, code, inputs, command } = claim;
	const { working: derivationHtml, source: citation, source_url: citationUrl } = claim;
	const [title, explanation] = KIND_DESCRIPTIONS[kind];
	// The text of a "statement" claim may contain Markdown and TeX, and that of a value may be wrapped in backticks.
	const textWithoutMarkup = claimText.replace(kind === "statement" ? /[$`*\\]/g : /^`|`$/g, "");
	const assignments = Object.entries(inputs).map((input) => input.join(" = "));
	const unroundedText = ["result", "measured"].includes(kind) && expression && formatUnrounded(value, claimText);
	const derivationLabel = derivationHtml?.startsWith("<ol>")
		? translate("Paso a paso", "Step by step")
		: translate("De dónde sale", "Where it comes from");
	/** @type {[string, HTMLElement | null | false | ""][]} */
	const rows = [
		// The build generated this HTML, and escaped all the text in it.
		[derivationLabel, derivationHtml && createElement("div", { className: "derivation", innerHTML: derivationHtml })],
		[translate("Sin redondear", "Unrounded"), unroundedText && createElement("span", {}, unroundedText)],
		[
			translate("Fuente", "Source"),
			citation && createElement(citationUrl ? "a" : "span", citationUrl ? { href: citationUrl } : {}, citation),
		],
		[translate("Comando", "Command"), renderCode([command])],
		[translate("Datos de entrada", "Inputs"), renderCode(assignments)],
		// An expression that is only an input's name would repeat the row above.
		[translate("Código", "Code"), renderCode([code, expression && expression in inputs ? null : expression])],
	];
	const definitions = rows.flatMap(([label, node]) =>
		node ? [createElement("dt", {}, label), createElement("dd", {}, node)] : [],
	);
	return [
		createElement("h2", {}, createElement("b", {}, textWithoutMarkup), " ", createElement("span", {}, title)),
		createElement("p", {}, explanation),
		createElement("dl", {}, ...definitions),
	];
}

/**
 * Returns a <pre> with one element per line, for hanging indents, or false if `snippets` has no code.
 * @param {(string | null)[]} snippets
 */
function renderCode(snippets) {
	const lines = snippets.flatMap((snippet) => (snippet ? snippet.split("\n") : []));
	return lines.length > 0 && createElement("pre", {}, ...lines.map((line) => createElement("span", {}, `${line}\n`)));
}

/**
 * Formats `value` at full precision, in the page's language. Returns null if `claimText` is not rounded.
 * @param {unknown} value @param {string} claimText
 */
function formatUnrounded(value, claimText) {
	const numbers = [value].flat().filter((item) => typeof item === "number");
	if (numbers.every(Number.isInteger)) return null;
	const style = claimText.includes("%") ? "percent" : "decimal";
	const numberTexts = numbers.map((number) => {
		const notation = number && Math.abs(number) < 1e-9 ? "scientific" : "standard";
		return number.toLocaleString(lang, { style, notation, useGrouping: false, maximumSignificantDigits: 17 });
	});
	const text = numberTexts.join(translate("; ", ", ")).replaceAll("-", "−");
	return text === claimText ? null : text;
}

/**
 * Positions the panel below `link`, or above it if it fits only there.
 * @param {HTMLElement} link @returns The scroll distance that brings the whole panel into view.
 */
function positionPanel(link) {
	const linkRect = link.getBoundingClientRect();
	const headerHeight = document.querySelector("header")?.offsetHeight ?? 0;
	const { width, height } = panel.getBoundingClientRect();
	const bottomOverflow = linkRect.bottom + height + 2 * PANEL_MARGIN_PX - innerHeight;
	const isAbove = bottomOverflow > 0 && linkRect.top - height - 2 * PANEL_MARGIN_PX > headerHeight;
	const columnRect = (link.closest("article") ?? document.body).getBoundingClientRect();
	const centredLeft = linkRect.left + (linkRect.width - width) / 2;
	const left = Math.min(Math.max(centredLeft, columnRect.left), columnRect.right - width);
	panel.style.left = `${scrollX + Math.max(PANEL_MARGIN_PX, left)}px`;
	panel.style.top = `${scrollY + (isAbove ? linkRect.top - height - PANEL_MARGIN_PX : linkRect.bottom + PANEL_MARGIN_PX)}px`;
	return isAbove ? 0 : Math.max(0, bottomOverflow);
}

function closePanel() {
	panel.hidden = true;
	activeLink?.setAttribute("aria-expanded", "false");
	activeLink = undefined;
}

function closeAndRestoreFocus() {
	activeLink?.focus({ preventScroll: true });
	closePanel();
}

addEventListener("resize", () => activeLink && positionPanel(activeLink));
document.addEventListener("click", ({ target }) => {
	if (target instanceof Element && !target.closest(".claim-panel, .claim")) closePanel();
});
document.addEventListener("keydown", (event) => {
	if (!activeLink) return;
	const { key, shiftKey, target } = event;
	const isAtTabBoundary = shiftKey ? target === panel || target === closeButton : target === panel.lastChild?.lastChild;
	if (key !== "Escape" && !(key === "Tab" && isAtTabBoundary)) return;
	// For Tab, the default action then moves the focus on from the link, as if the panel followed it in the DOM.
	if (key === "Escape" || shiftKey) event.preventDefault();
	event.stopPropagation();
	closeAndRestoreFocus();
});
