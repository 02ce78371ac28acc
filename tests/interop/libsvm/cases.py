"""Prints what the `libsvm` package on the path gives on seeded random problems, as JSON.

The models are written to the folder in the first argument. Those in the second, if any, are read and applied too.
"""

import ctypes
import json
import random
import sys
from pathlib import Path

import numpy as np
from libsvm import svm, svmutil
from scipy.spatial.distance import cdist

CASES = 300
LARGE_COSTS = [2**7, 2**11, 2**15]
# The iterations grow with C, so there are few rows.
LARGE_C_ROWS = 40


def problem(seed):
    draw = random.Random(seed)
    task, kernel = seed % 5, seed // 5 % 5
    count, columns, classes = draw.randint(40, 220), draw.choice([2, 7, 40, 300]), draw.choice([2, 2, 3, 5])
    density, names = draw.choice([1, 1, 0.5, 0.1]), draw.sample(range(-3, 9), classes)
    rows, labels = [], []
    for row in range(count + 30):
        kind = row % classes
        row = {
            at + 1: draw.gauss(at % classes == kind, 0.7) for at in range(columns) if at < 2 or draw.random() < density
        }
        # Classes that overlap much would leave nu-SVC no margin in some fold, and its model would be all rounding.
        row[1] += (3 if task == 1 else 2) * kind
        scale = len(row) ** -0.5
        rows.append({at: value * scale for at, value in row.items()})
        labels.append(names[kind] if task < 2 else 1 if task == 2 else 3 * rows[-1][1] + draw.gauss(0, 0.3))
    if kernel == 4:
        dense = np.array([[row.get(at + 1, 0) for at in range(columns)] for row in rows])
        inverse_quadric = 1 / (1 + cdist(dense, dense[:count], "sqeuclidean"))
        rows = [dict(enumerate([at + 1, *values])) for at, values in enumerate(inverse_quadric.tolist())]
    # A small gamma keeps the sigmoid kernel convex, so that there is one optimum to agree on.
    gamma, coef0 = (0.02, -0.3) if kernel == 3 else (draw.uniform(0.2, 2), draw.uniform(0, 1))
    options = f"-q -e 1e-6 -s {task} -t {kernel} -g {gamma} -r {coef0} -d {draw.randint(1, 3)} -h {draw.randint(0, 1)}"
    # With a larger nu, some folds of nu-SVC would be infeasible, and LIBSVM has no answer for those.
    options += (
        f" -c {2 ** draw.uniform(-1, 4)} -n {draw.uniform(0.45, 0.6) if task == 1 else draw.uniform(0.2, 0.7)} -p 0.2"
    )
    if task == 0 and draw.random() < 0.5:
        options += f" -w{names[0]} {draw.uniform(0.3, 3)}"
    if task != 2 and draw.random() < 0.4:
        options += " -b 1"
    return rows[:count], labels[:count], rows[count:], options


def decisions(model, rows):
    """Not by svmutil.svm_predict, whose buffer is too small for nu-SVC with several classes."""
    values, found = (ctypes.c_double * (model.nr_class * (model.nr_class - 1) // 2))(), []
    for row in rows:
        svm.libsvm.svm_predict_values(model, svm.gen_svm_nodearray(row, isKernel=0 in row)[0], values)
        found += values
    return found


def outcome(seed, written, foreign):
    rows, labels, probes, options = problem(seed)
    data, parameters = svm.svm_problem(labels, rows, isKernel="-t 4" in options), svm.svm_parameter(options)
    ctypes.CDLL(None).srand(seed)
    model = svmutil.svm_train(data, parameters)
    svmutil.svm_save_model(str(written / str(seed)), model)
    result = {"options": options, "labels": model.get_labels(), "decisions": decisions(model, probes)}
    if "-b 1" in options and parameters.svm_type < 2:
        result["probabilities"] = [
            value for row in svmutil.svm_predict([], probes, model, "-q -b 1")[2] for value in row
        ]
    elif "-b 1" in options:
        result["laplace"] = [model.get_svr_probability()]
    if parameters.svm_type != 2:
        folds = (ctypes.c_double * len(labels))()
        svm.libsvm.svm_cross_validation(data, parameters, 3, folds)
        result["folds"] = list(folds)
    if foreign:
        result["foreign"] = decisions(svmutil.svm_load_model(str(foreign[0] / str(seed))), probes)
    return result


def outcome_with_large_c(seed, written, foreign):
    """Applies model files alone. LIBSVM trains on kernel values in f32, so with such a C its model is no reference."""
    rows, labels, probes, options = problem(seed)
    options = options.replace("-e 1e-6", "-e 0.1").replace(" -b 1", "")
    options += f" -c {LARGE_COSTS[seed // 25 % len(LARGE_COSTS)]}"
    data = svm.svm_problem(labels[:LARGE_C_ROWS], rows[:LARGE_C_ROWS], isKernel="-t 4" in options)
    name = f"large-{seed}"
    svmutil.svm_save_model(str(written / name), svmutil.svm_train(data, svm.svm_parameter(options)))
    models = (svmutil.svm_load_model(str(folder / name)) for folder in [written, *foreign])
    return {"options": options, "decisions": [decisions(model, probes) for model in models]}


def loaded():
    return sorted(
        {line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines() if "svm" in line.rsplit("/")[-1]}
    )


if __name__ == "__main__":
    written, *foreign = map(Path, sys.argv[1:])
    cases = [outcome(seed, written, foreign) for seed in range(CASES)]
    # C-SVC and the two kinds of regression have a C.
    large_c = [outcome_with_large_c(seed, written, foreign) for seed in range(CASES // 2) if seed % 5 in (0, 3, 4)]
    print(json.dumps({"loaded": loaded(), "cases": cases, "large_c": large_c}))
