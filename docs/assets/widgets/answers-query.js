/** @file Converts the filters of the page that lists a model's recorded answers to and from its URL query. */

/** @import { Filters } from "./answers-selection.js" */

/** The query key of each filter. @type {Record<string, string>} */
const QUERY_KEYS = {
	model: "model",
	setting: "setting",
	ruleName: "rule",
	ruleThreshold: "min",
	outcome: "show",
	lang: "lang",
	split: "part",
	questionIds: "q",
	searchText: "find",
};

/** The query value of each outcome. @type {Record<string, string>} */
const QUERY_VALUES_BY_OUTCOME = {
	right: "right",
	wrong: "wrong",
	unclear: "unclear",
	"same-answer": "repeated",
	"same-wrong-answer": "stable",
	"always-right": "always",
	"never-right": "never",
	accepted: "passed",
	"accepted-right": "passed-right",
	"accepted-not-right": "passed-wrong",
	"rejected-right": "withheld",
};

/** Returns the filters in `query`. A missing filter or an unknown outcome is "". @param {string} query */
export function parseFilters(query) {
	const params = new URLSearchParams(query);
	const filters = Object.fromEntries(Object.entries(QUERY_KEYS).map(([name, key]) => [name, params.get(key) ?? ""]));
	const [outcome = ""] = Object.entries(QUERY_VALUES_BY_OUTCOME).find(([, value]) => value === filters.outcome) ?? [];
	return /** @type {Filters & {model: string}} */ ({ ...filters, outcome });
}

/** Returns the query parameters that encode `filters`. @param {Record<string, string>} filters */
export function convertToQueryParams(filters) {
	return Object.fromEntries(
		Object.entries(filters).map(([name, value]) => [
			QUERY_KEYS[name],
			value && name === "outcome" ? QUERY_VALUES_BY_OUTCOME[value] : value,
		]),
	);
}
