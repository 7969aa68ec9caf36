// The panel that compares inference engines: one card for each distinct final distribution, with the step order and
// options (such as tie handling) of the engines that produce it.

import { createButton, createElement, setText } from "../../shared/dom.js";
import { formatNumber, localizeDecimalSeparator, translate } from "../../shared/format.js";
import { createBarTable, OFF_LABEL, PROBABILITY_LABEL } from "../components.js";
import { applySteps, ENGINES, REFERENCE_ENGINE_NAME, TOLERANCE } from "../decoding.js";
import { computeSteps, NO_OP_SETTINGS } from "../state.js";
import { describeEngineOptions, formatEngineName, formatStepName } from "./engines.js";
import { subscribeDebounced } from "./scheduler.js";

const TITLE = translate("¿Coinciden los motores?", "Do the engines agree?");

/** @typedef {{finalDistribution: Distribution, engines: string[]}} EngineGroup Engines with one result. */

/** Inserts U+2060 WORD JOINER after each hyphen, to prevent a line break inside "top-k". @param {string} text */
const preventHyphenBreaks = (text) => text.replaceAll("-", "-\u2060");

/** @param {string[]} engines */
const formatEngineList = (engines) => preventHyphenBreaks(engines.map(formatEngineName).join(", "));

/**
 * Both distributions keep a prefix of one ranking, so they are equal if their lengths and softmax denominators are.
 * @param {Ranking} ranking @param {Distribution} left @param {Distribution} right
 */
const haveSameProbs = ({ sumWeights }, left, right) =>
	left.keptCount === right.keptCount && Math.abs(sumWeights(left) / sumWeights(right) - 1) < TOLERANCE;

/**
 * Groups the engines by final distribution. The first group contains the reference engine.
 * @param {Ranking} ranking @param {State} state
 */
function groupEnginesByResult(ranking, state) {
	/** @type {EngineGroup[]} */
	const groups = [];
	for (const engine in ENGINES) {
		const steps = computeSteps(ranking, { ...state, engine });
		const finalDistribution = steps[steps.length - 1].after;
		const group = groups.find((group) => haveSameProbs(ranking, group.finalDistribution, finalDistribution));
		if (group) group.engines.push(engine);
		else groups.push({ finalDistribution, engines: [engine] });
	}
	return groups;
}

/**
 * Returns whether `option` changes the final distribution when it is removed from `engine` or added to the
 * reference engine.
 * @param {ViewModel} view @param {string} engine @param {EngineOption} option
 */
function affectsResult({ ranking, state }, engine, option) {
	/** @param {Engine} config */
	const computeFinalDistribution = (config) => applySteps(ranking, state, config)[config.order.length - 1].after;
	/**
	 * Returns whether copying `option` from `sourceConfig` to `config` changes the final distribution.
	 * @param {Engine} config @param {Engine} sourceConfig
	 */
	const changesResult = (config, sourceConfig) =>
		!haveSameProbs(
			ranking,
			computeFinalDistribution(config),
			computeFinalDistribution({ ...config, [option]: sourceConfig[option] }),
		);
	return (
		changesResult(ENGINES[engine], ENGINES[REFERENCE_ENGINE_NAME]) ||
		changesResult(ENGINES[REFERENCE_ENGINE_NAME], ENGINES[engine])
	);
}

/**
 * Describes the step order and options of `engine`. Unless `allAgree`, omits those with no effect on the result.
 * @param {ViewModel} view @param {string} engine @param {boolean} allAgree
 */
function describeEngine(view, engine, allAgree) {
	const steps = ENGINES[engine].order.filter((step) => allAgree || view.state[step] !== NO_OP_SETTINGS[step]);
	const optionDescriptions = [...describeEngineOptions(engine)].filter(
		([option]) => allAgree || affectsResult(view, engine, option),
	);
	const order = steps.map(formatStepName).join(" → ");
	return preventHyphenBreaks([order, ...optionDescriptions.map(([, sentence]) => sentence)].join("\n"));
}

function createGroupCard() {
	const title = createElement("b");
	const table = createBarTable(TITLE, [PROBABILITY_LABEL]);
	const keptCountNote = createElement("p", "note");
	const descriptionList = createElement("div", "engine-descriptions");
	const node = createElement(
		"div",
		"card",
		title,
		createElement("div", {}, table.node, keptCountNote),
		descriptionList,
	);
	let renderedDescriptions = "";

	/** @param {ViewModel} view @param {EngineGroup} group @param {boolean} allAgree */
	function renderGroup(view, { engines, finalDistribution }, allAgree) {
		setText(title, formatEngineList(engines));
		table.node.ariaLabel = title.textContent;
		table.render(view, view.computeRowProbs(view.finalDistribution), view.computeRowProbs(finalDistribution));
		setText(
			keptCountNote,
			translate(
				`Conserva ${formatNumber(finalDistribution.keptCount)}.`,
				`Keeps ${formatNumber(finalDistribution.keptCount)}.`,
			),
		);
		node.classList.toggle("widget-selected-engine", engines.includes(view.state.engine));

		// Engines with different rules can produce the same distribution, so each description lists its engines.
		const descriptions = engines.map((engine) => describeEngine(view, engine, allAgree));
		/** @type {[string, typeof engines][]} */
		const enginesByDescription = [...new Set(descriptions)].map((description) => [
			description,
			engines.filter((_, index) => descriptions[index] === description),
		]);
		if (String(enginesByDescription) === renderedDescriptions) return;
		renderedDescriptions = String(enginesByDescription);
		descriptionList.replaceChildren(
			...enginesByDescription.map(([description, engines]) =>
				createElement(
					"p",
					{},
					createElement("b", {}, formatEngineList(engines)),
					createElement("span", {}, description),
				),
			),
		);
	}
	return { node, render: renderGroup };
}

/**
 * Searches a small grid of settings for those that produce the most distinct distributions across engines. Returns null
 * if all engines agree on the entire grid.
 * @param {ViewModel} view
 */
function findDivergentSettings({ ranking, state }) {
	const temperatures = [0.5, 2];
	// At a temperature near the difference between the top two logits, the second-ranked token is always likely.
	const topLogitDifference = Number((ranking.sortedLogits[0] - ranking.sortedLogits[1]).toPrecision(1));
	if (topLogitDifference > 0 && topLogitDifference < Infinity) temperatures.push(topLogitDifference);
	/** @type {Settings | null} */
	let bestSettings = null;
	let maxGroupCount = 1;
	for (const temperature of temperatures)
		for (const topK of [null, 3, 2, 1])
			for (const topP of [0.8, 0.9, 0.7, 0.5]) {
				const settings = { ...NO_OP_SETTINGS, temperature, topK, topP };
				const groupCount = groupEnginesByResult(ranking, { ...state, ...settings }).length;
				if (groupCount <= maxGroupCount) continue;
				bestSettings = settings;
				maxGroupCount = groupCount;
			}
	return bestSettings;
}

/**
 * Returns the label of the button that applies `divergentSettings`: the values that it sets and the steps that it
 * disables.
 * @param {Settings} divergentSettings @param {State} state
 */
function describeSettings({ temperature, topK, topP }, state) {
	const settingLabels = [`T = ${localizeDecimalSeparator(temperature)}`];
	if (topK) settingLabels.push(`k = ${topK}`);
	if (topP) settingLabels.push(`p = ${localizeDecimalSeparator(topP)}`);
	if (!topK && state.topK !== null) settingLabels.push(`top-k ${OFF_LABEL}`);
	if (state.minP !== null) settingLabels.push(`min-p ${OFF_LABEL}`);
	if (state.greedy) settingLabels.push(translate("muestreo", "sampling"));
	return translate(`Discrepan con ${settingLabels.join("; ")}`, `They differ at ${settingLabels.join(", ")}`);
}

/** @param {number} resultCount @param {string} engine */
function describeAgreement(resultCount, engine) {
	if (resultCount === 1)
		return translate(
			"En este caso sí, aunque cada uno tiene sus reglas.",
			"In this case they do, though each has its own rules.",
		);
	return translate(
		`No: dan ${resultCount} resultados distintos. En tenue, el que da ${formatEngineName(engine)}.`,
		`No: they give ${resultCount} different results. Faint bars show the one that ${formatEngineName(engine)} gives.`,
	);
}

/** @param {LabStore} store */
export function createComparisonPanel(store) {
	/** @type {Settings | null} */
	let divergentSettings = null;
	/** The ranking that `divergentSettings` was found for. @type {Ranking | null} */
	let searchedRanking = null;
	const status = createElement("p", { role: "status", tabIndex: -1 });
	const applyButton = createButton("", () => {
		store.setState({ ...divergentSettings });
		// The next render hides this button, which would lose the keyboard focus.
		status.focus({ preventScroll: true });
	});
	const cards = Object.keys(ENGINES).map(createGroupCard);
	const grid = createElement("div", "engine-groups", ...cards.map(({ node }) => node));
	const node = createElement(
		"section",
		{ id: "engines" },
		createElement("h2", {}, TITLE),
		createElement("div", "row", status, applyButton),
		grid,
	);

	subscribeDebounced(store, node, (view) => {
		const { ranking, state } = view;
		const groups = groupEnginesByResult(ranking, state);
		const allAgree = groups.length === 1;
		if (allAgree && searchedRanking !== ranking) {
			searchedRanking = ranking;
			divergentSettings = findDivergentSettings(view);
		}
		applyButton.hidden = !allAgree || !divergentSettings;
		if (divergentSettings) setText(applyButton, describeSettings(divergentSettings, state));
		setText(status, describeAgreement(groups.length, state.engine));
		grid.classList.toggle("widget-all-agree", allAgree);
		for (const [i, card] of cards.entries()) {
			card.node.hidden = i >= groups.length;
			if (!card.node.hidden) card.render(view, groups[i], allAgree);
		}
	});
	return node;
}
