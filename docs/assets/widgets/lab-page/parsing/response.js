// Parses a pasted API response into completions. It accepts each API in adapters.js, as JSON, as a stream of events or
// as a Python literal, and ignores surrounding shell output.

import { formatNumber, translate } from "../../../shared/format.js";
import { limits } from "../limits.js";
import { ADAPTERS, findErrorMessage, toArray } from "./adapters.js";
import { parseLiteral } from "./literals.js";
import { validateLogits } from "./logits.js";
import { throwParseError, truncateText } from "./values.js";

/** @import { Chunk } from "./adapters.js" */

/** Limits the recursion of `findChunks`, to prevent a stack overflow. No known format nests a response this deep. */
const MAX_DEPTH = 8;
const MAX_ERROR_LENGTH = 300;
/** The sentinel that OpenAI returns as the logprob of a token outside its top 20. */
const UNKNOWN_LOGPROB = -9999;
const UTF8_DECODER = new TextDecoder();

/**
 * A key that identifies a response, such as `"token": "` or `'choices': [`. A numeric value does not
 * match, so a mapping of tokens to logits may have the key `token`.
 */
const RESPONSE_KEY_PATTERN = /["'](choices|candidates|token|top_logprobs|model|error)["']\s*:\s*["'[{]/;
/** The repr of a Python client's object, such as "TopLogprob(token=" or "ChatCompletion(id=". */
const PYTHON_CLIENT_REPR_PATTERN = /(Logprob|Completion|Response)\(\s*[a-z_]+=[^\d-]/;
/** An error from curl, an HTTP status line such as "404 page not found", or the title of a proxy's error page. */
const NON_JSON_ERROR_PATTERN =
	/curl: \(\d+\) .*|^(?:[45]\d\d [a-z][a-z ]+|Internal Server Error)$|(?<=<title>)[45]\d\d [^<]+/i;
/** A line that starts with "{" or "[{" or, in a stream, with "data: {". */
const DOCUMENT_START_PATTERN = /^(data: ?)?(\[\s{0,9})?\{/m;

/**
 * Parses `text` from its first opening bracket or brace to its last closing brace, which skips shell prompts.
 * @param {string} text
 */
function parseEmbeddedLiteral(text) {
	const literal = text.slice(text.search(/[[{]/), text.lastIndexOf("}") + 1);
	return parseLiteral(literal.startsWith("[") ? `${literal}]` : literal);
}

/**
 * Returns the documents in `text`: one response, or the events of a stream. Returns [] if any of them is invalid.
 * @param {string} text @returns {Json[]}
 */
function parseDocuments(text) {
	const value = parseLiteral(text);
	// Python's REPL shows the result of `model_dump_json()` as a quoted string.
	if (typeof value === "string") return parseDocuments(value.trim());
	if (value !== undefined) return [value].flat();

	const start = text.search(DOCUMENT_START_PATTERN);
	if (start < 0) return [];
	const response = parseEmbeddedLiteral(text.slice(start));
	if (response) return [response].flat();
	const events = [];
	for (const line of text.split("\n").filter((line) => DOCUMENT_START_PATTERN.test(line))) {
		const event = parseEmbeddedLiteral(line);
		if (!event) return [];
		events.push(event);
	}
	return events.flat();
}

/**
 * Applies the first adapter that accepts `value`, or else searches inside it.
 * @param {Json} value @returns {(Chunk & {logprobsParameterHint: string})[]}
 */
function findChunks(value, depth = 0) {
	if (!value || typeof value !== "object" || depth > MAX_DEPTH) return [];
	for (const [adaptDocument, logprobsParameterHint] of ADAPTERS) {
		const chunks = adaptDocument(value);
		if (chunks) return chunks.map((chunk) => ({ ...chunk, logprobsParameterHint }));
	}
	return Object.values(value).flatMap((child) => findChunks(child, depth + 1));
}

/** Concatenates the text and tokens of the chunks that have the same completion index. @param {Chunk[]} chunks */
function mergeChunks(chunks) {
	/** @type {Map<Json, {text: string, tokens: Json[]}>} */
	const completionsByIndex = new Map();
	for (const { index, text, tokens, isCumulative } of chunks) {
		if (isCumulative && !tokens.length) continue;
		const completion = (!isCumulative && completionsByIndex.get(index ?? 0)) || { text: "", tokens: [] };
		completion.text += typeof text === "string" ? text : "";
		for (const token of tokens) completion.tokens.push(token);
		completionsByIndex.set(index ?? 0, completion);
	}
	return [...completionsByIndex.values()].filter(({ tokens }) => tokens.length);
}

/**
 * Returns the display name of a token. A token with an incomplete UTF-8 sequence is named by its bytes, because servers
 * drop or replace that sequence. An end-of-sequence token may have no text, and mlx-lm may send only an id.
 * @param {Json} record
 */
function getTokenName({ token, bytes, id }) {
	const byteArray = Uint8Array.from(toArray(bytes));
	const isIncompleteUtf8 = UTF8_DECODER.decode(byteArray).includes("\ufffd");
	const hexBytes = [...byteArray].map((byte) => byte.toString(16).toUpperCase().padStart(2, "0"));
	const name = isIncompleteUtf8 ? `<${hexBytes.join(" ")}>` : (token ?? `#${id}`);
	return truncateText(name, limits.maxNameLength) || translate("(sin texto)", "(no text)");
}

/** @param {Json} record */
function parseToken(record) {
	// Some servers write minus infinity as null. With `post_sampling_probs`, llama.cpp sends `prob` instead.
	const logprob = record?.logprob === null ? -Infinity : (record?.logprob ?? Math.log(record?.prob));
	const hasName = typeof (record?.token ?? (Number.isInteger(record?.id) ? "" : null)) === "string";
	if (hasName && typeof logprob === "number" && logprob < Infinity)
		return { name: getTokenName(record), logprob, id: record.id };
	throwParseError("esperaba un token y su logprob.", "a token and its logprob were expected.", JSON.stringify(record));
}

/** @param {{name: string, logprob: number}[]} tokens @returns {Candidates} */
const convertToCandidates = (tokens) => ({
	logits: validateLogits(tokens.map(({ logprob }) => logprob)),
	names: tokens.map(({ name }) => name),
});

/**
 * Returns the candidates for one generated token, by descending logprob, without duplicates and including the sampled
 * token.
 * @param {Json} record @returns {TokenPosition}
 */
function parsePosition(record) {
	const sampled = parseToken(record);
	const listedTokens = toArray(record.top_logprobs ?? record.top_probs).map(parseToken);
	const tokens = [...new Map(listedTokens.map((token) => [JSON.stringify(token), token])).values()];
	// Matches by logprob first, because two tokens can have the same text, and llama.cpp can report two texts for one
	// token.
	const tokensWithSameLogprob = tokens.filter(({ logprob }) => logprob === sampled.logprob);
	const listedSampledToken =
		tokensWithSameLogprob.find(({ name }) => name === sampled.name) ??
		tokensWithSameLogprob.find(({ id }) => id !== undefined && id === sampled.id) ??
		tokens.find(({ name }) => name === sampled.name);
	if (!listedSampledToken) tokens.push(sampled);
	tokens.sort((a, b) => b.logprob - a.logprob);
	const { logprob } = listedSampledToken ?? sampled;
	return {
		...convertToCandidates(tokens),
		sampled: {
			index: tokens.indexOf(listedSampledToken ?? sampled),
			logprob: logprob > UNKNOWN_LOGPROB ? logprob : null,
		},
	};
}

/**
 * Returns whether the ASCII letters and digits of `text` are a subsequence of the tokens' text. The comparison is
 * inexact because the tokens may include reasoning and special tokens, and servers encode other characters differently.
 * @param {Json[]} records @param {string} text
 */
function doTokensMatchText(records, text) {
	const tokenText = records.map(({ token }) => token).join("");
	let index = 0;
	for (const character of text.replace(/[^a-z\d]/gi, "")) {
		index = tokenText.indexOf(character, index) + 1;
		if (!index) return false;
	}
	return true;
}

/** @param {{text: string, tokens: Json[]}} completion @returns {Completion} */
const parseCompletion = ({ text, tokens }) => ({
	positions: tokens.map(parsePosition),
	isPostSampling: tokens.some((record) => "prob" in record),
	// Tokens that have only an id cannot be compared with the text.
	matchesText: tokens.every(({ token }) => token === undefined) || doTokensMatchText(tokens, text),
});

/**
 * Wraps a list of logprobs with no sampled token as a completion with one token position.
 * @param {Candidates} candidates @returns {Completion[]}
 */
export const wrapAsCompletions = (candidates) => [
	{ positions: [{ ...candidates, sampled: null }], isPostSampling: false, matchesText: true },
];

/**
 * Throws a ParseError with the cause if `text` appears to be a response. Call it only after no tokens were found.
 * @param {string} text @param {boolean} wasParsed Whether `text` was parsed as JSON or as a Python literal.
 */
function rejectUnsupportedResponse(text, wasParsed) {
	if (PYTHON_CLIENT_REPR_PATTERN.test(text))
		throwParseError(
			"Esto es un objeto de Python. Pega lo que imprime su método model_dump_json().",
			"This is a Python object. Paste what its model_dump_json() method gives.",
		);
	if (!RESPONSE_KEY_PATTERN.test(text)) return;
	if (wasParsed)
		throwParseError(
			"Es JSON válido, pero no trae logprobs en un formato que yo conozca.",
			"This is valid JSON, but it has no logprobs in a format that the lab knows.",
		);
	throwParseError(
		"La respuesta está incompleta o no es JSON. Cópiala entera.",
		"The reply is incomplete, or is not JSON. Copy all of it.",
	);
}

/**
 * Returns the completions in `text`, or null if `text` is not an API response. Throws a ParseError if the response is
 * invalid, reports an error or has no logprobs.
 * @param {string} text @returns {Completion[] | null}
 */
export function parseResponse(text) {
	if (text.length > limits.maxResponseLength) {
		const maxLength = formatNumber(limits.maxResponseLength);
		throwParseError(`El texto pasa de ${maxLength} caracteres.`, `The text is over ${maxLength} characters long.`);
	}
	const documents = parseDocuments(text.trim());
	const serverError = documents.length
		? documents.map(findErrorMessage).find(Boolean)
		: text.trim().match(NON_JSON_ERROR_PATTERN)?.[0];
	if (serverError) {
		const excerpt = truncateText(serverError, MAX_ERROR_LENGTH);
		throwParseError(`La petición falló con este error: ${excerpt}`, `The request failed with this error: ${excerpt}`);
	}

	const chunks = findChunks(documents);
	const completions = mergeChunks(chunks);
	if (completions.length) return completions.map(parseCompletion);
	if (chunks.length)
		throwParseError(
			`La respuesta no trae logprobs. Si el servidor los admite, pídelos con ${chunks[0].logprobsParameterHint}.`,
			`The reply has no logprobs. If the server supports them, ask with ${chunks[0].logprobsParameterHint}.`,
		);
	if (typeof documents[0]?.token === "string") return wrapAsCompletions(convertToCandidates(documents.map(parseToken)));
	rejectUnsupportedResponse(text, documents.length > 0);
	return null;
}
