"""other_card.py LIBRARY: the mock's memory is on the second of two cards, and jobs on the first refuse it."""

import ctypes as c
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "abi"))
from calls import ROOM, Call, Library

KW_INVALID_ARGUMENT = 1
ARRAYS = {
    "kw_field_write_device": "values",
    "kw_field_read_device": "values",
    "kw_field_directions_device": "degrees",
    "kw_svm_kernel_all_products_device": "products",
}
ROWS = {
    "kw_cluster_fit": ("points", "values"),
    "kw_cluster_nearest": ("points", "values"),
    "kw_cluster_push_rows": ("points", "values"),
    "kw_svm_train": ("rows", "values_f32"),
    "kw_svm_kernel_init": ("rows", "values_f32"),
}


def call_with(library, name, address):
    if name in ARRAYS:
        return Call(library, name, **{ARRAYS[name]: address})
    call = Call(library, name)
    parameter, member = ROWS[name]
    rows = call.output(parameter)
    rows.on_device = 1
    rows.offsets = rows.indices = None
    setattr(rows, member, address)
    return call


def expect_refused(call, message):
    assert call.run() == KW_INVALID_ARGUMENT and message in call.library.last_error(), call.library.last_error()


with tempfile.TemporaryDirectory() as folder:
    library = Library(sys.argv[1], "cuda:0", folder)
    on_second_card = c.c_void_p()
    c.CDLL("libcuda.so.1").cuMemAlloc_v2(c.byref(on_second_card), c.c_size_t(4 * ROOM))
    on_host = (c.c_float * ROOM)()
    for name in [*ARRAYS, *ROWS]:
        expect_refused(call_with(library, name, on_second_card.value), "on cuda:1, but the job is")
        expect_refused(call_with(library, name, c.addressof(on_host)), "is not in a GPU's memory")
        expect_refused(call_with(library, name, on_second_card.value + 4 * (ROOM - 1)), "its allocation has 4 left")
