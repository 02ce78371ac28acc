"""speed_chart.py PAGE: draws the README's table of times as SVG on stdout."""

import itertools
import math
import sys
from pathlib import Path
from xml.sax.saxutils import escape

SECONDS = {"s": 1.0, "ms": 1e-3, "µs": 1e-6}
WIDTH, LABELS, PARITY, TOP, ROW, DECADE = 1000, 340, 470, 40, 28, 110
FASTER, SLOWER = "#1f6fb2", "#c9501a"


def table_of_times(page: str) -> list[list[str]]:
    lines = itertools.dropwhile(lambda line: not line.startswith("| Job |"), page.splitlines())
    rows = list(itertools.takewhile(lambda line: line.startswith("|"), lines))[2:]
    return [[cell.strip() for cell in row.strip("|").split("|")] for row in rows]


def seconds(cell: str) -> float:
    number, unit = cell.rstrip("*").split()
    return float(number.replace(",", "")) * SECONDS[unit]


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def bar(y: int, job: str, device: str, ours: str, peer: str, theirs: str) -> list[str]:
    decades = math.log10(seconds(theirs) / seconds(ours))
    left, right = PARITY + DECADE * min(decades, 0), PARITY + DECADE * max(decades, 0)
    ratio = 10 ** abs(decades)
    factor = float(f"{ratio:.3g}" if ratio < 1.1 else f"{ratio:.2g}")
    verdict, colour = ("as fast as", FASTER) if decades > 0 else ("as slow as", SLOWER)
    mark = "*" if "*" in ours + theirs else ""
    return [
        text(LABELS, y + 19, f"{job}, {device}", "end"),
        f'<rect x="{left:.0f}" y="{y + 5}" width="{right - left:.0f}" height="18" fill="{colour}"/>',
        text(right + 8, y + 19, f"{factor:g} × {verdict} {peer}{mark}"),
    ]


def chart(rows: list[list[str]]) -> str:
    bottom = TOP + ROW * len(rows)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 52}" font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(PARITY - 8, 22, "Slower than the best peer", "end"),
        text(PARITY + 8, 22, "Faster than the best peer"),
        text(PARITY, bottom + 42, "The scale is logarithmic. * holds a time from another machine.", "middle"),
    ]
    for power in range(-1, 3):
        x = PARITY + DECADE * power
        parts += [
            f'<path d="M{x} {TOP}V{bottom}" stroke="#ddd"/>',
            text(x, bottom + 18, str(10 ** abs(power)), "middle"),
        ]
    for index, row in enumerate(rows):
        parts += bar(TOP + ROW * index, *row)
    return "\n".join([*parts, "</svg>\n"])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.stdout.buffer.write(chart(table_of_times(Path(sys.argv[1]).read_text(encoding="utf-8"))).encode())
