"""install_tool.py NAME FOLDER: installs one of the pinned build tools from conda-forge, without root."""

import asyncio
import os
import sys
from pathlib import Path

from rattler import Platform, VirtualPackage, install, solve

PINS: dict[str, list[str]] = {
    # A driver compiles only PTX as old as itself, so the oldest CUDA 12 compiler serves the most drivers.
    "cuda": ["cuda-version=12.0", "cuda-nvcc-impl=12.0.76", "cuda-cudart-dev=12.0.107", "gxx_impl_linux-64=12"],
    # An assembler that knows the newest cards, and an old C library to link against.
    "packaging": ["cuda-version=12.9", "cuda-nvcc-tools=12.9.86", "sysroot_linux-64=2.28", "libgcc"],
    # The compiler for Windows and Arm. The standard library for Windows is built from its source.
    "cross-rust": ["rust=1.94.0", "rust-src=1.94.0", "rust-std-aarch64-unknown-linux-gnu=1.94.0"],
    # GCC for Windows, with the Universal C Runtime.
    "mingw": ["gxx_impl_win-64=14.3.0"],
    # It can compile for Microsoft's C++ ABI.
    "clang": ["clang-19=19.1.7"],
    "jdk": ["openjdk=17"],
    "maven": ["maven=3.9"],
    "dotnet": ["dotnet-sdk=8.0"],
    # The formatter needs a newer .NET than the binding is built with.
    "csharpier": ["csharpier=1.2.1", "dotnet=10.0"],
    # A cross compiler, an old C library to link against, and an emulator.
    "arm": ["gxx_impl_linux-aarch64=14.3.0", "sysroot_linux-aarch64=2.28", "qemu-execve-aarch64=10.2.2"],
    "doxygen": ["doxygen=1.18.0"],
    "docfx": ["docfx=2.79.0"],
    # Later builds need a newer C++ library than Debian 12 has.
    "gtest": ["gtest=1.14.0"],
}

# Windows programs, for tests under Wine.
WINDOWS_PINS: dict[str, str] = {
    "windows-jdk": "openjdk=17",
    "windows-dotnet": "dotnet-runtime=8.0",
}


async def install_for_windows(name: str, folder: Path) -> None:
    windows = Platform("win-64")
    records = await solve(["conda-forge"], [WINDOWS_PINS[name]], platforms=[windows])
    await install(records, target_prefix=folder, platform=windows, show_progress=False)


async def install_tool(name: str, folder: Path) -> None:
    records = await solve(["conda-forge"], PINS[name], virtual_packages=VirtualPackage.detect())
    await install(records, target_prefix=folder, show_progress=False)


if __name__ == "__main__":
    names = [*PINS, *WINDOWS_PINS]
    if len(sys.argv) != 3 or sys.argv[1] not in names:
        sys.exit(f"{__doc__}\nNAME is one of {', '.join(names)}")
    installer = install_for_windows if sys.argv[1] in WINDOWS_PINS else install_tool
    asyncio.run(installer(sys.argv[1], Path(sys.argv[2])))
    # Rattler's threads can crash the interpreter while it shuts down.
    os._exit(0)
