/**
 * @file The widget (interactive component) that lists and filters a model's recorded answers. The URL stores the
 * filters, the open rows and the scroll anchor. answers-selection.js defines the filters and their values.
 * A "rule" is an abstention rule: a confidence threshold below which an answer is rejected.
 */

import { createButton, createElement, loadStylesheet } from "../shared/dom.js";
import { translate } from "../shared/format.js";
import { getSearchParam, scrollToResults, updateUrl } from "../site/filters.js";
import { createRow, describeRule, formatRuleName, formatSetting, formatStatistic } from "./answers-list.js";
import { convertToQueryParams, parseFilters } from "./answers-query.js";
import { applyFilters } from "./answers-selection.js";

/** @import { Filters, Recording } from "./answers-selection.js" */
/** @typedef {Record<string, string>} Options The label of each value of a select. */

const ALL_LABEL = translate("Todas", "All");
const ANY_LABEL = translate("Cualquiera", "Any");
/** @type {Options} */
const MODEL_OPTIONS = { "": "SmolLM2-360M", large: "SmolLM2-1.7B" };
const OUTCOME_OPTIONS = {
	"": ANY_LABEL,
	right: translate("Correctas", "Right"),
	wrong: translate("Incorrectas", "Wrong"),
	unclear: translate("Dudosas", "Unclear"),
	"same-answer": translate("Siempre igual", "Always the same"),
	"same-wrong-answer": translate("Error estable", "Stably wrong"),
	"always-right": translate("Sin fallos", "Always right"),
	"never-right": translate("Sin aciertos", "Never right"),
};
const ABSTENTION_OUTCOME_OPTIONS = {
	"": ANY_LABEL,
	accepted: translate("Pasan", "Pass"),
	"accepted-right": translate("Pasan, correctas", "Pass, right"),
	"accepted-not-right": translate("Pasan, no correctas", "Pass, not right"),
	"rejected-right": translate("No pasan, correctas", "Withheld, right"),
};
const LANGUAGE_OPTIONS = {
	"": translate("Los dos", "Both"),
	es: translate("Español", "Spanish"),
	en: translate("Inglés", "English"),
};
const SPLIT_OPTIONS = {
	"": ALL_LABEL,
	"held-out": translate("Reservadas", "Held out"),
	tuning: translate("No reservadas", "Not held out"),
};
/** If no more rows than this match, they are all opened. */
const MAX_AUTO_OPEN_ROW_COUNT = 2;
/** A row whose bottom is above this offset is scrolled out of view: its scroll margin, plus 1 px for rounding. */
const VIEWPORT_TOP_PX = 73;

/** The filter fields, keyed by filter name. */
const fields = {
	model: createElement("select"),
	setting: createElement("select"),
	ruleName: createElement("select"),
	outcome: createElement("select"),
	lang: createElement("select"),
	split: createElement("select"),
	searchText: createElement("input", { type: "search", placeholder: "Carmen, Ottawa…" }),
};
const form = createElement(
	"div",
	"filters",
	createLabel(translate("Modelo", "Model"), fields.model),
	createLabel(translate("Configuración", "Setting"), fields.setting),
	createLabel(translate("Regla de la duda", "Doubt rule"), fields.ruleName),
	createLabel(translate("Resultado", "Outcome"), fields.outcome),
	createLabel(translate("Idioma", "Language"), fields.lang),
	createLabel(translate("Preguntas", "Questions"), fields.split),
	createLabel(translate("Buscar en preguntas y respuestas", "Search questions and answers"), fields.searchText),
);
const summary = createElement("b");
const notes = createElement("span", "note");
const status = createElement("span", { role: "status" }, summary, " ", notes);
const clearButton = createButton(translate("Quitar los filtros", "Clear the filters"), clearFilters);
const retryButton = createButton(translate("Reintentar", "Try again"), renderWidget);
const csvLink = createElement("a", { download: "" }, translate("CSV sin filtrar", "Unfiltered CSV"));
const questionList = createElement("div", "questions");
const toolbar = createElement("p", "toolbar", status, retryButton, clearButton, csvLink);
const widget = createElement("div", "root", form, toolbar, questionList);

/** The recordings loaded so far, keyed by file stem. @type {Map<string, Recording>} */
const recordings = new Map();

export async function createWidget() {
	await Promise.all([loadStylesheet("widgets/answers"), renderWidget()]);
	for (const [filterName, field] of Object.entries(fields)) {
		field.addEventListener("input", async () => {
			saveFilters({ [filterName]: field.value });
			// The previous rule's threshold does not apply to the new rule.
			if (filterName === "ruleName") saveFilters({ ruleThreshold: "" });
			await renderWidget();
			scrollToResults(questionList, field);
		});
	}
	questionList.addEventListener("click", handleRowClick);
	addEventListener("scrollend", handleScrollEnd);
	addEventListener("hashchange", () => renderWidget().then(scrollToAnchor));
	// The caller mounts the widget before the next frame.
	requestAnimationFrame(scrollToAnchor);
	return widget;
}

/** @param {string} text @param {HTMLElement} field */
function createLabel(text, field) {
	return createElement("label", {}, createElement("span", {}, text), field);
}

/**
 * Sets the options of `select`, and selects `value`, or "" if no option has it. Returns the selected value.
 * @param {HTMLSelectElement} select @param {Options} options @param {string} value
 */
function renderSelect(select, options, value) {
	const currentValues = [...select.options].map((option) => option.value);
	// Replacing unchanged options would reset the focused option.
	if (currentValues.join() !== Object.keys(options).join()) {
		select.replaceChildren(...Object.entries(options).map(([key, label]) => new Option(label, key)));
	}
	select.value = Object.hasOwn(options, value) ? value : "";
	return select.value;
}

/**
 * Renders the sampler setting field, with a combined option if there are several `selectedSettings`. Returns the
 * selected value.
 * @param {string[]} settings @param {string[]} selectedSettings
 */
function renderSettingSelect(settings, selectedSettings) {
	/** @type {Options} */
	const options = { "": ALL_LABEL };
	for (const setting of settings) options[setting] = formatSetting(setting);
	const value = selectedSettings.join(",");
	if (selectedSettings.length > 1) options[value] = selectedSettings.map(formatSetting).join(" · ");
	return renderSelect(fields.setting, options, value);
}

/** Renders the fields from the URL, and returns the filters that they apply. @param {Recording} recording */
function renderFields({ settings, rules }) {
	const urlFilters = parseFilters(location.search);
	const ruleLabels = Object.entries(rules).map(([name, rule]) => [name, formatRuleName(rule)]);
	const ruleOptions = { "": translate("Ninguna", "None"), ...Object.fromEntries(ruleLabels) };
	const ruleName = renderSelect(fields.ruleName, ruleOptions, urlFilters.ruleName);
	// A selected rule overrides the `setting` filter with its own settings.
	fields.setting.disabled = Boolean(ruleName);
	const requestedSettings = ruleName ? rules[ruleName].settings : urlFilters.setting.split(",").filter(Boolean);
	const selectedSettings = settings.filter((setting) => requestedSettings.includes(setting));
	const missingSettings = requestedSettings.filter((setting) => !settings.includes(setting));
	// Assigning a value moves the caret, so it is assigned only if it has changed.
	if (fields.searchText.value !== urlFilters.searchText) fields.searchText.value = urlFilters.searchText;
	/** @type {Filters} */
	const filters = {
		setting: renderSettingSelect(settings, selectedSettings),
		ruleName,
		ruleThreshold: ruleName && urlFilters.ruleThreshold,
		outcome: renderSelect(fields.outcome, ruleName ? ABSTENTION_OUTCOME_OPTIONS : OUTCOME_OPTIONS, urlFilters.outcome),
		lang: renderSelect(fields.lang, LANGUAGE_OPTIONS, urlFilters.lang),
		split: renderSelect(fields.split, SPLIT_OPTIONS, urlFilters.split),
		questionIds: urlFilters.questionIds,
		searchText: fields.searchText.value,
	};
	return { filters, missingSettings };
}

/** @param {string} model @param {string[]} missingSettings */
function describeMissingSettings(model, missingSettings) {
	const names = missingSettings.map(formatSetting).join(" · ");
	return translate(
		`${MODEL_OPTIONS[model]} no se grabó con ${names}, así que ese filtro no se aplica.`,
		`${MODEL_OPTIONS[model]} was not recorded at ${names}, so that filter is not applied.`,
	);
}

/** Resolves to the recording in `fileStem`.json, or to undefined if the request fails. @param {string} fileStem */
async function loadRecording(fileStem) {
	if (!recordings.has(fileStem)) {
		summary.textContent = translate("Cargando las respuestas…", "Loading the answers…");
		notes.textContent = "";
		retryButton.hidden = true;
		questionList.replaceChildren();
		try {
			const response = await fetch(new URL(`../data/${fileStem}.json`, import.meta.url));
			if (response.ok) recordings.set(fileStem, await response.json());
		} catch {
			return undefined;
		}
	}
	return recordings.get(fileStem);
}

/** Renders the fields and the results from the URL. */
async function renderWidget() {
	const model = renderSelect(fields.model, MODEL_OPTIONS, parseFilters(location.search).model);
	const fileStem = model ? `answers-${model}` : "answers";
	csvLink.href = new URL(`../data/${fileStem}.csv`, import.meta.url).href;
	questionList.ariaBusy = "true";
	const recording = await loadRecording(fileStem);
	// The user may have selected the other model during the request.
	if (fields.model.value !== model) return;
	questionList.ariaBusy = "false";
	retryButton.hidden = Boolean(recording);
	if (recording) return renderResults(recording, model);
	renderFields({ settings: [], rules: {}, questions: [] });
	summary.textContent = translate("No se han podido cargar las respuestas.", "The answers could not be loaded.");
	clearButton.hidden = true;
}

/** @param {Recording} recording @param {string} model */
function renderResults(recording, model) {
	const { filters, missingSettings } = renderFields(recording);
	const { matches, statistics, rule } = applyFilters(recording, filters);
	// Without an `open` query parameter, the row that the fragment identifies is opened.
	const openIds = (getSearchParam("open") || location.hash.slice(1)).split(",");
	const shouldOpenAll = matches.length <= MAX_AUTO_OPEN_ROW_COUNT;
	const rows = matches.map((match) => createRow(match, rule, shouldOpenAll || openIds.includes(match.question.id)));
	questionList.replaceChildren(...rows);

	const sentences = [];
	if (missingSettings.length) sentences.push(describeMissingSettings(model, missingSettings));
	if (rule) sentences.push(describeRule(rule));
	if (filters.questionIds) sentences.push(translate("Solo las preguntas del enlace.", "Only the link's questions."));
	summary.textContent = statistics.map(formatStatistic).join("\n");
	notes.textContent = sentences.join(" ");
	clearButton.hidden = !missingSettings.length && !Object.values(filters).some(Boolean);
}

/** Stores `filters` in the URL, and clears its open rows and scroll anchor. @param {Record<string, string>} filters */
function saveFilters(filters) {
	updateUrl({ ...convertToQueryParams(filters), open: "" }, "");
}

async function clearFilters() {
	saveFilters({ ...parseFilters(""), model: fields.model.value });
	await renderWidget();
	// The button is now hidden, so it cannot keep the focus.
	fields.model.focus({ preventScroll: true });
}

/**
 * Stores `openRows` and `anchorId` in the URL. If no row is open, `open=none` keeps the anchor's row closed on reload.
 * @param {HTMLDetailsElement[]} openRows @param {string} anchorId
 */
function saveViewState(openRows, anchorId) {
	updateUrl({ open: openRows.map(({ id }) => id).join(",") || (anchorId && "none") }, anchorId);
}

/** Makes the clicked row the scroll anchor. @param {Event} event */
function handleRowClick({ target }) {
	const clickedRow = target instanceof Element && target.closest("summary")?.closest("details");
	if (!clickedRow) return;
	// The row toggles only after its click event has been dispatched.
	const rows = [...questionList.querySelectorAll("details")];
	const openRows = rows.filter((row) => (row === clickedRow ? !row.open : row.open));
	saveViewState(openRows, clickedRow.id);
}

/** Makes the first visible row the scroll anchor, once the current anchor has left the viewport. */
function handleScrollEnd() {
	const rows = [...questionList.querySelectorAll("details")];
	const visibleRows = rows.filter((row) => {
		const { top, bottom } = row.getBoundingClientRect();
		return bottom > VIEWPORT_TOP_PX && top < innerHeight;
	});
	const anchorId = location.hash.slice(1);
	if (visibleRows.some(({ id }) => id === anchorId)) return;
	const isPastFilters = questionList.getBoundingClientRect().top < 0;
	const newAnchorId = (isPastFilters && visibleRows[0]?.id) || "";
	const openRows = rows.filter((row) => row.open);
	if (newAnchorId !== anchorId) saveViewState(openRows, newAnchorId);
}

/** Scrolls to the fragment's element. If there is none and the URL has filters, scrolls to the widget. */
function scrollToAnchor() {
	const anchor = document.getElementById(location.hash.slice(1));
	if (anchor) anchor.scrollIntoView();
	else if (location.search) widget.scrollIntoView();
}
