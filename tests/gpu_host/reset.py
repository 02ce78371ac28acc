"""reset.py FOLDER: the library in FOLDER stays on the GPU in a harness that calls cudaDeviceReset between runs."""

import ctypes
import os
import sys
from pathlib import Path

import torch

# Importing PyTorch has loaded the CUDA runtime.
runtime = ctypes.CDLL(f"libcudart.so.{torch.version.cuda.split('.')[0]}")
library = ctypes.CDLL(Path(sys.argv[1], "libkernwerk.so"))
library.solve_nqueen_cuda.restype = ctypes.c_longlong
library.kw_last_device.restype = ctypes.c_char_p

os.environ.pop("KERNWERK_DEVICE", None)
for turn in range(4):
    assert (library.solve_nqueen_cuda(17, 1), library.kw_last_device()) == (95_815_104, b"cuda:0"), turn
    assert runtime.cudaDeviceReset() == 0
    if turn % 2:
        # The host is the first to use the card again.
        assert runtime.cudaFree(None) == 0
print("cudaDeviceReset: passed")
