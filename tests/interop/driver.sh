#!/usr/bin/env bash
# Every engine survives a driver that is missing, too old or failing.
set -euo pipefail
python3 tests/driver/faults.py "$KERNWERK_RELEASE/kernwerk"
