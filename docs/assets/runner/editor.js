/**
 * @file The editor of a runnable Python code block. Each change is saved to localStorage, under a key that the Spanish
 * and English versions of the page share.
 */

import { createElement } from "../shared/dom.js";
import { translate } from "../shared/format.js";
import { computeBackspaceEdit, computeDedentEdit, computeIndentEdit, computeNewlineEdit } from "./indentation.js";

const SITE_PATH = new URL("../..", import.meta.url).pathname;
const LABELS = {
	original: translate("El código de la página", "The page’s code"),
	edited: translate("Tus cambios, sin comprobar", "Your edit, not checked"),
	unsaved: translate(
		"Tus cambios, sin comprobar. El navegador no permite guardarlos.",
		"Your edit, not checked. The browser does not allow saving it.",
	),
};
const KEYBOARD_HINT = translate(
	"Tab sangra · Esc sale del editor · Ctrl+Intro ejecuta",
	"Tab indents · Esc leaves the editor · Ctrl+Enter runs",
);

let editorCount = 0;

export class Editor {
	#label = createElement("p", { id: `editor-label-${++editorCount}` });
	#hint = createElement("p", { id: `editor-hint-${editorCount}` }, KEYBOARD_HINT);
	#textarea = createElement("textarea", {
		rows: 1,
		spellcheck: false,
		autocapitalize: "off",
		ariaLabel: translate("Código Python", "Python code"),
	});
	/** editor.css sizes the textarea to an invisible copy of its text, in this element's `data-text`. */
	#sizer = createElement("div", { className: "editor-sizer" }, this.#textarea);
	#element = createElement("div", { className: "editor" }, this.#label, this.#sizer, this.#hint);
	/**
	 * Whether Tab indents instead of moving the focus. It is false until the user clicks or types in the editor, so that
	 * tabbing through the page does not modify the code.
	 */
	#capturesTab = false;
	#isSaved = true;
	#container;
	#callbacks;
	#storageKey;
	#originalCode;

	/**
	 * @param {Element} container
	 * @param {Record<"onChange" | "onSubmit" | "onEscape", () => void>} callbacks
	 */
	constructor(container, callbacks) {
		this.#container = container;
		this.#callbacks = callbacks;
		this.#storageKey = getStorageKey(container);
		this.#originalCode = container.querySelector("code")?.textContent.trimEnd() ?? "";

		const textarea = this.#textarea;
		textarea.setAttribute("autocorrect", "off");
		textarea.setAttribute("aria-describedby", `${this.#label.id} ${this.#hint.id}`);
		textarea.oninput = () => this.#saveEdit();
		textarea.onkeydown = (event) => this.#handleKeyDown(event);
		textarea.onpointerdown = () => (this.#capturesTab = true);
		// When only the window loses focus, the textarea is still the active element.
		textarea.onblur = () => (this.#capturesTab &&= document.activeElement === textarea);
	}

	get isOpen() {
		return this.#element.isConnected;
	}

	get code() {
		return this.isOpen ? this.#textarea.value : this.#originalCode;
	}

	get isEdited() {
		return this.code !== this.#originalCode;
	}

	/** Shows `code` in the editor, and focuses it. */
	open(code = this.code) {
		this.#showCode(code);
		this.#saveEdit();
		this.#textarea.focus();
		this.#capturesTab = true;
	}

	/** Removes the editor, which reveals the original code, and deletes the saved edit. */
	close() {
		this.#element.remove();
		this.#saveEdit();
	}

	/** Shows the saved edit, which an earlier visit, the page's translation or another tab may have written. */
	restoreSavedEdit() {
		if (!this.#isSaved) return;
		let savedCode;
		try {
			savedCode = localStorage.getItem(this.#storageKey) ?? this.#originalCode;
		} catch {
			return; // Storage can be disabled.
		}
		if (savedCode === this.code) return;
		this.#showCode(savedCode);
		this.#renderEditor();
	}

	/** @param {string} code */
	#showCode(code) {
		this.#textarea.value = code;
		if (!this.isOpen) this.#container.prepend(this.#element);
	}

	#saveEdit() {
		try {
			if (this.isEdited) localStorage.setItem(this.#storageKey, this.code);
			else localStorage.removeItem(this.#storageKey);
			this.#isSaved = true;
		} catch {
			this.#isSaved = false; // Storage is disabled or full.
		}
		this.#renderEditor();
	}

	#renderEditor() {
		const editLabel = this.#isSaved ? LABELS.edited : LABELS.unsaved;
		this.#label.textContent = this.isEdited ? editLabel : LABELS.original;
		this.#element.classList.toggle("edited", this.isEdited);
		this.#sizer.dataset.text = this.code;
		this.#callbacks.onChange();
	}

	/** @param {KeyboardEvent} event */
	#handleKeyDown(event) {
		const { key, shiftKey } = event;
		if (event.isComposing || event.altKey || key === "Shift") return;
		if (key === "Escape") return this.#callbacks.onEscape();
		if (event.ctrlKey || event.metaKey) {
			if (key !== "Enter") return;
			event.preventDefault();
			return this.#callbacks.onSubmit();
		}
		if (key === "Tab" && !this.#capturesTab) return;
		this.#capturesTab = true;
		const computeEdit = {
			Tab: shiftKey ? computeDedentEdit : computeIndentEdit,
			Enter: computeNewlineEdit,
			Backspace: computeBackspaceEdit,
		}[key];
		const edit = computeEdit?.(this.#textarea);
		if (!edit) return;
		event.preventDefault();
		this.#applyEdit(edit);
	}

	/** @param {import("./indentation.js").TextEdit} edit */
	#applyEdit({ start, end, text, selection }) {
		const textarea = this.#textarea;
		if (textarea.value.slice(start, end) === text) return;
		textarea.setSelectionRange(start, end);
		// Unlike setRangeText, execCommand keeps the browser's undo history. It has no standard replacement.
		document.execCommand(text ? "insertText" : "delete", false, text);
		if (selection) textarea.setSelectionRange(...selection);
	}
}

/**
 * Returns the localStorage key of a block: page path, section id and index in the section, as in
 * "runner:/lab/#usage--0". The key is the same in both languages, and is unaffected by changes to other sections.
 * @param {Element} container
 */
function getStorageKey(container) {
	const pagePath = location.pathname.replace(`${SITE_PATH}en/`, SITE_PATH).replace(/index\.html$/, "");
	const headingsAndBlocks = [...document.querySelectorAll("article :is(h2[id], h3[id], .runnable)")];
	const precedingElements = headingsAndBlocks.slice(0, headingsAndBlocks.indexOf(container));
	const headingIndex = precedingElements.findLastIndex((element) => element.matches("h2, h3"));
	const blockIndex = precedingElements.length - headingIndex - 1;
	return `runner:${pagePath}#${precedingElements[headingIndex]?.id ?? ""}--${blockIndex}`;
}
