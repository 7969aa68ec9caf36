"""Generate completions with an in-process model, using `decoding.generate`.

A draw is one of the repeated completions of a question under one decoding setting.
"""

from collections.abc import Container, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from decoding import generate
from decoding.protocol.backends.reasoning import strip_reasoning
from decoding.protocol.config import (
    DEFAULT_DRAW_COUNT,
    DEFAULT_SETTINGS,
    FEW_SHOT_MAX_TOKENS,
    FEW_SHOT_PROMPT,
    RunConfig,
    SamplingParams,
)
from decoding.protocol.errors import ProtocolError
from decoding.protocol.question import Question
from decoding.protocol.records import Completion, CompletionKey, get_timestamp
from decoding.protocol.run_store import RunStore, build_manifest
from decoding.protocol.runs import open_run
from decoding.protocol.text import hash_text, truncate_text

type TokenIds = tuple[int, ...]
type Job = tuple[TokenIds, SamplingParams]  # a prompt, and the keyword arguments of `generate`

MAX_CONTEXT_TOKENS = 2048  # the prompt plus the completion
MAX_BATCH_SIZE = 6  # questions per batch; an interruption loses at most one batch
MAX_BATCH_TOKENS = MAX_BATCH_SIZE * len(DEFAULT_SETTINGS) * DEFAULT_DRAW_COUNT * FEW_SHOT_MAX_TOKENS


class Model(Protocol):
    @property
    def metadata(self) -> dict[str, Any]: ...
    @property
    def max_context_tokens(self) -> int: ...
    @property
    def eos_token_ids(self) -> Container[int]: ...
    @property
    def line_end_token_ids(self) -> Container[int]: ...  # including `eos_token_ids`
    def encode_text(self, text: str) -> TokenIds: ...
    def encode_chat(self, messages: list[dict[str, str]]) -> TokenIds: ...
    def decode(self, tokens: Sequence[int]) -> str: ...
    def compute_logits(self, contexts: Sequence[TokenIds]) -> NDArray[np.float32]: ...
    def clear_cache(self) -> None: ...


def generate_completions(
    model: Model, questions: Sequence[Question], config: RunConfig, output_directory: Path
) -> RunStore:
    """Generate the completions that the run lacks, and store them batch by batch."""
    for question in questions:
        _check_token_limits(model, question, config)
    tokens_per_question = len(config.settings) * config.draw_count * config.max_tokens
    batch_size = min(MAX_BATCH_SIZE, max(1, MAX_BATCH_TOKENS // tokens_per_question))
    manifest = build_manifest(model.metadata, config, questions)
    with open_run(output_directory, manifest, served_model=manifest.model) as run:
        pending_questions = list(
            dict.fromkeys(question for question, _ in run.list_missing_completions())
        )
        finished_count = len(questions) - len(pending_questions)
        with tqdm(total=len(questions), initial=finished_count, unit="question") as progress:
            for start in range(0, len(pending_questions), batch_size):
                batch = pending_questions[start : start + batch_size]
                run.append(generate_batch(model, batch, config, existing_keys=run.completions))
                progress.update(len(batch))
                if start == 0:
                    _check_truncation(model, run)
    return run


def generate_batch(
    model: Model,
    questions: Sequence[Question],
    config: RunConfig,
    existing_keys: Container[CompletionKey] = (),
) -> list[Completion]:
    """Return the missing completions. A seed depends only on the prompt and the draw."""
    jobs: dict[CompletionKey, Job] = {}
    for question in questions:
        prompt, seed = _encode_prompt(model, question, config), int(hash_text(question.prompt), 16)
        for setting_name, setting in config.settings.items():
            for draw_index in range(config.draw_count):
                if (
                    key := CompletionKey(question.id, setting_name, draw_index)
                ) not in existing_keys:
                    jobs[key] = (
                        prompt,
                        {**setting, "rng": np.random.default_rng([seed, draw_index])},
                    )
    stop_token_ids = model.eos_token_ids if config.is_chat else model.line_end_token_ids
    sequences = generate_sequences(model, list(jobs.values()), config.max_tokens, stop_token_ids)
    completions, timestamp, served_model = [], get_timestamp(), model.metadata["model"]
    for key, tokens in zip(jobs, sequences, strict=True):
        text = model.decode(tokens)
        answer = strip_reasoning(text) if config.is_chat else text.partition("\n")[0].strip()
        is_truncated = tokens[-1] not in stop_token_ids
        completions.append(
            Completion(*key, answer, is_truncated, timestamp=timestamp, served_model=served_model)
        )
    return completions


def generate_sequences(
    model: Model, jobs: Sequence[Job], max_tokens: int, stop_token_ids: Container[int] | None = None
) -> list[list[int]]:
    """Run one `generate` loop per job in lockstep, with one forward pass per distinct prefix."""
    model.clear_cache()
    if stop_token_ids is None:
        stop_token_ids = model.line_end_token_ids
    logits_by_context: dict[TokenIds, NDArray[np.float32]] = {}
    generators = [
        generate(
            logits_by_context.__getitem__,
            prompt,
            max_tokens=max_tokens,
            stop=stop_token_ids,
            **setting,
        )
        for prompt, setting in jobs
    ]
    prompts = [prompt for prompt, _ in jobs]
    sequences: list[list[int]] = [[] for _ in jobs]
    active_indices = list(range(len(jobs)))
    for _ in range(max_tokens):
        contexts = list(
            dict.fromkeys((*prompts[index], *sequences[index]) for index in active_indices)
        )
        logits_by_context.clear()
        logits_by_context.update(zip(contexts, model.compute_logits(contexts), strict=True))
        for index in active_indices:
            sequences[index].append(next(generators[index]))
        if not (
            active_indices := [
                index for index in active_indices if sequences[index][-1] not in stop_token_ids
            ]
        ):
            break
    return sequences


def _encode_prompt(model: Model, question: Question, config: RunConfig) -> TokenIds:
    if config.is_chat:
        return model.encode_chat(config.build_messages(question))
    return model.encode_text(FEW_SHOT_PROMPT.format(question.prompt))


def _check_token_limits(model: Model, question: Question, config: RunConfig) -> None:
    error_prefix, max_tokens = (
        f"the question {truncate_text(question.text, 60)!r}",
        config.max_tokens,
    )
    required_length = len(_encode_prompt(model, question, config)) + max_tokens
    if required_length > model.max_context_tokens:
        raise ProtocolError(
            f"{error_prefix} needs {required_length} tokens, "
            f"and the limit is {model.max_context_tokens}"
        )
    # A tokenizer may start every text with a special token.
    prefix_length = len(model.encode_text(""))
    target_lengths = (
        len(model.encode_text(f" {target}")) - prefix_length for target in question.targets
    )
    if min(target_lengths) > max_tokens:
        raise ProtocolError(
            f"{error_prefix} has no target of at most {max_tokens} tokens: increase --max-tokens"
        )


def _check_truncation(model: Model, run: RunStore) -> None:
    """Raise ProtocolError if most responses are truncated, since those cannot be scored."""
    if not run.is_mostly_truncated():
        return
    config = run.config
    max_prompt_length = max(
        len(_encode_prompt(model, question, config)) for question in run.questions
    )
    available_tokens = model.max_context_tokens - max_prompt_length
    can_increase_limit = available_tokens > config.max_tokens
    retry_hint = (
        f"--max-tokens {available_tokens}"
        if can_increase_limit
        else "--server, as the local context is full"
    )
    raise ProtocolError(
        f"most responses were truncated at {config.max_tokens:,} tokens; the model may reason "
        f"before it answers. Run again with {retry_hint}"
    )
