"""third_party_licences.py: prints the licence files of each crate in the library and the command, on any platform."""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

TARGETS = ["x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu", "x86_64-pc-windows-gnu"]
LICENCE_NAMES = ("LICENSE", "LICENCE", "COPYING", "COPYRIGHT", "NOTICE", "UNLICENSE")
RULE = "=" * 100


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked"], text=True)


def linked_crates() -> set[str]:
    """Each as `NAME vVERSION`."""
    targets = [f"--target={target}" for target in TARGETS]
    tree = cargo("tree", "--edges=normal,no-proc-macro", "--prefix=none", "--no-dedupe", *targets)
    return set(tree.splitlines())


def main() -> None:
    linked = linked_crates()
    platforms = [f"--filter-platform={target}" for target in TARGETS]
    users_of_text = defaultdict(list)
    print("Kernwerk holds Rust's standard library (MIT OR Apache-2.0), and these crates:\n")
    for package in json.loads(cargo("metadata", "--format-version=1", *platforms))["packages"]:
        crate = f"{package['name']} v{package['version']}"
        if crate not in linked:
            continue
        print(f"{crate}: {package['license']}, {package['repository']}")
        files = sorted(Path(package["manifest_path"]).parent.iterdir())
        texts = [file for file in files if file.is_file() and file.name.upper().startswith(LICENCE_NAMES)]
        if not texts:
            print(f"    It comes with no licence file. Its authors: {', '.join(package['authors'])}")
        for file in texts:
            users_of_text[file.read_text(encoding="utf-8").strip()].append(crate)

    if not users_of_text:
        sys.exit("no crate's licence was found")
    for text, crates in users_of_text.items():
        print(f"\n{RULE}\n{', '.join(crates)}\n{RULE}\n\n{text}")


if __name__ == "__main__":
    main()
