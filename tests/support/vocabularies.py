"""A real model's recorded logits, optionally extended to other models' vocabulary sizes."""

from pathlib import Path

import numpy as np

DATA_DIRECTORY = Path(__file__).parents[2] / "docs" / "assets" / "data"
VOCABULARY_SIZES = (49_152, 50_257, 128_256)
LOGITS_FILE_BY_KIND = {"low_entropy": "australia-en.f32", "high_entropy": "story-en.f32"}


def load_real_logits(logits_kind, size=VOCABULARY_SIZES[0], seed=0):
    """Load a logit vector. Extend it to `size` by resampling its tail, with noise to avoid ties."""
    logits = np.fromfile(DATA_DIRECTORY / LOGITS_FILE_BY_KIND[logits_kind], dtype="<f4")
    rng = np.random.default_rng(seed)
    tail = np.sort(logits)[:-10]  # copying the top tokens would raise the entropy too much
    extra_logits = rng.choice(tail, size - len(logits)) + rng.normal(0, 0.05, size - len(logits))
    return np.concatenate([logits, extra_logits]).astype(np.float32)
