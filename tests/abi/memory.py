"""memory.py LIBRARY [GROWTH] [PATTERN]: calls every export on large input, under a rising cap on the address space.

Each call must end with its result or with KW_OUT_OF_MEMORY. The cap grows by the factor GROWTH until it succeeds.
"""

import array
import ctypes as c
import functools
import itertools
import mmap
import os
import random
import re
import resource
import signal
import struct
import sys
import tempfile
from pathlib import Path

from calls import LAYOUTS, NUMBERS, SCALARS, Call, Library, signature, takes_device_memory
from header import CALLBACKS, FUNCTIONS

KW_OUT_OF_MEMORY = 4
SUCCEEDED, REFUSED, FAILED = range(3)
M_MMAP_THRESHOLD, M_ARENA_MAX = -3, -8
# What the library asks of its host for allocations that cannot report failure.
HEADROOM = 2 << 20
OUTPUT_ELEMENTS = 1 << 24
FEW = {
    "kw_field_step_all": {"count": 8},
    "kw_svm_kernel_all_products": {"count": 2},
    "kw_nqueens_list": {"n": 8},
}
PATTERN_LENGTH = 4999
# These calls compare every row with every centre or training row, so equally many of both would take minutes.
MAX_CENTRES = 20_000
MAX_TEST_ROWS = 100_000


def shape(exports, rows, dim, classes=2, **numbers):
    """Sizes, and a pattern for the exports that they put to the test."""
    sizes = {
        **dict.fromkeys("rows count num chunksize centersize capacity".split(), rows),
        **dict.fromkeys("dim columns item_count".split(), dim),
        "class_count": classes,
        "width": 1500,
        "height": 1000,
        "n": 16,
        "steps": 1,
        "most_passes": 1,
        "max_iterations": 20,
        "probability": 0,
    }
    return exports, type("Shape", (LargeCall,), {"numbers": NUMBERS | sizes | numbers})


@functools.cache
def elements(name, base, rows, dim, classes):
    draw = random.Random(1)
    noise = [draw.random() for _ in range(PATTERN_LENGTH)]
    if name == "offsets":
        values = range(0, (rows + 1) * dim, dim)
    elif name == "is_center":
        values = [1] + [0] * rows
    else:
        pattern, count = {
            **dict.fromkeys("points values values_f32 amounts coord".split(), (noise, max(rows * dim, 1500 * 1000))),
            **dict.fromkeys("xs ys classes labels class_weight_labels".split(), (range(classes), rows)),
            **dict.fromkeys("weights class_weights coefficients rows numcenters".split(), ([1], rows)),
            **dict.fromkeys("cs gammas".split(), ([1, 2], 2)),
            "tolerance": ([0.25], 1),
            "decisions": (noise, rows * classes * (classes - 1) // 2),
            "lengths": ([dim], rows),
            "indices": (range(1, dim + 1), rows * dim),
        }[name]
        values = itertools.islice(itertools.cycle(pattern), count)
    return array.array(SCALARS[base]._type_.replace("?", "B"), values).tobytes()


@functools.cache
def items(count):
    """Pointers to texts, of which there are a quarter as many different ones."""
    texts = c.create_string_buffer(b"".join(b"%07d\0" % number for number in range(count // 4 + 1)))
    draw = random.Random(1)
    return texts, array.array("Q", (c.addressof(texts) + 8 * draw.randrange(count // 4 + 1) for _ in range(count)))


class LargeCall(Call):
    content = random.Random(1).randbytes(4 << 20)

    def __init__(self, library, name, **given):
        self.rows, self.dim = self.numbers["rows"], self.numbers["dim"]
        if name.startswith("kw_svm_evaluator_predict") and not self.numbers["probability"]:
            given["probabilities"] = None
        if name == "kw_lac_predict":
            given["rows"] = min(self.rows, MAX_TEST_ROWS)
        super().__init__(library, name, **FEW.get(name, {}) | given)

    def array(self, slot):
        is_input = slot.constant or slot.name in ("coord", "is_center", "numcenters")
        if not is_input:
            room = mmap.mmap(-1, 8 * OUTPUT_ELEMENTS, flags=mmap.MAP_PRIVATE)
            return self.keep((SCALARS[slot.base] * OUTPUT_ELEMENTS).from_buffer(room))
        values = elements(slot.name, slot.base, self.rows, self.dim, self.numbers["class_count"])
        return self.keep(c.create_string_buffer(values))

    def pointers(self, slot):
        if slot.name == "items":
            return items(self.rows * self.dim)[1].buffer_info()[0]
        return super().pointers(slot)

    def string(self, name):
        if self.name == "kw_svm_data_read":
            line = "1" + "".join(f" {self.dim - at}:1" for at in range(self.dim)) + "\n\n"
            (self.library.folder / "rows").write_text(line * self.rows)
        elif self.name.startswith("kw_blocks"):
            (self.library.folder / "rows").write_bytes(self.content)
        return super().string(name)

    def struct(self, slot):
        # Without starting centres, a fit takes all its steps.
        if slot.name == "start":
            return None
        if (self.name, slot.name) == ("kw_cluster_nearest", "centres"):
            address = super().struct(slot)
            self.kept[address][0].rows = min(self.rows, MAX_CENTRES)
            return address
        if slot.name != "p":
            return super().struct(slot)
        first = self.keep(c.create_string_buffer(self.coordinates()))
        layout = struct.Struct("fPqf0q")
        assert layout.size == c.sizeof(LAYOUTS["kw_point"])
        points = (layout.pack(1, first + 4 * self.dim * row, 0, 1) for row in range(self.rows))
        return self.keep(c.create_string_buffer(b"".join(points)))

    def coordinates(self):
        return elements("coord", "float", self.rows, self.dim, 0)

    def callback(self, kind):
        coordinates = self.coordinates()
        content = self.keep(c.create_string_buffer(self.content))

        def read(user, target, dim, most):
            c.memmove(target, coordinates, 4 * self.rows * dim)
            return self.rows

        def fetch(user, path, offset, room, length):
            c.memmove(room, content + offset, length)
            return length

        bodies = {"kw_point_stream_read": read, "kw_fetch_fn": fetch}
        if kind in bodies:
            return self.keep(signature(CALLBACKS[kind])(bodies[kind]))
        return None if kind == "kw_progress_fn" else super().callback(kind)


CLUSTERING = "kw_cluster|[sS]tream[cC]luster|localSearch|pgain"
WITHOUT_CLASSES = "kw_svm_(evaluator|model_(?!report|encode|class_scores|.*names))"
SHAPES = {
    "many rows": shape("", 400_000, 2, min_support=0.001),
    "long rows": shape(f"kw_svm|kw_lac|{CLUSTERING}", 24, 60_000, max_items=1, most=100_000, summary_size=8),
    "many classes": shape("kw_lac", 3000, 4, classes=3000),
    "many pairs": shape("kw_svm_(train|cross|grid|evaluator|model)", 1200, 4, classes=100),
    "linear": shape("kw_svm_(train$|cross|evaluator_predict$)", 100_000, 4, kernel=0),
    "linear pairs": shape("kw_svm_(train$|evaluator_(init|predict)$)", 240, 2000, classes=12, kernel=0),
    "probabilities": shape("kw_svm_(train$|cross|evaluator_predict)", 200_000, 2, probability=1),
    "regression": shape("kw_svm_(train$|cross)", 200_000, 2, task=3, probability=1),
    "one class": shape("kw_svm_(train$|cross)", 400_000, 2, task=2, nu=0.001, probability=1),
    "many vectors": shape(WITHOUT_CLASSES, 300_000, 2, task=2, nu=1, kernel=0, probability=0),
    "many centres": shape(CLUSTERING, 20_000, 16, k=200, k_max=220, kmin=100, kmax=200),
}


def address_space():
    return int(Path("/proc/self/statm").read_text().split()[0]) * mmap.PAGESIZE


def outcome_under(cap, call):
    """Makes the call in a child, and returns the child's exit code."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    signal.alarm(120)
    if not call.name.startswith("kw_"):
        # The original entry points report each failure there.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    resource.setrlimit(resource.RLIMIT_AS, (address_space() + cap, resource.RLIM_INFINITY))
    status = call.run()
    resource.setrlimit(resource.RLIMIT_AS, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
    message = call.library.last_error()
    if FUNCTIONS[call.name].result.base != "kw_status":
        status = KW_OUT_OF_MEMORY if "memory" in message else len(message)
    if status not in (0, KW_OUT_OF_MEMORY):
        print(message, flush=True)
    os._exit({0: SUCCEEDED, KW_OUT_OF_MEMORY: REFUSED}.get(status, FAILED))


def sweep(call, growth):
    """The caps under which the call was refused, and the faults."""
    cap, refusals, faults = HEADROOM, 0, []
    while (outcome := outcome_under(cap, call)) != SUCCEEDED and len(faults) < 3:
        refusals += outcome == REFUSED
        if outcome != REFUSED:
            faults.append(f"{signal.Signals(-outcome).name if outcome < 0 else 'another error'} under {cap >> 10} KiB")
        cap = int(cap * growth)
        assert cap < 4 << 30, f"{call.name} never succeeds"
    return refusals, faults


def takes_input(name):
    """All but those that only free, count or name something, or need a GPU."""
    is_left_out = re.search("_free$|^kw_gpu|^kw_blocks_unreadable$", name) or takes_device_memory(name)
    return FUNCTIONS[name].parameters and not is_left_out


def main(path, growth="1.4", pattern=""):
    os.environ["KERNWERK_DEVICE"] = "cpu"
    # Otherwise the allocator keeps address space in reserve, which hides the cap.
    c.CDLL(None).mallopt(M_ARENA_MAX, 1)
    c.CDLL(None).mallopt(M_MMAP_THRESHOLD, 128 << 10)
    swept, refusals, faults = set(), 0, []
    with tempfile.TemporaryDirectory() as folder:
        library = Library(path, "cpu", folder)
        for (title, (exports, make_call)), name in itertools.product(SHAPES.items(), filter(takes_input, FUNCTIONS)):
            if re.search(exports, name) and re.search(pattern, f"{name}, {title}"):
                call = make_call(library, name)
                c.CDLL(None).malloc_trim(0)
                refused, found = sweep(call, float(growth))
                call.close()
                swept.add(name)
                refusals += refused
                faults += found
                for fault in found:
                    print(f"FAILED {name}, {title}: {fault}", flush=True)
    print(f"memory: {len(swept)} exports, {refusals} refusals, {len(faults)} failed")
    return bool(faults) or refusals == 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
