"""The request parameters that accompany a setting (a named set of sampling parameters).

They override a server's defaults with neutral values. Those that the server rejects are dropped.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from decoding.protocol.config import SamplingParams

# Each value disables its parameter; if it were omitted, the server would apply its default.
# Real-valued parameters are floats, since mlx-lm rejects an integer.
NEUTRAL_PARAMETERS = {
    "top_p": 1.0,
    "top_k": 0,
    "min_p": 0.0,
    "frequency_penalty": 0.0,
    "presence_penalty": 0.0,
}
# Only some inference engines support these. If a server rejects one, all of them are dropped.
NEUTRAL_ENGINE_PARAMETERS = {
    "repetition_penalty": 1.0,
    "repeat_penalty": 1.0,
    "typical_p": 1.0,
    "top_n_sigma": -1.0,
    "xtc_probability": 0.0,
    "dry_multiplier": 0.0,
    "dynatemp_range": 0.0,
    "mirostat": 0,
}


class RequestParameterAdapter:
    def __init__(self) -> None:
        self.neutral_values = NEUTRAL_PARAMETERS | NEUTRAL_ENGINE_PARAMETERS
        self.max_tokens_name = "max_tokens"
        self.dropped_names: set[str] = set()
        self.omits_redundant_temperature = False

    def get_request_parameters(self, seed: int) -> dict[str, Any]:
        values = self.neutral_values | {"seed": seed}
        return {name: value for name, value in values.items() if name not in self.dropped_names}

    def translate_setting(self, setting: SamplingParams) -> SamplingParams:
        """Return the request fields that implement `setting` on this server."""
        if setting.get("greedy"):
            return {"temperature": 0}
        if self.omits_redundant_temperature and _has_redundant_temperature(setting):
            return {name: value for name, value in setting.items() if name != "temperature"}
        return setting

    def drop_rejected_parameters(
        self,
        rejected_names: set[str],
        message: str,
        defaults: Mapping[str, Any],
        setting: SamplingParams,
    ) -> bool:
        """Adapt to an error that names `rejected_names`. Return True if a retry may succeed."""
        if "max_tokens" in rejected_names and "max_completion_tokens" in message:
            self.max_tokens_name = "max_completion_tokens"
            return True
        if rejected_defaults := rejected_names & defaults.keys():
            if "top_k" in rejected_defaults and defaults["top_k"] == 0:
                self.neutral_values["top_k"] = -1  # SGLang disables top_k with -1 instead of 0.
                rejected_defaults.remove("top_k")
            self.dropped_names |= rejected_defaults
            if rejected_defaults & NEUTRAL_ENGINE_PARAMETERS.keys():
                self.dropped_names |= NEUTRAL_ENGINE_PARAMETERS.keys()
            return True
        rejects_combination = {"temperature"} < rejected_names & setting.keys()
        if rejects_combination and _has_redundant_temperature(setting):
            self.omits_redundant_temperature = True
            return True
        return False

    def drop_all_parameters(self) -> None:
        self.dropped_names |= {*self.neutral_values, "seed"}

    def list_warnings(self) -> Iterator[str]:
        names = sorted(self.dropped_names - NEUTRAL_ENGINE_PARAMETERS.keys())
        if self.dropped_names & NEUTRAL_ENGINE_PARAMETERS.keys():
            names.append("engine-specific parameters")
        if names:
            yield (
                f"The server rejects the neutral values, and applies its defaults, for: "
                f"{', '.join(names)}."
            )
        if self.omits_redundant_temperature:
            yield (
                "The server rejects temperature combined with a truncation parameter, so those "
                "requests omit temperature=1."
            )


def _has_redundant_temperature(setting: SamplingParams) -> bool:
    """Return whether `setting` combines a truncation with the no-op temperature=1."""
    return setting.get("temperature") == 1 and len(setting) > 1
