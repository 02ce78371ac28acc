"""The manual's pages, and the blocks of code in them."""

import re
from collections import namedtuple
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
FENCED = re.compile(r"^```(\w*)\n(.*?)^```\n", re.MULTILINE | re.DOTALL)

Example = namedtuple("Example", "line language code output")


def prose(page):
    return FENCED.sub("", page.read_text())


def examples(page):
    """Each `$` line of a console block with what follows it, and each block of code that a block of text follows."""
    text = page.read_text()
    for block in FENCED.finditer(text):
        line = text.count("\n", 0, block.start()) + 1
        language, code = block.groups()
        following = FENCED.match(text, block.end() + 1)
        if language == "console":
            for step in re.split(r"^\$ ", code, flags=re.MULTILINE)[1:]:
                yield Example(line, "sh", *step.split("\n", 1))
        elif following and following[1] == "text":
            yield Example(line, language, code, following[2])
