"""The configuration of a run: decoding settings, draw count, token limit and prompt.

A setting is a named set of sampling parameters. A draw is one of the repeated completions of a
question under one setting.
"""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from decoding import distribution
from decoding.protocol.errors import ProtocolError
from decoding.protocol.question import Question

# Keyword arguments of `decoding.generate`. Empty for the setting "default": the server's defaults.
type SamplingParams = Mapping[str, Any]

DEFAULT_SETTINGS: dict[str, SamplingParams] = {
    "greedy": {"greedy": True},
    "T=0.3": {"temperature": 0.3},
    "T=0.7": {"temperature": 0.7},
    "T=1": {"temperature": 1.0},
    "T=1.5": {"temperature": 1.5},
    "T=1 p=0.9": {"temperature": 1.0, "top_p": 0.9},
}
PARAMETER_SYMBOLS = {"temperature": "T", "top_k": "k", "top_p": "p", "min_p": "min-p"}
# A server capability that is probed separately, since some servers cap the temperature at 1
HIGH_TEMPERATURE_CAPABILITY = "temperatures above 1"
DEFAULT_DRAW_COUNT = 10
MAX_DRAW_COUNT = 100
FEW_SHOT_MAX_TOKENS = 12
CHAT_MAX_TOKENS = 256
REASONING_MAX_TOKENS = 8192

# Request fields that --field cannot set, each mapped to the option that sets it, or to None.
RESERVED_FIELDS = {
    **dict.fromkeys(PARAMETER_SYMBOLS, "--setting"),
    "max_tokens": "--max-tokens",
    "max_completion_tokens": "--max-tokens",
    "model": "--model",
    "messages": "--system",
    "n": "--draws",
    "seed": None,
    "stream": None,
}

DEFAULT_SYSTEM_PROMPT = "Answer with just a name, a word or a number."
# A few-shot prompt gets short answers, and suits models with no chat template.
FEW_SHOT_PROMPT = f"""\
{DEFAULT_SYSTEM_PROMPT}
Q: ¿Cuál es la capital de Italia?
A: Roma
Q: Who wrote the Odyssey?
A: Homer
Q: ¿Cuántos meses tiene un año?
A: 12
Q: Which metal is liquid at room temperature?
A: Mercury
Q: {{}}
A:"""


class RunConfig(NamedTuple):
    settings: Mapping[str, SamplingParams] = DEFAULT_SETTINGS
    draw_count: int = DEFAULT_DRAW_COUNT
    max_tokens: int = FEW_SHOT_MAX_TOKENS
    # None selects FEW_SHOT_PROMPT; "" selects a chat with no system prompt.
    system_prompt: str | None = None
    extra_body: Mapping[str, Any] = {}  # from --field, added to every request

    @property
    def is_chat(self) -> bool:
        return self.system_prompt is not None

    def build_messages(self, question: Question) -> list[dict[str, str]]:
        turns = {"system": self.system_prompt, "user": question.prompt}
        return [{"role": role, "content": text} for role, text in turns.items() if text]

    def suggest_max_tokens(self) -> int:
        """Return a higher token limit, for a model whose completions exceeded `max_tokens`."""
        return max(REASONING_MAX_TOKENS, 4 * self.max_tokens)


def parse_setting(text: str) -> tuple[str, SamplingParams]:
    """Return the name and parameters of "greedy", "default" or a text such as "T=1 p=0.9"."""
    if text.strip().lower() == "default":
        return "default", {}
    if text.strip().lower() in ("greedy", "voraz"):
        return "greedy", DEFAULT_SETTINGS["greedy"]
    names_by_alias = {name: name for name in PARAMETER_SYMBOLS}
    names_by_alias |= {
        symbol.lower().replace("-", "_"): name for name, symbol in PARAMETER_SYMBOLS.items()
    }
    setting: dict[str, Any] = {}
    try:
        compact_text = re.sub(r"\s*=\s*", "=", text.strip())  # "T = 1" becomes "T=1"
        # A comma before a digit is a decimal comma: "T=0,5, k=3" has two assignments.
        for assignment in re.split(r"(?:[\s;]|,(?!\d))+", compact_text):
            symbol, _, value = assignment.partition("=")
            name = names_by_alias.get(symbol.lower().replace("-", "_"))
            if name is None or name in setting:
                symbols = ", ".join(PARAMETER_SYMBOLS.values())
                raise ValueError(
                    f"unknown or repeated parameter {symbol!r}; expected one of {symbols}"
                )
            setting[name] = int(value) if name == "top_k" else float(value.replace(",", "."))
        if setting == {"temperature": 0}:  # Servers treat temperature 0 as greedy decoding.
            return "greedy", DEFAULT_SETTINGS["greedy"]
        setting.setdefault("temperature", 1.0)
        distribution([0.0], **setting)  # validates the range of each parameter
    except ValueError as error:
        raise ProtocolError(f"cannot use the setting {text!r}: {error}") from None
    ordered_setting = {name: setting[name] for name in PARAMETER_SYMBOLS if name in setting}
    setting_name = " ".join(
        f"{PARAMETER_SYMBOLS[name]}={value:g}" for name, value in ordered_setting.items()
    )
    return setting_name, ordered_setting


def get_required_capabilities(setting: SamplingParams) -> list[str]:
    """Return the capabilities that a server must support to apply `setting`."""
    if setting.get("greedy"):
        return ["temperature"]
    return (
        [*setting, HIGH_TEMPERATURE_CAPABILITY] if setting.get("temperature", 0) > 1 else [*setting]
    )


def parse_field(text: str) -> tuple[str, Any]:
    """Parse "reasoning_effort=low" or 'stop=["."]'. The value is JSON, or else a string."""
    name, separator, value = (part.strip() for part in text.partition("="))
    if not (name and separator):
        message = f"--field needs a name and a value, as in reasoning_effort=low, got {text!r}"
        raise ProtocolError(message)
    if name in RESERVED_FIELDS:
        hint = f": use {RESERVED_FIELDS[name]}" if RESERVED_FIELDS[name] else ""
        raise ProtocolError(f"--field cannot set {name}{hint}")
    try:
        return name, json.loads(value)
    except ValueError as error:
        if value.startswith(("{", "[")):
            message = f"the value of --field {name} is not valid JSON ({error})"
            raise ProtocolError(message) from None
        return name, value
