"""field_peers.py cuda|cpu: microseconds for a step on a torus, beside `torch.compile` and a copy of the grid.

Steps are queued one by one, and waited for together. It needs torch, and the package kernwerk.
"""

import statistics
import sys
import time
from collections.abc import Callable

import kernwerk
import numpy as np
import torch

SIDES = [512, 2048, 8192]
DIFFUSION, EVAPORATION = 0.5, 0.001
NEIGHBOURS = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right]
QUEUED = 100
RUNS = 7


def torch_step(cells: torch.Tensor) -> torch.Tensor:
    around = sum(cells.roll(shift, (0, 1)) for shift in NEIGHBOURS)
    return (cells * (1 - DIFFUSION) + around * (DIFFUSION / 8)) * (1 - EVAPORATION)


def microseconds(step: Callable[[], object], wait: Callable[[], object]) -> float:
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        for _ in range(QUEUED):
            step()
        wait()
        times.append(time.perf_counter() - start)
    return 1e6 * statistics.median(times) / QUEUED


def compare(side: int, device: str) -> None:
    values = np.random.default_rng(0).random((side, side), np.float32)
    field = kernwerk.Field(side, side, diffusion=DIFFUSION, evaporation=EVAPORATION, device=device)
    field.write(values)
    field.step()
    cells = torch.from_numpy(values).to(device)
    compiled_step = torch.compile(torch_step, dynamic=False)
    stepped = compiled_step(cells)
    np.testing.assert_allclose(stepped.cpu(), field.read(), rtol=1e-5)

    wait_for_torch = torch.get_device_module(device).synchronize
    ours = microseconds(field.step, field.wait)
    compiled = microseconds(lambda: compiled_step(cells), wait_for_torch)
    copy = microseconds(lambda: stepped.copy_(cells), wait_for_torch)
    print(f"{side:>5}^2  kernwerk {ours:8.1f}  torch.compile {compiled:8.1f}  a copy {copy:8.1f}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for side in SIDES:
        compare(side, sys.argv[1])
