"""Recorded token trees, which replace a model in temperature-and-truth.md's text generator.

assets/data/generation-{name}-{lang}.json has a `prompt`, a `vocabulary` from token ID to text, and
a `root` node. A node lists its candidates by ascending token ID, each as `[token_id, logprob,
next_node]`. `next_node` is empty where the text is complete, and missing where the recording ends.
`logprob` is over the full vocabulary, so it is the logit minus a constant.

`explained` attaches to a value the text that the site shows when a reader clicks that value.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import exp
from typing import Any

import decoding
from docs._analysis.explained import LocalizedText, explained
from docs._analysis.recording import FACT_CANDIDATES_STEM, TEMPERATURE_PROMPT_STEM, load_json

type Node = list[list[Any]]
type TokenPath = Sequence[int]  # the index of the candidate taken at each step

TREE_NAMES = ("story", "fact")  # an open-ended prompt, and a prompt with one correct answer
LANGUAGES = ("en", "es")

FIRST_TOKEN_PROBABILITY_TEMPLATE = LocalizedText(
    es="Tras «{prompt}», los candidatos {tokens} tienen logits de {logits:4}, salvo una constante."
    " Divide cada uno por {temperature} y calcula su exponencial. La de «{token}», dividida por la"
    " suma de las tres, da {value:4}.",
    en="After “{prompt}”, the candidates {tokens} have logits of {logits:4}, up to a constant."
    " Divide each by {temperature} and take its exponential. That of “{token}”, divided by the"
    " sum of the three, is {value:4}.",
)
GREEDY_TEXT_TEMPLATE = LocalizedText(
    es="Tras «{prompt}» forzamos el token «{token}» y tomamos siempre el más probable, hasta donde"
    " llega la frase o la grabación.",
    en="After “{prompt}” we force the token “{token}”, and then always take the likeliest one, to"
    " the end of the sentence or of the recording.",
)
TOP_TOKEN_IS_WRONG_TEMPLATE = LocalizedText(
    es="Tras «{prompt}», el token más probable es «{top}», y la respuesta empieza por «{correct}».",
    en="After “{prompt}”, the likeliest token is “{top}”, and the answer starts with “{correct}”.",
)
BRANCHING_FACTOR_TEMPLATE = LocalizedText(
    es="Cada paso de la grabación guarda los {value} tokens más probables.",
    en="Each step of the recording holds the {value} likeliest tokens.",
)
NODE_COUNT_TEMPLATE = LocalizedText(
    es="La grabación de «{prompt}» tiene los candidatos de {value} pasos distintos.",
    en="The recording of “{prompt}” has the candidates of {value} different steps.",
)
FACT_COUNT_TEMPLATE = LocalizedText(
    es="generation-screening.json guarda los {value} datos que probamos, en los dos idiomas.",
    en="generation-screening.json holds the {value} facts that we tried, in both languages.",
)
TEMPERATURE_PROMPT_TEMPLATE = LocalizedText(
    es="Ante «{message}», el primer token más probable es «{token}». Su logprob grabado es"
    " {logprob:4}, y la exponencial de ese número, {value:4}.",
    en="Given “{message}”, the likeliest first token is “{token}”. Its recorded logprob is"
    " {logprob:4}, and the exponential of that is {value:4}.",
)


@dataclass(frozen=True)
class TokenTree:
    """The recorded continuations of one prompt."""

    prompt: str
    vocabulary: dict[str, str]
    root: Node
    correct_token: str | None  # the first token of the correct answer; None in the "story" tree

    def get_node(self, path: TokenPath) -> Node | None:
        """Return the candidates after `path`: [] if its text is complete, None if unrecorded."""
        node = self.root
        for index in path:
            _, _, *next_nodes = node[index]
            if not next_nodes:
                return None
            (node,) = next_nodes
        return node

    def is_text_complete(self, path: TokenPath) -> bool:
        return self.get_node(path) == []

    def get_logits(self, path: TokenPath) -> list[float]:
        """Return the logits that follow `path`. `decoding.generate` calls this as its model."""
        return [logprob for _, logprob, *_ in self.get_node(path) or []]

    def get_token_ids(self, path: TokenPath) -> list[int]:
        return [(self.get_node(path[:step]) or [])[index][0] for step, index in enumerate(path)]

    def decode_tokens(self, path: TokenPath) -> list[str]:
        return [self.vocabulary[str(token_id)] for token_id in self.get_token_ids(path)]

    def generate_path(self, prefix: TokenPath = (), **parameters: Any) -> list[int]:
        """Continue `prefix` with `decoding.generate`, until the text or the recording ends."""
        path = list(prefix)
        indices = decoding.generate(self.get_logits, prefix, max_tokens=None, **parameters)
        while self.get_node(path):
            path.append(next(indices))
        return path

    def generate_greedy_text(self, first_index: int) -> str:
        """Return the root candidate at `first_index`, followed by its recorded greedy text."""
        path = self.generate_path([first_index], greedy=True)
        ellipsis = "" if self.is_text_complete(path) else "…"
        tokens = self.decode_tokens(path)
        explanation = GREEDY_TEXT_TEMPLATE.bind(prompt=self.prompt, token=tokens[0].strip())
        return explained("".join(tokens).strip() + ellipsis, explanation)

    def get_first_tokens(self) -> list[str]:
        return [self.vocabulary[str(token_id)] for token_id, *_ in self.root]

    def find_correct_index(self) -> int:
        return self.get_first_tokens().index(self.correct_token or "")

    def find_top_index(self) -> int:
        return int(decoding.greedy(self.get_logits(())))

    def is_top_token_wrong(self) -> bool:
        top_index, correct_index = self.find_top_index(), self.find_correct_index()
        tokens = [token.strip() for token in self.get_first_tokens()]
        template_arguments = {"top": tokens[top_index], "correct": tokens[correct_index]}
        explanation = TOP_TOKEN_IS_WRONG_TEMPLATE.bind(prompt=self.prompt, **template_arguments)
        return explained(top_index != correct_index, explanation)

    def compute_first_token_probability(self, index: int, temperature: float) -> float:
        """Return the probability of the root candidate at `index`, among the root's candidates."""
        logits = self.get_logits(())
        tokens = [token.strip() for token in self.get_first_tokens()]
        explanation = FIRST_TOKEN_PROBABILITY_TEMPLATE.bind(
            prompt=self.prompt,
            tokens=tokens,
            logits=logits,
            temperature=temperature,
            token=tokens[index],
        )
        probs = decoding.softmax(logits, temperature=temperature)
        return explained(float(probs[index]), explanation)

    def compute_correct_probability(self, temperature: float) -> float:
        return self.compute_first_token_probability(self.find_correct_index(), temperature)

    def get_branching_factor(self) -> int:
        return explained(len(self.root), BRANCHING_FACTOR_TEMPLATE)

    def count_recorded_nodes(self) -> int:
        return explained(count_nodes(self.root), NODE_COUNT_TEMPLATE.bind(prompt=self.prompt))


def count_nodes(node: Node) -> int:
    """Return the number of nodes with candidates in the subtree rooted at `node`."""
    next_nodes = [next_node for _, _, *children in node for next_node in children]
    return bool(node) + sum(map(count_nodes, next_nodes))


@cache
def load_tree(name: str, *, lang: str) -> TokenTree:
    recording = load_json(f"generation-{name}-{lang}")
    correct_token = recording.get("correct_token")
    return TokenTree(recording["prompt"], recording["vocabulary"], recording["root"], correct_token)


def count_candidate_prompts() -> int:
    """Count the factual prompts from which the "fact" tree's prompt was selected."""
    return explained(len(load_json(FACT_CANDIDATES_STEM)["facts"]), FACT_COUNT_TEMPLATE)


def get_temperature_prompt_text(key: str) -> str:
    """Return the "question" or the "instruction" of a prompt that asks for temperature 0."""
    return str(load_json(TEMPERATURE_PROMPT_STEM)[key])


def compute_temperature_prompt_probability(*, is_instructed: bool) -> float:
    """Return the top token's probability, with or without the request for temperature 0."""
    recording = load_json(TEMPERATURE_PROMPT_STEM)
    logprobs = recording["instructed_logprobs" if is_instructed else "plain_logprobs"]
    token, logprob = next(iter(logprobs.items()))  # They are stored in descending order.
    prefix = f"{recording['instruction']} " if is_instructed else ""
    template_arguments = {
        "message": prefix + recording["question"],
        "token": token,
        "logprob": logprob,
    }
    return explained(exp(logprob), TEMPERATURE_PROMPT_TEMPLATE.bind(**template_arguments))
