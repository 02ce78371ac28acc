"""Fixtures for all of the package's tests."""

import ctypes
import os
import signal

import pytest
from kernwerk import _native


@pytest.fixture(scope="session")
def gpu():
    """Skips the test without a GPU, or fails it if KERNWERK_REQUIRE_GPU=1."""
    if _native.kw_gpu_count(ctypes.c_size_t()) == _native.KW_OK:
        return
    reason = f"no GPU: {_native.kw_last_error().decode()}"
    if os.environ.get("KERNWERK_REQUIRE_GPU") == "1":
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    """Runs the test on each back end, and asserts that its last job ran there."""
    if request.param == "cuda":
        request.getfixturevalue("gpu")
    yield request.param
    assert _native.kw_last_device().decode().startswith(request.param)


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_raises():
    """A shell starts background jobs with SIGINT ignored, and Python then installs no handler for it."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)
