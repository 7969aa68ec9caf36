/** @file Pure functions that compute the text edit for Tab, Shift+Tab, Enter and Backspace in a Python editor. */

/**
 * @typedef {{ value: string, selectionStart: number, selectionEnd: number }} EditorState A subset of textarea.
 * @typedef {object} TextEdit Replaces the range from `start` to `end` with `text`.
 * @property {number} start
 * @property {number} end
 * @property {string} text
 * @property {[number, number]} [selection] The selection afterwards. By default, a caret after `text`.
 */

const INDENT_WIDTH = 4;
const INDENT = " ".repeat(INDENT_WIDTH);
/** A line that ends in a colon or an opening bracket, before any comment: "for i in x:  # comment". */
const BLOCK_OPENER_PATTERN = /^(?:[^#"']|"[^"]*"|'[^']*')*[:([{]\s*(?:#.*)?$/;

/**
 * Returns the edit for Tab: inserts spaces up to the next tab stop or, if text is selected, indents its lines.
 * @param {EditorState} state @returns {TextEdit}
 */
export function computeIndentEdit(state) {
	const { selectionStart: start, selectionEnd: end } = state;
	if (start !== end) return mapSelectedLines(state, (line) => line && INDENT + line);
	const column = getLinePrefix(state).length;
	return { start, end, text: INDENT.slice(column % INDENT_WIDTH) };
}

/**
 * Returns the edit for Shift+Tab: removes one level of indentation from every selected line.
 * @param {EditorState} state
 */
export function computeDedentEdit(state) {
	return mapSelectedLines(state, (line) => line.replace(new RegExp(`^(\t| {1,${INDENT_WIDTH}})`), ""));
}

/**
 * Returns the edit for Enter: copies the line's indentation, and adds a level if the line opens a block.
 * @param {EditorState} state @returns {TextEdit}
 */
export function computeNewlineEdit(state) {
	const prefix = getLinePrefix(state);
	const indentation = prefix.slice(0, prefix.length - prefix.trimStart().length);
	const extraIndentation = BLOCK_OPENER_PATTERN.test(prefix) ? INDENT : "";
	return { start: state.selectionStart, end: state.selectionEnd, text: `\n${indentation}${extraIndentation}` };
}

/**
 * Returns the edit for Backspace: deletes to the previous tab stop. Returns undefined outside the indentation.
 * @param {EditorState} state @returns {TextEdit | undefined}
 */
export function computeBackspaceEdit(state) {
	const prefix = getLinePrefix(state);
	if (state.selectionStart !== state.selectionEnd || !/^ +$/.test(prefix)) return undefined;
	const deletedSpaceCount = prefix.length % INDENT_WIDTH || INDENT_WIDTH;
	return { start: state.selectionStart - deletedSpaceCount, end: state.selectionEnd, text: "" };
}

/** Returns the text from the start of the line to the start of the selection. @param {EditorState} state */
function getLinePrefix({ value, selectionStart }) {
	const precedingText = value.slice(0, selectionStart);
	return precedingText.slice(precedingText.lastIndexOf("\n") + 1);
}

/**
 * Returns an edit that applies `transform` to each line that overlaps the selection, and keeps the same text selected.
 * @param {EditorState} state @param {(line: string) => string} transform @returns {TextEdit}
 */
function mapSelectedLines(state, transform) {
	const { value, selectionStart, selectionEnd } = state;
	const start = selectionStart - getLinePrefix(state).length;
	// A selection that ends at the start of a line does not include that line.
	const lastSelectedIndex = Math.max(selectionStart, selectionEnd - 1);
	const end = `${value}\n`.indexOf("\n", lastSelectedIndex);
	const lines = value.slice(start, end).split("\n");
	const text = lines.map(transform).join("\n");

	const firstLineShift = selectionStart === start ? 0 : transform(lines[0]).length - lines[0].length;
	const totalShift = text.length - (end - start);
	const lastLineStart = start + text.lastIndexOf("\n") + 1;
	const selection = /** @type {[number, number]} */ ([
		Math.max(start, selectionStart + firstLineShift),
		Math.max(lastLineStart, selectionEnd + totalShift),
	]);
	return { start, end, text, selection };
}
