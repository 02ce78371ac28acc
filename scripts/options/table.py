"""An engine's table of options."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import tomli

# Leaves room for a comment's indentation and marks within 120 columns.
COMMENT_WIDTH = 105


@dataclass(frozen=True)
class Types:
    """How a kind of option is declared: in the engine, in the C struct (as Rust spells it), and in each binding."""

    rust: str
    c: str
    cpp: str
    java: str
    csharp: str


KINDS = {
    "real": Types("f64", "f64", "double", "double", "double"),
    "switch": Types("bool", "i32", "bool", "boolean", "bool"),
    "size": Types("usize", "usize", "std::size_t", "int", "int"),
    "count": Types("u32", "u32", "std::uint32_t", "int", "int"),
    "seed": Types("u64", "u64", "std::uint64_t", "long", "ulong"),
    # No cap is `None` in Rust, and 0 elsewhere.
    "cap": Types("Option<u64>", "u64", "std::uint64_t", "long", "long"),
}


@dataclass(frozen=True)
class Flag:
    """The option on the command line."""

    # A letter, or else it is --name-of-the-option.
    short: str = ""
    value_name: str = ""
    # A value parser for clap, if the type's own does not do.
    parser: str = ""
    # Where the option's `doc` does not fit the command line.
    help: str = ""


@dataclass(frozen=True)
class Option:
    name: str
    doc: str
    # One of KINDS, or "choice".
    kind: str
    flag: Flag
    default: Any = 0
    # For a cap: what happens without one.
    otherwise: str = ""
    # For a choice: its values in the order of their numbers, its enum in each language, and its C constants' prefix.
    choices: list[str] = field(default_factory=list)
    enum: dict[str, str] = field(default_factory=dict)
    # The limits. They hold when the Rust condition `checked_if` does, and messages call the option by its `label`.
    above: float | None = None
    at_least: float | None = None
    at_most: float | None = None
    finite: bool = False
    checked_if: str = ""
    label: str = ""
    # Whether the C struct takes 0 for the default, having no function that fills it.
    zero_is_default: bool = False
    # A wider type for the C struct, which must not end in padding: a later field would be read from it.
    c_type: str = ""

    @property
    def types(self) -> Types:
        if self.kind == "choice":
            return Types(self.enum["rust"], "i32", self.enum["cpp"], self.enum["java"], self.enum["csharp"])
        types = KINDS[self.kind]
        return replace(types, c=self.c_type or types.c)

    @property
    def pascal_name(self) -> str:
        return pascal_case(self.name)

    @property
    def camel_name(self) -> str:
        return self.name[0] + self.pascal_name[1:]

    @property
    def limits(self) -> str:
        """The end of the sentence "It must be ...", or nothing."""
        if self.at_least is not None and self.at_most is not None:
            start = "from " if self.kind == "real" else ""
            return f"{start}{self.at_least} to {self.at_most}"
        conditions = ["finite"] if self.finite else []
        if self.above is not None:
            conditions.append(f"above {self.above}")
        if self.at_least is not None:
            conditions.append("not negative" if self.at_least == 0 else f"at least {self.at_least}")
        if self.at_most is not None:
            conditions.append(f"at most {self.at_most}")
        return " and ".join(conditions)

    def describe(self, no_cap: str = "0") -> str:
        """The option's documentation, for a language that writes "no cap" as `no_cap`."""
        if self.kind == "cap":
            return f"{self.doc} With {no_cap}, {self.otherwise}."
        return f"{self.doc} It must be {self.limits}." if self.limits else self.doc

    def describe_with_default(self, default: str) -> str:
        """The same, for a language that writes the default as `default`."""
        return f"{self.describe(no_cap=default)} The default is {default}."


@dataclass(frozen=True)
class Table:
    options: list[Option]

    def __iter__(self) -> Iterator[Option]:
        return iter(self.options)

    def span(self, first: str, last: str | None = None) -> "Table":
        """The options from `first` to `last` or to the end, for a place where a released order must be kept."""
        names = [option.name for option in self]
        end = len(names) if last is None else names.index(last) + 1
        return Table(self.options[names.index(first) : end])

    def only(self, name: str) -> "Table":
        return self.span(name, name)


def load(engine: str) -> Table:
    entries = tomli.loads(Path("src", engine, "options.toml").read_text())
    return Table([Option(name, flag=Flag(**entry.pop("flag", {})), **entry) for name, entry in entries.items()])


def pascal_case(name: str) -> str:
    return name.title().replace("_", "")


def print_comment(mark: str, text: str) -> None:
    for line in textwrap.wrap(text, COMMENT_WIDTH):
        print(mark, line)
