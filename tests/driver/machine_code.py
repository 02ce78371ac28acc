"""machine_code.py KERNWERK LIBRARY: a package has machine code for every card, prefers it, and can do without it."""

import re
import struct
import sys
import tempfile
from collections import Counter
from pathlib import Path

from fake_driver import Mock


def cards_with_code(binary):
    """A fatbin's header has its length at 8. An entry's has its own length at 4, its code's at 8 and its card at 28."""
    for found in re.finditer(b"\x50\xed\x55\xba\x01\x00\x10\x00", binary):
        at = found.start() + 16
        end = at + struct.unpack_from("<Q", binary, found.start() + 8)[0]
        while at < end:
            header, code, card = struct.unpack_from("<4xIQ12xI", binary, at)
            yield card
            at += header + code


kernwerk, library = sys.argv[1:]
variants = [path.name.split(".")[:2] for path in Path(__file__).parents[2].glob("kernels/ptx/*.ptx")]
expected = {
    card: len({module for module, oldest in variants if int(oldest[2:].removesuffix("a")) <= card})
    for card in [75, 80, 86, 89, 90, 100, 120]
}
found = Counter(cards_with_code(Path(library).read_bytes()))
assert found == expected, f"modules by card: {found}, but must be {expected}"
with tempfile.TemporaryDirectory() as folder:
    mock, command = Mock(folder), [kernwerk, "--device", "cuda", "nqueens", "12"]
    assert mock.run(command).log == {"machine code", "failed"}
    assert mock.run(command, refuses=1).log == {"PTX", "failed"}
print(f"modules with machine code, by card: {dict(found)}")
