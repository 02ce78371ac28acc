"""Runs the command line on the driver of libcuda.c."""

import os
import subprocess
from collections import namedtuple
from pathlib import Path

Outcome = namedtuple("Outcome", "code stdout stderr log")


class Mock:
    def __init__(self, folder, *flags):
        self.folder = Path(folder)
        self.folder.mkdir(exist_ok=True)
        self.search_path = [self.folder]
        source, library = Path(__file__).with_name("libcuda.c"), self.folder / "libcuda.so"
        subprocess.run(
            ["cc", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", *flags, source, "-o", library], check=True
        )
        library.with_suffix(".so.1").symlink_to(library.name)

    def run(self, command, **settings):
        log = self.folder / "log"
        log.write_text("")
        mocked = {f"MOCK_{name.upper()}": str(value) for name, value in {"log": log, **settings}.items()}
        environment = os.environ | mocked | {"LD_LIBRARY_PATH": ":".join(map(str, self.search_path))}
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120, check=False)
        return Outcome(done.returncode, done.stdout, done.stderr, set(log.read_text().splitlines()))
