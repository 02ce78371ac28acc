"""A user's `sample_weight`, as the library takes it."""

from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_array

from ._arrays import from_tensor


def row_weights(sample_weight: Any, count: int) -> NDArray[np.float64] | None:
    """A finite weight for each of `count` rows, or None for none."""
    if sample_weight is None:
        return None
    given = np.full(count, sample_weight) if isinstance(sample_weight, Real) else from_tensor(sample_weight)
    weights: NDArray[np.float64] = check_array(given, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if weights.shape != (count,):
        raise ValueError(f"sample_weight has the shape {weights.shape}, but there are {count} rows")
    if not weights.any():
        raise ValueError("sample_weight is zero for all rows")
    return np.require(weights, requirements=["C", "ALIGNED"])
