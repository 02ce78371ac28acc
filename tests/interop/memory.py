"""memory.py KERNWERK: runs each command under a rising cap on its address space, until it succeeds."""

import array
import random
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

COMMANDS = [
    "svm-train -q rows model",
    "svm-train -q -v 3 -b 1 rows",
    "svm-train -q -s 3 -p 0.4 rows regression",
    "svm-predict rows model out",
    "svm-scale rows",
    "cluster table.csv --k 3..5 --labels out --plot plot.svg --passes 2",
    "cluster grid.npy --k 20 --centres out --passes 1",
    "streamcluster 10 20 100 100000 100000 5000 none out 1",
    "field grid.npy out --diffusion 0.5 --evaporation 0.1 --steps 2 --picture out.png",
    "lac table.csv table.csv --max-items 2 --details out",
    "lac items.lac items.lac --max-items 1",
    "sync sign folder --block-size 64",
    "sync pull folder copy",
    "sync diff folder/file folder/file --sliding --block-size 64",
]


def write_inputs(work):
    draw = random.Random(1)

    def write(name, line):
        (work / name).write_text("".join(line(row) + "\n" for row in range(100_000)))

    write("table.csv", lambda row: "".join(f"{draw.random() + row % 3:.3f}," for _ in range(12)) + f"c{row % 3}")
    write("items.lac", lambda row: f"{row} CLASS={row % 2}" + "".join(f" w{draw.randrange(300_000)}" for _ in range(8)))
    write("rows", lambda row: f"{row % 2}" + "".join(f" {at}:{draw.random() + row % 2 * 5:.3f}" for at in range(1, 13)))
    header = b"{'descr': '<f4', 'fortran_order': False, 'shape': (2000, 2000), }".ljust(117) + b"\n"
    values = array.array("f", (draw.random() for _ in range(4_000_000)))
    (work / "grid.npy").write_bytes(b"\x93NUMPY\x01\x00\x76\x00" + header + values.tobytes())
    (work / "folder").mkdir()
    (work / "folder/file").write_bytes(draw.randbytes(20 << 20))


def run(command, cap, work):
    """On one thread, so that the same cap always gives the same outcome."""
    shutil.rmtree(work / "copy", ignore_errors=True)
    return subprocess.run(
        [Path(sys.argv[1]).resolve(), "--device=cpu", "--threads=1", *command.split()],
        cwd=work,
        capture_output=True,
        check=False,
        timeout=120,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (cap << 20, cap << 20)),
    )


def faults(command, work):
    cap = 20
    while (ended := run(command, cap, work)).returncode != 0:
        if ended.returncode != 1 or b"memory" not in ended.stderr:
            yield f"{command} under {cap} MiB: {ended.returncode} {ended.stderr[:200]}"
        cap += cap // 8
        assert cap < 2048, f"{command} never succeeds"
    assert cap > 20, f"{command} was never short of memory"
    print(f"{command}: refused below {cap} MiB")


with tempfile.TemporaryDirectory() as name:
    write_inputs(Path(name))
    found = [fault for command in COMMANDS for fault in faults(command, Path(name))]
    assert not found, "\n".join(found)
