"""faults.py [WINE...] KERNWERK: whatever ails the driver, `cuda` says what, and `auto` gives the CPU's answer."""

import ctypes.util
import json
import os
import random
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from fake_driver import Mock, WindowsMock

WINE = sys.argv[1:-1]
KERNWERK = str(Path(sys.argv[-1]).resolve())
Driver = WindowsMock if WINE else Mock
HERE = Path(__file__).resolve().parent
LIBRARY = Path(KERNWERK).with_name("libkernwerk.so")
# Each is just large enough for `auto` to try a GPU in place of one thread.
JOBS = [
    "nqueens 17",
    "streamcluster 10 20 256 65536 65536 1000 none result 1",
    "cluster points --dim 64 --k 200 --centres result",
    "svm-train -q -c 10 rows result",
    "svm-predict -q many-rows model result",
    "field grid.npy result --diffusion 0.5 --evaporation 0.1 --steps 400",
    "lac table table",
]
UNUSABLE = [
    ({"gpus": 0}, "shows no GPU"),
    ({"fault": "cuInit", "error": 100}, "did not start: cuInit failed: the mock says no (CUDA error 100)"),
    ({"fault": "cuInit", "error": 12345}, "(CUDA error 12345)"),
    ({"version": 11080}, "is for CUDA 11.8: install one for CUDA 12.0"),
    ({"card": 70}, "compute capability 7.0, and Kernwerk needs 7.5"),
    ({"fault": "cuDevicePrimaryCtxRetain"}, "cannot start cuda:0: the GPU is out of memory"),
    ({"fault": "cuModuleLoadData", "error": 222}, "cannot load kernel"),
]
FAILING = [
    ({"fault": "cuMemAlloc_v2"}, "the GPU is out of memory"),
    ({"fault": "cuMemAlloc_v2", "after": 1}, "cu"),
    ({}, "failed: the mock says no (CUDA error 719)"),
]


def write_inputs():
    draw = random.Random(1)
    features = (" ".join(f"{at}:{draw.random():.2f}" for at in range(1, 41)) for _ in range(6000))
    rows = "".join(f"{draw.randrange(2)} {row}\n" for row in features)
    Path("rows").write_text(rows)
    Path("many-rows").write_text(rows * 8)
    Path("points").write_bytes(struct.pack("64000f", *(draw.random() for _ in range(64000))) * 200)
    header = b"{'descr': '<f4', 'fortran_order': False, 'shape': (1000, 1000), }".ljust(117) + b"\n"
    Path("grid.npy").write_bytes(b"\x93NUMPY\1\0\x76\0" + header + struct.pack("1000f", *range(1000)) * 1000)
    Path("table").write_text("".join(",".join(draw.choices("abcd", k=40)) + "\n" for _ in range(4000)))
    subprocess.run(command("cpu", "svm-train -q rows model"), check=True)


def command(device, job):
    return [*WINE, KERNWERK, "--device", device, "--threads", "1", "--stats", "stats", *job.split()]


def result_of(outcome):
    assert outcome.code == 0 and json.loads(Path("stats").read_text())["device"] == "cpu", outcome
    result = Path("result")
    written = result.exists() and result.read_bytes()
    result.unlink(missing_ok=True)
    return outcome.stdout, written


class Faults(unittest.TestCase):
    def check(self, mock, job, faults):
        expected = result_of(mock.run(command("cpu", job)))
        for settings, message in faults:
            with self.subTest(job=job, **settings):
                refused = mock.run(command("cuda", job), **settings)
                self.assertEqual((refused.code, refused.stdout, Path("result").exists()), (1, "", False))
                self.assertIn(message, refused.stderr)
                outcome = mock.run(command("auto", job), **settings)
                self.assertTrue(result_of(outcome) == expected)
                self.assertEqual("failed" in outcome.log, "fault" in settings or not settings)
                self.assertNotIn("leaked", outcome.log | refused.log)

    def test_a_driver_or_card_that_cannot_be_used(self):
        self.check(Driver("unusable"), JOBS[1], UNUSABLE)

    def test_a_missing_symbol(self):
        self.check(Driver("incomplete", "-DINCOMPLETE"), JOBS[1], [({"gpus": 1}, "lacks cuStreamSynchronize")])

    def test_failing_allocations_and_launches(self):
        mock = Driver("failing")
        for job in JOBS:
            self.check(mock, job, FAILING)

    @unittest.skipIf(WINE, "a toolkit for Windows has no stub DLL")
    def test_a_toolkits_stub_on_the_path(self):
        driver, stub = Mock("driver"), Mock("stubs", "-DINCOMPLETE")
        (stub.folder / "libcuda.so.1").unlink()
        driver.search_path.insert(0, stub.folder)
        self.assertIn("cuda:0  Mock", driver.run([KERNWERK, "devices"]).stdout)

    @unittest.skipIf(WINE, "its host is Python for Linux")
    def test_a_reset_by_the_host(self):
        outcome = Mock("reset").run([sys.executable, HERE / "reset.py", LIBRARY])
        self.assertEqual(outcome.code, 0, outcome.stderr)

    @unittest.skipIf(WINE, "its host is Python for Linux")
    def test_memory_on_another_card(self):
        outcome = Mock("cards").run([sys.executable, HERE / "other_card.py", LIBRARY], gpus=2, owner=1)
        self.assertEqual(outcome.code, 0, outcome.stderr)

    @unittest.skipIf(ctypes.util.find_library("cuda"), "this machine has a driver")
    def test_no_driver(self):
        mock = Mock("absent")
        for library in mock.folder.glob("libcuda*"):
            library.unlink()
        self.check(mock, JOBS[1], [({"gpus": 1}, "no NVIDIA driver is installed")])


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    write_inputs()
    unittest.main(argv=sys.argv[:1])
