// Form controls bound to the store. Input text changes the state only when it is submitted and valid.

import { createButton, createElement, setText } from "../../shared/dom.js";
import { localizeDecimalSeparator, translate } from "../../shared/format.js";
import { OFF_LABEL } from "../components.js";
import { ParseError, SETTING_PARSERS, throwParseError } from "./parsing/values.js";
import { runAfterInputUp } from "./scheduler.js";

const HINT_DELAY_MS = 700;

/**
 * Returns `store` extended with `errors`, the invalid input by field key. Setting a state key clears its errors.
 * @param {Store} store @returns {LabStore}
 */
export function addErrorTracking(store) {
	/** @type {FieldErrors} */
	const errors = new Map();
	/** @param {Partial<State>} changes */
	function setState(changes) {
		for (const key of errors.keys()) {
			const [stateKey] = key.split(" ");
			if (stateKey in changes) errors.delete(key);
		}
		store.setState(changes);
	}
	return { ...store, errors, setState };
}

/**
 * Returns `parse(text)`. On a ParseError, records it in `errors` under `key` and returns no changes.
 * @param {FieldErrors} errors @param {string} key @param {string} text @param {Parser} parse
 */
export function tryParse(errors, key, text, parse) {
	try {
		return parse(text);
	} catch (error) {
		if (!(error instanceof ParseError)) throw error;
		errors.set(key, { text, message: error.message });
		return {};
	}
}

/**
 * Creates a paragraph that displays the current error message for `key`, if any.
 * @param {LabStore} store @param {string} key
 */
export function createErrorMessage(store, key) {
	const node = createElement("p", { role: "alert", className: "widget-error", id: `widget-${key.replace(" ", "-")}` });
	store.subscribe(() => setText(node, store.errors.get(key)?.message ?? ""));
	return node;
}

/**
 * Returns the pasted `text` without its trailing line break, and whether it appears to come from a spreadsheet.
 * @param {ClipboardEvent} event
 */
export function readClipboard({ clipboardData }) {
	const text = clipboardData?.getData("text/plain") ?? "";
	// Google Sheets copies a single cell without a line break, and identifies it only in the HTML.
	const isFromSpreadsheet =
		/[\t\r\n]/.test(text) || /<table|data-sheets-/.test(clipboardData?.getData("text/html") ?? "");
	return { text: text.replace(/\r?\n$/, ""), isFromSpreadsheet };
}

/** @type {Parser} */
const rejectMultipleCells = () => throwParseError("Aquí cabe un solo valor.", "This field takes a single value.");

/**
 * Binds `input` to a state key. Enter or blur submits the text, and Escape reverts it.
 * Returns two elements for the caller to insert: the error message, and a hint that shows during typing.
 * @param {LabStore} store
 * @param {string} key The state key, followed by a row index if it has several fields, as in "names 2".
 * @param {HTMLElementTagNameMap["input" | "textarea"]} input
 * @param {{getText: () => string, parse: Parser, parsePastedCells?: Parser}} options
 * `parsePastedCells` parses a paste of multiple spreadsheet cells.
 */
export function bindField(store, key, input, { getText, parse, parsePastedCells = rejectMultipleCells }) {
	const isMultiline = input instanceof HTMLTextAreaElement;
	const submitControlLabel = isMultiline ? translate("«OK»", "“OK”") : translate("Intro", "Enter");
	const submitHint = translate(
		`Pulsa ${submitControlLabel} cuando acabes.`,
		`Press ${submitControlLabel} when you are done.`,
	);
	const errorMessage = createErrorMessage(store, key);
	const hint = createElement("p", { role: "status", className: "widget-note" });
	let isTyping = false;
	let pasteReplacesAll = false;
	let hintTimer = 0;
	let renderedText = "";

	function stopTyping() {
		isTyping = false;
		clearTimeout(hintTimer);
		setText(hint, "");
	}

	function submitInput() {
		if (!isTyping) return;
		stopTyping();
		store.setState(tryParse(store.errors, key, input.value, parse));
	}

	function validateUnsubmittedText() {
		if (!isTyping) return;
		/** @type {FieldErrors} */
		const pendingErrors = new Map();
		tryParse(pendingErrors, key, input.value, parse);
		setText(hint, pendingErrors.get(key)?.message ?? submitHint);
	}

	/**
	 * Submits pasted spreadsheet cells as the entire value. Inserting "5" after "0.1" would produce "0.15".
	 * @param {string} text
	 */
	function submitCells(text) {
		stopTyping();
		// An <input> would drop the line breaks of rejected text, and so join its cells.
		const displayText = text.replace(/\s*\n/g, "; ");
		const parseText = /[\t\n]/.test(text) ? parsePastedCells : parse;
		store.setState(tryParse(store.errors, key, displayText, () => parseText(text)));
	}

	input.onpaste = (event) => {
		const { text, isFromSpreadsheet } = readClipboard(event);
		if (isFromSpreadsheet && !isMultiline) {
			event.preventDefault();
			return submitCells(text);
		}
		pasteReplacesAll = input.selectionStart === 0 && input.selectionEnd === input.value.length;
		// Resets `pasteReplacesAll`, because a paste without text fires no input event.
		setTimeout(() => (pasteReplacesAll = false));
	};
	input.oninput = () => {
		isTyping = true;
		if (pasteReplacesAll) return submitInput();
		// Shows the hint immediately. A delayed hint would shift the layout and could move a control during a click.
		setText(errorMessage, "");
		setText(hint, submitHint);
		clearTimeout(hintTimer);
		hintTimer = setTimeout(() => runAfterInputUp(validateUnsubmittedText), HINT_DELAY_MS);
	};
	input.onkeydown = (event) => {
		pasteReplacesAll = false;
		if (event.isComposing) return;
		const startsNewLine = isMultiline && !event.ctrlKey && !event.metaKey;
		if (event.key === "Enter" && !startsNewLine) submitInput();
		if (event.key === "Escape") {
			stopTyping();
			store.errors.delete(key);
			store.setState({});
		}
	};
	input.onblur = ({ relatedTarget }) => {
		const isWindowBlur = document.activeElement === input;
		if (isWindowBlur) return;
		// A <select> is about to open, and its options must reflect the submitted text.
		if (relatedTarget instanceof HTMLSelectElement) submitInput();
		// Deferred, because a render between mousedown and mouseup could move the click's target.
		else runAfterInputUp(submitInput);
	};
	input.spellcheck = false;
	input.autocomplete = "off";
	input.setAttribute("aria-describedby", errorMessage.id);

	store.subscribe(() => {
		const error = store.errors.get(key);
		const text = error?.text ?? getText();
		// Another control has changed this value, so the unsubmitted text is discarded.
		if (text !== renderedText) stopTyping();
		renderedText = text;
		if (!isTyping && input.value !== text) input.value = text;
		const isInvalid = String(Boolean(error));
		if (input.ariaInvalid !== isInvalid) input.ariaInvalid = isInvalid;
	});
	return { errorMessage, hint };
}

/** @param {LabStore} store @param {StepName | "seed" | "sampleCount"} key @param {string} labelText */
export function createNumberField(store, key, labelText) {
	const input = createElement("input", {
		inputMode: "decimal",
		placeholder: store.initialState[key] === null ? OFF_LABEL : "",
	});
	const getText = () => localizeDecimalSeparator(store.state[key] ?? "");
	const { errorMessage, hint } = bindField(store, key, input, { getText, parse: SETTING_PARSERS[key] });
	return {
		label: createElement("label", "field", labelText, input),
		messages: createElement("div", "messages", errorMessage, hint),
	};
}

/**
 * @param {LabStore} store @param {"greedy" | "engine"} key @param {string} legend
 * @param {[value: unknown, label: string][]} options
 */
export function createRadioGroup(store, key, legend, options) {
	const radios = options.map(([value, label]) => {
		const radio = createElement("input", {
			type: "radio",
			name: key,
			onchange: () => store.setState({ [key]: value }),
		});
		store.subscribe(({ state }) => {
			radio.checked = state[key] === value;
		});
		return createElement("label", {}, radio, label);
	});
	const group = createElement("div", { role: "radiogroup", ariaLabel: legend, className: "widget-chips" });
	group.append(createElement("span", {}, legend), ...radios);
	return createElement("div", {}, group, createErrorMessage(store, key));
}

/**
 * Creates a toggle button whose `aria-pressed` attribute reflects `isSelected()`.
 * @param {LabStore} store @param {string} label @param {() => void} onClick @param {() => boolean} isSelected
 */
export function createToggleButton(store, label, onClick, isSelected) {
	const node = createButton(label, onClick);
	store.subscribe(() => {
		const ariaPressed = String(isSelected());
		if (node.ariaPressed !== ariaPressed) node.ariaPressed = ariaPressed;
	});
	return node;
}
