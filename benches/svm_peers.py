"""svm_peers.py LIBRARY cuda|cpu [PATTERN]...: seconds of training and of prediction, from rows in ordinary memory.

A prediction includes making the evaluator. Each time is the median of three in a warm process. On the CPU the peers are
scikit-learn and scikit-learn-intelex. It needs those, numpy and scipy, and KERNWERK_DATA for the public sets.
"""

import lzma
import os
import re
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import workloads
from sklearn.datasets import load_svmlight_files
from sklearn.svm import SVC, LinearSVC
from svm_library import Library, Rows

RUNS = 3
# Training rows and labels, and then test rows and labels.
Split = tuple[Rows, np.ndarray, Rows, np.ndarray]


def split(data: tuple[Rows, np.ndarray], test_count: int) -> Split:
    x, y = data
    return x[:-test_count], y[:-test_count], x[-test_count:], y[-test_count:]


def public_file(name: str) -> lzma.LZMAFile:
    return lzma.LZMAFile(Path(os.environ["KERNWERK_DATA"], "svm", f"{name}.xz"))


def public(name: str) -> Split:
    x, y, test_x, test_y = load_svmlight_files([public_file(name), public_file(f"{name}.t")], dtype=np.float32)
    return x, y, test_x, test_y


def mnist(classes: int) -> Split:
    def part(name: str) -> tuple[Rows, np.ndarray]:
        pixels = np.frombuffer(public_file(f"mnist-{name}-images-idx3-ubyte").read(), np.uint8, offset=16)
        digits = np.frombuffer(public_file(f"mnist-{name}-labels-idx1-ubyte").read(), np.uint8, offset=8)
        return pixels.reshape(-1, 28 * 28) / np.float32(255), digits % classes

    return *part("train"), *part("t10k")


def synth400k(training_count: int = 400_000) -> Split:
    """The generated rows of svm/sets.rs."""
    random = np.random.RandomState(42)
    levels = random.randint(1, 1000, (450_000, 32))
    x = levels - 500
    boundary = 250 * (x[:, 0:16:2] - x[:, 1:16:2]).sum(1) + 2 * (x[:, 16:24] * x[:, 24:32]).sum(1)
    labels = np.where((boundary > 0) != (random.random_sample(len(x)) < 0.02), 1, -1)
    rows = (levels / 1000).astype(np.float32)
    return rows[50_000:][:training_count], labels[50_000:][:training_count], rows[:50_000], labels[:50_000]


def topics(rows: int, words: int, length: int, classes: int) -> tuple[Rows, np.ndarray]:
    """The rows of `text`, each in the class whose random weights it scores highest with."""
    x, _ = workloads.text(rows, words, length)
    scores = x @ np.random.default_rng(1).standard_normal((words, classes), np.float32)
    return x, np.argmax((scores - scores.mean(0)) / scores.std(0), axis=1)


@dataclass
class Case:
    name: str
    data: Callable[[], Split]
    # Fields of kw_svm_params.
    params: dict[str, float]
    devices: str = "cuda"
    peer: Callable[[], Any] | None = field(default=None)
    peer_wants_dense: bool = False


def hinge() -> LinearSVC:
    return LinearSVC(loss="hinge", random_state=0)


def intelex(c: float, gamma: float) -> Any:
    from sklearnex.svm import SVC as IntelSVC

    return IntelSVC(C=c, gamma=gamma, cache_size=8000)


def public_case(name: str, c: float, gamma: float) -> Case:
    params = {"c": c, "gamma": gamma}
    return Case(name, lambda: public(name), params, "cpu cuda", lambda: intelex(c, gamma), peer_wants_dense=True)


def linear_case(name: str, data: Callable[[], Split], devices: str) -> Case:
    return Case(name, data, {"kernel": 0}, devices, hinge)


def generated(recipe: str, rows: int, *shape: int, test_count: int) -> tuple[str, Callable[[], Split]]:
    name = f"{recipe}({', '.join(map(str, [rows, *shape]))})"
    make = topics if recipe == "topics" else getattr(workloads, recipe)
    return name, lambda: split(make(rows + test_count, *shape), test_count)


CASES = [
    public_case("a9a", c=4, gamma=0.5),
    public_case("w8a", c=4, gamma=0.5),
    Case("mnistEO", lambda: mnist(2), {"c": 10, "gamma": 0.02}),
    Case("mnist10", lambda: mnist(10), {"c": 10, "gamma": 0.02}),
    Case("synth400k", synth400k, {"c": 1, "gamma": 0.25}),
    public_case("letter", c=16, gamma=4),
    public_case("shuttle", c=100, gamma=1),
    Case(*generated("friedman", 100_000, test_count=20_000), {"task": 3, "c": 10, "gamma": 0.6}),
    Case(*generated("wide", 50_000, test_count=10_000), {"c": 10, "gamma": 1}),
    Case(*generated("histograms", 50_000, 256, 1000, test_count=1000), {"c": 4, "gamma": 30}),
    Case(*generated("histograms", 270, 13, test_count=270), {}),
    linear_case(*generated("linear", 200_000, 100, test_count=50_000), "cuda"),
    linear_case(*generated("linear", 2_000_000, 100, test_count=50_000), "cuda"),
    linear_case(*generated("text", 500_000, 47_000, 90, test_count=50_000), "cuda"),
    linear_case(*generated("linear", 80_000, 80, test_count=20_000), "cpu"),
    linear_case(*generated("text", 40_000, 30_000, 60, test_count=10_000), "cpu"),
    linear_case("synth100k", lambda: synth400k(100_000), "cpu"),
    linear_case(*generated("topics", 15_000, 36_000, 12, 150, test_count=4500), "cpu cuda"),
    Case(
        *generated("histograms", 5000, 32, 900, test_count=1000),
        {"c": 4, "gamma": 30},
        "cpu",
        lambda: SVC(C=4, gamma=30),
    ),
]


def timed(call: Callable[[], Any], runs: int) -> tuple[float, Any]:
    """The median time of `call`, and its last result."""
    times = []
    for _ in range(runs):
        result = None
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return statistics.median(times), result


def report(name: str, training: float, prediction: float, found: np.ndarray, labels: np.ndarray, remark: str) -> None:
    are_classes = (labels == np.round(labels)).all()
    score = f"accuracy {np.mean(found == labels):.4f}" if are_classes else f"MSE {np.mean((found - labels) ** 2):.4f}"
    print(f"{name:<32}{training:9.4f}{prediction:10.5f}  {score}  {remark}", flush=True)


def measure(library: Library, case: Case, has_peer: bool) -> None:
    x, y, test_x, test_y = case.data()
    training_rows, test_rows = library.rows(x, y), library.rows(test_x)
    library.predict(library.train(training_rows, case.params), test_rows)
    training, model = timed(lambda: library.train(training_rows, case.params), RUNS)
    prediction, found = timed(lambda: library.predict(model, test_rows), RUNS)
    report(case.name, training, prediction, found, test_y, model.summary())

    if has_peer and case.peer:
        peer = case.peer()
        if case.peer_wants_dense:
            x, test_x = x.toarray(), test_x.toarray()
        with warnings.catch_warnings(record=True) as complaints:
            training, _ = timed(lambda: peer.fit(x, y), 1)
        prediction, found = timed(lambda: peer.predict(test_x), 1)
        remark = ", ".join(sorted({complaint.category.__name__ for complaint in complaints}))
        report(f"  {type(peer).__name__}", training, prediction, found, test_y, remark)


def main(path: str, device: str, *patterns: str) -> None:
    library = Library(path, device)
    print(f"{'':<32}{'training':>9}{'predict':>10}")
    for case in CASES:
        if device in case.devices and re.search("|".join(patterns), case.name):
            measure(library, case, has_peer=device == "cpu")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
