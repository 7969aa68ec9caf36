"""Creates a llama.cpp context with preset logits, for timing `llama_sampler_sample`."""

import logging
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import gguf
import llama_cpp
import numpy as np

HIDDEN_SIZE = 8

# Loading a model logs about a hundred lines, which would obscure the benchmark's output.
logging.getLogger("llama-cpp-python").setLevel(logging.CRITICAL)


def write_placeholder_model(path, vocabulary_size):
    """Write a one-layer Llama with zero weights. Only its vocabulary size affects sampling."""
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_tokenizer_model("none")
    writer.add_vocab_size(vocabulary_size)
    writer.add_context_length(8)
    writer.add_block_count(1)
    writer.add_head_count(1)
    writer.add_embedding_length(HIDDEN_SIZE)
    writer.add_feed_forward_length(HIDDEN_SIZE)
    writer.add_layer_norm_rms_eps(1e-5)

    shapes = {"token_embd": (vocabulary_size, HIDDEN_SIZE), "output_norm": HIDDEN_SIZE}
    for name in ("attn_norm", "ffn_norm"):
        shapes[f"blk.0.{name}"] = HIDDEN_SIZE
    for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
        shapes[f"blk.0.{name}"] = (HIDDEN_SIZE, HIDDEN_SIZE)
    for name, shape in shapes.items():
        writer.add_tensor(f"{name}.weight", np.zeros(shape, dtype=np.float32))

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@contextmanager
def open_context(logits):
    """Decode one token with a placeholder model, and overwrite its output with `logits`."""
    llama_cpp.llama_backend_init()
    with TemporaryDirectory() as directory:
        path = Path(directory, "placeholder.gguf")
        write_placeholder_model(path, len(logits))
        model_params = llama_cpp.llama_model_default_params()
        model = llama_cpp.llama_model_load_from_file(bytes(path), model_params)
        assert model, f"llama.cpp cannot load {path}"
        context_params = llama_cpp.llama_context_default_params()
        context_params.n_threads = context_params.n_threads_batch = 1
        context = llama_cpp.llama_init_from_model(model, context_params)

        token_ids = (llama_cpp.llama_token * 1)(0)
        status = llama_cpp.llama_decode(context, llama_cpp.llama_batch_get_one(token_ids, 1))
        assert status == 0, f"llama_decode returned {status}"
        logits_pointer = llama_cpp.llama_get_logits_ith(context, -1)
        np.ctypeslib.as_array(logits_pointer, logits.shape)[:] = logits
        try:
            yield context
        finally:
            llama_cpp.llama_free(context)
            llama_cpp.llama_model_free(model)
