"""neighbours.py FOLDER: the library and the command in FOLDER share a real card with PyTorch, full or hidden."""

import ctypes
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import torch

folder = Path(sys.argv[1])
library = ctypes.CDLL(folder / "libkernwerk.so")
library.solve_nqueen_cuda.restype = ctypes.c_longlong
library.kw_last_device.restype = library.kw_last_why_no_gpu.restype = ctypes.c_char_p


def count_in_this_process(n):
    return library.solve_nqueen_cuda(n, 1), library.kw_last_device().decode()


def count_by_command(device, **environment):
    with tempfile.NamedTemporaryFile() as stats:
        command = [folder / "kernwerk", "--device", device, "--threads", "1", "--stats", stats.name, "nqueens", "17"]
        done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, check=False)
        return (
            (done.stdout, json.loads(Path(stats.name).read_text())["device"]) if done.returncode == 0 else done.stderr
        )


def fill_the_card():
    held, size = [], torch.cuda.mem_get_info()[0]
    while size >= 1 << 20:
        try:
            held.append(torch.empty(size, dtype=torch.uint8, device="cuda"))
        except torch.OutOfMemoryError:
            size //= 2
    return held


os.environ.pop("KERNWERK_DEVICE", None)
on_cpu = count_by_command("cpu")
expected = int(on_cpu[0])
assert count_by_command("auto") == (on_cpu[0], "cuda:0")
assert count_by_command("auto", CUDA_VISIBLE_DEVICES="") == on_cpu
assert "no CUDA-capable device" in count_by_command("cuda", CUDA_VISIBLE_DEVICES="")

numbers = torch.arange(1000, device="cuda")
for turn in range(1, 4):
    with torch.cuda.stream(torch.cuda.Stream()):
        product = turn * numbers
        assert count_in_this_process(17) == (expected, "cuda:0")
        assert product.sum().item() == turn * 499500

held = fill_the_card()
assert count_in_this_process(17) == (expected, "cpu") and b"memory" in library.kw_last_why_no_gpu()
assert count_by_command("auto") == on_cpu
assert "out of memory" in count_by_command("cuda")
held.clear()
torch.cuda.empty_cache()
assert count_in_this_process(17) == (expected, "cuda:0") and numbers.sum().item() == 499500
print("a hidden card, a full card and PyTorch: passed")
