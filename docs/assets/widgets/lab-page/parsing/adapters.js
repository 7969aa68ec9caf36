// One adapter for each inference API. An adapter converts a complete response, or one event of a stream, to chunks, and
// returns undefined for another API's document. Token records are normalised to the format of OpenAI's chat API:
// {token, logprob, bytes, top_logprobs}.

/**
 * @typedef {object} Chunk A completion, or the next part of one.
 * @property {Json[]} tokens
 * @property {Json} [text] The generated text, as reported by the server.
 * @property {Json} [index] The completion's index, if the request specified more than one.
 * @property {boolean} [isCumulative] Whether this chunk includes the earlier chunks' content, and replaces them.
 * @typedef {(document: Json) => Chunk[] | undefined} Adapter
 */

/** @param {Json} value @returns {Json[]} */
export const toArray = (value) => (Array.isArray(value) ? value : []);

/**
 * Converts a choice's `logprobs` to token records. The chat API has a record for each token, and the completions API
 * has parallel arrays.
 * @param {Json} logprobs
 */
function convertChoiceLogprobs(logprobs) {
	if (!Array.isArray(logprobs?.tokens)) return [...toArray(logprobs?.content), ...toArray(logprobs?.refusal)];
	const tokens = toArray(logprobs.tokens).map((token, i) => {
		const candidates = logprobs.top_logprobs?.[i] ?? {};
		return {
			token,
			logprob: logprobs.token_logprobs?.[i] ?? candidates[token],
			top_logprobs: Object.entries(candidates).map(([token, logprob]) => ({ token, logprob })),
		};
	});
	// With `echo`, the first token of the prompt has no logprob.
	return tokens.filter(({ logprob, top_logprobs }) => logprob !== undefined || top_logprobs.length);
}

/** Adapts OpenAI's /v1/chat/completions and /v1/completions. @type {Adapter} */
function adaptOpenAiChoices({ choices }) {
	if (!Array.isArray(choices)) return;
	return choices.map((choice) => ({
		index: choice?.index,
		text: (choice?.message ?? choice?.delta)?.content ?? choice?.text,
		tokens: convertChoiceLogprobs(choice?.logprobs),
	}));
}

/**
 * Adapts OpenAI's /v1/responses. A stream sends each token in a delta event, and again in several final events.
 * @type {Adapter}
 */
function adaptOpenAiResponses(document) {
	const { output } = document.response ?? document;
	if (Array.isArray(output)) {
		const parts = output.flatMap((item) => toArray(item?.content)).filter((part) => part?.type === "output_text");
		const text = parts.map((part) => part.text).join("");
		return [{ text, tokens: parts.flatMap((part) => toArray(part.logprobs)), isCumulative: true }];
	}
	if (document.type === "response.output_text.delta")
		return [{ text: document.delta, tokens: toArray(document.logprobs) }];
	if (String(document.type).startsWith("response.")) return [];
}

/** Adapts Ollama's /api/generate and /api/chat. @type {Adapter} */
function adaptOllama({ done, response, message, logprobs }) {
	if (typeof done === "boolean") return [{ text: response ?? message?.content, tokens: toArray(logprobs) }];
}

/** Adapts llama.cpp's /completion. @type {Adapter} */
function adaptLlamaCpp({ index, content, stop, completion_probabilities: tokens }) {
	if (Array.isArray(tokens) || typeof stop === "boolean") return [{ index, text: content, tokens: toArray(tokens) }];
}

/** @param {Json} candidate */
const convertGeminiToken = (candidate) => ({
	token: candidate?.token,
	logprob: candidate?.logProbability ?? candidate?.log_probability,
});

/**
 * Adapts Gemini's generateContent. The REST API uses camelCase keys, and its Python client snake_case.
 * @type {Adapter}
 */
function adaptGemini({ candidates }) {
	if (!Array.isArray(candidates)) return;
	return candidates.map((candidate) => {
		const logprobsResult = candidate?.logprobsResult ?? candidate?.logprobs_result;
		const topCandidates = toArray(logprobsResult?.topCandidates ?? logprobsResult?.top_candidates);
		const tokens = toArray(logprobsResult?.chosenCandidates ?? logprobsResult?.chosen_candidates).map(
			(chosenCandidate, i) => ({
				...convertGeminiToken(chosenCandidate),
				top_logprobs: toArray(topCandidates[i]?.candidates).map(convertGeminiToken),
			}),
		);
		const parts = toArray(candidate?.content?.parts).filter((part) => !part?.thought);
		return { index: candidate?.index, text: parts.map((part) => part?.text).join(""), tokens };
	});
}

/** Adapts an excerpt of a response: one token record, or the parallel arrays of the completions API. @type {Adapter} */
function adaptExcerpt(document) {
	if (!Array.isArray(document.top_logprobs ?? document.top_probs)) return;
	return [{ tokens: Array.isArray(document.tokens) ? convertChoiceLogprobs(document) : [document] }];
}

/** Each adapter, with the request parameters that make its API return logprobs. @type {[Adapter, string][]} */
export const ADAPTERS = [
	[adaptOpenAiChoices, '"logprobs": true, "top_logprobs": 10'],
	[adaptOpenAiResponses, '"include": ["message.output_text.logprobs"], "top_logprobs": 10'],
	[adaptOllama, '"logprobs": true, "top_logprobs": 10'],
	[adaptLlamaCpp, '"n_probs": 10'],
	[adaptGemini, '"generationConfig": {"responseLogprobs": true, "logprobs": 10}'],
	[adaptExcerpt, '"logprobs": true, "top_logprobs": 10'],
];

/**
 * Returns the error message in `document`, in any of these APIs' formats, or "" if there is none.
 * @param {Json} document
 */
export function findErrorMessage(document) {
	const error = document?.error ?? document?.response?.error ?? document?.choices?.[0]?.error;
	const blockReason = document?.promptFeedback?.blockReason ?? document?.prompt_feedback?.block_reason;
	// Servers built on FastAPI use `detail`, which for an invalid request is a list.
	const detail = toArray(document?.detail)[0]?.msg ?? document?.detail;
	const messages = [error, error?.message, error?.metadata?.raw, document?.message, detail, blockReason];
	return messages.filter((message) => typeof message === "string").join(": ");
}
