"""Turns arrays and data frames into the library's tables. Text goes in as codes, so that none is read as a number."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils.validation import validate_data

from . import _native as native
from ._arrays import from_tensor
from ._errors import check

# For each column of text, by its index, the code of each value in the training rows.
Codes = dict[int, dict[Any, int]]
UNSEEN_CODE = -1


def read_cells(estimator: Any, X: Any, *, reset: bool) -> NDArray[Any]:
    """X as a dense array, of objects unless all its columns have numeric types. `reset` is that of `validate_data`."""
    X = from_tensor(X)
    is_numeric = all(getattr(dtype, "kind", "O") in "biufc" for dtype in _column_types(X))
    dtype = np.float64 if is_numeric else object
    cells = validate_data(estimator, X, reset=reset, dtype=dtype, accept_sparse=True, ensure_all_finite=False)
    if sparse.issparse(cells):
        return np.asarray(cells.toarray())
    if not is_numeric and hasattr(X, "isna"):
        # pandas has missing values of its own.
        return np.where(X.isna(), np.nan, cells)
    return np.asarray(cells)


def learn_codes(X: Any, cells: NDArray[Any]) -> Codes:
    """Codes for the columns that hold strings, or that the data frame X declares as categories."""
    if cells.dtype != object:
        return {}
    declared = {index for index, dtype in enumerate(_column_types(X)) if str(dtype) == "category"}
    codes = {}
    for index, column in enumerate(cells.T):
        if index in declared or any(issubclass(kind, str) for kind in set(map(type, column))):
            values = [value for value in dict.fromkeys(column) if not _is_missing(value)]
            codes[index] = {value: code for code, value in enumerate(values)}
    return codes


def make_table(cells: NDArray[Any], codes: Codes, classes: NDArray[Any] | None, run: native.kw_run) -> native.kw_table:
    """A table of `cells`, with the `classes` in a last column."""
    columns = [_encode(column, codes.get(index), index) for index, column in enumerate(cells.T)]
    if classes is not None:
        columns.append(classes)
    file = io.BytesIO()
    np.save(file, np.column_stack(columns))
    npy = file.getvalue()

    text_columns = ",".join(str(index + 1) for index in codes)
    options = native.kw_table_options(text_columns=text_columns.encode() or None)
    table = native.kw_table()
    check(native.kw_table_from_memory(npy, len(npy), options, run, table))
    return table


def _column_types(X: Any) -> list[Any]:
    if hasattr(X, "columns"):
        return list(getattr(X, "dtypes", [None]))
    return [getattr(X, "dtype", None)]


def _is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, float) and np.isnan(value))


def _encode(column: NDArray[Any], codes: dict[Any, int] | None, index: int) -> NDArray[np.float64]:
    """Numbers, with NaN for a missing value."""
    if codes is not None:
        values = column.tolist()
        number_of = {value: np.nan if _is_missing(value) else codes.get(value, UNSEEN_CODE) for value in set(values)}
        return np.fromiter(map(number_of.__getitem__, values), np.float64, len(values))
    try:
        numbers = column.astype(np.float64, copy=False)
    except ValueError as error:
        raise ValueError(f"column {index} of X held numbers in the training rows: {error}") from error
    if np.isinf(numbers).any():
        raise ValueError(f"column {index} of X holds infinity")
    return numbers
