// User-facing names and descriptions of the inference engines.

import { localizeDecimalSeparator, translate } from "../../shared/format.js";
import { SAMPLER_STEP_TITLES } from "../components.js";
import { ENGINES, REFERENCE_ENGINE_NAME } from "../decoding.js";

/** @type {Record<string, string>} */
const DISPLAY_NAMES = {
	[REFERENCE_ENGINE_NAME]: translate("el artículo", "the article"),
	vllm: "vLLM",
	sglang: "SGLang",
};

/** @param {string} engine */
export const formatEngineName = (engine) => DISPLAY_NAMES[engine] ?? engine;

/** @param {StepName} step */
export const formatStepName = (step) => SAMPLER_STEP_TITLES[step].toLowerCase();

/** Returns a description of each option in which `engine` differs from the reference engine. @param {string} engine */
export function describeEngineOptions(engine) {
	const { skipsRenormalising, tieKeepingStep, minTemperature } = ENGINES[engine];
	/** @type {Map<EngineOption, string>} */
	const descriptions = new Map();
	if (skipsRenormalising)
		descriptions.set(
			"skipsRenormalising",
			translate(
				"Su top-p suma las probabilidades de antes de los otros recortes.",
				"Its top-p adds up the probabilities from before the other cuts.",
			),
		);
	if (tieKeepingStep)
		descriptions.set(
			"tieKeepingStep",
			translate(
				`Su ${formatStepName(tieKeepingStep)} conserva también a los empatados con el último.`,
				`Its ${formatStepName(tieKeepingStep)} also keeps those tied with the last one.`,
			),
		);
	if (minTemperature)
		descriptions.set(
			"minTemperature",
			translate(
				`Si la temperatura es menor que ${localizeDecimalSeparator(minTemperature)}, la sube a ese valor.`,
				`If the temperature is under ${localizeDecimalSeparator(minTemperature)}, it raises it to that.`,
			),
		);
	return descriptions;
}
