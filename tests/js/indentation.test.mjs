// Tests the text edits for Tab, Shift+Tab, Enter and Backspace in the Python editor.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
	computeBackspaceEdit,
	computeDedentEdit,
	computeIndentEdit,
	computeNewlineEdit,
} from "../../docs/assets/runner/indentation.js";

/** Returns `annotatedText` after the edit. In both, one "|" is the caret, and two delimit the selection. */
function applyEdit(computeEdit, annotatedText) {
	const value = annotatedText.replaceAll("|", "");
	const selectionStart = annotatedText.indexOf("|");
	const selectionEnd = Math.max(selectionStart, annotatedText.lastIndexOf("|") - 1);
	const edit = computeEdit({ value, selectionStart, selectionEnd });
	if (!edit) return undefined;
	const editedText = value.slice(0, edit.start) + edit.text + value.slice(edit.end);
	const caret = edit.start + edit.text.length;
	const [start, end] = edit.selection ?? [caret, caret];
	return `${editedText.slice(0, start)}|${start === end ? "" : `${editedText.slice(start, end)}|`}${editedText.slice(end)}`;
}

for (const [computeEdit, behaviour, input, expected] of [
	[computeIndentEdit, "indents an empty editor", "|", "    |"],
	[computeIndentEdit, "pads to the next tab stop", "a\n  |b", "a\n    |b"],
	[computeIndentEdit, "keeps the selected text", "x = |1|", "    x = |1|"],
	[computeIndentEdit, "skips blank lines", "|a\n\nb|", "|    a\n\n    b|"],
	[computeIndentEdit, "excludes the line at whose start the selection ends", "|a\n|b", "|    a\n|b"],
	[computeDedentEdit, "removes one level", "        a|", "    a|"],
	[computeDedentEdit, "removes a partial level or a tab", "|  a\n\tb\nc|", "|a\nb\nc|"],
	[computeDedentEdit, "keeps the selection's end on its line", "|    a\n  |  b", "|a\n|b"],
	[computeDedentEdit, "keeps the caret on its line", "a\n |   b", "a\n|b"],
	[computeDedentEdit, "does not modify the lines adjacent to an empty line", "    a\n|\n    b", "    a\n|\n    b"],
	[computeNewlineEdit, "keeps the indentation", "    a|", "    a\n    |"],
	[computeNewlineEdit, "indents after a colon", "if a == '#':  # why|", "if a == '#':  # why\n    |"],
	[computeNewlineEdit, "indents after an opening bracket", "a = [|", "a = [\n    |"],
	[computeNewlineEdit, "ignores a colon in a comment", "a = 1  # note:|", "a = 1  # note:\n|"],
	[computeNewlineEdit, "adds no indentation at the start of a line", "|    if a:", "\n|    if a:"],
	[computeBackspaceEdit, "deletes to the previous tab stop", "a\n      |b", "a\n    |b"],
	[computeBackspaceEdit, "returns undefined after text", "a    |", undefined],
	[computeBackspaceEdit, "returns undefined for a selection", "    |a|", undefined],
]) {
	test(`${computeEdit.name} ${behaviour}`, () => assert.equal(applyEdit(computeEdit, input), expected));
}
