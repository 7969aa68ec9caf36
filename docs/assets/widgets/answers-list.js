/**
 * @file Renders the page that lists a model's recorded answers: the summary statistics, and one expandable row per
 * question. answers-selection.js defines the types, and the outcomes that are keys of STATISTIC_LABELS.
 */

import { createElement } from "../shared/dom.js";
import { formatNumber, formatPercent, localizeDecimalSeparator, translate } from "../shared/format.js";
import { countSamples } from "./answers-selection.js";

/** @import { Match, AbstentionRule, SampleSet, Statistic } from "./answers-selection.js" */

const LABEL_TEXTS = {
	right: `✓ ${translate("correcta", "right")}`,
	wrong: `✗ ${translate("incorrecta", "wrong")}`,
	unclear: `? ${translate("dudosa", "unclear")}`,
};
/** @type {Record<string, string>} */
const STATISTIC_LABELS = {
	questions: translate("Preguntas", "Questions"),
	"search-matches": translate("Respuestas encontradas", "Answers found"),
	right: translate("Respuestas correctas", "Right answers"),
	wrong: translate("Respuestas incorrectas", "Wrong answers"),
	unclear: translate("Respuestas dudosas", "Unclear answers"),
	"same-answer": translate("Preguntas con la misma respuesta cada vez", "Questions with the same answer every time"),
	"same-wrong-answer": translate(
		"Preguntas con el mismo error cada vez",
		"Questions with the same wrong answer every time",
	),
	"always-right": translate("Preguntas que siempre acierta", "Questions that it always gets right"),
	"never-right": translate("Preguntas que nunca acierta", "Questions that it never gets right"),
	accepted: translate("Respuestas que pasan", "Answers that pass"),
	"accepted-right": translate("Correctas, entre las que pasan", "Right, of the answers that pass"),
	"accepted-not-right": translate("No correctas, entre las que pasan", "Not right, of the answers that pass"),
	"rejected-right": translate("Respuestas correctas que no pasan", "Right answers that do not pass"),
	"overall-right": translate("Correctas, entre todas", "Right, of all the answers"),
};

/** Formats a sampler setting: "T=1 p=0.9" gives "T = 1; p = 0,9" in Spanish. @param {string} setting */
export function formatSetting(setting) {
	if (setting === "greedy") return translate("Voraz", "Greedy");
	const parameters = setting
		.split(" ")
		.map((parameter) => parameter.split("=").map(localizeDecimalSeparator).join(" = "));
	return parameters.join(translate("; ", ", "));
}

/** @param {number} count @param {number} total */
const formatFraction = (count, total) => `${formatNumber(count)} ${translate("de", "of")} ${formatNumber(total)}`;

/** Returns a sentence such as "Right answers (Greedy): 730 of 1,200 (60.8%)." @param {Statistic} statistic */
export function formatStatistic({ name, count, total, setting }) {
	const title = setting ? `${STATISTIC_LABELS[name]} (${formatSetting(setting)})` : STATISTIC_LABELS[name];
	if (!total) return `${title}: ${formatNumber(count)}.`;
	return `${title}: ${formatFraction(count, total)} (${formatPercent(count / total)}).`;
}

/** @param {AbstentionRule} rule */
export function formatRuleName({ kind, settings }) {
	const setting = formatSetting(settings[settings.length - 1]);
	return {
		agreement: `${translate("Acuerdo", "Agreement")}, ${setting}`,
		majority: `${translate("La más repetida", "Commonest draw")}, ${setting}`,
		probability: translate("Probabilidad propia", "Own probability"),
	}[kind];
}

/**
 * Returns a sentence that describes the abstention rule: the answer that it tests, and its threshold.
 * @param {AbstentionRule} rule
 */
export function describeRule({ kind, settings, threshold, maxConfidence }) {
	const setting = formatSetting(settings[settings.length - 1]);
	const thresholdText = localizeDecimalSeparator(threshold);
	return {
		agreement: translate(
			`La respuesta voraz pasa si la repiten al menos ${thresholdText} de ${maxConfidence} sorteos con ${setting}.`,
			`The greedy answer passes if at least ${thresholdText} of ${maxConfidence} draws at ${setting} repeat it.`,
		),
		majority: translate(
			`La respuesta más repetida con ${setting} pasa si sale en al menos ${thresholdText} de ${maxConfidence} sorteos.`,
			`The commonest answer at ${setting} passes if it comes in at least ${thresholdText} of ${maxConfidence} draws.`,
		),
		probability: translate(
			`La respuesta voraz pasa si su probabilidad es de al menos el ${formatPercent(threshold)}.`,
			`The greedy answer passes if its probability is at least ${formatPercent(threshold)}.`,
		),
	}[kind];
}

/** @param {Match} match @param {AbstentionRule | undefined} rule @param {boolean} isOpen */
export function createRow(match, rule, isOpen) {
	const { question, visibleSets } = match;
	const title = createElement("span", {}, createElement("span", { lang: question.lang }, question.text));
	const subtitle = getSubtitle(match);
	if (subtitle.length) title.append(createElement("span", "subtitle", ...subtitle));
	const summary = createElement("summary", {}, title, createRowMetric(match, rule));
	const row = createElement("details", { id: question.id, open: isOpen }, summary);
	const targetsText = `${translate("Soluciones", "Solutions")}: ${question.targets.join(" | ")}`;
	// A recording has thousands of answers, so a row's tables are created when it is first opened.
	const appendTables = () => row.append(createElement("p", "note", targetsText), ...visibleSets.map(createTable));
	if (isOpen) appendTables();
	else row.addEventListener("toggle", appendTables, { once: true });
	return row;
}

/**
 * Returns the nodes that show the answer that matches the search, or else the answer that the rule tested.
 * @param {Match} match
 */
function getSubtitle({ visibleSets, isAnswerMatch, prediction }) {
	if (isAnswerMatch) {
		const [[text]] = visibleSets[0].answers;
		return [translate("Respondió: ", "It answered: "), createAnswerText(text)];
	}
	if (!prediction) return [];
	const decision = prediction.isAccepted ? translate("pasa", "passes") : translate("no pasa", "does not pass");
	return [createAnswerText(prediction.answer), ` · ${LABEL_TEXTS[prediction.label]} · ${decision}`];
}

/**
 * Creates a bar that shows the confidence if `rule` is set, or else the accuracy.
 * @param {Match} match @param {AbstentionRule} [rule]
 */
function createRowMetric({ sampleSets, prediction }, rule) {
	let fraction, caption;
	if (rule && prediction) {
		fraction = prediction.confidence / rule.maxConfidence;
		const countText = formatFraction(prediction.confidence, rule.maxConfidence);
		caption =
			rule.kind === "probability" ? formatPercent(fraction) : translate(`${countText} iguales`, `${countText} agree`);
	} else {
		const [correctCount, sampleCount] = [countSamples(sampleSets, "right"), countSamples(sampleSets)];
		fraction = correctCount / sampleCount;
		const countText = formatFraction(correctCount, sampleCount);
		caption = translate(`acierta ${countText}`, `${countText} right`);
	}
	const node = createElement("span", "row-metric", caption);
	node.style.setProperty("--fill", `${100 * fraction}%`);
	return node;
}

/** @param {SampleSet} sampleSet */
function createTable({ setting, answers }) {
	const rows = answers.map(([text, label, count]) => {
		const cells = [createAnswerText(text), `×${count}`, LABEL_TEXTS[label]];
		return createElement("tr", `is-${label}`, ...cells.map((cell) => createElement("td", {}, cell)));
	});
	const caption = createElement("caption", {}, formatSetting(setting));
	return createElement("table", "samples", caption, createElement("tbody", {}, ...rows));
}

/** Wraps `text` in <bdi>, so that a right-to-left answer does not reorder the text around it. @param {string} text */
function createAnswerText(text) {
	return text ? createElement("bdi", {}, text) : createElement("i", {}, translate("(en blanco)", "(blank)"));
}
