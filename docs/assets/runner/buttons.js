/** @file Adds Run and Edit buttons to each runnable Python code block. block.js is imported on the first click. */

import { createElement, loadStylesheet } from "../shared/dom.js";
import { translate } from "../shared/format.js";

const toolbars = [...document.querySelectorAll(".runnable")].map(createToolbar);
/** @type {Promise<import("./block.js").Block[]> | undefined} */
let blocksPromise;
let isBlockModuleLoaded = false;
let loadFailureCount = 0;

/** @param {Element} container @param {number} index */
function createToolbar(container, index) {
	const runButton = createElement(
		"button",
		{ className: "run-button", onclick: handleClick },
		translate("Ejecutar", "Run"),
	);
	const editButton = createElement("button", { onclick: handleClick }, translate("Editar", "Edit"));
	const statusElement = createElement("span", { role: "status" });
	container.append(createElement("div", { className: "run-toolbar" }, runButton, editButton, statusElement));

	/** @param {MouseEvent} event */
	async function handleClick({ currentTarget, detail: clickCount }) {
		if (clickCount > 1) return; // The second click of a double click would undo the first.
		if (!isBlockModuleLoaded) statusElement.textContent = translate("Cargando…", "Loading…");
		const block = (await loadBlocks())[index];
		if (!block) {
			statusElement.textContent = translate("Sin conexión. Inténtalo de nuevo.", "No connection. Try again.");
			statusElement.className = "offline";
		} else if (currentTarget === runButton) block.toggleRun();
		else block.openOrResetEditor();
	}
	return { container, runButton, editButton, statusElement };
}

/**
 * Imports block.js and resolves to one Block per toolbar, or to an empty array on failure. A browser may cache a failed
 * import, so each attempt uses a different URL.
 */
function loadBlocks() {
	blocksPromise ??= Promise.all([
		import(`./block.js?attempt=${loadFailureCount}`),
		loadStylesheet("runner/editor"),
	]).then(
		([module]) => {
			isBlockModuleLoaded = true;
			return module.createBlocks(toolbars);
		},
		() => {
			loadFailureCount++;
			blocksPromise = undefined;
			return [];
		},
	);
	return blocksPromise;
}

export function clearOfflineMessages() {
	for (const statusElement of document.querySelectorAll(".run-toolbar .offline")) statusElement.replaceChildren();
}

addEventListener("online", clearOfflineMessages);
try {
	// After a previous use, load eagerly: this restores saved edits, and lets the cached Python runtime start even if the
	// connection drops later.
	if (localStorage["runner:used"]) loadBlocks();
} catch {} // Storage can be disabled.
