"""Runs command lines, and compares what they print and write."""

import math
import os
import re
import subprocess
from pathlib import Path

NUMBER = re.compile(r"(-?\d+\.?\d*(?:e[-+]?\d+)?)")


def run(program, line, folder, **variables):
    """Runs a line of shell in which `kernwerk` is `program`, and returns its exit code and its output."""
    path = f"{Path(program).parent}{os.pathsep}{os.environ['PATH']}"
    inherited = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    environment = inherited | {"PATH": path, "KERNWERK_DEVICE": "cpu"} | variables
    command = ["bash", "-euo", "pipefail", "-c", line]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, timeout=300, check=False)


def output_of(program, line, folder):
    done = run(program, line, folder)
    assert done.returncode == 0, f"{program} failed in `{line}`: {done.stderr.decode()}"
    return done.stdout.decode()


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def agree(old, new, tolerance):
    """Whether two texts have the same words, and numbers within `tolerance`, absolute or relative."""
    old_parts, new_parts = NUMBER.split(old), NUMBER.split(new)
    if old_parts[::2] != new_parts[::2]:
        return False
    pairs = zip(old_parts[1::2], new_parts[1::2], strict=True)
    return all(math.isclose(float(a), float(b), rel_tol=tolerance, abs_tol=tolerance) for a, b in pairs)
