/**
 * @file The controls of the text generation widget: temperature, top-k, top-p, greedy decoding and the seed.
 */

import { createButton, createCheckbox, createElement, createSlider } from "../../shared/dom.js";
import { localizeDecimalSeparator, translate } from "../../shared/format.js";
import { GREEDY_LABEL, OFF_LABEL, SAMPLER_STEP_TITLES, SLIDER_VALUES } from "../components.js";

/** @typedef {import("./tree.js").SamplerSettings} SamplerSettings */

const MAX_SEED = 999_999;

/**
 * @param {number} maxTopK The number of candidates recorded at each step. Top-k therefore cannot be disabled.
 * @param {(changes: Partial<SamplerSettings>) => void} onSettingsChange
 * @param {(seed: number) => void} onSeedChange
 */
export function createControls(maxTopK, onSettingsChange, onSeedChange) {
	const valuesByKey = { ...SLIDER_VALUES, topK: SLIDER_VALUES.topK.slice(0, maxTopK) };
	const sliders = /** @type {const} */ (["temperature", "topK", "topP"]).map((key) => {
		/** @type {(number | null)[]} */
		const values = valuesByKey[key];
		return {
			key,
			values,
			slider: createSlider(SAMPLER_STEP_TITLES[key], (index) => onSettingsChange({ [key]: values[index] })),
		};
	});
	const greedyCheckbox = createCheckbox(GREEDY_LABEL, (greedy) => onSettingsChange({ greedy }));
	let renderedSeed = 0;
	const seedInput = createElement("input", { type: "number", min: 0, max: MAX_SEED, required: true });
	seedInput.oninput = () => seedInput.validity.valid && onSeedChange(seedInput.valueAsNumber);
	seedInput.onchange = () => seedInput.reportValidity();
	const seedButton = createButton(translate("Otra semilla", "Another seed"), () =>
		onSeedChange((renderedSeed + 1) % (MAX_SEED + 1)),
	);

	/** @param {SamplerSettings} settings @param {number} seed */
	function renderControls(settings, seed) {
		for (const { key, values, slider } of sliders) {
			const value = settings[key];
			slider.render(
				values.indexOf(value),
				values.length - 1,
				value === null ? OFF_LABEL : localizeDecimalSeparator(value),
			);
			slider.input.disabled = settings.greedy;
		}
		greedyCheckbox.input.checked = settings.greedy;
		renderedSeed = seed;
		if (seedInput.valueAsNumber !== seed) seedInput.valueAsNumber = seed;
	}

	const seedLabel = createElement("label", "toggle", translate("Semilla", "Seed"), seedInput);
	const node = createElement(
		"div",
		{},
		createElement("div", "sliders", ...sliders.map(({ slider }) => slider.node)),
		createElement("p", "actions", greedyCheckbox.node, seedLabel, seedButton),
	);
	return { node, render: renderControls };
}
