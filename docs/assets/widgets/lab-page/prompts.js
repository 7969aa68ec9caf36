// Loads the prompts whose next-token logits were recorded from a model. Each prompt's logits cover the full vocabulary,
// so they are fetched on demand.

import { translate } from "../../shared/format.js";

export const LOAD_ERROR = translate("No se pudo cargar el modelo real.", "The real model could not be loaded.");
const UNKNOWN_PROMPT_ERROR = translate("El enlace pide un texto desconocido.", "The link asks for an unknown prompt.");

/** @param {string} fileName */
async function fetchDataFile(fileName) {
	const response = await fetch(new URL(`../../data/${fileName}`, import.meta.url));
	if (!response.ok) throw new Error(`${fileName}: ${response.status}`);
	return response;
}

/** Resolves to an empty array if prompts.json cannot be loaded. @type {Promise<Prompt[]>} */
export const promptsPromise = fetchDataFile("prompts.json")
	.then((response) => response.json())
	.then((/** @type {Json} */ { prompts }) =>
		// prompts.json stores the correct token's id under the key "true".
		prompts.map((/** @type {Json} */ { true: correctTokenId, ...prompt }) => ({ ...prompt, correctTokenId })),
	)
	.catch(() => []);

/** @param {Prompt} prompt */
const fetchLogits = ({ id }) =>
	fetchDataFile(`${id}.f32`)
		.then(async (response) => [...new Float32Array(await response.arrayBuffer())])
		.catch(() => null);

let latestRequestId = 0;

/** Makes a pending `loadPrompt` resolve to null. */
export function cancelPromptLoad() {
	latestRequestId++;
}

/**
 * Fetches the logits of the prompt `id`, and returns the state changes that select it. On failure, records an error in
 * `store.errors` and returns no changes. Returns null if another change superseded the request.
 * @param {LabStore} store @param {string} id @returns {Promise<Partial<State> | null>}
 */
export async function loadPrompt(store, id) {
	/** Displays an error or the loading status. @param {string} message */
	const setMessage = (message) => store.errors.set("prompt", { text: "", message });
	const requestId = ++latestRequestId;
	const logitsBefore = store.state.logits;
	const prompts = await promptsPromise;
	const prompt = prompts.find((prompt) => prompt.id === id);
	if (!prompt) {
		setMessage(prompts.length ? UNKNOWN_PROMPT_ERROR : LOAD_ERROR);
		return {};
	}
	const changes = { prompt, names: [], correctTokenId: prompt.correctTokenId, completions: [] };
	if (prompt === store.state.prompt) return { ...changes, logits: store.state.logits };

	setMessage(translate("Cargando…", "Loading…"));
	store.setState({}); // Notifies the subscribers, which render the message.
	const logits = await fetchLogits(prompt);
	if (requestId !== latestRequestId) return null;
	// The request is stale if other logits were selected, which clears the message, or if a logit was edited.
	const wasPending = store.errors.delete("prompt");
	if (!wasPending || store.state.logits !== logitsBefore) return null;
	if (logits) return { ...changes, logits };
	setMessage(`${LOAD_ERROR} ${translate("Vuelve a intentarlo.", "Try again.")}`);
	return {};
}
