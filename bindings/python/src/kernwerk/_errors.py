"""The library's status codes as Python's exceptions."""

from . import _native as native

# Every other status, including those that later releases add, is a RuntimeError.
_EXCEPTIONS: dict[int, type[Exception]] = {
    native.KW_INVALID_ARGUMENT: ValueError,
    native.KW_INVALID_DATA: ValueError,
    native.KW_LIMIT: ValueError,
    native.KW_IO: OSError,
    native.KW_OUT_OF_MEMORY: MemoryError,
}


def check(status: int) -> None:
    """Raises the failure of the call that this thread has just made."""
    if status != native.KW_OK:
        message = native.kw_last_error().decode(errors="replace")
        raise _EXCEPTIONS.get(status, RuntimeError)(message)
