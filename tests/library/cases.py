"""Seeded random logits and sampling settings, for the library's property tests."""

from itertools import product

import numpy as np

TRUNCATION_FLAGS = list(product([True, False], repeat=3))


def generate_cases(case_count=150):
    """Yield logits and settings, with ties and masked tokens. One row in seven is long."""
    rng = np.random.default_rng(1)
    for index in range(case_count):
        row_length = int(rng.integers(510, 2048) if index % 7 == 0 else rng.integers(1, 30))
        logits = rng.normal(0, 3, row_length).round(rng.choice([0, 8]))
        logits[1:][rng.random(row_length - 1) < 0.1] = -np.inf
        # 7 and 8 are coprime, so long rows get every combination of truncations too.
        has_top_k, has_top_p, has_min_p = TRUNCATION_FLAGS[index % 8]
        settings = {
            "temperature": float(10 ** rng.uniform(-0.7, 1.5)),
            "top_k": int(rng.integers(1, rng.choice([5, row_length + 3]))) if has_top_k else None,
            "top_p": float(rng.uniform(0.01, 1)) if has_top_p else None,
            "min_p": float(10 ** rng.uniform(-3, 0)) if has_min_p else None,
        }
        yield logits, settings
