"""examples.py [PAGE...]: the manual's commands and programs print what the pages show. tests/interop/docs.sh starts it.

A page's examples run in order, in a folder of their own that starts with the tutorial's files.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from pages import PAGES, ROOT, examples

RELEASE = Path(os.environ["KERNWERK_RELEASE"])
LIBRARY = RELEASE / "libkernwerk.so"
ENVIRONMENT = os.environ | {
    "PATH": f"{RELEASE}:{Path(sys.executable).parent}:{os.environ['PATH']}",
    "KERNWERK_DEVICE": "cpu",
    "KERNWERK_LIBRARY": str(LIBRARY),
    "PYTHONPATH": str(ROOT / "bindings/python/src"),
}


def output_of(folder, *command):
    done = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True, check=False)
    return done.stdout if done.returncode == 0 else f"exit code {done.returncode}\n{done.stdout}{done.stderr}"


def run_sh(code, folder):
    return output_of(folder, "bash", "-o", "pipefail", "-c", code)


def run_python(code, folder):
    return output_of(folder, sys.executable, "-c", code)


def run_java(code, folder):
    if not re.search(r"^(public )?class ", code, re.MULTILINE):
        imports = "import io.kernwerk.*; import java.nio.file.Path; import java.util.*;"
        code = f"{imports} class Example {{ public static void main(String[] arguments) {{\n{code}}} }}"
    (folder / "Example.java").write_text(code)
    java = Path(os.environ["JAVA_HOME"], "bin/java")
    classes = ROOT / "bindings/java/target/classes"
    return output_of(folder, java, f"-Dkernwerk.library={LIBRARY}", "-cp", classes, "Example.java")


def run_csharp(code, folder):
    # The project is inside the checkout, so that nuget.config holds there.
    project = ROOT / "build/docs-example"
    project.mkdir(parents=True, exist_ok=True)
    shutil.copy(ROOT / "examples/dotnet/Demo.csproj", project / "Example.csproj")
    (project / "Program.cs").write_text(
        code if code.startswith("using System") else f"using System;using Kernwerk;{code}"
    )
    dotnet = Path(os.environ["DOTNET_ROOT"], "dotnet")
    options = ["--configuration=Release", "--verbosity=quiet", "--disable-build-servers"]
    built = output_of(project, dotnet, "build", *options, f"-p:KernwerkLibrary={LIBRARY}")
    if built.startswith("exit code"):
        return built
    return output_of(folder, dotnet, project / "bin/Release/net8.0/Example.dll")


RUNNERS = {"sh": run_sh, "python": run_python, "java": run_java, "csharp": run_csharp}

passed = failed = 0
for page in [Path(name).resolve() for name in sys.argv[1:]] or PAGES:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(shutil.copytree(ROOT / "examples/tutorial", name, dirs_exist_ok=True))
        for example in examples(page):
            output = RUNNERS[example.language](example.code, folder)
            if output == example.output:
                passed += 1
            else:
                failed += 1
                print(f"FAILED {page.relative_to(ROOT)}:{example.line}: {example.code.splitlines()[0]}\n{output}")
print(f"examples: {passed} passed, {failed} failed, 0 skipped")
sys.exit(bool(failed) or not passed)
