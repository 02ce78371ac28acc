"""command.py WINE... KERNWERK: what the command does with Ctrl-C, a terminal, access lists and the driver on Windows.

Wine turns SIGINT into Ctrl-C, a pseudo-terminal into a console, and a file's mode into an access list.
"""

import os
import pty
import shutil
import signal
import stat
import subprocess
import sys
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path
from unittest import mock

sys.path.append(str(Path(__file__).resolve().parents[1] / "driver"))
from fake_driver import WindowsMock

*WINE, KERNWERK = sys.argv[1:]
PATIENCE_SECONDS = 60
# The host sees the lowest byte of STATUS_CONTROL_C_EXIT.
CONTROL_C_EXIT = 0x3A
TENSOR_TILE = 128


def command(line: str, program: str = KERNWERK) -> list[str]:
    return [*WINE, program, *line.split()]


def output_of(line: str, program: str = KERNWERK) -> str:
    return subprocess.check_output(command(line, program), text=True, timeout=PATIENCE_SECONDS)


def wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.01)


class InScratchFolder(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        os.chdir(folder.name)

    def start(self, line: str, stderr: int = subprocess.PIPE) -> "subprocess.Popen[bytes]":
        process = subprocess.Popen(command(line), stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=stderr)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process


class Console(InScratchFolder):
    def test_ctrl_c_leaves_no_draft(self) -> None:
        Path("labels").write_text("old")
        process = self.start("--stats stats cluster - --k 2 --labels labels")
        wait_until(lambda: len(list(Path().glob(".kernwerk-*"))) == 2)
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(PATIENCE_SECONDS), CONTROL_C_EXIT)
        self.assertEqual(os.listdir(), ["labels"])
        self.assertEqual(Path("labels").read_text(), "old")

    def test_ctrl_c_saves_a_count(self) -> None:
        process = self.start("nqueens 25 --checkpoint saved")
        wait_until(Path("saved").exists)
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(PATIENCE_SECONDS), 1)
        assert process.stderr
        self.assertIn(b"goes on from", process.stderr.read())
        self.assertEqual(os.listdir(), ["saved"])

    def test_a_terminal_gets_a_progress_bar(self) -> None:
        screen, terminal = pty.openpty()
        self.start("nqueens 25", stderr=terminal)
        os.set_blocking(screen, False)
        shown = bytearray()

        with open(screen, "rb", buffering=0) as reader:

            def shows_a_bar() -> bool:
                shown.extend(reader.read(4096) or b"")
                return b"0.0%" in shown

            wait_until(shows_a_bar)


class AccessLists(InScratchFolder):
    def test_a_private_file_stays_private(self) -> None:
        # So a file that got no access list would be readable by all.
        os.umask(0o022)
        Path("source").mkdir()
        Path("source/pulled").write_text("new")
        output_of("sync sign source")
        for name, line in [("written", "--stats written nqueens 5"), ("pulled", "sync pull source .")]:
            path = Path(name)
            path.write_text("old")
            path.chmod(0o600)
            output_of(line)
            self.assertNotEqual(path.read_text(), "old")
            # Wine gives the owner's rights to the group too.
            self.assertEqual(path.stat().st_mode & stat.S_IRWXO, 0, name)


class Driver(InScratchFolder):
    def setUp(self) -> None:
        super().setUp()
        self.driver = WindowsMock(".")

    def launches(self, line: str) -> list[str]:
        outcome = self.driver.run(command(f"--device cuda {line}"), launches="launches")
        self.assertEqual(outcome.code, 0, outcome.stderr)
        return Path("launches").read_text().splitlines()

    def test_it_is_loaded_from_the_system_folder_alone(self) -> None:
        beside_the_driver = shutil.copy(KERNWERK, os.getcwd())
        self.assertIn("nvcuda.dll was not found", output_of("devices", beside_the_driver))
        self.assertIn("cuda:0  Mock", self.driver.run(command("devices")).stdout)

    def test_launches_are_sent_before_the_host_turns_to_other_work(self) -> None:
        *_, last_launch, last_call = (line for line in self.launches("nqueens 12") if line != "wait")
        self.assertEqual((last_launch.split()[0], last_call), ("count_units", "query"))

    def test_a_long_launch_is_cut_into_parts(self) -> None:
        count = 400 * TENSOR_TILE
        header = f"svm_type epsilon_svr\nkernel_type rbf\ngamma 1\nnr_class 2\ntotal_sv {count}\nrho 100\nSV\n"
        Path("model").write_text(header + "".join(f"1e-6 1:{row / count}\n" for row in range(count)))
        Path("rows").write_text("".join(f"1 1:{row / count}\n" for row in range(count)))

        launches = self.launches("svm-predict rows model predictions")
        query_tiles = [int(line.split()[1]) for line in launches if line.startswith("tensor_products")]
        self.assertGreater(len(query_tiles), 1)
        self.assertEqual(sum(query_tiles), count // TENSOR_TILE)

    def test_each_part_is_sent_by_itself(self) -> None:
        Path("points").write_text("".join(f"{row} {row % 7}\n" for row in range(600)))
        with mock.patch.dict(os.environ, KERNWERK_LAUNCH_WORK="1"):
            names = [line.split()[0] for line in self.launches("cluster points --k 2")]
        self.assertRegex(" ".join(names[names.index("scan_centres") :]), "^(scan_centres (wait )+){2}scan_centres")


unittest.main(argv=sys.argv[:1])
