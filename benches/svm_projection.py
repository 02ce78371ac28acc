"""svm_projection.py LIBRARY NAME...: counts the f64 instructions of each SVM kernel, and projects its time to an RTX 4090.

Each NAME starts the name of a case of svm_peers.py, which is trained and predicted once under Nsight Compute (`ncu`).
A launch is projected to take the longest of four times: its own on this card, and those that the RTX 4090 needs for its
memory traffic, its tensor instructions and its f64 instructions.
"""

import csv
import subprocess
import sys
from collections import Counter, defaultdict

from svm_library import Library
from svm_peers import CASES

# From NVIDIA's specification of the RTX 4090.
CLOCK_HERTZ = 2.52e9
BYTES_PER_SECOND = 1.008e12
# A multiprocessor has two f64 units for a warp of 32. Conversions use them too, and are taken to be as many again.
CYCLES_PER_F64_INSTRUCTION = 2 * 32 / 2
CYCLES_PER_TENSOR_INSTRUCTION = 8
# Profiling a launch is slow, so a longer run is judged by its start.
MAX_LAUNCHES = 700

NANOSECONDS = "gpu__time_duration.sum"
BYTES = "dram__bytes.sum"
F64 = "sm__inst_executed_pipe_fp64.sum"
# Those of the busiest multiprocessor.
MOST_F64 = "sm__inst_executed_pipe_fp64.max"
MOST_TENSOR = "sm__inst_executed_pipe_tensor.max"

Launch = dict[str, float]


def run_once(path: str, name: str) -> None:
    case = next(case for case in CASES if case.name.startswith(name))
    x, y, test_x, _ = case.data()
    library = Library(path, "cuda")
    library.predict(library.train(library.rows(x, y), case.params), library.rows(test_x))


def profile(path: str, name: str) -> dict[tuple[str, str], Launch]:
    """The metrics of each launch, by its kernel and its number."""
    metrics = f"{NANOSECONDS},{BYTES},{F64},{MOST_F64},{MOST_TENSOR}"
    options = f"--csv --print-units base --cache-control none --clock-control none --launch-count {MAX_LAUNCHES}"
    command = ["ncu", *options.split(), "--metrics", metrics, sys.executable, __file__, "--once", path, name]
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    launches: dict[tuple[str, str], Launch] = defaultdict(dict)
    for row in csv.DictReader(line for line in lines if line.startswith('"')):
        launches[row["Kernel Name"], row["ID"]][row["Metric Name"]] = float(row["Metric Value"].replace(",", ""))
    return launches


def milliseconds(launch: Launch) -> dict[str, float]:
    here = launch[NANOSECONDS] / 1e6
    memory = 1e3 * launch[BYTES] / BYTES_PER_SECOND
    tensor = 1e3 * launch[MOST_TENSOR] * CYCLES_PER_TENSOR_INSTRUCTION / CLOCK_HERTZ
    f64 = 1e3 * launch[MOST_F64] * CYCLES_PER_F64_INSTRUCTION / CLOCK_HERTZ
    return {"here": here, "without f64": max(here, memory, tensor), "projected": max(here, memory, tensor, f64)}


def report(path: str, name: str) -> None:
    launches = profile(path, name)
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for (kernel, _), launch in launches.items():
        for line in (kernel, "all"):
            totals[line].update({**milliseconds(launch), F64: launch[F64]})

    print(f"{name}: {len(launches)} launches; ms here, projected without f64, projected; f64 instructions of warps")
    for line, total in sorted(totals.items(), key=lambda item: -item[1]["projected"]):
        times = "".join(f"{total[column]:9.2f}" for column in ["here", "without f64", "projected"])
        print(f"  {line:<28}{times}{total[F64]:10.2g}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    if sys.argv[1] == "--once":
        run_once(*sys.argv[2:])
    else:
        for wanted in sys.argv[2:]:
            report(sys.argv[1], wanted)
