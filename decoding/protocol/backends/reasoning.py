"""Separate a model's answer from the reasoning that precedes it."""

import re

# The markers of "<think>Hmm.</think>Lima", "<|channel>thought Hmm.<channel|>Lima" and
# "<|channel|>analysis<|message|>Hmm.<|end|><|start|>assistant<|channel|>final<|message|>Lima"
REASONING_TAG_PATTERN = "think|thinking|thought|reasoning"
REASONING_START_PATTERN = re.compile(rf"<(?:{REASONING_TAG_PATTERN})>|\[THINK\]|<\|channel\|?>")
REASONING_END_PATTERN = re.compile(
    rf"</(?:{REASONING_TAG_PATTERN})>|\[/THINK\]|<channel\|>|<\|channel\|>final\b.*?<\|message\|>"
)
TURN_END_PATTERN = re.compile(r"<\|(?:return|end)\|>")  # as in "Lima<|return|>"


def strip_reasoning(text: str) -> str:
    """Return `text` without its reasoning.

    Either marker may be absent: the start marker may be in the prompt, and truncation may remove
    the end marker.
    """
    after_reasoning = REASONING_END_PATTERN.split(text)[-1]
    answer = REASONING_START_PATTERN.split(after_reasoning)[0]
    return TURN_END_PATTERN.split(answer)[0].strip()
