"""Long calls leave the GIL to other threads, and stop for a signal."""

import signal
import threading
from contextlib import contextmanager

import kernwerk
import numpy as np
import pytest
from sklearn.exceptions import NotFittedError

pytestmark = pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")

RANDOM = np.random.RandomState(0)
X = RANDOM.normal(size=(20_000, 4))
NOISE = RANDOM.randint(2, size=len(X))
# Training has begun by then.
DELAY_SECONDS = 0.2


def endless_svc(device):
    """Separating noise almost without error takes hours."""
    return kernwerk.SVC(C=1e9, tol=1e-9, device=device)


@contextmanager
def signal_soon(number):
    """A Python thread sends it, which it can do only while the GIL is free."""
    timer = threading.Timer(DELAY_SECONDS, signal.raise_signal, [number])
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


@contextmanager
def handling(number, handler):
    previous = signal.signal(number, handler)
    try:
        yield
    finally:
        signal.signal(number, previous)


def test_ctrl_c_stops_training(device):
    model = endless_svc(device)
    with (
        handling(signal.SIGINT, signal.default_int_handler),
        pytest.raises(KeyboardInterrupt) as raised,
        signal_soon(signal.SIGINT),
    ):
        model.fit(X, NOISE)
    assert "_go_on_until_interrupted" in [entry.name for entry in raised.traceback]
    with pytest.raises(NotFittedError):
        model.predict(X)
    assert model.set_params(C=1, tol=1e-3).fit(X[:100], X[:100, 0] > 0).score(X, X[:, 0] > 0) > 0.9


def test_a_handler_decides_whether_the_job_goes_on(device):
    calls = []

    def raise_at_the_third_call(number, frame):
        calls.append(number)
        if len(calls) == 3:
            raise TimeoutError("enough")
        threading.Timer(DELAY_SECONDS / 4, signal.raise_signal, [number]).start()

    with (
        handling(signal.SIGTERM, raise_at_the_third_call),
        pytest.raises(TimeoutError, match="enough"),
        signal_soon(signal.SIGTERM),
    ):
        endless_svc(device).fit(X, NOISE)
    assert len(calls) == 3
