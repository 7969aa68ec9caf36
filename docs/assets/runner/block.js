/**
 * @file A Python code block that the user can edit and run in the browser. The output of a run goes in a separate
 * element, so the expected output that the site's build verified is never modified.
 */

import { createButton, createElement } from "../shared/dom.js";
import { formatNumber, translate } from "../shared/format.js";
import { clearOfflineMessages } from "./buttons.js";
import { Editor } from "./editor.js";
import { cancelJob, resetInterpreter, submitJob } from "./job-queue.js";

/**
 * @import { Job, JobEvent } from "./job-queue.js"
 * @import { Outcome } from "./worker.js"
 * @typedef {{ container: Element, runButton: HTMLElement, editButton: HTMLElement, statusElement: HTMLElement }} Toolbar
 */

const STATUS_MESSAGES = {
	queued: translate("En espera…", "Waiting…"),
	stalled: translate("La descarga no avanza. Revisa tu conexión.", "The download has stalled. Check your connection."),
	starting: translate("Iniciando Python…", "Starting Python…"),
	running: translate("Ejecutando…", "Running…"),
	error: translate("Terminó con un error.", "It ended in an error."),
	"preceding-error": translate("Falló un bloque anterior.", "An earlier block failed."),
	"output-limit": translate("Imprimía demasiado y se ha cortado.", "It printed too much, and was cut off."),
	stopped: translate("Detenido.", "Stopped."),
	offline: translate(
		"No se pudo descargar Python. Revisa tu conexión e inténtalo de nuevo.",
		"Python could not be downloaded. Check your connection and try again.",
	),
	crashed: translate("Python no pudo continuar.", "Python could not go on."),
};
/** A hint for each exception type that may be caused by running Python in a browser. @type {Record<string, string>} */
const ERROR_HINTS = {
	EOFError: translate(
		"Aquí input() no puede leer del teclado. Escribe el valor en el código.",
		"Here input() cannot read from the keyboard. Write the value in the code instead.",
	),
	ModuleNotFoundError: translate(
		"Aquí solo se pueden importar NumPy, decoding y la biblioteca estándar.",
		"Only NumPy, decoding and the standard library can be imported here.",
	),
	ConnectionError: translate(
		"No se pudo descargar un archivo de datos. Revisa tu conexión.",
		"A data file could not be downloaded. Check your connection.",
	),
};
const INT32_OVERFLOW_HINT = translate(
	"En el navegador, los enteros de NumPy tienen 32 bits y se desbordan sin avisar pasados los dos mil millones. Para valores mayores usa dtype=np.int64.",
	"In a browser, NumPy’s integers have 32 bits, and overflow silently past two billion. For larger values, use dtype=np.int64.",
);

/** @type {Block[]} */
const blocks = [];

/** Returns a Block for each toolbar, with any saved edit restored. @param {Toolbar[]} toolbars In document order. */
export function createBlocks(toolbars) {
	for (const toolbar of toolbars) blocks.push(new Block(toolbar));
	const restoreEdits = () => {
		for (const block of blocks) block.editor.restoreSavedEdit();
	};
	restoreEdits();
	// An edit can change in another tab, or while this page is in the back/forward cache.
	addEventListener("storage", restoreEdits);
	addEventListener("pageshow", restoreEdits);
	try {
		localStorage["runner:used"] = "true"; // If this key is set, buttons.js imports this module on page load.
	} catch {} // Storage can be disabled.
	return blocks;
}

export class Block {
	#undoButton = createButton(translate("Deshacer", "Undo reset"), () => this.editor.open(this.#discardedCode));
	#progressBar = createElement("progress", { ariaLabel: translate("Descarga de Python", "Python's download") });
	#caption = createElement("p");
	#output = createElement("pre", { tabIndex: 0 });
	#hint = createElement("p", { className: "run-hint" });
	#resultPanel = createElement("div", { className: "run-result" }, this.#caption, this.#output, this.#hint);
	/** The code that the Reset button discarded, which the Undo button restores. */
	#discardedCode = "";
	/** The job that is queued or running. @type {Job | undefined} */
	#job;
	/** The source code of each of `#editors` at the time of the last run. @type {string[]} */
	#lastRunSources = [];
	#toolbar;
	/** The blocks that run before this one, in the same namespace. @type {Block[]} */
	#precedingBlocks;

	/** @param {Toolbar} toolbar */
	constructor(toolbar) {
		this.#toolbar = toolbar;
		// Blocks with this CSS class run in one namespace, like the cells of a notebook.
		const sharesNamespace = (/** @type {Block} */ block) => block.#toolbar.container.matches(".shares-namespace");
		this.#precedingBlocks = sharesNamespace(this) ? blocks.filter(sharesNamespace) : [];
		this.editor = new Editor(toolbar.container, {
			onChange: () => this.#handleCodeChange(),
			onSubmit: () => this.#job || this.#runCode(),
			onEscape: () => toolbar.runButton.focus(),
		});
		this.#setStatus("");
	}

	toggleRun() {
		if (this.#job) cancelJob(this.#job);
		else this.#runCode();
	}

	openOrResetEditor() {
		if (this.editor.isOpen) this.#resetCode();
		else this.editor.open();
	}

	/** The editors of the preceding blocks, then this block's. @returns {Editor[]} */
	get #editors() {
		return [...this.#precedingBlocks, this].map((block) => block.editor);
	}

	#resetCode() {
		resetInterpreter();
		if (this.#job) cancelJob(this.#job);
		if (this.editor.isEdited) {
			this.#discardedCode = this.editor.code;
			this.#toolbar.editButton.after(this.#undoButton);
		}
		this.#resultPanel.remove();
		this.#setStatus("");
		this.editor.close();
	}

	#handleCodeChange() {
		const { isOpen, isEdited } = this.editor;
		this.#toolbar.editButton.textContent = isOpen ? translate("Restablecer", "Reset") : translate("Editar", "Edit");
		// Restoring `#discardedCode` would overwrite the new edit.
		if (isEdited) this.#undoButton.remove();
		for (const block of blocks) block.#updateStaleLabel();
	}

	/** Labels the result as stale while the code differs from `#lastRunSources`. */
	#updateStaleLabel() {
		if (this.#job) return;
		const isStale = this.#lastRunSources.some((code, index) => code !== this.#editors[index].code);
		this.#resultPanel.classList.toggle("stale", isStale);
		this.#caption.textContent = isStale
			? translate("El código ha cambiado desde entonces", "The code has changed since this ran")
			: this.#getCaption();
		if (isStale) this.#setStatus("");
	}

	#runCode() {
		const editedSources = this.#editors.filter(({ isEdited }) => isEdited).map(({ code }) => code);
		this.#lastRunSources = this.#editors.map(({ code }) => code);
		this.#job = {
			sources: this.#lastRunSources,
			isEdited: editedSources.length > 0,
			onEvent: (event) => this.#handleJobEvent(event),
			onFinish: (outcome) => this.#showOutcome(outcome),
		};
		this.#caption.textContent = this.#getCaption();
		this.#output.replaceChildren();
		// Integer overflow in an array raises no warning, so the hint is shown for all edited code that uses NumPy.
		this.#hint.textContent = editedSources.some((code) => /\b(np|numpy)\b/.test(code)) ? INT32_OVERFLOW_HINT : "";
		this.#resultPanel.classList.remove("stale");
		this.#toolbar.runButton.textContent = translate("Detener", "Stop");
		this.#toolbar.runButton.className = "stop-button";
		this.#setStatus(STATUS_MESSAGES.queued);
		submitJob(this.#job);
	}

	#getCaption() {
		if (this.editor.isEdited) return translate("Con tus cambios, sin comprobar", "With your edits, not checked");
		if (!this.#editors.some(({ isEdited }) => isEdited)) return translate("En tu navegador", "In your browser");
		return translate("Con tus cambios de más arriba, sin comprobar", "With your edits further up, not checked");
	}

	/** @param {JobEvent} event */
	#handleJobEvent(event) {
		const { container, statusElement } = this.#toolbar;
		if (event.kind === "output") {
			this.#output.append(event.text);
			if (!this.#resultPanel.isConnected) container.append(this.#resultPanel);
			return;
		}
		if (event.kind === "downloading") {
			Object.assign(this.#progressBar, { max: event.totalBytes, value: event.receivedBytes });
			this.#setStatus(formatDownloadStatus(event.totalBytes));
		} else this.#setStatus(STATUS_MESSAGES[event.kind]);
		if (event.kind === "starting") {
			this.#progressBar.removeAttribute("value");
			clearOfflineMessages();
		}
		if (event.kind === "running") this.#progressBar.remove();
		else if (!this.#progressBar.isConnected) statusElement.after(this.#progressBar);
	}

	/** @param {Outcome} outcome */
	#showOutcome({ kind, traceback, errorType = "", assertCount = 0, blockIndex = 0 }) {
		const { container, runButton, statusElement } = this.#toolbar;
		this.#job = undefined;
		this.#progressBar.remove();
		runButton.textContent = translate("Ejecutar", "Run");
		runButton.className = "run-button";
		this.#setStatus(kind === "done" ? formatSuccessStatus(assertCount) : STATUS_MESSAGES[kind]);
		statusElement.classList.toggle("offline", kind === "offline");
		if (kind === "preceding-error") {
			const focusFailedBlock = () => this.#precedingBlocks[blockIndex].editor.open();
			statusElement.append(" ", createButton(translate("Ir a él", "Go to it"), focusFailedBlock));
		}
		if (traceback) {
			this.#output.append(createElement("samp", {}, traceback));
			if (errorType !== "OverflowError") this.#hint.textContent = ERROR_HINTS[errorType] ?? "";
		}
		if (this.#output.hasChildNodes()) container.append(this.#resultPanel);
		else this.#resultPanel.remove();
		// The traceback is at the end of the output, which may overflow its element.
		if (traceback) this.#output.scrollTop = this.#output.scrollHeight;
		this.#updateStaleLabel();
	}

	/** @param {string} message */
	#setStatus(message) {
		const { statusElement } = this.#toolbar;
		statusElement.className = "";
		// A screen reader announces every write to a live region, even of the same text.
		if (statusElement.textContent !== message) statusElement.textContent = message;
	}
}

/** @param {number} totalBytes */
function formatDownloadStatus(totalBytes) {
	const sizeLabel = `${formatNumber(Math.max(0.1, totalBytes / 1e6), 1)}\u00a0MB`;
	return translate(
		`Descargando Python (${sizeLabel}), solo esta vez…`,
		`Downloading Python (${sizeLabel}), just once…`,
	);
}

/** @param {number} assertCount */
function formatSuccessStatus(assertCount) {
	if (assertCount === 0) return translate("Listo.", "Done.");
	if (assertCount === 1) return translate("Listo: el assert se cumple.", "Done: the assert holds.");
	return translate(`Listo: los ${assertCount} assert se cumplen.`, `Done: the ${assertCount} asserts hold.`);
}
