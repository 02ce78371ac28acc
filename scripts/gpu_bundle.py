"""gpu_bundle.py RELEASE FOLDER: packs the tests, demos and benchmarks into FOLDER.tar.xz, for a bare GPU host.

`make gpu-bundle` builds the parts and sets JAVA_HOME, DOTNET_ROOT and MVN.
"""

import json
import lzma
import os
import shlex
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

# The assemblies that our programs load, without those for networks, XML, databases and the like.
DOTNET_PARTS = (
    "Microsoft.NETCore.App.* Microsoft.Win32.Primitives.dll libclrjit.so libcoreclr.so libhostpolicy.so libSystem.Native.so "
    "netstandard.dll System.Collections*.dll System.ComponentModel*.dll System.Console.dll System.Diagnostics.Process.dll "
    "System.Diagnostics.StackTrace.dll System.Diagnostics.Tracing.dll System.IO.Pipes.dll System.Linq.dll System.Memory.dll "
    "System.Net.Primitives.dll System.Net.Sockets.dll System.Numerics.Vectors.dll System.ObjectModel.dll "
    "System.Private.CoreLib.dll System.Runtime.dll System.Runtime.InteropServices.dll System.Text.Encoding.Extensions.dll "
    "System.Threading.dll System.Threading.Overlapped.dll System.Threading.Tasks.Parallel.dll System.Threading.Thread*.dll"
)


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def add_stripped(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    output_of("strip", "-o", target, source)


def add_rust(release: Path, folder: Path) -> None:
    listing = output_of(
        "cargo", "test", "--release", "--locked", "--no-run", "--test=*", "--bench=*", "--message-format=json"
    )
    for artifact in map(json.loads, listing.splitlines()):
        kind = artifact["target"]["kind"][0] if artifact.get("executable") else None
        if kind in ("test", "bench"):
            add_stripped(Path(artifact["executable"]), folder / kind / artifact["target"]["name"])
    for name in ["kernwerk", "libkernwerk.so"]:
        add_stripped(release / name, folder / name)


def add_java(folder: Path) -> None:
    modules = "--add-modules=java.base,java.logging,jdk.management"
    trimmed = ["--strip-java-debug-attributes", "--no-header-files", "--no-man-pages"]
    output_of(Path(os.environ["JAVA_HOME"], "bin/jlink"), modules, *trimmed, "--output", folder / "runtime")
    machine = folder / "runtime/lib/server/libjvm.so"
    add_stripped(machine, machine)
    for classes in ["bindings/java/target/classes", "bindings/java/target/test-classes", "build/java/demo"]:
        shutil.copytree(classes, folder / "classes", dirs_exist_ok=True)
    goal = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"
    output_of(*shlex.split(os.environ["MVN"]), "--quiet", goal, f"-DoutputDirectory={folder.resolve() / 'jars'}")


def add_dotnet(folder: Path) -> None:
    root = Path(os.environ["DOTNET_ROOT"])
    runtime = max(root.glob("shared/Microsoft.NETCore.App/*"))
    parts = [path for pattern in DOTNET_PARTS.split() for path in runtime.glob(pattern)]
    for source in [root / "dotnet", *root.glob("host/fxr/*/*"), *parts]:
        (folder / source.relative_to(root)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, folder / source.relative_to(root))
    # The host insists on every file that this lists.
    manifest = folder / runtime.relative_to(root) / "Microsoft.NETCore.App.deps.json"
    listed, kept = json.loads(manifest.read_text()), {path.name for path in parts}
    for package in (package for target in listed["targets"].values() for package in target.values()):
        for kind in package.keys() & {"runtime", "native"}:
            package[kind] = {name: facts for name, facts in package[kind].items() if Path(name).name in kept}
    manifest.write_text(json.dumps(listed))
    for program in ["tests", "demo"]:
        shutil.copytree(f"build/dotnet/{program}", folder / program, ignore=shutil.ignore_patterns("*.so", "*.pdb"))


def add_python(folder: Path) -> None:
    for source in [Path("bindings/python/src/kernwerk"), Path("bindings/python/tests")]:
        shutil.copytree(source, folder / source.name, ignore=shutil.ignore_patterns("__pycache__"))


def main(release: Path, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    add_rust(release, folder)
    for program in ["tests", "demo"]:
        add_stripped(Path("build/cpp", program), folder / "cpp" / program)
    for library in Path("build/cpp").glob("libgtest.so.*"):
        shutil.copy(library, folder / "cpp")
    add_java(folder / "java")
    add_dotnet(folder / "dotnet")
    add_python(folder / "python")
    shutil.copytree("tests/abi", folder / "abi/tests/abi", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree("include", folder / "abi/include")
    shutil.copytree("tests/gpu_host", folder / "host")
    shutil.copy("scripts/gpu_bundle_run.sh", folder / "run")
    # The Rust programs share most of their code, which a long window finds.
    filters = [{"id": lzma.FILTER_X86}, {"id": lzma.FILTER_LZMA2, "preset": 4, "dict_size": 32 << 20}]
    archive = folder.with_suffix(".tar.xz")
    with lzma.open(archive, "wb", filters=filters) as packed, tarfile.open(fileobj=packed, mode="w") as tar:
        tar.add(folder, folder.name)
    print(
        f"{archive}: {archive.stat().st_size / 2**20:.1f} MiB. Unpack it on the GPU host and start {folder.name}/run."
    )


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
