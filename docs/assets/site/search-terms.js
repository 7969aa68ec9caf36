/** @file Tokenizes a search query, and measures the similarity of two words. */

const STOP_WORDS = new Set(
	`a about affect always am an and any are as at be been between by can could define definition did difference do does
	explain explained for from get give gives happen happens has have how i if in into is it its me mean meaning means my
	no non not of on or our should so than that the their them there this to versus vs was we what whats when where which
	who why will with work works would you your
	afecta al como con cual cuales cuando da de debo del definicion diferencia donde el en entre es esta este explica
	explicacion frente funciona hace hacer hay la las le lo los mi mis o para pasa por porque puedo que se si siempre
	significa sirve son su sus tu tus un una unas unos y`.split(/\s+/),
);
/** Common words in questions. The words of one group are interchangeable. */
const SYNONYM_GROUPS = [
	"answer answers response responses reply replies output outputs respuesta respuestas responde salida salidas",
	"different vary varies change changes inconsistent distinto distinta distintos distintas diferente diferentes cambia cambian varia",
	"same identical mismo misma mismos mismas igual iguales",
	"wrong incorrect false incorrecta incorrectas erronea erroneas falsa falsas",
	"reduce avoid prevent stop fewer fix reducir evitar evito evita prevenir menos",
	"choose chooses chosen pick picks select selects use set elegir elige elijo eligen escoger usar uso utilizar poner pongo",
	"best good right ideal optimal recommended mejor mejores buena adecuada optima recomendada recomendados",
	"settings setting parameters parameter ajustes ajuste parametros parametro configuracion",
	"low lower decrease baja bajar bajo",
	"high higher raise increase alta subir subo aumentar",
].map((group) => group.split(" "));
/** Technical terms, in English and in Spanish. A query on a page in either language may use either form. */
const TRANSLATIONS = [
	["greedy", "voraz"],
	["seed", "semilla"],
	["sampling", "muestreo"],
	["penalty", "penalizacion"],
	["beam", "haz"],
	["mask", "mascara"],
	["batch", "lote"],
	["engine", "motor"],
	["hallucination", "alucinacion"],
	["temperature", "temperatura"],
	["zero", "cero"],
];
/** English and Spanish suffixes that count as inflections whatever their length. */
const LONG_SUFFIXES = ["ing", "ies", "ion", "ation", "ado", "ando", "cion", "ico"];

/**
 * Returns the words of `text` without case, accents or stop words.
 * "¿Qué es Top_P?" gives ["topp"], and "2,5 %" gives ["2.5"].
 * @param {string} text
 */
export function tokenize(text) {
	const normalizedText = text
		.toLowerCase()
		.normalize("NFD")
		.replace(/[\p{Mark}'’]/gu, "")
		// "top p", "top_p" and "top-p" become one word, because a separate "p" would match every formula.
		.replace(/\b(top|min)[\s_-]+([kp])\b/g, "$1$2")
		// "k = 40" means top-k, "p=0.9" top-p and "T = 1" temperature.
		.replace(/\b([kp]) ?=/g, "top$1 ")
		.replace(/\bt ?=/g, "temperature ")
		// "temperature 0" and "temp=0.0", but not "temperature 0.5", are "temperature zero".
		.replace(/\b(temp|temperatur[ae])[\s=]+0([.,]0)?(?![.,]?\d)/g, "temperature zero")
		// "49,152" is "49152", "2,5" is "2.5", and "0,575" is "0.575".
		.replace(/(\d)(?<!\b0)[.,](?=\d{3}(?!\d))/g, "$1")
		.replace(/(\d),(?=\d)/g, "$1.");
	const words = normalizedText.match(/\d+\.\d+|[\p{Letter}\p{Number}_]+/gu) ?? [];
	// Identifiers are split after stop words are removed, so that the "do" of do_sample is not removed.
	return words
		.filter((word) => !STOP_WORDS.has(word))
		.flatMap((word) => word.split("_"))
		.filter(Boolean);
}

/**
 * Returns 1 for equal words, less for a plural, a synonym, a shared stem or a prefix, and otherwise 0.
 * @param {string} queryWord @param {string} word
 */
export function computeSimilarity(queryWord, word) {
	if (queryWord === word) return 1;
	if (SYNONYM_GROUPS.some((group) => group.includes(queryWord) && group.includes(word))) return 0.9;
	if (queryWord === `${word}s` || queryWord === `${word}es`) return 0.95;
	const stemLength = getCommonPrefixLength(queryWord, word);
	const suffixes = [queryWord.slice(stemLength), word.slice(stemLength)];
	// A longer stem allows longer suffixes: "reproducible", "reproducibility".
	const maxSuffixLength = stemLength >= 8 ? 5 : 2;
	const isInflection = (/** @type {string} */ suffix) =>
		suffix.length <= maxSuffixLength || LONG_SUFFIXES.includes(suffix);
	if (stemLength >= 5 && suffixes.every(isInflection)) return 0.8;
	return stemLength === queryWord.length && stemLength >= 4 ? 0.6 : 0;
}

/**
 * Translates a technical term into `language`. Any other word is unchanged.
 * @param {string} word @param {string} language
 */
export function translateTerm(word, language) {
	const [english, spanish] = TRANSLATIONS.find((pair) => pair.includes(word)) ?? [word, word];
	return language === "es" ? spanish : english;
}

/**
 * Returns whether `queryWord` is `word` with at most one deletion, insertion, substitution or transposition.
 * @param {string} queryWord @param {string} word
 */
export function isTypoOf(queryWord, word) {
	const prefixLength = getCommonPrefixLength(queryWord, word);
	// The first letter is seldom mistyped, and "studio" is not a typo of "estudio".
	if (prefixLength === 0) return false;
	const [querySuffix, wordSuffix] = [queryWord.slice(prefixLength), word.slice(prefixLength)];
	const isDeletion = querySuffix === wordSuffix.slice(1);
	const isInsertion = querySuffix.slice(1) === wordSuffix;
	const isSubstitution = querySuffix.slice(1) === wordSuffix.slice(1);
	const isTransposition = querySuffix.charAt(1) + querySuffix.charAt(0) + querySuffix.slice(2) === wordSuffix;
	return isDeletion || isInsertion || isSubstitution || isTransposition;
}

/** @param {string} first @param {string} second */
function getCommonPrefixLength(first, second) {
	let length = 0;
	while (length < first.length && first[length] === second[length]) length++;
	return length;
}
