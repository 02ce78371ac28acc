"""Where a job runs, and how Ctrl-C stops it."""

import ctypes
import operator
import threading
from collections.abc import Generator

from . import _native as native

# A kw_progress_fn that leaves its arguments unread, which the calling convention of every platform allows.
_Poll = ctypes.CFUNCTYPE(ctypes.c_bool)


class Run:
    """Gives the `kw_run` of a job, and raises what a signal handler raised during it, such as KeyboardInterrupt.

    with Run(device, n_threads) as run:
        check(native.kw_svm_train(rows, params, run, model))
    """

    def __init__(self, device: str | None = None, n_threads: int | None = None) -> None:
        if not (device is None or isinstance(device, str)):
            raise TypeError(f"device must be None, 'auto', 'cpu', 'cuda' or 'cuda:N', not {device!r}")
        if n_threads is not None and operator.index(n_threads) < 1:
            raise ValueError(f"n_threads must be None or at least 1, not {n_threads}")

        self._options = native.kw_run(device=None if device is None else device.encode(), threads=n_threads or 0)
        self._interruptions: list[BaseException] = []

    def __enter__(self) -> native.kw_run:
        # Signal handlers run on the main thread alone. Other threads need no callback, and so never wait for the GIL.
        if threading.current_thread() is threading.main_thread():
            answers = _go_on_until_interrupted(self._interruptions)
            next(answers)
            self._options.progress = native.kw_progress_fn.from_buffer(_Poll(answers.__next__))
        return self._options

    def __exit__(self, *_: object) -> None:
        if self._interruptions:
            # The library's own error says only that the job was cancelled.
            raise self._interruptions.pop() from None


def _go_on_until_interrupted(interruptions: list[BaseException]) -> Generator[bool, None, None]:
    """The progress callback's answers.

    Python runs a pending signal's handler as soon as it runs any code. In a function, that is before its `try`, and
    ctypes would print the exception and drop it. A generator resumes inside its `try`.
    """
    while True:
        try:
            while True:
                yield not interruptions
        except GeneratorExit:
            return
        except BaseException as interruption:  # noqa: BLE001 (Run raises it again)
            interruptions.append(interruption)
