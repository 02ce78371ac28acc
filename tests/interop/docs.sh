#!/usr/bin/env bash
# The manual's examples print what it shows, and those that cannot run here compile.
set -euo pipefail
"$KERNWERK_TOOLS/python-binding/bin/python" tests/docs/examples.py
python3 tests/docs/fragments.py
