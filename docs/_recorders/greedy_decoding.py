"""Records greedy answers' probabilities, the effect of a prompt prefix, and repetition loops."""

from collections.abc import Container, Mapping, Sequence
from itertools import batched
from typing import Any, NamedTuple

import decoding
from decoding.protocol.backends.local import MAX_BATCH_SIZE, TokenIds
from decoding.protocol.backends.transformer import Transformer
from decoding.protocol.config import FEW_SHOT_MAX_TOKENS, FEW_SHOT_PROMPT
from decoding.protocol.question import Question

CITIES = ["Canberra", "Sydney", "Perth"]
# By language: the prompt, and the template of a prefix that names a city.
CAPITAL_PROMPTS = {
    "en": ("The capital of Australia is", "{} is the capital of Australia. "),
    "es": ("La capital de Australia es", "{} es la capital de Australia. "),
}

PENALTIES: dict[str, dict[str, float]] = {
    "none": {},
    "repetition": {"repetition": 1.2},
    "frequency": {"frequency": 0.5},
    "presence": {"presence": 0.5},
}
LOOP_MAX_TOKENS = 60
LOOP_PROMPTS = [
    "I opened the door and",
    "The best thing about winter is",
    "My grandmother always said that",
    "The train was late, so",
    "A good teacher is someone who",
    "When the lights went out,",
    "The dog looked at me and",
    "I have never understood why",
    "On Sundays we usually",
    "The letter said only that",
    "Abrí la puerta y",
    "Lo mejor del invierno es",
    "Mi abuela siempre decía que",
    "El tren llegaba tarde, así que",
    "Un buen profesor es alguien que",
    "Cuando se fue la luz,",
    "El perro me miró y",
    "Nunca he entendido por qué",
    "Los domingos solemos",
    "La carta solo decía que",
]


class Continuation(NamedTuple):
    token_ids: tuple[int, ...]
    probability: float  # of sampling `token_ids` at T = 1


def generate_greedy(
    model: Transformer,
    prompts: Sequence[TokenIds],
    max_tokens: int,
    stop_ids: Container[int],
    penalties: Mapping[str, float],
) -> list[Continuation]:
    """Continue `prompts` greedily, as one batch. `penalties` also count the prompt's tokens."""
    model.clear_cache()
    continuations = [Continuation((), 1.0) for _ in prompts]
    active_indices = list(range(len(prompts)))
    for _ in range(max_tokens):
        contexts = [prompts[index] + continuations[index].token_ids for index in active_indices]
        batch_logits = model.compute_logits(contexts)
        for index, context, logits in zip(active_indices, contexts, batch_logits, strict=True):
            token_id = int(decoding.greedy(decoding.penalise(logits, context, **penalties)))
            token_prob = float(decoding.softmax(logits)[token_id])
            token_ids, probability = continuations[index]
            continuations[index] = Continuation((*token_ids, token_id), probability * token_prob)
        active_indices = [
            index for index in active_indices if continuations[index].token_ids[-1] not in stop_ids
        ]
        if not active_indices:
            break
    return continuations


def record_answer_probabilities(
    model: Transformer, questions: Sequence[Question]
) -> dict[str, Any]:
    """Record the probability of each question's greedy answer, including its stop token."""
    prompts = [model.encode_text(FEW_SHOT_PROMPT.format(question.text)) for question in questions]
    continuations = [
        continuation
        for batch in batched(prompts, MAX_BATCH_SIZE, strict=False)
        for continuation in generate_greedy(
            model, batch, FEW_SHOT_MAX_TOKENS, model.line_end_token_ids, {}
        )
    ]
    return {"probabilities": [float(f"{probability:.4g}") for _, probability in continuations]}


def record_prefix_effects(model: Transformer) -> dict[str, Any]:
    """Record each city's next-token probability with no prefix, a true one and a false one."""
    city_ids = [token_id for (token_id,) in (model.encode_text(f" {city}") for city in CITIES)]
    prefix_effects: dict[str, Any] = {"cities": CITIES}
    for lang, (prompt, prefix_template) in CAPITAL_PROMPTS.items():
        prefixes = ["", prefix_template.format("Canberra"), prefix_template.format("Perth")]
        model.clear_cache()
        logits = model.compute_logits([model.encode_text(prefix + prompt) for prefix in prefixes])
        probs = decoding.softmax(logits)[:, city_ids].tolist()
        prefix_effects[lang] = {"sentence": prompt, "fronts": prefixes, "probs": probs}
    return prefix_effects


def record_loops(model: Transformer) -> dict[str, Any]:
    """Record the greedy continuations of LOOP_PROMPTS under each entry of PENALTIES."""
    prompts = [model.encode_text(prompt) for prompt in LOOP_PROMPTS]
    stop_ids = {model.tokenizer.eos_token_id}
    continuations_by_penalty = {
        penalty_name: [
            {"tokens": token_ids, "text": model.decode(token_ids)}
            for token_ids, _ in generate_greedy(
                model, prompts, LOOP_MAX_TOKENS, stop_ids, penalties
            )
        ]
        for penalty_name, penalties in PENALTIES.items()
    }
    return {
        "openings": LOOP_PROMPTS,
        "max_tokens": LOOP_MAX_TOKENS,
        "penalties": PENALTIES,
        "texts": continuations_by_penalty,
    }
