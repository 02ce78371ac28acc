"""kmeans_peers.py KERNWERK [ROWSxDIMxK]...: `kernwerk cluster` beside the strongest peer on the same machine.

With a GPU the peer is flash-kmeans, which needs PyTorch and Triton. Without one they are faiss and SuperKMeans.
Each makes 25 steps, and SuperKMeans also runs with its defaults.
The rows are `embeddings` of workloads.py, in ordinary host memory, and our time is `compute`. With a GPU both are also
timed on a tensor that is there already, ours as `kernwerk.KMeans`, which must be installed.
"""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import workloads

HAS_GPU = shutil.which("nvidia-smi") is not None
GPU_SHAPES = ["1000000x128x1000", "1000000x768x4096"]
CPU_SHAPES = [
    "100000x128x100",
    "100000x384x256",
    "100000x384x1024",
    "100000x128x4096",
    "1000000x128x1000",
    "1000000x128x100",
]
STEPS = 25
RUNS = 3
SEEDS = 7


@dataclass
class Result:
    seconds: float
    centres: np.ndarray


def kernwerk(folder: Path, k: int, *flags: str) -> Result:
    device = "cuda" if HAS_GPU else "cpu"
    line = f"--device {device} --stats stats.json cluster rows.npy --k {k} --centres centres.csv".split()
    times = []
    for _ in range(RUNS):
        subprocess.run([Path(sys.argv[1]).resolve(), *line, *flags], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        times.append(json.loads((folder / "stats.json").read_text())["seconds"]["compute"])
    return Result(statistics.median(times), np.loadtxt(folder / "centres.csv", np.float32, delimiter=",", ndmin=2))


def kernwerk_on_card(rows: np.ndarray, k: int, dtype: type[np.floating]) -> Result:
    import torch
    from kernwerk import KMeans

    tensor = torch.from_numpy(rows.astype(dtype, copy=False)).cuda()
    times = []
    # The first run loads the kernels. Each seed takes its own number of iterations.
    for seed in range(1 + SEEDS):
        start = time.perf_counter()
        centres = KMeans(k, random_state=seed).fit(tensor).cluster_centers_
        times.append(time.perf_counter() - start)
    return Result(statistics.median(times[1:]), centres)


def flash_kmeans(rows: np.ndarray, k: int, *, on_card: bool = False) -> Result:
    import torch
    from flash_kmeans import FlashKMeans

    tensor = torch.from_numpy(rows).cuda().half() if on_card else torch.from_numpy(rows)
    torch.cuda.synchronize()
    times = []
    # The first run compiles its kernels.
    for _ in range(1 + RUNS):
        model = FlashKMeans(rows.shape[1], k, niter=STEPS, dtype=torch.float16, chunk_size_data_cpu=len(rows))
        start = time.perf_counter()
        model.fit(tensor)
        centres = model.centroids_b[0].float().cpu().numpy()
        times.append(time.perf_counter() - start)
    return Result(statistics.median(times[1:]), centres)


def faiss_kmeans(rows: np.ndarray, k: int) -> Result:
    """One run. It trains on at most 256 rows for each centre, and its time leaves out labelling the rows."""
    import faiss

    model = faiss.Kmeans(rows.shape[1], k, niter=STEPS, min_points_per_centroid=1)
    start = time.perf_counter()
    model.train(rows)
    return Result(time.perf_counter() - start, model.centroids)


def super_kmeans(rows: np.ndarray, k: int, **options: object) -> Result:
    """One run, whose time leaves out labelling the rows."""
    from superkmeans import SuperKMeans

    model = SuperKMeans(k, rows.shape[1], **options)
    start = time.perf_counter()
    centres = model.train(rows)
    return Result(time.perf_counter() - start, centres)


def cost(rows: np.ndarray, centres: np.ndarray) -> float:
    if not HAS_GPU:
        import faiss

        return float(faiss.knn(rows, centres, 1)[0].sum(dtype=np.float64))

    import torch

    found = torch.from_numpy(centres).cuda().double()
    parts = torch.from_numpy(rows).split(max(1, (1 << 28) // max(centres.shape)))
    return sum(float(torch.cdist(part.cuda().double(), found).min(1).values.square().sum()) for part in parts)


def compare(shape: str) -> None:
    count, dim, k = map(int, shape.split("x"))
    rows = workloads.embeddings(count, dim, k)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.save(folder / "rows.npy", rows)
        results = {"kernwerk": kernwerk(folder, k), "one pass": kernwerk(folder, k, "--passes", "0")}
    if HAS_GPU:
        results["flash-kmeans"] = flash_kmeans(rows, k)
        results["kernwerk, f32 on the card"] = kernwerk_on_card(rows, k, np.float32)
        results["kernwerk, f16 on the card"] = kernwerk_on_card(rows, k, np.float16)
        results["flash-kmeans on the card"] = flash_kmeans(rows, k, on_card=True)
    else:
        results["faiss"] = faiss_kmeans(rows, k)
        on_all_rows = {"hierarchical": False, "sampling_fraction": 1.0, "max_points_per_cluster": count}
        results["SuperKMeans"] = super_kmeans(rows, k, iters=STEPS, **on_all_rows)
        results["SuperKMeans, defaults"] = super_kmeans(rows, k)
    for method, result in results.items():
        print(f"{shape:<20} {method:<25} {result.seconds:8.4f} s  cost {cost(rows, result.centres):.1f}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for shape in sys.argv[2:] or (GPU_SHAPES if HAS_GPU else CPU_SHAPES):
        compare(shape)
