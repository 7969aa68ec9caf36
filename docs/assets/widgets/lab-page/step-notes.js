// Generates the note under each sampling step's table, which describes the step's effect on the current distribution.

import { formatNumber, formatPercent, localizeDecimalSeparator, translate } from "../../shared/format.js";
import { TOLERANCE } from "../decoding.js";
import { describeEngineOptions, formatEngineName } from "./engines.js";

const DISABLED_NOTES = {
	topK: translate("Conserva los k más probables.", "Keeps the k likeliest."),
	topP: translate(
		"Conserva los más probables hasta sumar p. La franja los pone en fila.",
		"Keeps the likeliest until they add up to p. The strip lays them end to end.",
	),
	minP: translate(
		"Conserva a quien tenga al menos esa fracción de la probabilidad del líder.",
		"Keeps those with at least this share of the leader’s probability.",
	),
};

/**
 * Returns the cumulative probability of the top `tokenCount` tokens, as top-p computes it at `step`.
 * @param {Ranking} ranking @param {Step} step @param {number} tokenCount
 */
export function computeCumulativeProb({ sumWeights }, { topPInput }, tokenCount) {
	return sumWeights({ ...topPInput, keptCount: Math.min(tokenCount, topPInput.keptCount) }) / sumWeights(topPInput);
}

/** @param {ViewModel} view @param {Step} step */
function describeTemperature({ ranking: { sortedLogits } }, { after: { temperature, keptCount } }) {
	const baseNote = translate(
		`Divide cada puntuación entre ${localizeDecimalSeparator(temperature)}, y softmax las convierte en probabilidades.`,
		`Divides each score by ${localizeDecimalSeparator(temperature)}, and softmax turns them into probabilities.`,
	);
	const allTied = sortedLogits[0] === sortedLogits[keptCount - 1];
	if (temperature === 1 || allTied) return baseNote;
	if (temperature < 1) return baseNote + translate(" Las diferencias crecen.", " The gaps widen.");
	return baseNote + translate(" Las diferencias menguan.", " The gaps narrow.");
}

/** @param {ViewModel} view @param {Step} step */
function describeTopP({ ranking }, step) {
	const cumulativeProb = formatPercent(computeCumulativeProb(ranking, step, step.after.keptCount));
	return translate(
		`La franja pone las probabilidades en fila, y la raya es p. Las que quedan suman el ${cumulativeProb}.`,
		`The strip lays the probabilities end to end, and the line is p. Those that stay add up to ${cumulativeProb}.`,
	);
}

/** @param {ViewModel} view @param {Step} step @param {number} minP */
function describeMinP({ ranking }, { before }, minP) {
	// The top token's weight is 1, so its probability is 1 over the sum of weights.
	const threshold = formatPercent(minP / ranking.sumWeights(before));
	return translate(
		`Exige ${localizeDecimalSeparator(minP)} veces la probabilidad del líder: ${threshold}.`,
		`It takes ${localizeDecimalSeparator(minP)} times the leader’s probability to stay: ${threshold}.`,
	);
}

/** @param {ViewModel} view @param {Step} step */
function describeTruncation({ ranking: { sumWeights } }, { before, after }) {
	if (after.keptCount === before.keptCount) return translate("No recorta nada.", "Nothing is cut.");
	const keptCount = formatNumber(after.keptCount);
	const totalCount = formatNumber(before.keptCount);
	const keptProb = formatPercent(sumWeights(after) / sumWeights(before));
	return translate(
		`Conserva ${keptCount} de ${totalCount} y divide entre lo que queda, el ${keptProb}.`,
		`Keeps ${keptCount} of ${totalCount} and divides by the ${keptProb} that is left.`,
	);
}

/**
 * Describes each engine option, such as tie handling, that affects the result of `step`.
 * @param {ViewModel} view @param {Step} step
 */
function describeActiveOptions({ state, ranking }, step) {
	const { name, before, after, topPInput } = step;
	const { temperature, topK, topP } = state;
	const exceedsTopK = name === "topK" && topK !== null && after.keptCount > topK;
	// True if top-p kept a token after the cumulative probability had already reached p.
	const exceedsTopP =
		name === "topP" &&
		topP !== null &&
		topP < 1 &&
		computeCumulativeProb(ranking, step, after.keptCount - 1) > topP - TOLERANCE;
	const isActive = {
		minTemperature: name === "temperature" && after.temperature > temperature,
		skipsRenormalising: name === "topP" && topPInput.keptCount > before.keptCount,
		tieKeepingStep: exceedsTopK || (exceedsTopP && after.keptCount > 1),
	};
	const activeOptions = [...describeEngineOptions(state.engine)].filter(([option]) => isActive[option]);
	return activeOptions.map(([, sentence]) => `${formatEngineName(state.engine)}. ${sentence}`);
}

/** @param {ViewModel} view @param {Step} step */
export function describeStep(view, step) {
	const lines = [];
	if (step.name === "temperature") lines.push(describeTemperature(view, step));
	else {
		const setting = view.state[step.name];
		if (setting === null) return DISABLED_NOTES[step.name];
		if (step.name === "topP") lines.push(describeTopP(view, step));
		if (step.name === "minP") lines.push(describeMinP(view, step, setting));
		lines.push(describeTruncation(view, step));
	}
	return [...lines, ...describeActiveOptions(view, step)].join("\n");
}
