"""clustering.py KERNWERK: over five seeds, our cost is within 1.02 times that of KMeans(n_init=10)."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits, make_blobs
from sklearn.metrics import pairwise_distances_argmin_min

SETS = {
    "digits": (load_digits().data, 10),
    "overlapping blobs": (make_blobs(40_000, 10, centers=20, cluster_std=6, random_state=0)[0], 20),
    "separated blobs": (make_blobs(40_000, 10, centers=50, cluster_std=0.5, random_state=0)[0], 50),
}


def our_cost(points, k, seed, passes, folder):
    np.save(folder / "points.npy", points)
    line = f"cluster points.npy --k {k} --seed {seed} --passes {passes} --centres centres.csv"
    subprocess.run([sys.argv[1], *line.split()], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return np.sum(pairwise_distances_argmin_min(points, np.loadtxt(folder / "centres.csv", delimiter=","))[1] ** 2)


with tempfile.TemporaryDirectory() as folder:
    for name, (points, k) in SETS.items():
        theirs = [KMeans(k, n_init=10, random_state=seed).fit(points).inertia_ for seed in range(5)]
        for passes in [0, 30]:
            worst = max(our_cost(points, k, seed, passes, Path(folder)) / theirs[seed] for seed in range(5))
            print(f"{name}, up to {passes} passes: at worst {worst:.4f} times KMeans's cost")
            assert worst <= 1.02
