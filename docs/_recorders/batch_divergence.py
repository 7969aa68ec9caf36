"""Records where a prompt's unbatched and batched greedy runs diverge, with transformers."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any, NamedTuple

import torch
import transformers

from docs._analysis.divergence import STORED_KEY_BY_COMPARISON

MODEL_ID = "HuggingFaceTB/SmolLM2-135M-Instruct"
REVISION = "12fd25f77366fa6b3b4b768ec3050bf629380bac"
BATCH_SIZE = 4  # the batch contains copies of one prompt, so it needs no padding
MAX_TOKENS = 60

PROMPTS = [
    "Why is the sky blue?",
    "How do bees make honey?",
    "What causes the tides?",
    "Why do leaves change colour in autumn?",
    "How does a compass work?",
    "What is inflation?",
    "Why do we sleep?",
    "How is bread made?",
    "What is a prime number?",
    "Who was Marie Curie?",
    "Why did the Roman Empire fall?",
    "How do vaccines work?",
    "What is a black hole?",
    "How do I boil an egg?",
    "How can I learn to swim?",
    "What should I see in Lisbon?",
    "How do I care for a cactus?",
    "What makes a good password?",
    "What is recursion?",
    "How does a search engine work?",
    "Describe a rainy morning.",
    "Describe the taste of a lemon.",
    "Tell me a story about a lighthouse.",
    "Tell me a story about a lost key.",
    "Write a poem about the sea.",
    "Write a note thanking a neighbour.",
    "Compare trains and buses.",
    "Summarise the plot of Don Quixote.",
    "Explain the rules of chess.",
    "Give me advice for a job interview.",
]


class GreedyRun(NamedTuple):
    token_ids: list[int]
    logits: torch.Tensor  # one row per generated token


def generate_greedy(model: Any, prompt_ids: list[int], batch_size: int) -> GreedyRun:
    """Generate from `batch_size` copies of the prompt, and return the first sequence."""
    batch = torch.tensor([prompt_ids] * batch_size)
    output = model.generate(
        input_ids=batch,
        attention_mask=torch.ones_like(batch),
        do_sample=False,
        max_new_tokens=MAX_TOKENS,
        output_logits=True,
        return_dict_in_generate=True,
    )
    return GreedyRun(
        output.sequences[0, len(prompt_ids) :].tolist(), torch.stack(output.logits)[:, 0]
    )


def compare_runs(tokenizer: Any, first_run: GreedyRun, second_run: GreedyRun) -> dict[str, Any]:
    """Return both runs' tokens, and logit statistics for the steps with identical contexts.

    The keys are a stored format, which docs/_analysis/divergence.py reads.
    """
    runs = first_run, second_run
    id_pairs = list(zip(first_run.token_ids, second_run.token_ids, strict=False))
    differing_indices = (
        index for index, (first_id, second_id) in enumerate(id_pairs) if first_id != second_id
    )
    divergence_index = next(differing_indices, None)
    if divergence_index is None:
        step_count, divergence_logits = len(id_pairs), None
    else:
        step_count, divergent_ids = divergence_index + 1, id_pairs[divergence_index]
        divergence_logits = [run.logits[divergence_index, divergent_ids].tolist() for run in runs]
    top_two_logits = first_run.logits[:step_count].topk(2).values
    margins = top_two_logits[:, 0] - top_two_logits[:, 1]
    logit_differences = first_run.logits[:step_count] - second_run.logits[:step_count]
    max_logit_difference = logit_differences.abs().max().item()
    tokens_by_run = [[tokenizer.decode([token_id]) for token_id in run.token_ids] for run in runs]
    return {
        "texts": tokens_by_run,
        "gaps": [round(margin, 4) for margin in margins.tolist()],
        "moved": max_logit_difference,
        "fork": divergence_index,
        "rivals": divergence_logits,
    }


def get_metadata() -> dict[str, Any]:
    return {
        "model": MODEL_ID,
        "revision": REVISION,
        "versions": {package: version(package) for package in ("torch", "transformers")},
        "processor": torch.backends.cpu.get_cpu_capability(),
    }


def record_divergences(prompts: Sequence[str] = PROMPTS) -> dict[str, Any]:
    """Compare an unbatched run of each prompt with a rerun and with a batched run."""
    torch.set_num_threads(1)  # The thread count changes the order of summation.
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL_ID, revision=REVISION)
    bfloat16_model, float32_model = (
        transformers.AutoModelForCausalLM.from_pretrained(MODEL_ID, revision=REVISION, dtype=dtype)
        for dtype in (torch.bfloat16, torch.float32)
    )
    comparisons: dict[str, list[dict[str, Any]]] = {}
    for prompt in prompts:
        messages = [{"role": "user", "content": prompt}]
        encoding = tokenizer.apply_chat_template(messages, add_generation_prompt=True)
        prompt_ids = encoding["input_ids"]
        unbatched_run = generate_greedy(bfloat16_model, prompt_ids, batch_size=1)
        run_pairs = {
            "repeated_bfloat16": (
                unbatched_run,
                generate_greedy(bfloat16_model, prompt_ids, batch_size=1),
            ),
            "batched_bfloat16": (
                unbatched_run,
                generate_greedy(bfloat16_model, prompt_ids, BATCH_SIZE),
            ),
            "batched_float32": (
                generate_greedy(float32_model, prompt_ids, batch_size=1),
                generate_greedy(float32_model, prompt_ids, BATCH_SIZE),
            ),
        }
        for comparison, runs in run_pairs.items():
            stored_key = STORED_KEY_BY_COMPARISON[comparison]
            comparisons.setdefault(stored_key, []).append(compare_runs(tokenizer, *runs))
    return {
        "copies": BATCH_SIZE,
        "max_tokens": MAX_TOKENS,
        "questions": prompts,
        "trials": comparisons,  # by comparison, one `compare_runs` result per prompt
    }
