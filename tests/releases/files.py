"""files.py OLD NEW: the models, checkpoints and manifests that the old program writes open whole in the new one."""

import re
import signal
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path

from inputs import write_inputs
from outcomes import agree, files_in, output_of

# Prediction may differ in its last digits.
PREDICTION_TOLERANCE = 1e-4
SOLUTIONS_OF_18 = 666_090_624

old, new = sys.argv[1:]


def check_models(folder):
    for flags, data in [
        ("-t 5", "classes"),
        ("-t 6 -s 3", "targets"),
        ("-t 7 -b 1", "classes"),
        ("--one-against-rest -b 1", "classes"),
        ("-t 1 -b 1", "classes"),
    ]:
        output_of(old, f"kernwerk svm-train {flags} {data} model", folder)
        is_ours = (folder / "model").read_text().startswith("kernwerk_model")
        assert is_ours == ("-t 1" not in flags)
        probabilities = "-b 1" if "-b 1" in flags else ""
        predict = f"kernwerk svm-predict {probabilities} --decision-values values {data} model out; cat out values"
        assert agree(output_of(old, predict, folder), output_of(new, predict, folder), PREDICTION_TOLERANCE), flags


def sum_in(checkpoint):
    return int(re.search(r"^sum (\d+)", checkpoint.read_text(), re.MULTILINE)[1])


def interrupt_count(checkpoint):
    """Leaves a count that is partly done. How far it gets in a given time depends on the machine."""
    command = [old, "--device", "cpu", "--threads", "1", "nqueens", "18", "--checkpoint", checkpoint]
    while not checkpoint.exists() or sum_in(checkpoint) == 0:
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as count:
            time.sleep(0.3)
            count.send_signal(signal.SIGINT)
    assert sum_in(checkpoint) < SOLUTIONS_OF_18, "the count ended before it was interrupted"


def add_to_sum(checkpoint, extra):
    """Marks the stored sum, since a program that ignored the file would find the right count too."""
    *body, _ = checkpoint.read_text().splitlines(keepends=True)
    marked = "".join(body).replace(f"sum {sum_in(checkpoint)}\n", f"sum {sum_in(checkpoint) + extra}\n")
    checkpoint.write_text(f"{marked}crc32 {zlib.crc32(marked.encode()):08x}\n")


def check_checkpoints(folder):
    interrupt_count(folder / "partial")
    add_to_sum(folder / "partial", 8000)
    assert int(output_of(new, "kernwerk nqueens 18 --checkpoint partial", folder)) == SOLUTIONS_OF_18 + 8000

    for job in ["12 --distinct", "13 --shard 1/3", "11 --queen 2,3"]:
        line = f"kernwerk nqueens {job} --checkpoint finished"
        assert output_of(old, line, folder) == output_of(new, line, folder), job
        (folder / "finished").unlink()


def check_manifest(folder):
    listed = files_in(folder / "tree")
    output_of(old, "kernwerk sync sign tree --block-size 4096", folder)
    report = output_of(new, "kernwerk sync pull tree stale", folder)
    assert files_in(folder / "stale") == listed | {"unlisted": b"stays"}
    # Blocks that have moved are found only by the manifest's rolling checksums.
    assert int(re.search(r"(\d+) reused", report)[1]) >= 98_304, report


with tempfile.TemporaryDirectory() as name:
    write_inputs(Path(name))
    for check in [check_models, check_checkpoints, check_manifest]:
        check(Path(name))
print("models, checkpoints and manifests open")
