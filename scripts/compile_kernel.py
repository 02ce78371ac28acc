"""compile_kernel.py NVCC FOLDER SOURCE...: compiles kernels/ENGINE/NAME.cu to FOLDER/ENGINE_NAME.smARCH.ptx.

A source is compiled for compute_75, or for those named in a line such as "// Architectures: 75 80". One
that ends in "a", such as 90a, has instructions that later cards lack.
"""

import re
import subprocess
import sys
from pathlib import Path

FLAGS = ["-ptx", "-std=c++17", "-O3", "-Ikernels", "--Werror=all-warnings"]


def architectures(source: Path) -> list[str]:
    named = re.search(r"^// Architectures: (.+)$", source.read_text(), re.MULTILINE)
    return named[1].split() if named else ["75"]


def compact(ptx: str) -> str:
    """Drops comments and blank lines, and the hash of the checkout's path that nvcc puts into internal names."""
    ptx = re.sub(r"(_INTERNAL_|_GLOBAL__N__)[0-9a-f]{8}(_\d+_\w+?_cu_)[0-9a-f]{8}", r"\g<1>00000000\g<2>00000000", ptx)
    lines = (line.partition("//")[0].rstrip() for line in ptx.splitlines())
    return "".join(f"{line}\n" for line in lines if line)


def compile_source(nvcc: Path, source: Path, folder: Path) -> None:
    stem = f"{source.parent.name}_{source.stem}"
    for stale in folder.glob(f"{stem}.sm*.ptx"):
        if stale.suffixes[-2].removeprefix(".sm") not in architectures(source):
            stale.unlink()
    for architecture in architectures(source):
        host_compiler = f"-ccbin={nvcc.with_name('x86_64-conda-linux-gnu-g++')}"
        command = [str(nvcc), *FLAGS, host_compiler, f"-arch=compute_{architecture}", "-o", "/dev/stdout", str(source)]
        compiled = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
        if compiled.returncode != 0:
            sys.exit(f"{source} does not compile for compute_{architecture}")
        ptx, output = compact(compiled.stdout), folder / f"{stem}.sm{architecture}.ptx"
        # An untouched file spares the crate a rebuild.
        if not output.exists() or output.read_text() != ptx:
            output.write_text(ptx)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    Path(sys.argv[2]).mkdir(parents=True, exist_ok=True)
    for name in sys.argv[3:]:
        compile_source(Path(sys.argv[1]), Path(name), Path(sys.argv[2]))
