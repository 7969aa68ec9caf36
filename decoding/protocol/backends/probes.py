"""Capability probes: test requests that detect whether a server applies a sampling parameter.

Repeated completions (draws) of an open-ended prompt differ from one another. Greedy decoding makes
them similar, and so does a truncation that keeps one token. If the server ignores the parameter,
they still differ.
"""

import logging
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from statistics import fmean

from decoding.protocol.backends.client import (
    NO_TEMPERATURE_HINT,
    ChatClient,
    SettingRejectedError,
    run_concurrently,
)
from decoding.protocol.backends.responses import RequestError, RequestRejectedError
from decoding.protocol.config import (
    HIGH_TEMPERATURE_CAPABILITY,
    SamplingParams,
    get_required_capabilities,
)
from decoding.protocol.text import measure_common_prefix

PROBE_MESSAGES = [
    {"role": "user", "content": "Write some unrelated words, chosen at random, and nothing else."}
]
MAX_TOKENS = 32
DRAW_COUNT = 4
BASELINE: SamplingParams = {"temperature": 1.0}
DETERMINISTIC_PROBES: dict[str, SamplingParams] = {
    "temperature": {"greedy": True},
    "top_k": {**BASELINE, "top_k": 1},
    "top_p": {**BASELINE, "top_p": 1e-6},
    "min_p": {**BASELINE, "min_p": 0.999},
}
# With the same seeds, draws at temperature 1.5 diverge from the baseline, unless the server caps
# the temperature. "control" measures how well a seed reproduces the baseline.
HIGH_TEMPERATURE_PROBES: dict[str, SamplingParams] = {
    "control": BASELINE,
    "high_temperature": {"temperature": 1.5},
}

# Thresholds on a probe's change in similarity. Even greedy texts can diverge, so similarity is the
# length of the common prefix as a fraction of the longer text.
MIN_APPLIED_EFFECT = 0.25
MAX_IGNORED_EFFECT = 0.1

logger = logging.getLogger(__name__)


def select_probes(settings: Iterable[SamplingParams]) -> dict[str, SamplingParams]:
    required_capabilities = {
        name for setting in settings for name in get_required_capabilities(setting)
    }
    if not required_capabilities:
        return {}
    extra_probes = (
        HIGH_TEMPERATURE_PROBES if HIGH_TEMPERATURE_CAPABILITY in required_capabilities else {}
    )
    return {"baseline": BASELINE} | DETERMINISTIC_PROBES | extra_probes


async def run_probes(
    client: ChatClient, probes: Mapping[str, SamplingParams], concurrency: int
) -> dict[str, bool | None]:
    """Return whether each capability is applied, or None if its probe is inconclusive.

    A capability is omitted if one of its requests failed, so that the next run probes it again.
    """
    texts_by_probe = {name: [""] * DRAW_COUNT for name in probes}
    failed_probes: set[str] = set()

    async def request_draw(job: tuple[str, int]) -> None:
        name, draw_index = job
        if failed_probes & {name, "baseline"}:
            return
        try:
            response = await client.request_model_response(
                PROBE_MESSAGES, probes[name], MAX_TOKENS, seed=draw_index + 1
            )
            texts_by_probe[name][draw_index] = response.reasoning + response.text
        except RequestRejectedError, SettingRejectedError:
            pass  # The dataset's requests will get the same error, and report it.
        except RequestError as error:
            failed_probes.add(name)
            logger.warning(f"A capability probe failed, since {error}.")

    jobs = [(name, draw_index) for name in probes for draw_index in range(DRAW_COUNT)]
    # The first request runs alone, so that `client` learns which default fields the server rejects.
    # Probes that compare equal seeds run serially, since batching makes a seed irreproducible.
    seed_dependent_jobs = [
        (name, draw_index) for name, draw_index in jobs if name not in DETERMINISTIC_PROBES
    ]
    serial_jobs = seed_dependent_jobs if "high_temperature" in probes else jobs[:1]
    concurrent_jobs = [job for job in jobs if job not in serial_jobs]
    await run_concurrently(serial_jobs, request_draw, concurrency=1)
    await run_concurrently(concurrent_jobs, request_draw, concurrency)

    supported_parameters = {
        name: _is_deterministic(texts_by_probe[name], texts_by_probe["baseline"])
        for name in DETERMINISTIC_PROBES
        if not failed_probes & {name, "baseline"}
    }
    if "high_temperature" in probes and not failed_probes & {
        "high_temperature",
        "control",
        "baseline",
    }:
        supported_parameters[HIGH_TEMPERATURE_CAPABILITY] = _is_divergent(
            texts_by_probe["high_temperature"],
            texts_by_probe["baseline"],
            texts_by_probe["control"],
        )
    return supported_parameters


def find_ignored_settings(
    settings: Mapping[str, SamplingParams], supported_parameters: Mapping[str, bool | None]
) -> dict[str, str]:
    """Return the settings that the server is known not to apply, each with the reason."""
    descriptions = {
        "temperature": f"ignores the temperature, even at zero. {NO_TEMPERATURE_HINT}",
        HIGH_TEMPERATURE_CAPABILITY: "caps the temperature at 1",
    }
    reasons: dict[str, str] = {}
    for name, setting in settings.items():
        for capability in get_required_capabilities(setting):
            if supported_parameters.get(capability) is False:
                description = descriptions.get(capability, f"ignores {capability}")
                reasons.setdefault(name, f"the server {description}")
    return reasons


def _is_deterministic(texts: Sequence[str], baseline_texts: Sequence[str]) -> bool | None:
    if not all([*texts, *baseline_texts]):
        return None
    similarity, baseline_similarity = (
        _measure_similarity(combinations(draws, 2)) for draws in (texts, baseline_texts)
    )
    effect = similarity - baseline_similarity
    if effect >= MIN_APPLIED_EFFECT:
        return True
    return False if effect < MAX_IGNORED_EFFECT and _are_distinct(texts) else None


def _is_divergent(
    high_temperature_texts: Sequence[str],
    baseline_texts: Sequence[str],
    control_texts: Sequence[str],
) -> bool | None:
    if not all([*high_temperature_texts, *baseline_texts, *control_texts]):
        return None
    high_temperature_pairs = list(zip(baseline_texts, high_temperature_texts, strict=True))
    identical_count = sum(left == right for left, right in high_temperature_pairs)
    if identical_count > DRAW_COUNT / 2 and _are_distinct(baseline_texts):
        return False
    control_similarity = _measure_similarity(zip(baseline_texts, control_texts, strict=True))
    effect = control_similarity - _measure_similarity(high_temperature_pairs)
    return True if effect >= MIN_APPLIED_EFFECT else None


def _measure_similarity(pairs: Iterable[tuple[str, str]]) -> float:
    return fmean(measure_common_prefix(pair) / max(map(len, pair)) for pair in pairs)


def _are_distinct(texts: Sequence[str]) -> bool:
    return len(set(texts)) == len(texts)
