"""Between NumPy's arrays and the library's pointers."""

import ctypes
import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native as native
from ._device_array import is_on_gpu


@functools.cache
def _element_type(dtype: np.dtype[Any]) -> Any:
    return np.ctypeslib.as_ctypes_type(dtype)


def pointer(array: NDArray[Any] | None) -> Any:
    """A typed pointer that keeps `array` alive, or NULL for None. ctypes refuses it where C expects another type."""
    if array is None:
        return None
    if not (array.flags.c_contiguous and array.flags.aligned):
        raise ValueError("the library takes only aligned arrays in C order")
    # A struct keeps alive what its pointers point to, but not the pointers, on which `data_as` would hang the array.
    first = _element_type(array.dtype).from_address(array.ctypes.data)
    first.owner = array
    return ctypes.pointer(first)


def copy_array(source: Any, count: int) -> NDArray[Any]:
    """A copy of the `count` elements at a typed pointer, which may be NULL if there are none."""
    array = np.empty(count, dtype=source._type_)
    ctypes.memmove(array.ctypes.data, source, array.nbytes)
    return array


def take_bytes(source: Any, length: ctypes.c_size_t) -> bytes:
    """A copy of the bytes that a function gave for kw_free. They are then freed."""
    try:
        # string_at takes its length as a C int.
        return (ctypes.c_char * length.value).from_address(ctypes.addressof(source.contents)).raw
    finally:
        native.kw_free(source)


def from_tensor(data: Any) -> Any:
    """A NumPy view of a tensor that offers DLPack, or a copy of one on a GPU. All else is returned as it is."""
    if isinstance(data, np.ndarray) or not hasattr(data, "__dlpack__"):
        return data
    return np.from_dlpack(data, device="cpu") if is_on_gpu(data) else np.from_dlpack(data)
