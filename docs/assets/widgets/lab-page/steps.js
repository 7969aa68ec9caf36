// The panel that shows the sampler chain as a row of cards: the logits editor, then each step's slider and table.

import { createElement, setText } from "../../shared/dom.js";
import { translate } from "../../shared/format.js";
import {
	createBarTable,
	createParameterSlider,
	GREEDY_LABEL,
	PROBABILITY_LABEL,
	SAMPLER_STEP_TITLES,
} from "../components.js";
import { ENGINES } from "../decoding.js";
import { areArraysEqual } from "./candidates.js";
import { createLogitsCard } from "./editor.js";
import { formatEngineName } from "./engines.js";
import { createNumberField, createRadioGroup } from "./fields.js";
import { createApiResponsePanel } from "./response.js";
import { computeCumulativeProb, describeStep } from "./step-notes.js";

/** The cumulative probability bar has a tick after each of this many top tokens. */
const TICK_COUNT = 12;
const GREEDY_NOTE = translate(
	"Toma siempre la puntuación más alta, sin azar.",
	"Always takes the top score, with no draw.",
);
const LEGEND = translate(
	"En tenue, la probabilidad antes de cada paso; en color, el líder. ✓ señala el candidato correcto.",
	"Faint bars are the probability before each step, and the leader is in colour. ✓ marks the true candidate.",
);

/** Creates a stacked bar of cumulative probability, aligned with the top-p slider. @param {LabStore} store */
function createCumulativeBar(store) {
	const ticks = Array.from({ length: TICK_COUNT }, () => createElement("i"));
	const node = createElement("div", "cumulative-bar", ...ticks);
	store.subscribe(({ state, steps, ranking }) => {
		const step = steps.find(({ name }) => name === "topP");
		if (!step) return;
		/** @param {number} tokenCount */
		const formatCumulativeProb = (tokenCount) => computeCumulativeProb(ranking, step, tokenCount).toFixed(4);
		node.style.cssText = `--output-prob:${formatCumulativeProb(step.after.keptCount)};--top-p:${state.topP ?? 1}`;
		for (const [i, tick] of ticks.entries()) tick.style.left = `calc(${formatCumulativeProb(i + 1)} * 100%)`;
	});
	return node;
}

/** @param {string} title @param {Node[]} controls */
function createStepCard(title, ...controls) {
	const table = createBarTable(title, [PROBABILITY_LABEL]);
	const note = createElement("p", "note");
	const node = createElement("div", "card", createElement("div", {}, ...controls), table.node, note);
	/** @param {ViewModel} view @param {Distribution} before @param {Distribution} after @param {string} noteText */
	function renderStep(view, before, after, noteText) {
		table.render(view, view.computeRowProbs(before), view.computeRowProbs(after));
		setText(note, noteText);
	}
	return { node, render: renderStep };
}

/** @param {LabStore} store @param {StepName} name @param {Node[]} extraControls */
function createSliderCard(store, name, ...extraControls) {
	const { label, messages } = createNumberField(store, name, SAMPLER_STEP_TITLES[name]);
	return createStepCard(
		SAMPLER_STEP_TITLES[name],
		label,
		createParameterSlider(store, name).input,
		...extraControls,
		messages,
	);
}

/** @param {LabStore} store */
function createCards(store) {
	const logitsCard = createLogitsCard(store);
	const greedyCard = createStepCard(GREEDY_LABEL, createElement("b", {}, GREEDY_LABEL));
	const cards = {
		temperature: createSliderCard(store, "temperature"),
		topK: createSliderCard(store, "topK"),
		topP: createSliderCard(store, "topP", createCumulativeBar(store)),
		minP: createSliderCard(store, "minP"),
	};
	const node = createElement("div", "cards", logitsCard);

	/** @param {Element[]} orderedCards */
	function arrangeCards(orderedCards) {
		// Reinserting a card loses the keyboard focus, so the DOM is updated only if the order has changed.
		const [, ...currentCards] = node.children;
		if (areArraysEqual(currentCards, orderedCards)) return;
		for (const card of currentCards) card.remove();
		node.append(...orderedCards);
	}

	store.subscribe((view) => {
		const { state, steps, finalDistribution } = view;
		if (state.greedy) {
			greedyCard.render(view, steps[0].before, finalDistribution, GREEDY_NOTE);
			return arrangeCards([greedyCard.node]);
		}
		for (const step of steps) {
			const card = cards[step.name];
			card.render(view, step.before, step.after, describeStep(view, step));
			card.node.classList.toggle("widget-disabled-step", state[step.name] === null);
		}
		arrangeCards(steps.map(({ name }) => cards[name].node));
	});
	return node;
}

/** @param {LabStore} store */
export function createStepsPanel(store) {
	const modeGroup = createRadioGroup(store, "greedy", translate("Modo", "Mode"), [
		[false, translate("Muestreo", "Sampling")],
		[true, GREEDY_LABEL],
	]);
	const engineGroup = createRadioGroup(
		store,
		"engine",
		translate("Motor (el programa que ejecuta el modelo)", "Engine (the program that runs the model)"),
		Object.keys(ENGINES).map((engine) => [engine, formatEngineName(engine)]),
	);
	return createElement(
		"section",
		{ id: "steps" },
		createElement("h2", {}, translate("De puntuaciones a probabilidades", "From scores to probabilities")),
		createElement("div", "row", modeGroup, engineGroup),
		createApiResponsePanel(store),
		createCards(store),
		createElement("p", "note", LEGEND),
	);
}
