// Handles paste events in the logits textarea and elsewhere in the lab (the interactive sampling page).
// fields.js handles them in single-line fields.

import { setText } from "../../shared/dom.js";
import { getChangesForCandidates } from "./candidates.js";
import { readClipboard, tryParse } from "./fields.js";
import { insertIntoList } from "./parsing/insertion.js";
import { parseCandidates } from "./parsing/list.js";
import { parseResponse, wrapAsCompletions } from "./parsing/response.js";
import { ParseError } from "./parsing/values.js";
import { getChangesForTokenPosition } from "./positions.js";

/** Matches text with "logprob" before its first digit, such as "token,logprob" or "logprobs = [". */
const LOGPROB_LABEL_PATTERN = /^\D{0,80}logprob/i;

/**
 * Returns the state changes that display `completions`, with their first token selected.
 * @param {State} state @param {Completion[]} completions @returns {Partial<State>}
 */
function getChangesForCompletions(state, completions) {
	const [position] = completions[0].positions;
	return { ...getChangesForCandidates(state, position), ...getChangesForTokenPosition(position), completions };
}

/**
 * Parses `text` as an API response or a candidate list, and returns the state changes that replace the candidates.
 * @param {State} state @param {string} text
 */
export function parseListOrResponse(state, text) {
	const completions = parseResponse(text);
	if (completions) return getChangesForCompletions(state, completions);
	const candidates = parseCandidates(text);
	return LOGPROB_LABEL_PATTERN.test(text)
		? getChangesForCompletions(state, wrapAsCompletions(candidates))
		: getChangesForCandidates(state, candidates);
}

/**
 * Inserts text pasted into `textarea` as separate entries. Displays a ParseError's message in `hint`.
 * @param {HTMLTextAreaElement} textarea @param {HTMLElement} hint
 */
export function bindListPaste(textarea, hint) {
	textarea.addEventListener("paste", (event) => {
		const textBefore = textarea.value.slice(0, textarea.selectionStart);
		const textAfter = textarea.value.slice(textarea.selectionEnd);
		if (!textBefore && !textAfter) return;
		const { text, isFromSpreadsheet } = readClipboard(event);
		try {
			const newTextParts = insertIntoList(textBefore, textAfter, text, isFromSpreadsheet);
			if (!newTextParts) return;
			const caretIndex = newTextParts[0].length;
			textarea.select();
			// `execCommand` is deprecated, but it is the only way to insert text that preserves the undo history.
			document.execCommand("insertText", false, newTextParts.join(""));
			textarea.setSelectionRange(caretIndex, caretIndex);
		} catch (error) {
			if (!(error instanceof ParseError)) throw error;
			setText(hint, error.message);
		}
		event.preventDefault();
	});
}

/**
 * Replaces the candidates when an API response is pasted anywhere in the lab, or a list is pasted outside a field.
 * @param {LabStore} store @param {Element} apiResponsePanel
 */
export function bindPagePaste(store, apiResponsePanel) {
	/** @param {ClipboardEvent} event */
	function handlePaste(event) {
		const focusedField = document.activeElement?.closest("textarea, input:not([type=range], [type=radio])");
		const { text } = readClipboard(event);
		if (!text.trim() || (focusedField && !focusedField.closest(".widget-root"))) return;
		/** @type {FieldErrors} */
		const errors = new Map();
		const changes = tryParse(errors, "logits", text, () => {
			if (!focusedField) return parseListOrResponse(store.state, text);
			const completions = parseResponse(text);
			return completions ? getChangesForCompletions(store.state, completions) : {};
		});
		const error = errors.get("logits");
		if (!changes.logits && !error) return;

		event.preventDefault();
		event.stopPropagation();
		if (error) store.errors.set("logits", error);
		store.setState(changes);
		const target = changes.completions?.length ? apiResponsePanel : document.getElementById("widget-logits");
		target?.scrollIntoView({ block: "nearest" });
	}
	addEventListener("paste", handlePaste, { capture: true });
}
