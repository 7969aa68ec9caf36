"""A transformers model, as a function from contexts to next-token logits."""

import hashlib
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from decoding.protocol.backends.local import MAX_CONTEXT_TOKENS, TokenIds
from decoding.protocol.errors import ProtocolError

PROBE_PADDING_SLOT_COUNT = 2100  # must exceed 2048, some architectures' maximum position


class Transformer:
    """Runs each distinct prefix through the model once, however many contexts share it.

    The contexts form a prefix tree. Each node has a slot (an index) in one key-value cache, and the
    attention mask restricts each node to its ancestors. So one forward pass extends every branch,
    and nothing is copied when a branch forks. If the architecture does not support this, each
    context runs in full, without a cache.
    """

    def __init__(self, name: str, revision: str | None = None) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            config_path = transformers.utils.cached_file(name, "config.json", revision=revision)
            load_options = {"revision": revision, "trust_remote_code": False}
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(name, **load_options)
            self.hf_model = transformers.AutoModelForCausalLM.from_pretrained(
                name, dtype=torch.float32, **load_options
            )
            self.supports_prefix_cache = self._probe_prefix_cache_support()
        except Exception as error:  # Hubs, directories and architectures raise different types.
            cause = str(error).strip().partition("\n")[0]
            if isinstance(error, OSError) and not Path(name).is_dir():
                cause = f"it is not a directory, and the Hugging Face download failed ({cause})"
            raise ProtocolError(f"cannot use the model {name!r}: {cause}") from error
        directory = Path(config_path).parent
        self.metadata = {
            "model": name,
            "revision": _hash_directory(directory) if Path(name).is_dir() else directory.name,
            "versions": {name: version(name) for name in ("torch", "transformers", "numpy")},
        }
        # The custom attention mask replaces the sliding-window mask, so the logits are correct only
        # for contexts that fit in the window.
        limit_keys = ("max_position_embeddings", "sliding_window")
        limits = [getattr(self.hf_model.config.get_text_config(), key, None) for key in limit_keys]
        self.max_context_tokens: int = min(filter(None, [MAX_CONTEXT_TOKENS, *limits]))
        token_texts = self.tokenizer.batch_decode([[token] for token in range(len(self.tokenizer))])
        eos_ids = np.ravel([self.hf_model.generation_config.eos_token_id]).tolist()
        newline_ids = [token for token, text in enumerate(token_texts) if "\n" in text]
        self.eos_token_ids: set[int] = {*eos_ids, self.tokenizer.eos_token_id} - {None}
        self.line_end_token_ids = self.eos_token_ids.union(newline_ids)

    def encode_text(self, text: str) -> TokenIds:
        return tuple(self.tokenizer.encode(text))

    def encode_chat(self, messages: list[dict[str, str]]) -> TokenIds:
        if not self.tokenizer.chat_template:
            raise ProtocolError("the model has no chat template: omit --chat and --system")
        try:
            text = self.tokenizer.apply_chat_template(
                messages, add_generation_prompt=True, tokenize=False
            )
        except Exception as error:  # A template can raise any type.
            raise ProtocolError(
                f"the model's chat template rejects these messages: {error}"
            ) from error
        return tuple(self.tokenizer.encode(text, add_special_tokens=False))

    def decode(self, tokens: Sequence[int]) -> str:
        return str(self.tokenizer.decode(list(tokens), skip_special_tokens=True))

    def clear_cache(self) -> None:
        self.cache = transformers.DynamicCache()
        self.slots: dict[tuple[int, int], int] = {}  # (the parent's slot, token) -> slot

    def compute_logits(self, contexts: Sequence[TokenIds]) -> NDArray[np.float32]:
        """Return one row of next-token logits per context."""
        if self.supports_prefix_cache:
            return self._compute_cached_logits(contexts)
        return np.array([self._compute_uncached_logits(context) for context in contexts])

    def _compute_uncached_logits(self, context: TokenIds) -> NDArray[np.float32]:
        with torch.inference_mode():
            return np.asarray(self.hf_model(torch.tensor([context])).logits[0, -1].clone())

    def _compute_cached_logits(self, contexts: Sequence[TokenIds]) -> NDArray[np.float32]:
        """Run one forward pass over the tokens that the cache lacks."""
        cached_length = self.cache.get_seq_length()
        new_tokens: list[int] = []
        paths: list[list[int]] = []  # for each new token, the slots from the root to that token
        last_token_indices = []
        for context in contexts:
            path = [-1]  # -1 is the parent slot of a first token.
            for position, token in enumerate(context, start=1):
                slot = self.slots.get((path[-1], token))
                # The cache stores no logits, so a context's last token is always recomputed.
                if slot is None or (position == len(context) and slot < cached_length):
                    slot = self.slots[path[-1], token] = cached_length + len(new_tokens)
                    new_tokens.append(token)
                    paths.append([*path[1:], slot])
                path.append(slot)
            last_token_indices.append(path[-1] - cached_length)
        mask = np.full(
            (len(new_tokens), cached_length + len(new_tokens)), np.finfo(np.float32).min, np.float32
        )
        for row, path in zip(mask, paths, strict=True):
            row[path] = 0
        with torch.inference_mode():
            output = self.hf_model(
                input_ids=torch.tensor([new_tokens]),
                position_ids=torch.tensor([[len(path) - 1 for path in paths]]),
                attention_mask=torch.from_numpy(mask)[None, None],
                cache=self.cache,
                use_cache=True,
                logits_to_keep=torch.tensor(last_token_indices),
            )
        return np.asarray(output.logits[0])

    def _probe_prefix_cache_support(self) -> bool:
        """Return whether the model uses the supplied mask and positions, not slot indices."""
        # Use ordinary text: the lowest ids are special tokens, whose embeddings are too similar to
        # reveal attention across contexts.
        first_context, second_context = (
            self.encode_text("The sea is deep and blue"),
            self.encode_text("The cat sat on a mat"),
        )
        expected_logits = self._compute_uncached_logits(second_context)
        try:
            self.clear_cache()
            self._compute_cached_logits([first_context[:-1], second_context[:-1]])
            # Pad the cache, since in a run thousands of slots can separate a token from its parent.
            # GPT-Neo's local attention, for example, covers only the last 256 slots.
            for layer_index, layer_cache in enumerate(self.cache.layers):
                padding = (
                    tensor[..., :1, :].expand(-1, -1, PROBE_PADDING_SLOT_COUNT, -1)
                    for tensor in (layer_cache.keys, layer_cache.values)
                )
                self.cache.update(*padding, layer_index)
            actual_logits = self._compute_cached_logits([first_context, second_context])[1]
        except Exception:  # Each architecture without such a cache raises a different type.
            return False
        finally:
            self.clear_cache()
        return bool(
            np.allclose(actual_logits, expected_logits, rtol=0, atol=2e-4 * np.ptp(expected_logits))
        )


def _hash_directory(directory: Path) -> str:
    """Return the hash of the files in `directory`, which is used as a local model's revision."""
    digest = hashlib.sha256()
    for path in sorted(filter(Path.is_file, directory.iterdir())):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
