"""A model file that `kernwerk svm-train --label` has written, or any other language's pipeline for tables."""

import os
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _native as native
from .._errors import check
from .._run import Run
from ._model import Model


class SavedSVM:
    """An SVM for tables, with the steps that prepare their columns. It takes `device` and `n_threads` as `SVC` does."""

    def __init__(
        self, path: str | os.PathLike[str], *, device: str | None = None, n_threads: int | None = None
    ) -> None:
        self._device = device
        self._n_threads = n_threads
        with Run(device, n_threads) as run:
            self._model = Model.from_bytes(Path(path).read_bytes(), run)
        self._class_names = np.array(self._model.class_names())

    def predict(self, table: Any) -> NDArray[Any]:
        """A class name or a number for each row of a data frame, or of the table in a file. Columns go by name."""
        is_path = isinstance(table, (str, os.PathLike))
        text = Path(table).read_bytes() if is_path else table.to_csv(index=False).encode()
        options = native.kw_table_options() if is_path else _options_for_frames()

        parsed = native.kw_table()
        with Run(self._device, self._n_threads) as run:
            check(native.kw_table_from_memory(text, len(text), options, run, parsed))
            labels, notes = self._model.labels_of_table(parsed, run)
        for note in notes.splitlines():
            # Every table has the note on how it was read.
            if ": read with " not in note:
                warnings.warn(note, stacklevel=2)
        return self._class_names.take(labels.astype(np.intp)) if len(self._class_names) else labels


def _options_for_frames() -> native.kw_table_options:
    """Nothing is left to guess about the CSV of a data frame, and no row may be left out."""
    return native.kw_table_options(
        separator=ord(","), decimal_mark=ord("."), header=native.KW_YES, quotes=native.KW_YES, keep_rows=True
    )
