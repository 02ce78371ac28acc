"""Arrays on a GPU, which PyTorch, CuPy and JAX lend through DLPack."""

import ctypes
from typing import Any

import numpy as np

# DLPack's DLDeviceType for device memory and for managed memory, and its DLDataTypeCode for IEEE 754's floats.
CUDA_DEVICE_TYPES = (2, 13)
FLOAT_CODE = 2
# The lender orders its work before this stream, for which the library's default `stream` of NULL stands.
LEGACY_DEFAULT_STREAM = 1

_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class _DLTensor(ctypes.Structure):
    """The start of a DLManagedTensor."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )

    def is_matrix_in_c_order(self) -> bool:
        if self.ndim != 2:
            return False
        rows, columns = self.shape[:2]
        # The stride of an axis of length 1 may be anything.
        return not self.strides or (
            (rows == 1 or self.strides[0] == columns) and (columns == 1 or self.strides[1] == 1)
        )


def is_on_gpu(data: Any) -> bool:
    return hasattr(data, "__dlpack_device__") and data.__dlpack_device__()[0] in CUDA_DEVICE_TYPES


class DeviceMatrix:
    """A borrowed matrix of floats in C order."""

    def __init__(self, capsule: Any, tensor: _DLTensor) -> None:
        # A capsule that is never consumed gives the memory back when it is collected.
        self._capsule = capsule
        self._address: int = tensor.data + tensor.byte_offset
        self.shape: tuple[int, int] = (tensor.shape[0], tensor.shape[1])
        self.dtype = np.dtype(f"float{tensor.bits}")

    @classmethod
    def borrow(cls, data: Any, *, bits: tuple[int, ...]) -> "DeviceMatrix | None":
        """None unless `data` is such a matrix on a GPU, is not empty, and has floats of one of these sizes."""
        if not is_on_gpu(data):
            return None
        capsule = data.__dlpack__(stream=LEGACY_DEFAULT_STREAM)
        tensor = _DLTensor.from_address(_capsule_pointer(capsule, b"dltensor"))
        has_floats = tensor.code == FLOAT_CODE and tensor.bits in bits and tensor.lanes == 1
        if has_floats and tensor.is_matrix_in_c_order() and 0 not in tensor.shape[:2]:
            return cls(capsule, tensor)
        return None

    def pointer(self, element_type: Any) -> Any:
        """A typed pointer that keeps the matrix borrowed. The host cannot read through it."""
        first = element_type.from_address(self._address)
        first.owner = self
        return ctypes.pointer(first)
