"""Loads libkernwerk, and holds the base classes of the generated declarations in `_native`."""

import ctypes
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

PATH_VARIABLE = "KERNWERK_LIBRARY"
FILE_NAME = "libkernwerk.dll" if sys.platform == "win32" else "libkernwerk.so"


class Library:
    """The file that KERNWERK_LIBRARY names, or else the package's copy. Its functions run without the GIL."""

    def __init__(self, abi_version: int) -> None:
        self.path = Path(os.environ.get(PATH_VARIABLE) or Path(__file__).with_name(FILE_NAME)).absolute()
        try:
            self._exports = ctypes.CDLL(str(self.path))
        except OSError as error:
            raise self._unusable(str(error)) from error

        found_version = self.function("kw_abi_version", ctypes.c_uint32)()
        if found_version != abi_version:
            raise self._unusable(f"it has ABI version {found_version}, and this package needs {abi_version}")

    def function(self, name: str, result: Any, *parameters: Any) -> Callable[..., Any]:
        try:
            function = self._exports[name]
        except AttributeError as error:
            raise self._unusable(f"it lacks {name}, so it is older than this package") from error
        function.restype = result
        function.argtypes = parameters
        return function

    def releaser(self, name: str) -> Callable[..., Any]:
        """A handle's kw_*_free."""
        return self.function(name, None, ctypes.c_void_p)

    def _unusable(self, cause: str) -> ImportError:
        return ImportError(
            f"Kernwerk cannot use {self.path}: {cause}; install the wheel for this platform, "
            f"or set {PATH_VARIABLE} to the path of this release's {FILE_NAME}"
        )


class Handle(ctypes.c_void_p):
    """Owns an object of the library, and frees it with the last reference, so never during a call that uses it.

    It starts as NULL. Pass it as the out-parameter of the function that makes the object.
    """

    release: ClassVar[Callable[..., Any]]

    def __del__(self) -> None:
        type(self).release(self)


class Struct(ctypes.Structure):
    """A struct of zeros. Without a `__dict__`, a misspelt field is an error."""

    __slots__ = ()


class SizedStruct(Struct):
    """A struct that starts with its size, which is set here."""

    __slots__ = ()

    def __init__(self, **fields: Any) -> None:
        super().__init__(ctypes.sizeof(self), **fields)
