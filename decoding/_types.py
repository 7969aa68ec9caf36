"""Type aliases. The last axis of an array of logits or probabilities is always the vocabulary."""

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating]
type Logits = NDArray[np.float64]
type Probs = NDArray[np.float64]
type Indices = NDArray[np.intp]

# True for each token that a truncation keeps.
type Mask = NDArray[np.bool]

# One random number in [0, 1), or an array with one for each draw.
type UniformVariates = float | NDArray[np.float64]

type Size = int | tuple[int, ...] | None
type Seed = int | np.random.Generator | None
