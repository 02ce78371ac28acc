"""cluster_peers.py LIBRARY [ROWS]: the clusterer beside MiniBatchKMeans and a plain PyTorch Lloyd, on a GPU host.

It needs numpy, scikit-learn and torch. The points are 128-dimensional overlapping blobs in ordinary host memory.
"""

import ctypes
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from sklearn.cluster import MiniBatchKMeans

DIM, K, STEP = 128, 100, 500_000
Array = Any


def blobs(rows: int) -> Array:
    torch.manual_seed(0)
    centres, points = 0.5 * torch.randn(K, DIM, device="cuda"), np.empty((rows, DIM), np.float32)
    for part in torch.from_numpy(points).split(STEP):
        part.copy_(centres[torch.randint(K, (len(part),), device="cuda")] + torch.randn(part.shape, device="cuda"))
    return points


def cost(points: Array, centres: Array) -> float:
    found = torch.as_tensor(centres).cuda()
    nearest = (torch.cdist(part.cuda(), found).min(1).values for part in torch.from_numpy(points).split(STEP))
    return sum(float(distances.double().square().sum()) for distances in nearest)


def kernwerk(points: Array, k: int = K, repeats: int = 1, memory_limit: int = 0) -> Array:
    library, handle, word = ctypes.CDLL(sys.argv[1]), ctypes.c_void_p(), ctypes.c_size_t
    library.kw_last_error.restype = ctypes.c_char_p
    device, centres = ctypes.create_string_buffer(b"cuda"), np.zeros((k, DIM), np.float32)

    def call(name: str, *arguments: object) -> None:
        if getattr(library, f"kw_cluster_{name}")(*arguments) != 0:
            raise RuntimeError(library.kw_last_error())

    run = (word * 6)(48, ctypes.addressof(device), 0, memory_limit)
    call("create", (word * 6)(48, DIM, k), run, ctypes.byref(handle))
    for _ in range(repeats):
        call("push", handle, points.ctypes, None, word(len(points)), None)
    call("centres", handle, None, word(k), ctypes.byref(word()), centres.ctypes, None, None, None)
    library.kw_cluster_free(handle)
    return centres


def lloyd(points: Array, steps: int = 20) -> Array:
    data = torch.from_numpy(points).cuda()
    centres = data[:K].clone()
    for _ in range(steps):
        labels = torch.cat([torch.cdist(part, centres).argmin(1) for part in data.split(STEP)])
        centres = torch.zeros_like(centres).index_add_(0, labels, data) / labels.bincount(minlength=K).clamp(1)[:, None]
    return centres.cpu()


def mini_batch(points: Array) -> Array:
    model = MiniBatchKMeans(K, compute_labels=False, random_state=0)
    for batch in np.array_split(points, len(points) // 20_000):
        model.partial_fit(batch)
    return model.cluster_centers_


def report(name: str, points: Array, method: Callable[[Array], Array], repeats: int = 1, runs: int = 1) -> None:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        centres = method(points)
        times.append(time.perf_counter() - start)
    seconds = statistics.median(times)
    rate = (
        f"{repeats * len(points) / seconds / 1e6:6.1f} M points/s {repeats * points.nbytes / seconds / 1e9:5.1f} GB/s"
    )
    print(f"{name:<36} {seconds:7.3f} s {rate}  cost {cost(points, centres):.5e}", flush=True)


def main() -> None:
    points = blobs(int(sys.argv[2]) if len(sys.argv) > 2 else 10_000_000)
    kernwerk(points[:20_000])
    lloyd(points[:20_000])
    report("kernwerk", points, kernwerk, runs=5)
    report("kernwerk, ten times the points", points, lambda points: kernwerk(points, repeats=10), 10)
    report("kernwerk, k = 1000 under 2 GiB", points, lambda points: kernwerk(points, 1000, memory_limit=2 << 30))
    report("PyTorch, 20 Lloyd steps", points, lloyd)
    report("MiniBatchKMeans, one pass", points, mini_batch)


if __name__ == "__main__":
    main()
