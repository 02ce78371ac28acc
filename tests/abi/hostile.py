"""hostile.py LIBRARY DEVICE: calls every export well, and then with one argument or field spoilt at a time.

No call may crash, hang or report an internal error, and a failure must have a message. What is out of range must fail,
unless it is listed here.
"""

import math
import mmap
import os
import shutil
import signal
import sys
import tempfile
import time

from calls import Call, Library, takes_device_memory
from header import CALLBACKS, FUNCTIONS

KW_NO_DEVICE, KW_INTERNAL = 5, 9

# Each entry is a name that holds everywhere, or FUNCTION.name, or STRUCT.name.
MAY_BE_NULL = """
    run user pattern weights title checkpoint devices progress device failed
    kw_cluster_rows.stream kw_svm_rows.stream
    kw_blocks_count.files kw_blocks_count.unreadable kw_blocks_update.fetched
    kw_cluster_centres.centres kw_cluster_centres.representatives kw_cluster_centres.cost kw_cluster_assign.distances
    kw_cluster_refine.passes kw_cluster_finish_pass.saving
    values_f16 kw_cluster_fit_options.tolerance kw_cluster_fit_options.start kw_cluster_fit.labels
    kw_cluster_fit.centres centre_weights kw_cluster_fit.representatives
    kw_cluster_nearest.labels kw_cluster_nearest.distances
    kw_field_statistics.minimum kw_field_statistics.maximum kw_field_statistics.sum kw_field_statistics.steps
    kw_lac_add.class_count kw_lac_predict.classes kw_lac_predict.points kw_lac_predict.rules kw_lac_tune.accuracy
    kw_nqueens_count.options kw_nqueens_list.visited
    serial_t cpu_to_gpu_t gpu_to_cpu_t alloc_t kernel_t free_t
    params probabilities decisions values_f64 predictions heat_map_svg
    kw_svm_evaluator_predict.labels kw_svm_rows.offsets kw_svm_rows.labels kw_svm_row.indices
    kw_table_read.options kw_table_from_memory.options label use_columns ignored_columns text_columns number_columns
    missing kw_svm_train_table.steps kw_svm_tune_table.steps best_c best_gamma
""".split()
# Caps, flags and seeds, and what the good call overwrites or has no use for.
TAKES_ANY_VALUE = """
    seed threads memory_limit cache_bytes max_iterations most most_passes min_count capacity half_life
    walls distinct shrinking probability shards kmax folds degree nu epsilon kw_point.assign kw_point.cost
    sort_classes features
    bias_scale balanced keep_rows solve_nqueen.n solve_nqueen_mcpu.n solve_nqueen_cuda.n solve_nqueen_cuda.steps
""".split()
SPOILT = {
    "int": [-1, -(2**31)],
    "int32_t": [-1, -(2**31), 2**31 - 1],
    "uint32_t": [2**32 - 1, 2**31],
    "int64_t": [-1, -(2**63), 2**62],
    "size_t": [2**64 - 1, 2**63, 2**62],
    "uint64_t": [2**64 - 1, 2**63, 2**62],
    "float": [math.nan, math.inf],
    "double": [math.nan, math.inf],
    "bool": [],
}


def trials(owner, slot):
    """Each value to try, and whether the call must then fail."""
    names = {slot.name, f"{owner}.{slot.name}"}
    if slot.stars or slot.base in CALLBACKS:
        return [(None, names.isdisjoint(MAY_BE_NULL))]
    # Options can ask for terabytes with no array to match.
    huge = [2**40] if owner.endswith("_options") and slot.base == "size_t" and slot.name != "given_count" else []
    must_fail = names.isdisjoint(TAKES_ANY_VALUE)
    # An infinite C is a hard margin.
    allowed = [math.inf] if slot.name == "c" else []
    return [(value, False) for value in [0, *huge]] + [
        (value, must_fail and value not in allowed) for value in SPOILT[slot.base]
    ]


def fault_of(library, call, must_fail):
    status, message = call.run(), library.last_error()
    call.close()
    if FUNCTIONS[call.name].result.base != "kw_status":
        status = KW_INTERNAL if "internal error" in message else len(message) > 0
    if status == KW_INTERNAL or bool(status) != bool(message):
        return f"status {status} with the message {message!r}"
    return "it succeeded" if must_fail and not status else None


def good_call_fault(library, name):
    call = Call(library, name)
    status = call.run()
    is_expected = name == "kw_blocks_unreadable" or (name.startswith("kw_gpu_") and status == KW_NO_DEVICE)
    if takes_device_memory(name):
        # Its arrays here are the host's.
        is_expected = status == KW_NO_DEVICE or "not in a GPU's memory" in library.last_error()
        assert is_expected, f"{name} took ordinary memory"
    has_error = FUNCTIONS[name].result.base == "kw_status" or not name.startswith("kw_")
    message = library.last_error() if has_error and not is_expected else None
    call.close()
    return message, call.places


def cases(library):
    """Pairs of a description and a function that gives the fault, if any."""
    for name in FUNCTIONS:
        if name.endswith("_free"):
            yield f"{name}(NULL)", lambda name=name: library.functions[name](None)
            continue
        yield f"{name} with good arguments", lambda name=name: good_call_fault(library, name)[0]
        for index, (owner, slot, _) in enumerate(good_call_fault(library, name)[1]):
            for value, must_fail in trials(owner, slot):

                def spoilt(name=name, index=index, value=value, must_fail=must_fail):
                    call = Call(library, name)
                    _, slot, assign = call.places[index]
                    assign(slot.name, value)
                    if slot.name == "columns":
                        # Only dense rows have columns.
                        assign("offsets", None)
                        assign("indices", None)
                    call.deadline = time.monotonic() + 0.5
                    return fault_of(library, call, must_fail)

                yield f"{name} with {owner}.{slot.name} = {value}", spoilt


def run_cases(library, current):
    # The original entry points report each failure there.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    sys.stderr = sys.stdout
    faults = []
    for description, case in cases(library):
        current[:] = description.encode().ljust(len(current))
        signal.alarm(30)
        faults.append(case())
        if faults[-1]:
            print(f"FAILED {description}: {faults[-1]}", flush=True)
    print(f"abi: {len(FUNCTIONS)} exports, {len(faults)} calls, {sum(map(bool, faults))} failed", flush=True)
    return any(faults)


if __name__ == "__main__":
    path, device = sys.argv[1:]
    os.environ["KERNWERK_DEVICE"] = device
    current = mmap.mmap(-1, 200)
    folder = tempfile.mkdtemp()
    if os.fork() == 0:
        sys.exit(run_cases(Library(path, device, folder), current))
    code = os.waitstatus_to_exitcode(os.wait()[1])
    shutil.rmtree(folder)
    sys.exit(f"{signal.Signals(-code).name} in {current[:].decode().strip()}" if code < 0 else code)
