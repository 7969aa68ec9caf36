// The example buttons of the lab (the interactive sampling page): preset settings and logits, each applied as a partial
// state update.

import { createButton, createElement } from "../../shared/dom.js";
import { translate } from "../../shared/format.js";
import { GREEDY_LABEL } from "../components.js";
import { NO_OP_SETTINGS } from "../state.js";
import { ACCURACY_PANEL_ID } from "./accuracy.js";
import { areCandidatesEqual } from "./candidates.js";
import { createToggleButton } from "./fields.js";
import { LOAD_ERROR, loadPrompt } from "./prompts.js";
import { SAMPLES_PANEL_ID } from "./samples.js";

/** In a narrower viewport the examples would fill the screen, so they start collapsed. */
const MIN_EXPANDED_WIDTH_PX = 700;

/** @type {[label: string, settings: Partial<State>][]} */
const PRESETS = [
	[translate("Sin ajustes", "No settings"), NO_OP_SETTINGS],
	[translate("Enfriar", "Cool"), { temperature: 0.5 }],
	[translate("Calentar", "Heat"), { temperature: 2 }],
	[GREEDY_LABEL, { greedy: true }],
	["k = 2", { topK: 2 }],
	[translate("k = 2; p = 0,7", "k = 2, p = 0.7"), { topK: 2, topP: 0.7 }],
	[translate("k = 2; p = 0,9", "k = 2, p = 0.9"), { topK: 2, topP: 0.9 }],
	[translate("k = 1; T = 2", "k = 1, T = 2"), { topK: 1, temperature: 2 }],
];

/** @param {LabStore} store @param {string} label @param {Partial<State>} settings */
function createPresetButton(store, label, settings) {
	// Settings have no effect in greedy mode, so a preset also selects sampling.
	const changes = { greedy: false, ...settings };
	const isSelected = () => Object.entries(changes).every(([key, value]) => Reflect.get(store.state, key) === value);
	return createToggleButton(store, label, () => store.setState(changes), isSelected);
}

/**
 * Returns the state changes that select the second-ranked token as correct. There are none if a correct token is
 * already set or a recorded prompt is loaded.
 * @param {State} state
 */
function getChangesForWrongTopToken({ logits, prompt, correctTokenId }) {
	if (prompt || correctTokenId !== null) return {};
	const maxLogit = Math.max(...logits);
	const lowerLogits = logits.filter((logit) => logit < maxLogit && logit > -Infinity);
	return lowerLogits.length ? { correctTokenId: logits.indexOf(Math.max(...lowerLogits)) } : {};
}

/** @param {LabStore} store @param {string} label @param {string} sectionId @param {() => Partial<State>} getChanges */
const createScrollButton = (store, label, sectionId, getChanges) =>
	createButton(`${label} ↓`, () => {
		store.setState(getChanges());
		document.getElementById(sectionId)?.scrollIntoView();
	});

/**
 * Creates a toggle button that applies the result of `loadChanges`. A click while it is selected sets the current
 * logits again, which clears invalid input and cancels a pending prompt load, but preserves `state.correctTokenId`.
 * @param {LabStore} store @param {string} label
 * @param {() => Promise<Partial<State> | null> | Partial<State>} loadChanges
 * @param {() => boolean} isSelected
 */
function createLogitsButton(store, label, loadChanges, isSelected) {
	async function handleClick() {
		const { logits, names, prompt } = store.state;
		store.setState(isSelected() ? { logits, names, prompt } : ((await loadChanges()) ?? {}));
	}
	return createToggleButton(store, label, handleClick, isSelected);
}

/** @param {LabStore} store @param {Prompt[]} prompts */
export function createExamples(store, prompts) {
	const { state, initialState } = store;
	const presetRow = createElement(
		"div",
		"chips",
		createElement("span", {}, translate("Ajustes", "Settings")),
		...PRESETS.map(([label, settings]) => createPresetButton(store, label, settings)),
		createScrollButton(store, translate("Líder falso", "Wrong leader"), ACCURACY_PANEL_ID, () =>
			getChangesForWrongTopToken(state),
		),
		createScrollButton(store, translate("Cien sorteos", "A hundred draws"), SAMPLES_PANEL_ID, () => ({
			sampleCount: 100,
		})),
	);

	const defaultLogitsState = {
		logits: initialState.logits,
		names: [],
		prompt: null,
		correctTokenId: null,
		completions: [],
	};
	const defaultLogitsButton = createLogitsButton(
		store,
		translate("Las del artículo", "The article’s"),
		() => defaultLogitsState,
		() => areCandidatesEqual(state, defaultLogitsState),
	);
	const promptButtons = prompts.map(({ id, text, lang }) => {
		const isSelected = () => state.prompt?.id === id;
		const node = createLogitsButton(store, `${text}…`, () => loadPrompt(store, id), isSelected);
		node.lang = lang;
		return node;
	});
	const logitsRow = createElement(
		"div",
		"chips",
		createElement(
			"span",
			{},
			translate("Puntuaciones, de juguete o de un modelo real", "Scores, toy or from a real model"),
		),
		defaultLogitsButton,
		...promptButtons,
		prompts.length ? "" : LOAD_ERROR,
		createScrollButton(store, translate("Las de tu propio modelo", "Your own model’s"), "own-model", () => ({})),
	);
	const summary = createElement("summary", {}, translate("Ejemplos", "Examples"));
	return createElement("details", { open: innerWidth > MIN_EXPANDED_WIDTH_PX }, summary, presetRow, logitsRow);
}
