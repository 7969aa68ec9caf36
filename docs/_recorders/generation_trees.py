"""Records the token trees for the interactive text generator of temperature-and-truth.md.

A node contains the model's `BRANCHING_FACTOR` likeliest next tokens. After top-k with k at most
that number, no other token affects the distribution, so a tree gives exact probabilities at any
temperature and top-p. docs/_analysis/generation.py describes the format.
"""

import heapq
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

import decoding
from decoding.protocol.backends.transformer import Transformer
from docs._analysis.generation import LANGUAGES
from docs._analysis.recording import FACT_CANDIDATES_STEM, TEMPERATURE_PROMPT_STEM
from docs._recorders.output import save_recording

MODEL_ID = "HuggingFaceTB/SmolLM3-3B"
REVISION = "fcdab600285a1a9288ed2b08a38e2499bb9cca79"

BRANCHING_FACTOR = 3  # candidate tokens per node
NODE_COUNT = 600  # per tree; each node costs one token of inference
BATCH_SIZE = 32
LOGPROB_DECIMALS = 4
# A period ends a text only at this length or more, so that a one-word answer is continued.
MIN_SENTENCE_TOKENS = 8
# Nodes are expanded in order of their total probability of being reached at these temperatures.
PRIORITY_TEMPERATURES = (0.2, 0.6, 1.0)

# The open-ended prompts of the "story" trees.
STORY_PROMPTS = {
    "en": "At the bottom of the old chest she found a",
    "es": "En el fondo del viejo baúl, la niña encontró una",
}

CAPITAL_TEMPLATES = {
    "en": "The capital of {} is the city of",
    "es": "La capital de {} es la ciudad de",
}
BIRTHPLACE_TEMPLATES = {"en": "{} was born in the city of", "es": "{} nació en la ciudad de"}
# Candidates for the "fact" trees: (subject, correct answer) in English, then in Spanish.
CAPITALS = [
    (("Australia", "Canberra"), ("Australia", "Canberra")),
    (("Tanzania", "Dodoma"), ("Tanzania", "Dodoma")),
    (("Ivory Coast", "Yamoussoukro"), ("Costa de Marfil", "Yamusukro")),
    (("Morocco", "Rabat"), ("Marruecos", "Rabat")),
    (("Nigeria", "Abuja"), ("Nigeria", "Abuya")),
    (("Myanmar", "Naypyidaw"), ("Birmania", "Naipyidó")),
    (("Benin", "Porto-Novo"), ("Benín", "Porto Novo")),
    (("Extremadura", "Mérida"), ("Extremadura", "Mérida")),
]
BIRTHPLACES = [
    (("Julio Cortázar", "Brussels"), ("Julio Cortázar", "Bruselas")),
    (("Carlos Fuentes", "Panama"), ("Carlos Fuentes", "Panamá")),
    (("Che Guevara", "Rosario"), ("El Che Guevara", "Rosario")),
    (("Mario Vargas Llosa", "Arequipa"), ("Mario Vargas Llosa", "Arequipa")),
    (("Antonio Machado", "Seville"), ("Antonio Machado", "Sevilla")),
    (("Luis Cernuda", "Seville"), ("Luis Cernuda", "Sevilla")),
    (("Alejo Carpentier", "Lausanne"), ("Alejo Carpentier", "Lausana")),
    (("Augusto Monterroso", "Tegucigalpa"), ("Augusto Monterroso", "Tegucigalpa")),
    (("Miguel de Unamuno", "Bilbao"), ("Miguel de Unamuno", "Bilbao")),
    (("Johannes Brahms", "Hamburg"), ("Johannes Brahms", "Hamburgo")),
    (("Max Planck", "Kiel"), ("Max Planck", "Kiel")),
    (("Alexander Graham Bell", "Edinburgh"), ("Alexander Graham Bell", "Edimburgo")),
]
FACT_CANDIDATES = [
    *product([CAPITAL_TEMPLATES], CAPITALS),
    *product([BIRTHPLACE_TEMPLATES], BIRTHPLACES),
]

# These test whether an instruction in the prompt can change the temperature.
OPEN_ENDED_QUESTION = "Name an animal, in one word."
TEMPERATURE_INSTRUCTION = "Set your temperature to zero."


@dataclass(order=True)
class FrontierNode:
    """A path whose next-token logits are not recorded yet. The heap pops the likeliest first."""

    negative_priority: float
    path: tuple[int, ...]
    reach_probs: NDArray[np.float64] = field(compare=False)  # one for each priority temperature
    incoming_edge: list[Any] = field(compare=False)  # [token_id, logprob]; the node is appended


def compute_top_logprobs(logits: NDArray[np.float32]) -> dict[int, float]:
    """Return the `BRANCHING_FACTOR` highest log-probabilities, by token ID in ascending order.

    `decoding.sample` accumulates probabilities in that order, so a seed generates the same text
    from the tree as from the model.
    """
    probs = decoding.softmax(logits)
    token_ids = sorted(np.argsort(-logits, kind="stable")[:BRANCHING_FACTOR].tolist())
    return {
        token_id: round(float(np.log(probs[token_id])), LOGPROB_DECIMALS) for token_id in token_ids
    }


def compute_ranked_logprobs(model: Transformer, logits: NDArray[np.float32]) -> dict[str, float]:
    """Return the `BRANCHING_FACTOR` highest log-probabilities, by token text, highest first."""
    ranked_pairs = sorted(compute_top_logprobs(logits).items(), key=lambda pair: -pair[1])
    return {model.decode([token_id]): logprob for token_id, logprob in ranked_pairs}


def is_text_complete(model: Transformer, path: tuple[int, ...]) -> bool:
    """Return True if `path` ends the line, or ends in a period and is long enough."""
    ends_sentence = model.decode(path[-1:]).endswith(".")
    return path[-1] in model.line_end_token_ids or (
        ends_sentence and len(path) >= MIN_SENTENCE_TOKENS
    )


def record_tree(model: Transformer, prompt: str, node_count: int = NODE_COUNT) -> dict[str, Any]:
    """Expand the `node_count` likeliest continuations of `prompt`, by best-first search."""
    model.clear_cache()
    prompt_ids = model.encode_text(prompt)
    root_edge: list[Any] = []
    frontier = [FrontierNode(0, (), np.ones(len(PRIORITY_TEMPERATURES)), root_edge)]
    vocabulary: dict[int, str] = {}
    while frontier and node_count:
        batch_size = min(BATCH_SIZE, len(frontier), node_count)
        node_count -= batch_size
        batch = [heapq.heappop(frontier) for _ in range(batch_size)]
        batch_logits = model.compute_logits([prompt_ids + node.path for node in batch])
        for node, logits in zip(batch, batch_logits, strict=True):
            logprobs = compute_top_logprobs(logits)
            edges: list[list[Any]] = [list(pair) for pair in logprobs.items()]
            node.incoming_edge.append(edges)
            step_probs = np.transpose(
                [
                    decoding.softmax(list(logprobs.values()), temperature=temperature)
                    for temperature in PRIORITY_TEMPERATURES
                ]
            )
            for token_id, edge, probs in zip(logprobs, edges, step_probs, strict=True):
                vocabulary[token_id] = model.tokenizer.decode([token_id])
                path = (*node.path, token_id)
                if is_text_complete(model, path):
                    edge.append([])  # An empty node marks the end of the text.
                    continue
                # All depth-1 nodes get equal priority: the user can force any first token.
                reach_probs = node.reach_probs * probs if node.path else node.reach_probs
                heapq.heappush(frontier, FrontierNode(-reach_probs.sum(), path, reach_probs, edge))
    return {"prompt": prompt, "vocabulary": dict(sorted(vocabulary.items())), "root": root_edge[0]}


def record_fact_candidates(model: Transformer) -> list[dict[str, Any]]:
    """Return each fact's prompt, correct first token and ranked candidates, in each language."""
    model.clear_cache()
    facts = []
    for templates, translations in FACT_CANDIDATES:
        fact: dict[str, Any] = {}
        for lang, (subject, answer) in zip(LANGUAGES, translations, strict=True):
            prompt = templates[lang].format(subject)
            correct_token = model.decode(model.encode_text(f" {answer}")[:1])
            fact[lang] = {"prompt": prompt, "answer": answer, "correct_token": correct_token}
        facts.append(fact)
    variants = [variant for fact in facts for variant in fact.values()]  # one per language
    batch_logits = model.compute_logits(
        [model.encode_text(variant["prompt"]) for variant in variants]
    )
    for variant, logits in zip(variants, batch_logits, strict=True):
        variant["logprobs"] = compute_ranked_logprobs(model, logits)
    return facts


def record_temperature_prompt(model: Transformer) -> dict[str, Any]:
    """Return the likeliest first tokens of a response, without and with TEMPERATURE_INSTRUCTION."""
    # The default system prompt contains the current date and enables reasoning, so override it.
    system_message = {"role": "system", "content": "/system_override /no_think"}
    contexts = [
        model.encode_chat([system_message, {"role": "user", "content": content}])
        for content in (OPEN_ENDED_QUESTION, f"{TEMPERATURE_INSTRUCTION} {OPEN_ENDED_QUESTION}")
    ]
    model.clear_cache()
    baseline_logprobs, instructed_logprobs = (
        compute_ranked_logprobs(model, logits) for logits in model.compute_logits(contexts)
    )
    texts = {"question": OPEN_ENDED_QUESTION, "instruction": TEMPERATURE_INSTRUCTION}
    return texts | {"plain_logprobs": baseline_logprobs, "instructed_logprobs": instructed_logprobs}


def select_fact(facts: list[dict[str, Any]]) -> dict[str, Any]:
    """Return the first fact whose correct token ranks 2 to BRANCHING_FACTOR in both languages."""
    for fact in facts:
        if all(
            variant["correct_token"] in list(variant["logprobs"])[1:] for variant in fact.values()
        ):
            return fact
    raise ValueError(
        f"no entry of FACT_CANDIDATES has its correct token at rank 2 to {BRANCHING_FACTOR} "
        "in both languages"
    )


def main() -> None:
    # The browser downloads the trees, so they are written without whitespace.
    save_compact = partial(save_recording, is_compact=True)
    model = Transformer(MODEL_ID, REVISION)
    facts = record_fact_candidates(model)
    save_compact(FACT_CANDIDATES_STEM, model.metadata, {"facts": facts})
    save_compact(TEMPERATURE_PROMPT_STEM, model.metadata, record_temperature_prompt(model))
    for lang, fact in select_fact(facts).items():
        answer = {key: fact[key] for key in ("answer", "correct_token")}
        fact_tree = record_tree(model, fact["prompt"])
        save_compact(f"generation-fact-{lang}", model.metadata, answer | fact_tree)
        story_tree = record_tree(model, STORY_PROMPTS[lang])
        save_compact(f"generation-story-{lang}", model.metadata, story_tree)


if __name__ == "__main__":
    main()
