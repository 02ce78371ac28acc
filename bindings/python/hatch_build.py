"""Adds the library and the command to the wheel.

Cargo builds them for this machine, unless KERNWERK_WHEEL_BINARIES names a folder that has them.
KERNWERK_WHEEL_PLATFORM is then the tag of the platform that they are for, and KERNWERK_WHEEL_LICENCES the file of the
licences of the crates in them.
"""

import os
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class NativeFiles(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if "KERNWERK_WHEEL_BINARIES" in os.environ:
            folder = Path(os.environ["KERNWERK_WHEEL_BINARIES"])
            platform = os.environ["KERNWERK_WHEEL_PLATFORM"]
            build_data["extra_metadata"][os.environ["KERNWERK_WHEEL_LICENCES"]] = "LICENSE-THIRD-PARTY"
        else:
            subprocess.run(["cargo", "build", "--release", "--locked"], cwd=self.root, check=True)
            folder = Path(self.root, os.environ.get("CARGO_TARGET_DIR", "target"), "release")
            platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")

        if platform.startswith("win"):
            # Cargo leaves out the prefix, which the packages add.
            [library] = folder.glob("*kernwerk.dll")
            build_data["force_include"][str(library)] = "kernwerk/libkernwerk.dll"
            build_data["shared_scripts"][str(folder / "kernwerk.exe")] = "kernwerk.exe"
        else:
            build_data["force_include"][str(folder / "libkernwerk.so")] = "kernwerk/libkernwerk.so"
            build_data["shared_scripts"][str(folder / "kernwerk")] = "kernwerk"

        # The library is loaded through ctypes, so any Python will do.
        build_data["tag"] = f"py3-none-{platform}"
        build_data["pure_python"] = False
