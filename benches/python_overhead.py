"""python_overhead.py DEVICE: the time that the Python package adds to the library's, on the rows of workloads.py."""

import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import kernwerk
import workloads
from kernwerk import _native

RUNS = 5


class LibraryClock:
    """Adds up the time inside the library's functions."""

    def __init__(self) -> None:
        self.seconds = 0.0
        for name, value in list(vars(_native).items()):
            if name.startswith("kw_") and hasattr(value, "argtypes") and not isinstance(value, type):
                setattr(_native, name, self.timed(value))

    def timed(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            start = time.perf_counter()
            result = function(*arguments)
            self.seconds += time.perf_counter() - start
            return result

        return call


def measure(clock: LibraryClock, title: str, job: Callable[[], Any]) -> None:
    job()
    inside = []
    added = []
    for _ in range(RUNS):
        clock.seconds = 0.0
        start = time.perf_counter()
        job()
        added.append(time.perf_counter() - start - clock.seconds)
        inside.append(clock.seconds)
    library, python = 1e3 * statistics.median(inside), 1e3 * statistics.median(added)
    print(f"{title:<30} library {library:8.2f} ms, Python {python:6.2f} ms ({python / library:.1%})", flush=True)


def compare(clock: LibraryClock, title: str, model: Any, x: Any, y: Any) -> None:
    measure(clock, f"{title}, fit", lambda: model.fit(x, y))
    measure(clock, f"{title}, predict", lambda: model.predict(x))


def main(device: str) -> None:
    clock = LibraryClock()
    compare(clock, "linear", kernwerk.SVC(kernel="linear", device=device), *workloads.linear(200_000, 100))
    compare(clock, "text", kernwerk.SVC(kernel="linear", device=device), *workloads.text(100_000, 47_000, 90))
    compare(clock, "wide", kernwerk.SVC(gamma=1, device=device), *workloads.wide(10_000))
    compare(clock, "friedman", kernwerk.SVR(device=device), *workloads.friedman(20_000))
    rows = workloads.embeddings(500_000, 128, 1000)
    compare(clock, "k-means", kernwerk.KMeans(1000, random_state=0, device=device), rows, None)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
