/**
 * @file Loads the page's widgets (interactive components). For `<div data-lab="home">` it imports home.js, calls its
 * `createWidget` with the JSON in `data-input`, and appends the result. The div's static figure remains, for printing.
 */

/** The module's file stem, by `data-lab` value, where the two differ. @type {Record<string, string>} */
const MODULE_STEMS = { capsule: "sampler", doubt: "abstention", full: "lab-page", limit: "exponent-sweep" };

for (const host of document.querySelectorAll("div")) {
	const { lab: name, input = "null" } = host.dataset;
	if (name)
		import(`./${MODULE_STEMS[name] ?? name}.js`).then(async ({ createWidget }) => {
			host.append(await createWidget(JSON.parse(input)));
			// The lab page's widget shifts the content below it, so the page must scroll to its anchor again.
			if (name === "full") document.getElementById(location.hash.slice(1))?.scrollIntoView();
		});
}
