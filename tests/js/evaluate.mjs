// Evaluates functions against the site's modules, for the tests whose inputs or expected values come from Python.
// Usage: node evaluate.mjs LANG MODULE...
// Each line of stdin is the JSON array [function source, argument]. Each return value is printed as one line of JSON.

import { readFile } from "node:fs/promises";
import { createInterface } from "node:readline";

const [lang, ...modulePaths] = process.argv.slice(2);

// Stubs for the only browser APIs that these modules use: the document's language, and `fetch` of a local file.
globalThis.document = { documentElement: { lang } };
globalThis.fetch = async (url) => new Response(await readFile(url));

const moduleExports = {};
for (const path of modulePaths) Object.assign(moduleExports, await import(`../../docs/assets/${path}.js`));

for await (const line of createInterface({ input: process.stdin })) {
	const [source, argument] = JSON.parse(line);
	const testFunction = new Function(...Object.keys(moduleExports), `return ${source}`)(...Object.values(moduleExports));
	// JSON has no NaN or infinity, but Python's parser accepts them unquoted. "\0" marks the strings to unquote.
	const json = JSON.stringify(testFunction(argument) ?? null, (_, value) =>
		typeof value === "number" && !Number.isFinite(value) ? `\0${value}` : value,
	);
	console.log(json.replace(/"\\u0000(NaN|-?Infinity)"/g, "$1"));
}
