// The types that the widgets (the interactive components of the pages) share. Only the type checker reads this file.
// The lab is the interactive sampling page, which lab-page.js builds.

type StepName = "temperature" | "topK" | "topP" | "minP";

/** The distribution before or after a step: the number of top tokens that are kept, and the temperature applied. */
interface Distribution {
	keptCount: number;
	temperature: number;
}

/** An inference engine's sampling rules. It mirrors an entry of the Python `decoding.engines.ENGINES`. */
interface Engine {
	order: StepName[];
	/** Top-p accumulates the probabilities of the full vocabulary, without renormalising after earlier truncation. */
	skipsRenormalising?: true;
	/** This step also keeps every token tied with its last kept token. */
	tieKeepingStep?: StepName;
	/** Lower temperatures are raised to this one. */
	minTemperature?: number;
}

type EngineOption = Exclude<keyof Engine, "order">;

/** A prompt with recorded next-token logits: an entry of assets/data/prompts.json. */
interface Prompt {
	id: string;
	text: string;
	lang: string;
	/** The id of the correct next token, if there is one. */
	correctTokenId: number | null;
	/** Token text by token id, for part of the vocabulary. */
	tokens: Record<number, string>;
}

/** The input of the home page's widget, computed by docs/_analysis/australia.py. */
interface TemperatureSweep {
	temperatures: number[];
	/** The correct answer, then the incorrect one. */
	answers: string[];
	/** Each item of `probsByTemperature` has the probabilities of the two answers and of all other tokens combined. */
	prompts: { text: string; lang: string; probsByTemperature: number[][] }[];
}

/** A widget's state. A truncation setting that is null is disabled. */
type State = {
	logits: number[];
	/** One name for each logit, or an empty array. An empty name is displayed as a default name: A, B, C… */
	names: string[];
	/** Set if `logits` were recorded from a model for this prompt. */
	prompt: Prompt | null;
	temperature: number;
	topK: number | null;
	topP: number | null;
	minP: number | null;
	greedy: boolean;
	engine: string;
	seed: number;
	sampleCount: number;
	/** The id of the token that is selected as correct. */
	correctTokenId: number | null;
	/** Tokens whose rows stay visible, in this order, while the list is edited. Not serialised in the URL. */
	pinnedTokenIds: number[];
	/** The completions of the pasted API response that contains the candidates, if any. Not serialised in the URL. */
	completions: Completion[];
};

type Candidates = Pick<State, "logits" | "names">;
type Settings = Pick<State, StepName | "greedy">;

/** The candidates for one generated token of an API response. */
interface TokenPosition extends Candidates {
	/** Null for a list of logprobs with no sampled token. `logprob` is null if the server did not report it. */
	sampled: { index: number; logprob: number | null } | null;
}

/** One generated text of an API response. */
interface Completion {
	positions: TokenPosition[];
	/** Whether the server computed the probabilities after applying its sampler chain. */
	isPostSampling: boolean;
	/** Whether the concatenated sampled tokens match the text that the server returned. */
	matchesText: boolean;
}

/** Invalid text and its error message, by the key of its field. */
type FieldErrors = Map<string, { text: string; message: string }>;

type LabelGetter = (state: State, tokenId: number) => string;

// biome-ignore lint/suspicious/noExplicitAny: pasted JSON can have any shape, and the parsers validate each field.
type Json = any;

/** Converts input text to state changes, or throws a ParseError with a user-facing message. */
type Parser = (text: string) => Partial<State>;

type Ranking = ReturnType<typeof import("./decoding.js").rankLogits>;
type Step = ReturnType<typeof import("./decoding.js").applySteps>[number];
type ViewModel = ReturnType<typeof import("./state.js").createViewModel>;
type Store = ReturnType<typeof import("./state.js").createStore>;

/** The lab's store, which also tracks invalid input. */
type LabStore = Store & { errors: FieldErrors };

/** The keys of limits.json that the scripts read. */
interface Limits {
	maxCandidateCount: number;
	/** The maximum length of a candidate's name, in characters. */
	maxNameLength: number;
	maxSampleCount: number;
	/** The maximum length of a pasted API response, in characters. */
	maxResponseLength: number;
}
