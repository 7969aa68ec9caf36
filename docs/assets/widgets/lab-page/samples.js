// The panel of sample counts: each token's count with the user's seed and with a fixed set of comparison seeds.

import { createButton, createElement } from "../../shared/dom.js";
import { formatNumber, translate } from "../../shared/format.js";
import { createBarTable } from "../components.js";
import { createSampleCounter, generateUniforms } from "../decoding.js";
import { createDotPath, createSvg, setPaths } from "../plot.js";
import { createNumberField } from "./fields.js";
import { subscribeDebounced } from "./scheduler.js";

/** A published URL anchor. */
export const SAMPLES_PANEL_ID = "draws";
/** The comparison seeds start at 0, so they may include the user's seed. */
const COMPARISON_SEED_COUNT = 50;
const TITLE = translate("Un sorteo no es una probabilidad", "A draw is not a probability");
const HEADERS = [
	"Prob.",
	translate("Esperado", "Expected"),
	translate("Obtenido", "Drawn"),
	translate("Mín.–máx.", "Min–max"),
];
const LEGEND = translate(
	`La semilla fija el azar. La barra es lo esperado, y el punto grande, lo obtenido con tu semilla. Los puntos pequeños repiten el experimento con ${COMPARISON_SEED_COUNT} semillas; «Mín.–máx.» da su recuento más bajo y el más alto.`,
	`The seed fixes the random numbers. The bar is the expected count, and the large dot is what your seed drew. The small dots repeat the experiment with ${COMPARISON_SEED_COUNT} seeds; “Min–max” gives their lowest and highest count.`,
);

/**
 * Caches the uniform random numbers, which are slow to generate and depend only on the seed and `sampleCount`.
 * @type {Map<number, Float64Array>}
 */
let uniformsBySeed = new Map();

/**
 * Returns one sorted array of `sampleCount` uniform random numbers for `seed`, then one for each comparison seed.
 * @param {State} state
 */
function getSortedUniforms({ seed, sampleCount }) {
	const seeds = [seed, ...Array(COMPARISON_SEED_COUNT).keys()];
	const uniformArrays = seeds.map((seed) => {
		const cached = uniformsBySeed.get(seed);
		return cached?.length === sampleCount ? cached : generateUniforms(seed, sampleCount).sort();
	});
	uniformsBySeed = new Map(seeds.map((seed, i) => [seed, uniformArrays[i]]));
	return uniformArrays;
}

/** Returns each table row's sample count for the user's seed and for each comparison seed. @param {ViewModel} view */
function countSamplesByRow({ state, ranking, finalDistribution, visibleTokenIds, hiddenTokenCount }) {
	const uniformArrays = getSortedUniforms(state);
	const countSamples = createSampleCounter(ranking.computeProbs(finalDistribution));
	const rows = visibleTokenIds.map((tokenId) => uniformArrays.map((uniforms) => countSamples(uniforms, tokenId)));
	if (hiddenTokenCount) {
		const remainderCounts = uniformArrays.map((_, seedIndex) =>
			rows.reduce((remainder, row) => remainder - row[seedIndex], state.sampleCount),
		);
		rows.push(remainderCounts);
	}
	return rows.map(([userSeedCount, ...comparisonCounts]) => ({ userSeedCount, comparisonCounts }));
}

/** @param {LabStore} store */
export function createSamplesPanel(store) {
	const table = createBarTable(TITLE, HEADERS);
	subscribeDebounced(store, table.node, (view) => {
		const { sampleCount } = view.state;
		const rows = countSamplesByRow(view);
		const probs = view.computeRowProbs(view.finalDistribution);
		const expectedCountTexts = probs.map((prob) => formatNumber(prob * sampleCount, 1));
		const sampledCountTexts = rows.map(({ userSeedCount }) => formatNumber(userSeedCount));
		const countRangeTexts = rows.map(
			({ comparisonCounts }) =>
				`${formatNumber(Math.min(...comparisonCounts))}–${formatNumber(Math.max(...comparisonCounts))}`,
		);
		table.render(view, probs, probs, expectedCountTexts, sampledCountTexts, countRangeTexts);

		for (const [i, { userSeedCount, comparisonCounts }] of rows.entries()) {
			const lastCell = table.body.rows[i].cells[HEADERS.length];
			const svg = lastCell.firstElementChild ?? lastCell.appendChild(createSvg("comparison-seeds", "point"));
			const dots = comparisonCounts.map((count, seed) =>
				createDotPath(count / sampleCount, seed / COMPARISON_SEED_COUNT),
			);
			setPaths(svg, dots.join(""), createDotPath(userSeedCount / sampleCount, 0.5));
		}
	});

	const sampleCountField = createNumberField(store, "sampleCount", translate("Sorteos", "Draws"));
	const seedField = createNumberField(store, "seed", translate("Semilla", "Seed"));
	const nextSeedButton = createButton(translate("Otra semilla", "Another seed"), () => {
		store.setState({ seed: store.state.seed < Number.MAX_SAFE_INTEGER ? store.state.seed + 1 : 0 });
	});
	return createElement(
		"section",
		{ id: SAMPLES_PANEL_ID, className: "widget-samples-panel" },
		createElement("h2", {}, TITLE),
		createElement("div", "row", sampleCountField.label, seedField.label, nextSeedButton),
		sampleCountField.messages,
		seedField.messages,
		table.node,
		createElement("p", "note", LEGEND),
	);
}
