/**
 * @file Renders a text as one button per token, styled by the token's probability. Tokens are never inserted as HTML.
 */

import { createElement, loadStylesheet, setText } from "../shared/dom.js";
import { formatPercent, translate } from "../shared/format.js";

await loadStylesheet("widgets/token-view");

/** @typedef {{text: string, probability: number | null}} Token `probability` is null if it is unknown. */

/** A sentence that explains the shading, for the caller to show beside the view. */
export const TOKEN_LEGEND = translate(
	"Cuanto menos probable era un token, más corta es su barra y más intenso su fondo.",
	"The less likely a token was, the shorter its bar and the deeper its tint.",
);

/**
 * Replaces invisible text with symbols: "a\n" becomes "a↵", " " becomes "␣" and "" becomes "∅".
 * @param {string} text
 */
export function formatToken(text) {
	const visibleText = text.replaceAll("\n", "↵").replaceAll("\r", "␍").replaceAll("\t", "⇥");
	return visibleText.trim() ? visibleText : "␣".repeat(text.length) || "∅";
}

/**
 * Returns the button nearest to `currentButton` on the next line (`direction` 1) or on the previous line (-1), or
 * undefined if there is no such line.
 * @param {HTMLButtonElement[]} buttons @param {HTMLButtonElement} currentButton @param {1 | -1} direction
 */
function findButtonOnAdjacentLine(buttons, currentButton, direction) {
	const buttonsInDirection = buttons.filter((button) => direction * (button.offsetTop - currentButton.offsetTop) > 0);
	const lineTop = buttonsInDirection.at(direction > 0 ? 0 : -1)?.offsetTop;
	/** @param {HTMLButtonElement} button */
	const computeDistance = (button) => Math.abs(button.offsetLeft - currentButton.offsetLeft);
	const lineButtons = buttonsInDirection.filter((button) => button.offsetTop === lineTop);
	return lineButtons.sort((first, second) => computeDistance(first) - computeDistance(second))[0];
}

/**
 * Creates the view, which is a single tab stop. Arrow keys, Home and End move the focus; Enter and Space select.
 * @param {string} label The accessible name of the view.
 * @param {(index: number) => void} onSelect Called with the index of the clicked token.
 * @param {number} preallocatedCount The number of buttons to preallocate, hidden until needed. Inserting a button later
 * makes the browser re-evaluate the theme's `:has()` rules, which takes most of a frame on a long page.
 */
export function createTokenView(label, onSelect, preallocatedCount = 0) {
	const prefixNode = createElement("span");
	const node = createElement(
		"div",
		{ role: "toolbar", ariaLabel: label, className: "widget-tokens", dir: "auto" },
		prefixNode,
	);
	/** Reused between renders, so that a focused button keeps the focus. */
	const buttonPool = Array.from({ length: preallocatedCount }, (_, index) => createTokenButton(index));
	/** The visible buttons. @type {HTMLButtonElement[]} */
	let buttons = [];

	/** @param {HTMLButtonElement | undefined} target */
	function setTabStop(target) {
		for (const button of buttons) button.tabIndex = button === target ? 0 : -1;
	}

	/** @param {KeyboardEvent} event @param {number} index */
	function moveFocus(event, index) {
		if (event.altKey || event.ctrlKey || event.metaKey) return;
		const rightArrowIndexDelta = getComputedStyle(node).direction === "rtl" ? -1 : 1;
		/** @type {Record<string, () => HTMLButtonElement | undefined>} */
		const targetGettersByKey = {
			ArrowRight: () => buttons[index + rightArrowIndexDelta],
			ArrowLeft: () => buttons[index - rightArrowIndexDelta],
			ArrowDown: () => findButtonOnAdjacentLine(buttons, buttons[index], 1),
			ArrowUp: () => findButtonOnAdjacentLine(buttons, buttons[index], -1),
			Home: () => buttons[0],
			End: () => buttons.at(-1),
		};
		if (!(event.key in targetGettersByKey)) return;
		event.preventDefault();
		targetGettersByKey[event.key]()?.focus();
	}

	/** @param {number} index */
	function createTokenButton(index) {
		const button = createElement("button", { type: "button" }, "");
		button.onclick = () => onSelect(index);
		button.onfocus = () => setTabStop(button);
		button.onkeydown = (event) => moveFocus(event, index);
		return node.appendChild(button);
	}

	/**
	 * @param {Token[]} tokens
	 * @param {number} selectedIndex -1 selects no token.
	 * @param {string} prefix Unstyled text to display before the tokens, such as the prompt.
	 */
	function renderTokens(tokens, selectedIndex, prefix = "") {
		setText(prefixNode, prefix);
		buttons = tokens.map((_, index) => (buttonPool[index] ??= createTokenButton(index)));
		for (const button of buttonPool.splice(Math.max(tokens.length, preallocatedCount))) button.remove();
		for (const [index, button] of buttonPool.entries()) button.hidden = index >= tokens.length;
		for (const lineBreak of node.querySelectorAll("br")) lineBreak.remove();
		for (const [index, { text, probability }] of tokens.entries()) {
			const button = buttons[index];
			const visibleText = formatToken(text);
			setText(button, visibleText);
			button.title =
				probability === null
					? translate("probabilidad desconocida", "unknown probability")
					: formatPercent(probability);
			button.ariaLabel = `${visibleText.trim()}, ${button.title}`;
			button.ariaPressed = String(index === selectedIndex);
			button.style.setProperty("--probability", probability?.toFixed(4) ?? "");
			if (text.includes("\n")) button.after(createElement("br"));
		}
		setTabStop(buttons.find((button) => button === document.activeElement) ?? buttons[selectedIndex] ?? buttons[0]);
	}

	return { node, render: renderTokens };
}
