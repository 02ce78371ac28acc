"""The N-Queens count."""

import ctypes
from numbers import Integral

import numpy as np
from sklearn.utils import check_scalar

from . import _native as native
from ._errors import check
from ._run import Run


def count_queens(n: int, *, distinct: bool = False, device: str | None = None, n_threads: int | None = None) -> int:
    """The number of ways to place n queens, from 1 to 28, on an n x n board so that none attacks another.

    With `distinct`, solutions that are rotations or reflections of each other count as one.
    """
    # ctypes would wrap what does not fit.
    check_scalar(n, "n", Integral, min_val=1, max_val=np.iinfo(np.uint32).max)
    count = ctypes.c_uint64()
    with Run(device, n_threads) as run:
        check(native.kw_nqueens_count(n, native.kw_nqueens_options(distinct=bool(distinct)), run, count))
    return count.value
