/**
 * @file The interactive text generation widget. It samples from a recorded token tree (see tree.js). The text is a pure
 * function of the tree, the settings, the seed and the prefix that the user forced, so any change resamples the tokens
 * after that prefix.
 */

import { createButton, createElement, createMetricView, loadStylesheet, setText } from "../../shared/dom.js";
import { formatNumber, formatPercent, lang, translate } from "../../shared/format.js";
import { createTokenView, TOKEN_LEGEND } from "../token-view.js";
import { createCandidateTable, quoteToken } from "./candidates.js";
import { createControls } from "./controls.js";
import { computeTextProbability, createGenerator, RUN_COUNT } from "./tree.js";

await loadStylesheet("widgets/generation/widget");

/** @typedef {import("./tree.js").Tree} Tree */

const TREE_TITLES = { story: translate("Un cuento", "A story"), fact: translate("Un dato", "A fact") };
const LOAD_ERROR_MESSAGE = translate("No se pudo cargar. Vuelve a intentarlo.", "It could not be loaded. Try again.");
const EMPTY_TEXT_STATE = {
	forcedCandidateIndices: /** @type {number[]} */ ([]),
	visibleTokenCount: 0,
	selectedStepIndex: 0,
};
/**
 * This seed generates long texts with the initial settings. Many seeds reach the end of the recording within a few
 * tokens.
 */
const INITIAL_SEED = 17;
/** The largest N in a probability formatted as "1 in N". */
const MAX_DENOMINATOR = 1_000_000;

/** @type {Map<string, Tree>} */
const treeCache = new Map();

/** Resolves to the tree `name` in the page's language, or to undefined if the request fails. @param {string} name */
async function loadTree(name) {
	if (!treeCache.has(name))
		try {
			const response = await fetch(new URL(`../../data/generation-${name}-${lang}.json`, import.meta.url));
			if (response.ok) treeCache.set(name, await response.json());
		} catch {
			return undefined;
		}
	return treeCache.get(name);
}

/** Formats `probability` as a percentage, or as "1 in N" if it is below 1%. @param {number} probability */
function formatTextProbability(probability) {
	if (probability === 0 || probability >= 0.01) return formatPercent(probability);
	const denominator = formatNumber(Math.min(Math.round(1 / probability), MAX_DENOMINATOR));
	return `${1 / probability > MAX_DENOMINATOR ? "< " : ""}1 ${translate("de", "in")} ${denominator}`;
}

/** @param {string} initialName @param {Tree} initialTree */
function createWidget(initialName, initialTree) {
	const candidateCount = initialTree.root.length;
	const initialSettings = /** @type {import("./tree.js").SamplerSettings} */ ({
		temperature: 1,
		topK: candidateCount,
		topP: null,
		greedy: false,
	});
	const state = {
		treeName: initialName,
		tree: initialTree,
		settings: initialSettings,
		seed: INITIAL_SEED,
		...EMPTY_TEXT_STATE,
	};
	let generator = createGenerator(initialTree);
	let generation = generator.generateText(state.settings, state.seed);
	let requestedTreeName = initialName;

	const tokenView = createTokenView(
		translate("Texto generado", "Generated text"),
		(selectedStepIndex) => setState({ selectedStepIndex }),
		generator.depth,
	);
	const status = createElement("p", { role: "status", className: "widget-note widget-text-status" });
	const candidateTable = createCandidateTable(forceCandidate);
	const controls = createControls(
		candidateCount,
		(changes) => setState({ settings: { ...state.settings, ...changes } }),
		(seed) => setState({ seed, visibleTokenCount: state.visibleTokenCount || Infinity }),
	);
	const probabilityView = createMetricView(
		"probability",
		translate("probabilidad de este texto", "probability of this text"),
	);
	const textCountView = createMetricView(
		"count",
		translate(`número de textos distintos en ${RUN_COUNT} intentos`, `number of different texts in ${RUN_COUNT} runs`),
	);
	const answerNote = createElement("span", "note");
	const treeButtons = Object.entries(TREE_TITLES).map(([name, title]) =>
		createElement("button", { value: name, onclick: () => switchTree(name) }, title),
	);
	const stepButton = createButton(translate("Un token más", "Next token"), () => extendText(1));
	const finishButton = createButton(translate("Hasta el final", "To the end"), () => extendText(Infinity));
	const clearButton = createButton(translate("Borrar", "Clear"), () => setState(EMPTY_TEXT_STATE));

	/** @param {number} tokenCount */
	function extendText(tokenCount) {
		if (state.visibleTokenCount < generation.steps.length)
			setState({ selectedStepIndex: state.visibleTokenCount, visibleTokenCount: state.visibleTokenCount + tokenCount });
	}

	/**
	 * Forces `candidateIndex` at the selected step. If all tokens were visible, so are all those of the new text.
	 * @param {number} candidateIndex
	 */
	function forceCandidate(candidateIndex) {
		const { selectedStepIndex, visibleTokenCount } = state;
		const prefix = generation.steps.slice(0, selectedStepIndex).map(({ chosenIndex }) => chosenIndex);
		const wereAllTokensVisible = visibleTokenCount >= generation.steps.length;
		setState({
			forcedCandidateIndices: [...prefix, candidateIndex],
			visibleTokenCount: wereAllTokensVisible ? Infinity : selectedStepIndex + 1,
		});
	}

	/** @param {string} treeName */
	async function switchTree(treeName) {
		requestedTreeName = treeName;
		const tree = await loadTree(treeName);
		if (requestedTreeName !== treeName || state.treeName === treeName) return;
		if (!tree) return setText(status, LOAD_ERROR_MESSAGE);
		generator = createGenerator(tree);
		setState({ treeName, tree, ...EMPTY_TEXT_STATE });
	}

	/** @param {string[]} tokenTexts @param {boolean} areAllTokensVisible */
	function describeText(tokenTexts, areAllTokensVisible) {
		if (!tokenTexts.length) return translate("El modelo aún no ha escrito nada.", "The model has written nothing yet.");
		const forcedToken = tokenTexts[state.forcedCandidateIndices.length - 1];
		const sentences = [
			areAllTokensVisible &&
				generation.isTruncated &&
				translate("El modelo está grabado, y aquí acaba la grabación.", "The model is a recording, which ends here."),
			forcedToken === undefined
				? translate("Pulsa un token para cambiarlo.", "Press a token to change it.")
				: translate(
						`Elegiste ${quoteToken(forcedToken)}: el modelo sigue desde ahí.`,
						`You chose ${quoteToken(forcedToken)}: the model continues from there.`,
					),
			computeTextProbability(generation.steps) === 0 &&
				translate(
					"Con estos ajustes, el modelo nunca lo elegiría.",
					"With these settings, the model would never choose it.",
				),
		];
		return sentences.filter(Boolean).join(" ");
	}

	/** @param {Partial<typeof state>} changes */
	function setState(changes) {
		const { tree, treeName, settings, seed, forcedCandidateIndices, visibleTokenCount } = Object.assign(state, changes);
		generation = generator.generateText(settings, seed, forcedCandidateIndices);
		const steps = generation.steps.slice(0, visibleTokenCount);
		const areAllTokensVisible = steps.length === generation.steps.length;
		state.selectedStepIndex = Math.min(state.selectedStepIndex, generation.steps.length - 1);
		const tokens = steps.map(({ candidates, probs, chosenIndex }) => ({
			text: tree.vocabulary[candidates[chosenIndex][0]],
			probability: probs[chosenIndex],
		}));

		tokenView.render(tokens, state.selectedStepIndex, `${tree.prompt} `);
		tokenView.node.classList.toggle("widget-unfinished", areAllTokensVisible && generation.isTruncated);
		const tokenTexts = tokens.map((token) => token.text);
		setText(status, describeText(tokenTexts, areAllTokensVisible));
		const selectedStep = steps[state.selectedStepIndex] ?? { ...generation.steps[0], chosenIndex: -1 };
		candidateTable.render(tree, selectedStep, state.selectedStepIndex);
		controls.render(settings, seed);
		probabilityView.render(steps.length ? formatTextProbability(computeTextProbability(steps)) : "–");
		if (changes.settings || changes.tree) {
			const { textCount, isLowerBound } = generator.countDistinctTexts(settings);
			textCountView.render(`${isLowerBound ? "≥ " : ""}${textCount}`);
		}
		for (const button of treeButtons) button.ariaPressed = String(button.value === treeName);
		setText(answerNote, tree.answer ? `${translate("Respuesta correcta", "Right answer")}: ${tree.answer}` : "");
		// `ariaDisabled` is used because a `disabled` button would lose the keyboard focus.
		for (const button of [stepButton, finishButton]) button.ariaDisabled = String(areAllTokensVisible);
	}

	setState(state);
	stepButton.className = "widget-primary";
	const node = createElement(
		"div",
		"root widget-generation",
		createElement("p", "actions", ...treeButtons, answerNote),
		tokenView.node,
		status,
		createElement("p", "actions", stepButton, finishButton, clearButton),
		candidateTable.node,
		controls.node,
		createElement("div", "metrics", probabilityView.node, textCountView.node),
		createElement("p", "note", TOKEN_LEGEND),
	);
	return { node, stepButton };
}

/**
 * Appends the widget to the host element of `startButton`. base.css then hides the start buttons.
 * @param {HTMLButtonElement} startButton
 */
export async function mountWidget(startButton) {
	const name = String(startButton.dataset.tree);
	const host = startButton.closest(".lab");
	const tree = await loadTree(name);
	// A previous click may have mounted the widget while the tree was loading.
	if (!host || host.querySelector(".widget-root")) return;
	host.querySelector("[role=alert]")?.remove();
	if (!tree) return startButton.parentElement?.append(createElement("span", { role: "alert" }, LOAD_ERROR_MESSAGE));
	const { node, stepButton } = createWidget(name, tree);
	host.append(node);
	stepButton.focus({ preventScroll: true });
	node.scrollIntoView({ block: "nearest" });
}
