"""compare.py OUR_LIBRARY_FOLDER KERNWERK: runs cases.py on LIBSVM and on our library, and compares the answers."""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import libsvm
from libsvm import svmutil

HERE = Path(__file__).parent


def run(arguments, **environment):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | environment, check=True, stdout=subprocess.PIPE, text=True).stdout


def apart(ours, theirs):
    return max(abs(x - y) / max(1, abs(y)) for x, y in zip(ours, theirs, strict=True))


def compare_libraries(library, work):
    """The wrapper tries its bundled file and then libsvm.so.4, so a copy of it is given ours in each way."""
    package = shutil.copytree(Path(libsvm.__file__).parent, work / "libsvm")
    (bundled,) = package.glob("clib*")
    bundled.unlink()
    found = run(
        ["-c", "import cases; print(*cases.loaded())"], PYTHONPATH=f"{work}:{HERE}", LD_LIBRARY_PATH=str(library.parent)
    )
    assert found.split() == [str(library)], found
    bundled.symlink_to(library)

    for name in ["ours", "theirs"]:
        (work / name).mkdir()
    run([HERE / "cases.py", work / "theirs"])
    ours = json.loads(run([HERE / "cases.py", work / "ours", work / "theirs"], PYTHONPATH=str(work)))
    theirs = json.loads(run([HERE / "cases.py", work / "theirs", work / "ours"]))
    assert ours["loaded"] == [str(library)] and str(library) not in theirs["loaded"]
    failures = []
    for seed, (our, their) in enumerate(zip(ours["cases"], theirs["cases"], strict=True)):
        assert our["labels"] == their["labels"], seed
        errors = {key: apart(our[key], their[key]) for key in ["decisions", "probabilities", "laplace"] if key in their}
        errors["their model here"] = apart(our["foreign"], their["decisions"])
        errors["our model there"] = apart(their["foreign"], our["decisions"])
        # One row may lie on a boundary between classes.
        misses = sorted(abs(x - y) for x, y in zip(our.get("folds", [0, 0]), their.get("folds", [0, 0]), strict=True))
        errors["folds"] = misses[-2 if their["labels"] else -1]
        failures += [(seed, our["options"], key, error) for key, error in errors.items() if not error <= 0.01]
    assert not failures, "\n".join(map(str, failures))
    print(f"{len(ours['cases'])} random problems agree with LIBSVM")
    compare_large_c(ours["large_c"], theirs["large_c"])


def compare_large_c(ours, theirs):
    failures = []
    for our, their in zip(ours, theirs, strict=True):
        # Each has applied its own model, and then the other's.
        pairs = zip(our["decisions"], reversed(their["decisions"]), strict=True)
        error = max(abs(x - y) for here, there in pairs for x, y in zip(here, there, strict=True))
        if not error <= 0.001:
            failures.append((our["options"], error))
    assert not failures, "\n".join(map(str, failures))
    print(f"{len(ours)} pairs of models with C up to 2^15 give the same decision values as in LIBSVM")


def compare_chi_square(kernwerk, work):
    """LIBSVM has these kernels only as precomputed ones, and must refuse our files of them."""
    draw = random.Random(1)
    labels = [row % 3 for row in range(120)]
    rows = [[draw.random() + (at == label) for at in range(5)] for label in labels]
    lines = (
        f"{label} " + " ".join(f"{at + 1}:{x}" for at, x in enumerate(row))
        for label, row in zip(labels, rows, strict=True)
    )
    (work / "rows").write_text("\n".join(lines))

    def value(kernel, left, right):
        h = sum(x * z / (x + z) for x, z in zip(left, right, strict=True))
        chi2 = sum(left) + sum(right) - 4 * h
        return {5: 1 - chi2 / 2, 6: h, 7: 2.718281828459045 ** (-0.5 * chi2)}[kernel]

    for kernel in [5, 6, 7]:
        gram = [{0: at + 1, **{to + 1: value(kernel, x, z) for to, z in enumerate(rows)}} for at, x in enumerate(rows)]
        model = svmutil.svm_train(svmutil.svm_problem(labels, gram, isKernel=True), "-q -t 4 -e 1e-6")
        subprocess.run([kernwerk, *f"svm-train -q -t {kernel} -g 0.5 -e 1e-6 rows model".split()], cwd=work, check=True)
        (rho,) = (line.split()[1:] for line in (work / "model").read_text().splitlines() if line.startswith("rho"))
        assert apart(map(float, rho), model.rho[:3]) < 1e-3, kernel
        subprocess.run([kernwerk, "svm-predict", "-q", "rows", "model", "out"], cwd=work, check=True)
        assert list(map(float, (work / "out").read_text().split())) == svmutil.svm_predict([], gram, model, "-q")[0]
        assert svmutil.svm_load_model(str(work / "model")) is None
    assert svmutil.svm_load_model("tests/svm_tools/fixtures/version_1.model") is None
    print("chi-square models agree with LIBSVM's on a precomputed kernel, and it refuses their files")


with tempfile.TemporaryDirectory() as folder:
    compare_libraries(Path(sys.argv[1], "libsvm.so.4").resolve(), Path(folder))
    compare_chi_square(sys.argv[2], Path(folder))
