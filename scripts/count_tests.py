"""count_tests.py LOG: adds up the totals that each test harness has written to the log."""

import re
import sys
from collections import Counter
from pathlib import Path

TOTALS = [
    # Rust
    r"^test result: \w+\. (?P<passed>\d+) passed; \d+ failed; (?P<skipped>\d+) ignored",
    # GoogleTest
    r"^\[  PASSED  \] (?P<passed>\d+) tests?\.",
    r"^\[  SKIPPED \] (?P<skipped>\d+) tests?\.",
    # JUnit. The line of a single class goes on with its time.
    r"Tests run: (?P<run>\d+), Failures: 0, Errors: 0, Skipped: (?P<skipped>\d+)$",
    # C#, and the manual's links
    r"^\w+: (?P<passed>\d+) passed, 0 failed, (?P<skipped>\d+) skipped",
    # pytest
    r"^(?P<passed>\d+) passed(?:, (?P<skipped>\d+) skipped)?(?:, (?P<expected>\d+) xfailed)?.* in [\d.]+s",
]


def main(log: Path) -> None:
    text = re.sub(r"\x1b\[[\d;]*m", "", log.read_text(errors="replace"))
    totals: Counter[str] = Counter()
    for pattern in TOTALS:
        for line in re.finditer(pattern, text, re.MULTILINE):
            counts = Counter({name: int(count or 0) for name, count in line.groupdict().items()})
            if "run" in counts:
                counts["passed"] = counts["run"] - counts["skipped"]
            totals += counts
    print(f"make test: {totals['passed']} passed, {totals['skipped']} skipped, {totals['expected']} expected failures")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
