"""Attaches to a value an explanation of how it was computed.

The site shows the explanation in a popover that opens when a reader clicks the value. `explained`
attaches one to any value, and `share` to a fraction:

    accuracy = share(118, 128, LocalizedText(
        es="{part} de las {whole} respuestas que pasaron la regla eran correctas.",
        en="{part} of the {whole} answers that passed were right.",
    ))

`accuracy` is a float, and a page uses it like any other float. Arithmetic on it returns a built-in
number with no explanation, so attach the explanation last.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, cast

import numpy as np

from decoding.formatting import number, percent

LIST_SEPARATORS = {"es": "; ", "en": ", "}

# Query parameters of answers.md, the page that lists every recorded model answer, as in
# {"setting": "T=1", "show": "right"}.
type AnswerFilters = Mapping[str, str]


class Outcome(StrEnum):
    """The values of the filter "show", other than an answer's "right", "wrong" or "unclear"."""

    # These select a question by all of its sampled answers.
    ALWAYS_CORRECT = "always"
    NEVER_CORRECT = "never"
    IDENTICAL_ANSWERS = "repeated"
    IDENTICAL_WRONG_ANSWERS = "stable"
    # These select a question by the decision of an abstention rule.
    ACCEPTED = "passed"
    ACCEPTED_CORRECT = "passed-right"
    ACCEPTED_INCORRECT = "passed-wrong"
    REJECTED_CORRECT = "withheld"


class LocalizedText:
    """A plain-text template in both languages, whose arguments are formatted for each locale.

    The placeholder `{n}` takes a number, a string, another `LocalizedText` or a list of them.
    `{n:2}` rounds a number to two decimals, and `{n:1%}` formats a percentage with one decimal.
    """

    def __init__(self, *, es: str, en: str, **arguments: object) -> None:
        self.templates = {"es": es, "en": en}
        self.arguments = arguments

    def bind(self, **arguments: object) -> LocalizedText:
        """Return a copy with `arguments` added to `self.arguments`."""
        es, en = self.templates["es"], self.templates["en"]
        return LocalizedText(es=es, en=en, **(self.arguments | arguments))

    def translate(self, lang: str) -> str:
        """Format the template of `lang`. Every placeholder must be bound."""
        arguments = {
            name: _LocalizedArgument(value, lang) for name, value in self.arguments.items()
        }
        return self.templates[lang].format_map(arguments)


@dataclass
class _LocalizedArgument:
    """A template argument that `str.format_map` formats for the locale `lang`."""

    value: Any
    lang: str

    def __format__(self, format_spec: str) -> str:
        value, lang = self.value, self.lang
        if isinstance(value, LocalizedText):
            return value.translate(lang)
        if isinstance(value, str):
            return value
        if isinstance(value, Iterable):
            items = [format(_LocalizedArgument(item, lang), format_spec) for item in value]
            return LIST_SEPARATORS[lang].join(items)
        if format_spec.endswith("%"):
            return percent(value, lang=lang, digits=int(format_spec[:-1] or 0))
        return number(value, lang=lang, digits=int(format_spec) if format_spec else None)


class Explained:
    """The attributes that `explained` and `share` add to a value."""

    raw_value: bool | int | float | str
    explanation: LocalizedText
    answer_filters: AnswerFilters | None
    fraction: tuple[int, int] | None = None  # (numerator, denominator), set by `share`


class _ExplainedFloat(Explained, float): ...


class _ExplainedInt(Explained, int): ...


class _ExplainedStr(Explained, str): ...


class _ExplainedBool(Explained, int):
    """Subclasses `int`, because `bool` cannot be subclassed."""


_EXPLAINED_TYPES = {
    bool: _ExplainedBool,
    int: _ExplainedInt,
    float: _ExplainedFloat,
    str: _ExplainedStr,
}


def explained[T](
    value: T, explanation: LocalizedText, *, answers: AnswerFilters | None = None
) -> T:
    """Attach `explanation`, in complete sentences, to a number, a string or a boolean.

    `value` is bound to the placeholder `{value}`. If `answers` is not None, the popover links to
    answers.md with `answers` as its URL query. That query must select the count that `explanation`
    states. `answers={}` links to the unfiltered page.
    """
    raw_value: Any = value.item() if isinstance(value, np.generic) else value
    if isinstance(raw_value, Explained):
        raw_value = raw_value.raw_value
    explained_value = _EXPLAINED_TYPES[type(raw_value)](raw_value)
    explained_value.raw_value = raw_value
    explained_value.explanation = explanation.bind(value=raw_value)
    explained_value.answer_filters = answers
    return cast("T", explained_value)


def share(
    part: int, whole: int, explanation: LocalizedText, *, answers: AnswerFilters | None = None
) -> float:
    """Like `explained`, for the fraction `part / whole`. Also binds `{part}` and `{whole}`."""
    explained_value = explained(
        part / whole, explanation.bind(part=part, whole=whole), answers=answers
    )
    cast("Explained", explained_value).fraction = int(part), int(whole)
    return explained_value
