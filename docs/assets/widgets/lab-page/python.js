// Generates a Python program that prints the probabilities and sample counts of the current state.

import { lang } from "../../shared/format.js";
import { REFERENCE_ENGINE_NAME } from "../decoding.js";
import { getLabel } from "./candidates.js";

/** @param {ViewModel} view */
function formatNames({ state, visibleTokenIds }) {
	/** Quotes a token's label as JSON, which is also a valid Python string literal. @param {number} tokenId */
	const quoteLabel = (tokenId) => JSON.stringify(getLabel(state, tokenId));
	if (state.prompt) return `{${visibleTokenIds.map((tokenId) => `${tokenId}: ${quoteLabel(tokenId)}`).join(", ")}}`;
	return `[${state.logits.map((_, tokenId) => quoteLabel(tokenId)).join(", ")}]`;
}

/** @param {State} state */
function formatLogitsExpression({ prompt, logits }) {
	if (prompt) return `np.fromfile("docs/assets/data/${prompt.id}.f32", "<f4").astype(float)`;
	return `np.array([${logits.join(", ").replaceAll("Infinity", "np.inf")}], dtype=float)`;
}

/** @param {State} state */
function formatProbsExpression({ greedy, engine, temperature, topK, topP, minP }) {
	if (greedy) return "(np.arange(len(logits)) == decoding.greedy(logits)).astype(float)";
	const keywordArguments = Object.entries({ temperature, top_k: topK, top_p: topP, min_p: minP })
		.filter(([, value]) => value !== null)
		.map(([name, value]) => `${name}=${value}`)
		.join(", ");
	if (engine === REFERENCE_ENGINE_NAME) return `decoding.distribution(logits, ${keywordArguments})`;
	return `decoding.engines.distribution(logits, engine="${engine}", ${keywordArguments})`;
}

/** @param {ViewModel} view */
export function generatePython(view) {
	const { state, visibleTokenIds, labels, hiddenTokenCount } = view;
	const remainderRowCode = `rest = np.delete(np.arange(len(probs)), shown)
print(${JSON.stringify(labels.at(-1))}, percent(probs[rest].sum(), lang="${lang}"), counts[rest].sum())
`;
	return `import numpy as np
import ${state.engine === REFERENCE_ENGINE_NAME ? "decoding" : "decoding.engines"}
from decoding.formatting import percent

names = ${formatNames(view)}
logits = ${formatLogitsExpression(state)}
probs = ${formatProbsExpression(state)}
counts = np.bincount(decoding.draw(probs, size=${state.sampleCount}, rng=${state.seed}), minlength=len(probs))
shown = [${visibleTokenIds.join(", ")}]
for token in shown:
    print(names[token], percent(probs[token], lang="${lang}"), counts[token])
${hiddenTokenCount ? remainderRowCode : ""}`;
}
