"""Kernwerk's engines for Python, on an NVIDIA GPU where there is one and on all CPU cores where there is not."""

from . import _native

__version__: str = _native.kw_version().decode()
