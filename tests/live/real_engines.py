"""Calls the samplers of transformers, llama.cpp and mlx-lm directly on logits.

Each `run_*` function returns the processed logits, with -inf for each removed token.
"""

import ctypes
from functools import cache
from unittest import mock

import llama_cpp
import mlx.core as mx
import numpy as np
import torch
import transformers
from mlx_lm import sample_utils

TOKEN_DATA_DTYPE = np.dtype([("id", np.int32), ("logit", np.float32), ("p", np.float32)])


@cache
def _create_minimal_model():
    config = transformers.GPT2Config(n_layer=1, n_embd=4, n_head=1)
    return transformers.GPT2LMHeadModel(config)


def build_transformers_processors(**settings):
    """Build the processor list as `generate` does, so that transformers decides the order."""
    config = transformers.GenerationConfig(do_sample=True, **settings)
    return _create_minimal_model()._get_logits_processor(
        config, input_ids_seq_length=1, device="cpu"
    )


def run_transformers(logits, **settings):
    processors = build_transformers_processors(**settings)
    return processors(None, torch.from_numpy(logits)[None])[0].numpy()


class LlamaChain:
    """A llama.cpp sampler chain. The default `order` is the one in llama.cpp's common.h."""

    def __init__(self, logits, settings, order=("top_k", "top_p", "min_p", "temperature")):
        constructors = {
            "temperature": llama_cpp.llama_sampler_init_temp,
            "top_k": llama_cpp.llama_sampler_init_top_k,
            "top_p": lambda p: llama_cpp.llama_sampler_init_top_p(p, 0),
            "min_p": lambda p: llama_cpp.llama_sampler_init_min_p(p, 0),
            "seed": llama_cpp.llama_sampler_init_dist,
        }
        options = llama_cpp.llama_sampler_chain_default_params()
        self.chain = llama_cpp.llama_sampler_chain_init(options)
        for step in order:
            if settings.get(step) is not None:
                llama_cpp.llama_sampler_chain_add(self.chain, constructors[step](settings[step]))
        self.initial_candidates = np.zeros(len(logits), TOKEN_DATA_DTYPE)
        self.initial_candidates["id"] = np.arange(len(logits))
        self.initial_candidates["logit"] = logits
        self.candidates = self.initial_candidates.copy()
        self.reset()

    def reset(self):
        """Restore the candidates, which `apply` modifies in place."""
        self.candidates.view(np.uint8)[:] = self.initial_candidates.view(np.uint8)
        data_pointer = self.candidates.ctypes.data_as(llama_cpp.llama_token_data_p)
        self.token_data_array = llama_cpp.llama_token_data_array(
            data_pointer, len(self.initial_candidates), -1, False
        )
        self.token_data_array_pointer = ctypes.byref(self.token_data_array)

    def apply(self):
        llama_cpp.llama_sampler_apply(self.chain, self.token_data_array_pointer)

    def close(self):
        llama_cpp.llama_sampler_free(self.chain)


def run_llama(logits, **settings):
    chain = LlamaChain(logits, settings)
    chain.apply()
    chain.close()
    kept_candidates = chain.candidates[: chain.token_data_array.size]
    output_logits = np.full_like(logits, -np.inf)
    output_logits[kept_candidates["id"]] = kept_candidates["logit"]
    return output_logits


def run_llama_penalties(logits, previous_token_ids, repetition, frequency, presence):
    chain = LlamaChain(logits, {})
    penalty_sampler = llama_cpp.llama_sampler_init_penalties(
        len(logits), len(previous_token_ids), repetition, frequency, presence
    )
    llama_cpp.llama_sampler_chain_add(chain.chain, penalty_sampler)
    for token_id in previous_token_ids:
        llama_cpp.llama_sampler_accept(chain.chain, token_id)
    chain.apply()
    chain.close()
    return chain.candidates["logit"]


def build_mlx_sampler(temperature=1.0, top_k=None, top_p=None, min_p=None):
    return sample_utils.make_sampler(temperature, top_p or 0.0, min_p or 0.0, top_k=top_k or 0)


def _scale_logits(logits, temperature):
    return logits * (1 / temperature)


def run_mlx(logits, **settings):
    batch = mx.array(logits)[None]
    logprobs = batch - mx.logsumexp(batch, keepdims=True)  # as mlx-lm's `generate_step` does
    # Patch out the sampler's last step, the random draw, so that it returns the scaled logits.
    with mock.patch.object(sample_utils, "categorical_sampling", _scale_logits):
        return np.array(build_mlx_sampler(**settings)(logprobs))[0]


ENGINE_RUNNERS = {"transformers": run_transformers, "llama.cpp": run_llama, "mlx-lm": run_mlx}
PACKAGE_NAME_BY_ENGINE = {
    "transformers": "transformers",
    "llama.cpp": "llama-cpp-python",
    "mlx-lm": "mlx-lm",
}
