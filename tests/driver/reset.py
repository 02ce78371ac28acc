"""reset.py LIBRARY: after the host has reset the mock's context, an old field is refused and a new one is served."""

import ctypes as c
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "abi"))
from calls import Call, Library

KW_DEVICE = 6

with tempfile.TemporaryDirectory() as folder:
    library, driver = Library(sys.argv[1], "cuda", folder), c.CDLL("libcuda.so.1")
    for host_starts_first in [False, True]:
        old = Call(library, "kw_field_sample")
        driver.cuDevicePrimaryCtxReset_v2(0)
        if host_starts_first:
            driver.cuDevicePrimaryCtxRetain(c.byref(c.c_void_p()), 0)
        assert old.run() == KW_DEVICE and "has been reset" in library.last_error(), library.last_error()
        new = Call(library, "kw_field_write").succeed()
        assert old.run() == KW_DEVICE and "has been reset" in library.last_error(), library.last_error()
        old.close()
        new.succeed().close()
