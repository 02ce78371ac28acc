"""Reads the generated C headers, whose layout is regular enough for patterns."""

import re
from collections import namedtuple
from pathlib import Path

INCLUDE = Path(__file__).parents[2] / "include"

# `base` is the type without `const`, `struct`, `enum` and stars. `length` is that of an array in a struct.
Slot = namedtuple("Slot", "name base stars constant length")
Function = namedtuple("Function", "result parameters prototype")


def slot(declaration):
    kind, name, length = re.fullmatch(r"(.*?)(\w+)(?:\[(\d+)\])?", declaration.strip(), re.DOTALL).groups()
    base = " ".join(word for word in re.findall(r"\w+", kind) if word not in ("const", "struct", "enum"))
    return Slot(name, base, kind.count("*"), kind.startswith("const"), int(length or 0))


def function(result, parameters, prototype=""):
    listed = [] if parameters == "void" else parameters.split(",")
    return Function(slot(f"{result} result"), [slot(parameter) for parameter in listed], prototype)


def member(struct, declaration):
    pointer = re.fullmatch(r"\s*(.*?)\(\*(\w+)\)\((.*)\)", declaration, re.DOTALL)
    if not pointer:
        return slot(declaration)
    CALLBACKS[f"{struct}_{pointer[2]}"] = function(pointer[1], pointer[3])
    return Slot(pointer[2], f"{struct}_{pointer[2]}", 0, False, 0)


TEXT = "".join((INCLUDE / name).read_text() for name in ["kernwerk.h", "kernwerk_compat.h"])
TEXT = re.sub(r"/\*.*?\*/|//[^\n]*", "", TEXT, flags=re.DOTALL)

CONSTANTS = re.findall(r"^#define (KW_\w+) ", TEXT, re.MULTILINE)
HANDLES = re.findall(r"^typedef struct (\w+) \1;", TEXT, re.MULTILINE)
CALLBACKS = {
    name: function(result, parameters)
    for result, name, parameters in re.findall(r"^typedef (\w+) \(\*(\w+)\)\((.*?)\);", TEXT, re.MULTILINE | re.DOTALL)
}
STRUCTS = {
    name: [member(name, declaration) for declaration in body.split(";")[:-1]]
    for name, body in re.findall(r"^typedef struct (\w+) \{(.*?)\}", TEXT, re.MULTILINE | re.DOTALL)
}
FUNCTIONS = {
    found[2]: function(found[1], found[3], found[0].removesuffix(";"))
    for found in re.finditer(r"^(?!typedef)(\w[\w *]*?)(\w+)\(([^()]*)\);", TEXT, re.MULTILINE)
}
