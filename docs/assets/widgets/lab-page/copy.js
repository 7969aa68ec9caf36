// The panel that copies the state of the lab (the interactive sampling page) as a link or as a Python program.

import { createButton, createElement, setText } from "../../shared/dom.js";
import { translate } from "../../shared/format.js";
import { generatePython } from "./python.js";
import { subscribeDebounced } from "./scheduler.js";
import { buildUrl, MAX_QUERY_LENGTH } from "./url.js";

const COPIED_MESSAGE = translate("Copiado.", "Copied.");
const COPIED_LAST_VALID_MESSAGE = translate(
	"Copiado el último caso válido, sin lo que no se pudo leer.",
	"Copied the last valid case, without what could not be read.",
);
const COPY_FAILED_MESSAGE = translate(
	"El navegador no deja copiar: hazlo a mano.",
	"The browser will not copy: select it by hand.",
);
const LONG_URL_WARNING = translate(
	" Es muy largo, y algunas aplicaciones podrían cortarlo.",
	" It is very long, and some apps may cut it short.",
);

/** @param {LabStore} store */
export function createCopyPanel(store) {
	const codeBlock = createElement("pre");
	const details = createElement(
		"details",
		{},
		createElement("summary", {}, translate("Ver el código", "See the code")),
		codeBlock,
	);
	const status = createElement("span", { role: "status" });
	/** Displays the text that could not be written to the clipboard, for manual copying. */
	const fallbackBlock = createElement("pre", { hidden: true });
	/** Used for copying, because the text of `codeBlock` is debounced and may be stale. @type {ViewModel} */
	let latestView;
	store.subscribe((view) => {
		latestView = view;
		clearStatus();
	});
	subscribeDebounced(store, details, (view) => setText(codeBlock, generatePython(view)));

	function clearStatus() {
		setText(status, "");
		if (!fallbackBlock.hidden) fallbackBlock.hidden = true;
	}

	/** @param {string} text */
	async function copyText(text, warning = "") {
		clearStatus();
		try {
			await navigator.clipboard.writeText(text);
			setText(status, (store.errors.size ? COPIED_LAST_VALID_MESSAGE : COPIED_MESSAGE) + warning);
		} catch {
			setText(fallbackBlock, text);
			fallbackBlock.hidden = false;
			setText(status, COPY_FAILED_MESSAGE);
		}
	}

	const copyLinkButton = createButton(translate("Copiar el enlace", "Copy the link"), () => {
		const query = store.getQuery();
		copyText(location.origin + buildUrl(query), query.length > MAX_QUERY_LENGTH ? LONG_URL_WARNING : "");
	});
	const copyPythonButton = createButton(translate("Copiar como Python", "Copy as Python"), () =>
		copyText(generatePython(latestView)),
	);
	return createElement(
		"div",
		"copy-panel",
		createElement("div", "row", copyLinkButton, copyPythonButton, status),
		fallbackBlock,
		details,
	);
}
