"""Times `decoding` against llama.cpp and transformers, interleaved in one run on one thread."""

import json
import tracemalloc
from contextlib import closing
from functools import partial
from itertools import product
from statistics import median
from time import thread_time

import llama_cpp
import numpy as np
import torch

import decoding
from tests.benchmarks.llama_context import open_context
from tests.benchmarks.results import save_results
from tests.live.real_engines import LlamaChain, build_transformers_processors
from tests.support.vocabularies import LOGITS_FILE_BY_KIND, VOCABULARY_SIZES, load_real_logits

NUCLEUS_SETTINGS = {"temperature": 0.8, "top_p": 0.95}
SETTINGS_CASES = [
    {"temperature": 0.8},
    NUCLEUS_SETTINGS,
    {"temperature": 1.5, "top_p": 0.95},
    {"temperature": 0.8, "top_k": 40},
    {"temperature": 0.8, "top_k": 40, "top_p": 0.95},
]
# "llama.cpp chain" is timed on a prepared candidate array. All other timings start from logits.
BASELINES = ["transformers", "llama.cpp", "llama.cpp chain"]
FULL_VOCABULARY_BATCH_SIZE = 64
BATCH_SHAPES = {"short_rows": (10_000, 4), "medium_rows": (1000, 40)}
DRAW_COUNT = 10**6
ROUND_COUNT = 5
rng = np.random.default_rng(0)


def measure_microseconds(call, repeat_count, setup=lambda: None):
    """Return the median CPU time of `call`. `setup` runs before each call, and is not timed."""
    seconds = []
    for _ in range(repeat_count):
        setup()
        start = thread_time()
        call()
        seconds.append(thread_time() - start)
    return 1e6 * median(seconds)


def build_transformers_call(batch, settings, draw_count=1):
    processors, logits = build_transformers_processors(**settings), torch.from_numpy(batch)

    def sample_tokens():
        probs = processors(None, logits).softmax(-1)
        return torch.multinomial(probs, draw_count, replacement=draw_count > 1)

    return sample_tokens


def measure_single_draw(logits, settings):
    """Return the microseconds per draw of `decoding`, followed by those of each of `BASELINES`."""
    order = ("temperature", "top_k", "top_p", "min_p", "seed")
    llama_chain = LlamaChain(logits, settings | {"seed": 0}, order)
    decoding_call = partial(decoding.sample, logits, rng=rng, **settings)
    transformers_call = build_transformers_call(logits[None], settings)
    with open_context(logits) as context, closing(llama_chain):
        llama_call = partial(llama_cpp.llama_sampler_sample, llama_chain.chain, context, -1)
        assert decoding.distribution(logits, **settings)[llama_call()] > 0
        rounds = [
            (
                measure_microseconds(decoding_call, 25),
                measure_microseconds(transformers_call, 5),
                measure_microseconds(llama_call, 15),
                measure_microseconds(llama_chain.apply, 15, setup=llama_chain.reset),
            )
            for _ in range(ROUND_COUNT)
        ]
    return np.median(rounds, axis=0)


def measure_speed_ups(settings):
    """Return the settings' values, and the lowest and highest speed-up over each baseline."""
    print(f"\n{settings}\n{'':22}{'decoding':>8}" + "".join(f"{name:>18}" for name in BASELINES))
    speed_ups = []
    for size, logits_kind in product(VOCABULARY_SIZES, LOGITS_FILE_BY_KIND):
        decoding_time, *baseline_times = measure_single_draw(
            load_real_logits(logits_kind, size), settings
        )
        columns = "".join(f"{time:10.0f} {time / decoding_time:6.1f}x" for time in baseline_times)
        print(f"{size:8} {logits_kind:13}{decoding_time:8.0f}{columns}")
        speed_ups.append([time / decoding_time for time in baseline_times])
    ranges = [[min(column), max(column)] for column in np.transpose(speed_ups)]
    return [list(settings.values()), *ranges]


def measure_batch(batch, settings, draw_count=1):
    """Return the milliseconds in `decoding` and in transformers, and the speed-up."""
    calls = [
        partial(decoding.sample, batch, size=draw_count, rng=rng, **settings),
        build_transformers_call(batch, settings, draw_count),
    ]
    rounds = [[measure_microseconds(call, 3) / 1000 for call in calls] for _ in range(ROUND_COUNT)]
    decoding_ms, transformers_ms = np.median(rounds, axis=0)
    return [decoding_ms, transformers_ms, transformers_ms / decoding_ms]


def measure_batches():
    logits = load_real_logits("high_entropy")[None]
    results = {
        "long_rows": measure_batch(
            np.tile(logits, (FULL_VOCABULARY_BATCH_SIZE, 1)), NUCLEUS_SETTINGS
        )
    }
    for name, shape in BATCH_SHAPES.items():
        results[name] = measure_batch(rng.normal(size=shape).astype(np.float32), NUCLEUS_SETTINGS)
    results["many_draws"] = measure_batch(logits, NUCLEUS_SETTINGS, DRAW_COUNT)
    return results


def measure_single_calls():
    """Return the microseconds of each call, on real high-entropy logits or on four logits."""
    logits = load_real_logits("high_entropy")
    calls = {
        "top_k_top_p": partial(decoding.sample, logits, rng=rng, **SETTINGS_CASES[-1]),
        "four_logits": partial(decoding.sample, [2, 1, 0.5, 0.1], rng=rng, **NUCLEUS_SETTINGS),
        "temperature_only": partial(decoding.sample, logits, rng=rng, **SETTINGS_CASES[0]),
        "exp": partial(np.exp, logits - logits.max()),
    }
    return {name: measure_microseconds(call, 501) for name, call in calls.items()}


def measure_scaling(vocabulary_size):
    """Return the time and the peak memory of one draw with a large nucleus."""
    logits = load_real_logits("high_entropy", vocabulary_size)
    call = partial(decoding.sample, logits, rng=rng, **SETTINGS_CASES[2])
    tracemalloc.start()
    call()
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    milliseconds = measure_microseconds(call, 15) / 1000
    return {"tokens": vocabulary_size, "ms": milliseconds, "mb": peak_bytes / 1e6}


if __name__ == "__main__":
    torch.set_num_threads(1)
    results = {
        "sizes": VOCABULARY_SIZES,
        "speed_ups": [measure_speed_ups(settings) for settings in SETTINGS_CASES],
        "nucleus": NUCLEUS_SETTINGS,
        "batch_sizes": {
            "long_rows": FULL_VOCABULARY_BATCH_SIZE,
            **BATCH_SHAPES,
            "draws": DRAW_COUNT,
        },
        "batches": measure_batches(),
        "microseconds": measure_single_calls(),
        "growth": [measure_scaling(factor * VOCABULARY_SIZES[-1]) for factor in (1, 10)],
    }
    for name in ("batches", "microseconds", "growth"):
        print(f"\n{name}: {json.dumps(results[name])}")
    save_results("sampling", results)
