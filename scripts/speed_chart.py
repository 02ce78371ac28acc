"""speed_chart.py PAGE: draws the first table of the README as SVG on stdout."""

import itertools
import math
import sys
from pathlib import Path
from xml.sax.saxutils import escape

SECONDS = {"s": 1.0, "ms": 1e-3, "µs": 1e-6}
WIDTH, LEFT, TOP, ROW, DECADE = 860, 290, 40, 30, 170
COLOURS = {"H100": "#1f6fb2", "CPU": "#c9701a"}


def first_table(page: str) -> list[list[str]]:
    lines = itertools.dropwhile(lambda line: not line.startswith("|"), page.splitlines())
    rows = list(itertools.takewhile(lambda line: line.startswith("|"), lines))[2:]
    return [[cell.strip() for cell in row.strip("|").split("|")] for row in rows]


def seconds(cell: str) -> float:
    number, unit = cell.split()
    return float(number.replace(",", "")) * SECONDS[unit]


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def chart(rows: list[list[str]]) -> str:
    bottom = TOP + ROW * len(rows)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 30}" font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(LEFT, 22, "Times as fast as the peer, on a logarithmic scale"),
    ]
    for power in range(3):
        x = LEFT + DECADE * power
        parts += [f'<path d="M{x} {TOP}V{bottom}" stroke="#ccc"/>', text(x, bottom + 18, str(10**power), "middle")]
    for index, (job, device, ours, peer, theirs) in enumerate(rows):
        ratio, y = seconds(theirs) / seconds(ours), TOP + ROW * index
        length = DECADE * math.log10(ratio)
        parts += [
            text(LEFT - 10, y + 20, f"{job}, {device}", "end"),
            f'<rect x="{LEFT}" y="{y + 6}" width="{length:.0f}" height="18" fill="{COLOURS[device]}"/>',
            text(LEFT + length + 8, y + 20, f"{float(f'{ratio:.2g}'):g} × {peer}"),
        ]
    return "\n".join([*parts, "</svg>\n"])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.stdout.buffer.write(chart(first_table(Path(sys.argv[1]).read_text(encoding="utf-8"))).encode())
