"""check_imports.py SOURCE_FOLDER: fails if a Rust file imports against the direction of calls."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

FOUNDATION = {"error", "runtime"}
ENGINES = {"blocks", "cluster", "field", "lac", "nqueens", "svm"}
SHARED = {"io", "report", "table"}
BOUNDARY = FOUNDATION | SHARED | ENGINES

# Each of the crate's top-level modules, and the others that it may import.
MAY_IMPORT = {
    "error": set(),
    "runtime": {"error"},
    "io": FOUNDATION,
    "report": FOUNDATION | {"io"},
    "table": FOUNDATION | {"io"},
    **{engine: FOUNDATION | SHARED for engine in ENGINES},
    "ffi": BOUNDARY,
    "jni": BOUNDARY,
}
# Crates that only these modules may name.
USERS_OF_CRATE = {"cudarc": {"runtime"}, "jni": {"jni"}}

# A comment, a string or a character, in which a path means nothing.
NOT_CODE = re.compile(r"""//.*|r(#*)"(?s:.*?)"\1|"(?s:\\.|[^"\\])*"|'(?:\\.|[^'\\])'""")
TOKEN = re.compile(r"\w+|[{},]")


def first_segments(paths: str) -> Iterator[str]:
    """Gives `a` for "a::b ...", and `a` and `c` for "{a::b, c::{d, e}} ..."."""
    depth = 0
    starts_path = True
    for match in TOKEN.finditer(paths):
        token = match[0]
        depth += {"{": 1, "}": -1}.get(token, 0)
        if starts_path and token.isidentifier():
            yield token
        if depth == 0:
            return
        starts_path = depth == 1 and token in "{,"


def faults(path: Path, code: str) -> Iterator[str]:
    """What is wrong with the file at `path` below the source folder."""
    module = Path(path.parts[0]).stem
    if module not in MAY_IMPORT:
        yield f"{module} has no place in the layout: add it to {Path(__file__).name}"
        return

    code = NOT_CODE.sub("", code)
    levels_below_root = len(path.parts) - (path.name == "mod.rs")
    for root in re.finditer(rf"\bcrate::|(?:super::){{{levels_below_root},}}", code):
        for imported in first_segments(code[root.end() :]):
            if imported in MAY_IMPORT.keys() - MAY_IMPORT[module] - {module}:
                yield f"{module} may not import {imported}"
    for crate, users in USERS_OF_CRATE.items():
        if module not in users and re.search(rf"\b{crate}::", code):
            yield f"{module} may not name {crate}"


def main(source: Path) -> None:
    # The command line is a crate of its own, so the compiler keeps the library from importing it.
    files = [path.relative_to(source) for path in sorted(source.rglob("*.rs"))]
    library = [path for path in files if path.parts[0] not in ("bin", "lib.rs")]
    found = [f"{source / path}: {fault}" for path in library for fault in faults(path, (source / path).read_text())]
    if found:
        sys.exit("\n".join(found))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
