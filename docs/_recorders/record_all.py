"""Records the SmolLM2 outputs that the site uses: logits, continuations and answers."""

import shutil
from pathlib import Path
from typing import Any

import torch

from decoding.protocol.backends import local
from decoding.protocol.backends.transformer import Transformer
from decoding.protocol.config import DEFAULT_SETTINGS, RunConfig
from decoding.protocol.dataset import load_dataset
from decoding.protocol.files import dump_record
from docs._analysis import recording
from docs._recorders import batch_divergence, greedy_decoding
from docs._recorders.output import save_recording

DECODED_TOKEN_COUNT = 64  # per prompt, the top tokens whose text is stored
# Completions are logged here, so that an interrupted recording can resume.
RUN_DIRECTORY = Path("protocol-results", "recording")

LARGE_MODEL_ID = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
LARGE_MODEL_REVISION = "31b70e2e869a7173562077fd711b654946d38674"
# T = 1.5 is omitted: no page uses it, and it is slow because many answers reach the token limit.
LARGE_MODEL_CONFIG = RunConfig(
    {name: DEFAULT_SETTINGS[name] for name in ("greedy", "T=0.3", "T=0.7", "T=1")}
)

# By ID: the prompt, and its correct next token if any. An ID ends in the prompt's language code.
PROMPTS = {
    "australia-en": ("The capital of Australia is", " Canberra"),
    "australia-es": ("La capital de Australia es", " Canberra"),
    "planet-en": ("The largest planet in the solar system is", " Jupiter"),
    "spain-es": ("La capital de España es", " Madrid"),
    "story-en": ("At the bottom of the old chest she found a", None),
}

CONTINUATION_TEMPERATURE = 0.7
CONTINUATION_SEED_COUNT = 8
CONTINUATION_MAX_TOKENS = 8


def save_prompt_logits(model: Transformer, prompt_id: str) -> dict[str, Any]:
    """Write the prompt's next-token logits to a file, and return its entry for prompts.json."""
    prompt, correct_token = PROMPTS[prompt_id]
    with torch.inference_mode():
        logits = model.hf_model(torch.tensor([model.encode_text(prompt)])).logits[0, -1].numpy()
    logits.astype("<f4").tofile(recording.DATA_DIRECTORY / f"{prompt_id}.f32")
    token_ids = (-logits).argsort(kind="stable")[:DECODED_TOKEN_COUNT].tolist()
    correct_token_id = None
    if correct_token:
        (correct_token_id,) = model.encode_text(correct_token)
        token_ids.append(correct_token_id)
    texts_by_id = {token_id: model.decode([token_id]) for token_id in token_ids}
    lang = prompt_id[-2:]
    return {
        "id": prompt_id,
        "text": prompt,
        "lang": lang,
        "true": correct_token_id,
        "tokens": texts_by_id,
    }


def record_seeded_continuations(model: Transformer) -> dict[str, Any]:
    """Sample one continuation of the open-ended prompt "story-en" per seed."""
    prompt, temperature = PROMPTS["story-en"][0], CONTINUATION_TEMPERATURE
    jobs = [
        (model.encode_text(prompt), {"temperature": temperature, "rng": seed})
        for seed in range(CONTINUATION_SEED_COUNT)
    ]
    continuations = local.generate_sequences(model, jobs, max_tokens=CONTINUATION_MAX_TOKENS)
    tokens_by_seed = [
        [model.decode([token_id]) for token_id in token_ids] for token_ids in continuations
    ]
    return {"prompt": prompt, "temperature": temperature, "texts": tokens_by_seed}


def save_run(run_name: str, model: Transformer, config: RunConfig) -> None:
    """Save the model's answers to the dataset, and each greedy answer's probability."""
    dataset = load_dataset(recording.DATASET_PATH)
    store = local.generate_completions(model, dataset, config, RUN_DIRECTORY)
    description = dump_record(store.manifest, exclude_none=True)
    save_recording(run_name, model.metadata, {**description, "answers": store.list_answers()})
    probabilities = greedy_decoding.record_answer_probabilities(model, dataset)
    save_recording(run_name + recording.GREEDY_PROBABILITIES_SUFFIX, model.metadata, probabilities)


def save_small_model_outputs() -> None:
    model = Transformer(recording.MODEL_ID, recording.REVISION)
    save_run(recording.SMALL_MODEL_RUN, model, RunConfig())
    prompts = [save_prompt_logits(model, prompt_id) for prompt_id in PROMPTS]
    save_recording("prompts", model.metadata, {"prompts": prompts})
    save_recording(
        recording.SEEDED_CONTINUATIONS_STEM, model.metadata, record_seeded_continuations(model)
    )
    save_recording(
        recording.PREFIX_EFFECTS_STEM, model.metadata, greedy_decoding.record_prefix_effects(model)
    )
    save_recording("loops", model.metadata, greedy_decoding.record_loops(model))


def main() -> None:
    save_small_model_outputs()
    save_run(
        recording.LARGE_MODEL_RUN,
        Transformer(LARGE_MODEL_ID, LARGE_MODEL_REVISION),
        LARGE_MODEL_CONFIG,
    )
    # This runs last, because `record_divergences` limits torch to one thread.
    save_recording(
        recording.DIVERGENCES_STEM,
        batch_divergence.get_metadata(),
        batch_divergence.record_divergences(),
    )
    shutil.rmtree(RUN_DIRECTORY)  # Otherwise the next recording would resume these runs.


if __name__ == "__main__":
    main()
