"""same_results.py REFERENCE COMMAND...: another platform's `kernwerk` gives the same bits, and shares its files.

REFERENCE is the program for x86-64 Linux. COMMAND is the other program, after the words that start its emulator.
Both run in a scratch folder, so their paths must be absolute.
"""

import random
import re
import struct
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

MIN_NORMAL = 2.0**-126
# With these rates, some products lie so close below MIN_NORMAL that they round up to it.
DIFFUSION = 0.71
EVAPORATION = 0.2
# No multiple of any vector's length.
WIDTH = 37
SOLUTIONS_OF_12 = 14_200

RATES = f"--diffusion {DIFFUSION} --evaporation {EVAPORATION}"
# Each job's stdout and its file `out` are compared.
JOBS = [
    *(f"field grid.npy out {RATES} --steps 9 --edges {edges}" for edges in ["torus", "clamp", "keep", "sink"]),
    f"field walls.npy out {RATES} --steps 9 --walls --neighbours 4",
    f"field decayed.npy out {RATES} --steps 9 --edges keep",
    f"field extremes.npy out --diffusion {DIFFUSION} --evaporation 0",
    f"field extremes.npy out --diffusion 0 --evaporation {EVAPORATION}",
    "streamcluster 5 10 37 1500 600 300 none out 1",
    "cluster grid.npy --k 3..9 --centres out",
    "cluster grid.npy --k 40 --restarts 1 --distance cosine --centres out",
    "cluster many.npy --k 4 --passes 0 --centres out",
    "cluster many.npy --k 4 --half-life 77 --save out",
    "nqueens 13 --distinct --checkpoint out",
    "nqueens 12 --queen 2,3 --shard 1/3 --checkpoint out",
    "lac table.csv table.csv --details out",
]


@dataclass
class Platform:
    name: str
    command: list[str]
    folder: Path

    def run(self, line: str) -> str:
        """Runs the program on the CPU, and returns what it printed."""
        command = [*self.command, "--device", "cpu", *line.split()]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, timeout=300, check=False)
        assert done.returncode == 0, f"`{line}` failed on {self.name}: {done.stderr.decode(errors='replace')}"
        return done.stdout.decode()

    def results(self, line: str) -> tuple[str, bytes]:
        """What the program prints, and what it writes to `out`."""
        out = self.folder / "out"
        out.unlink(missing_ok=True)
        return self.run(line), out.read_bytes()


def write_grid(path: Path, values: list[float], width: int = WIDTH) -> None:
    shape = (len(values) // width, width)
    header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}".ljust(117).encode() + b"\n"
    path.write_bytes(b"\x93NUMPY\x01\x00" + struct.pack(f"<H118s{len(values)}f", len(header), header, *values))


def write_lines(path: Path, lines: Iterable[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines))


def floats_around(value: float) -> list[float]:
    """The 32-bit floats nearest to `value`."""
    [bits] = struct.unpack("<I", struct.pack("<f", value))
    return [struct.unpack("<f", struct.pack("<I", bits + offset))[0] for offset in range(-4, 5)]


def extreme_cells() -> list[float]:
    """Values whose products are on the border of the normal range, and the largest ones. Each lies among zeros."""
    borders = [MIN_NORMAL / factor for factor in [1, DIFFUSION, DIFFUSION / 8, 1 - DIFFUSION, 1 - EVAPORATION]]
    magnitudes = [value for centre in [*borders, 1.0, 3.4e38] for value in floats_around(centre)]
    cells = []
    for index, magnitude in enumerate(magnitudes):
        row = [0.0] * WIDTH
        row[index % WIDTH] = magnitude
        row[(index + WIDTH // 2) % WIDTH] = -magnitude
        cells += row + [0.0] * (2 * WIDTH)
    return cells


def write_inputs(folder: Path) -> None:
    generator = random.Random(1)
    cells = [generator.random() ** 4 for _ in range(300 * WIDTH)]
    write_grid(folder / "grid.npy", cells)
    write_grid(folder / "walls.npy", [-1 if cell > 0.8 else cell for cell in cells])
    write_grid(folder / "decayed.npy", [1e-35 * (cell - 0.1) for cell in cells])
    write_grid(folder / "extremes.npy", extreme_cells())
    # More rows than the clusterer's summary has cells, so that it merges some.
    write_grid(folder / "many.npy", [generator.random() for _ in range(1000 * 3)], width=3)

    def table_row() -> str:
        words = [f"v{generator.randrange(3)}" for _ in range(6)]
        number = generator.random()
        return ",".join([*words, f"{number:.3f}", "yes" if number + generator.random() > 1 else "no"])

    def svm_row(label: int) -> str:
        return f"{label} " + " ".join(f"{axis + 1}:{generator.random() + (axis == label):.4f}" for axis in range(3))

    write_lines(folder / "table.csv", (table_row() for _ in range(300)))
    write_lines(folder / "rows", (svm_row(row % 3) for row in range(90)))

    (folder / "tree/folder").mkdir(parents=True)
    (folder / "tree/data.bin").write_bytes(generator.randbytes(100_000))
    (folder / "tree/folder/naïve name.txt").write_bytes(b"text\n" * 1000)


def check_models(writer: Platform, reader: Platform) -> None:
    """A model in LIBSVM's format, and one in Kernwerk's own."""
    for kernel in ["-t 2", "-t 7"]:
        writer.run(f"svm-train -q {kernel} rows model")
        predict = "svm-predict rows model out"
        assert reader.results(predict) == writer.results(predict), f"predictions differ with {kernel}"


def check_checkpoint(writer: Platform, reader: Platform) -> None:
    checkpoint = writer.folder / "checkpoint"
    checkpoint.unlink(missing_ok=True)
    count = "nqueens 12 --checkpoint checkpoint"
    writer.run(count)

    # A program that ignored the file would find the right count too, so the stored one is changed.
    body = checkpoint.read_bytes().partition(b"crc32 ")[0]
    body = body.replace(b"sum %d\n" % SOLUTIONS_OF_12, b"sum 8000\n")
    checkpoint.write_bytes(body + b"crc32 %08x\n" % zlib.crc32(body))
    assert int(reader.run(count)) == 8000, f"{reader.name} did not take the count from the checkpoint"


def files_in(folder: Path) -> dict[Path, bytes]:
    files = [path for path in folder.rglob("*") if path.is_file() and path.name != "kernwerk-sync.manifest"]
    return {path.relative_to(folder): path.read_bytes() for path in files}


def check_manifest(writer: Platform, reader: Platform) -> None:
    tree = writer.folder / "tree"
    writer.run("sync sign tree --block-size 4096")

    # Blocks that have moved are found only by the manifest's rolling checksums.
    with tempfile.TemporaryDirectory(dir=reader.folder) as name:
        copy = Path(name)
        (copy / "data.bin").write_bytes(b"inserted" + (tree / "data.bin").read_bytes())
        report = reader.run(f"sync pull tree {copy.name}")
        assert files_in(copy) == files_in(tree), f"{reader.name} pulled other files than were signed"
    reused = re.search(r"(\d+) reused", report)
    assert reused and int(reused[1]) >= 24 * 4096, report


def compare(reference: Platform, other: Platform) -> None:
    differing = [job for job in JOBS if other.results(job) != reference.results(job)]
    assert not differing, f"these give other results than on {reference.name}: {differing}"

    for check in [check_models, check_checkpoint, check_manifest]:
        check(reference, other)
        check(other, reference)
    print(f"{len(JOBS)} jobs give the same bits, and models, checkpoints and manifests open on both platforms")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_inputs(folder)
        compare(Platform("x86-64 Linux", sys.argv[1:2], folder), Platform("the other platform", sys.argv[2:], folder))
