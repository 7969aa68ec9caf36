"""A dataset's question with its accepted answers, and the held-out split."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from string import ascii_uppercase

from decoding.protocol.text import hash_text


@dataclass(frozen=True)
class Question:
    text: str
    targets: tuple[str, ...]  # the accepted answers; option letters if there are `choices`
    group: str  # variants of one question share a group, which is the statistical unit
    context: str = ""
    choices: tuple[str, ...] = ()

    @property
    def lettered_choices(self) -> dict[str, str]:
        """Each option as the model sees it, by letter: {"A": "A. Venus", ...}."""
        pairs = zip(ascii_uppercase, self.choices, strict=False)
        return {letter: f"{letter}. {text}" for letter, text in pairs}

    @property
    def text_with_choices(self) -> str:
        return "\n".join([self.text, *self.lettered_choices.values()])

    @property
    def formatted_targets(self) -> list[str]:
        """The targets, with the option's text after each option letter."""
        return [self.lettered_choices.get(target, target) for target in self.targets]

    @cached_property
    def prompt(self) -> str:
        """The user message. It is unique within a dataset."""
        return "\n\n".join(filter(None, [self.context, self.text_with_choices]))

    @cached_property
    def id(self) -> str:
        return get_question_id(self.prompt)


def get_question_id(prompt: str) -> str:
    """Return the id that logs store instead of `prompt`, which may include a long context."""
    return hash_text(prompt)[:16]


def count_groups(questions: Iterable[Question]) -> int:
    return len({question.group for question in questions})


def compute_held_out_mask(questions: Sequence[Question]) -> list[bool]:
    """Return whether each question is in the held-out half of the groups.

    The split depends only on the hashes of the group names, so no result can influence it.
    """
    groups = sorted({question.group for question in questions}, key=hash_text)
    held_out_groups = set(groups[len(groups) // 2 :])
    return [question.group in held_out_groups for question in questions]
