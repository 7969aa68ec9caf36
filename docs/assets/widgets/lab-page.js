// Builds the lab (the interactive sampling page).
// Its panels are in lab-page/, and its input parsers in lab-page/parsing/.

import { createButton, createElement, loadStylesheet } from "../shared/dom.js";
import { translate } from "../shared/format.js";
import { createAccuracyPanel } from "./lab-page/accuracy.js";
import { getLabel } from "./lab-page/candidates.js";
import { createComparisonPanel } from "./lab-page/comparison.js";
import { createCopyPanel } from "./lab-page/copy.js";
import { createExamples } from "./lab-page/examples.js";
import { addErrorTracking, createErrorMessage } from "./lab-page/fields.js";
import { promptsPromise } from "./lab-page/prompts.js";
import { createSamplesPanel } from "./lab-page/samples.js";
import { createStepsPanel } from "./lab-page/steps.js";
import { createSummary } from "./lab-page/summary.js";
import { syncWithUrl } from "./lab-page/url.js";
import { createStore } from "./state.js";

/** Creates a button that moves the focus past the examples and the logits editor. It is visible only when focused. */
function createSkipButton() {
	const button = createButton(translate("Saltar a los controles", "Skip to the sliders"), () => {
		// Greedy mode has no sliders, so the fallback target is the mode's radio button.
		const target = document.querySelector("#steps [type=range]") ?? document.querySelector("[name=greedy]:checked");
		if (target instanceof HTMLElement) target.focus();
	});
	button.className = "widget-skip";
	return button;
}

/** @param {number[]} logits */
export async function createWidget(logits) {
	const [prompts] = await Promise.all([promptsPromise, loadStylesheet("widgets/lab-page")]);
	const store = addErrorTracking(createStore(logits, getLabel));
	const node = createElement(
		"div",
		"root",
		createSkipButton(),
		createElement(
			"div",
			{},
			createExamples(store, prompts),
			createErrorMessage(store, "prompt"),
			createStepsPanel(store),
			createSummary(store),
		),
		createComparisonPanel(store),
		createElement("div", "panel-pair", createSamplesPanel(store), createAccuracyPanel(store)),
		createCopyPanel(store),
	);
	await syncWithUrl(store);
	return node;
}
