"""compare.py [--record]: the C ABI still serves programs that were built against baseline.xml. It needs abidiff.

The ABI is read from a stand-in that defines all that the headers declare. The library's own debug information would
describe Rust's types, and the insides of handles that callers never see.
"""

import re
import subprocess
import sys
import tempfile
import xml.etree.ElementTree as xml
from pathlib import Path

from header import CONSTANTS, FUNCTIONS, INCLUDE

BASELINE = Path(__file__).with_name("baseline.xml")


def as_first_released(header):
    """Cuts each struct that starts with its size down to its old members, since those may grow at the end."""
    old = {
        struct.get("name"): len(struct.findall("data-member"))
        for struct in xml.parse(BASELINE).iter("class-decl")
        if struct.find("data-member/var-decl[@name='size']") is not None
    }

    def cut(struct):
        members = struct[2].split(";")[:-1][: old.get(struct[1])]
        return f"typedef struct {struct[1]} {{{';'.join(members)};}}"

    return re.sub(r"typedef struct (\w+) \{(.*?)\}", cut, header, flags=re.DOTALL)


def stand_in(folder, header):
    (folder / "kernwerk.h").write_text(header)
    lines = [(INCLUDE / "kernwerk_compat.h").read_text()]
    lines += [f"{function.prototype} {{ __builtin_trap(); }}" for function in FUNCTIONS.values()]
    # Macros leave no debug information.
    lines += [f"enum of_{name} {{ is_{name} = {name} }} the_{name};" for name in CONSTANTS]
    (folder / "abi.c").write_text("\n".join(lines))
    subprocess.run(["cc", "-g", "-shared", "-fPIC", "abi.c", "-o", "abi.so"], cwd=folder, check=True)
    return folder / "abi.so"


def changes(folder, header):
    command = ["abidiff", "--no-added-syms", BASELINE, stand_in(folder, as_first_released(header))]
    compared = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    return compared.returncode and f"abidiff gives {compared.returncode}\n{compared.stdout}"


def check(folder, header):
    assert not (found := changes(folder, header)), found
    for old, new, breaks in [
        ("uint64_t memory_limit;", "uint32_t memory_limit;", True),
        ("size_t threads;", "size_t threads; size_t inserted;", True),
        ("uint32_t column;", "uint32_t column; uint32_t appended;", True),
        ("KW_FIELD_SINK 3", "KW_FIELD_SINK 4", True),
        ("KW_LIMIT = 8", "KW_LIMIT = 80", True),
        ("size_t summary_size;", "size_t summary_size; size_t appended;", False),
        ("KW_INTERNAL = 9,", "KW_INTERNAL = 9, KW_APPENDED = 99,", False),
    ]:
        assert old in header and bool(changes(folder, header.replace(old, new))) == breaks, f"misjudged: {new}"
    print("the C ABI serves the baseline's callers")


with tempfile.TemporaryDirectory() as name:
    text = re.sub(r"/\*.*?\*/", "", (INCLUDE / "kernwerk.h").read_text(), flags=re.DOTALL)
    if sys.argv[1:] == ["--record"]:
        plain = [
            "--no-corpus-path",
            "--no-comp-dir-path",
            "--no-show-locs",
            "--no-elf-needed",
            "--type-id-style",
            "hash",
        ]
        subprocess.run(["abidw", *plain, "--out-file", BASELINE, stand_in(Path(name), text)], check=True)
    check(Path(name), text)
