"""A fake local model. Each question specifies the probability of a correct answer."""

import re

import numpy as np

from decoding.protocol.question import Question


class FakeModel:
    """A model whose token IDs are ASCII codes.

    For the question "q3 0.8" it generates "v" (the correct answer) with probability 0.8 and
    otherwise "n", and then a newline. `batches` records the contexts of each forward pass. The pass
    with index `interrupt_batch_index` raises KeyboardInterrupt.
    """

    max_context_tokens = 400
    eos_token_ids = frozenset([0])
    line_end_token_ids = frozenset([ord("\n")])

    def __init__(self, name="fake", interrupt_batch_index=None):
        self.metadata = {"model": name}
        self.interrupt_batch_index = interrupt_batch_index
        self.batches = []

    def encode_text(self, text):
        return tuple(text.encode())

    def encode_chat(self, messages):
        return self.encode_text(
            "".join(f"<{message['role']}>{message['content']}" for message in messages)
        )

    def decode(self, tokens):
        return bytes(tokens).decode()

    def clear_cache(self):
        pass

    def compute_logits(self, contexts):
        if len(self.batches) == self.interrupt_batch_index:
            raise KeyboardInterrupt
        self.batches.append(contexts)
        logits = np.full((len(contexts), 128), -np.inf, np.float32)
        for context_logits, context in zip(logits, contexts, strict=True):
            # The prompt ends with the question's probability and "A:" until a token is generated.
            if match := re.search(r" (0\.\d+)\nA:\Z", self.decode(context)):
                context_logits[[ord("v"), ord("n")]] = np.log(
                    [float(match[1]), 1 - float(match[1])]
                )
            else:
                context_logits[ord("\n")] = 0
        return logits


def make_questions(question_count, correct_probability=0.5):
    """Return independent questions. `correct_probability` is a scalar or array in (0, 1)."""
    probs = np.broadcast_to(correct_probability, question_count)
    return [Question(f"q{index} {prob}", ("v",), f"q{index}") for index, prob in enumerate(probs)]
