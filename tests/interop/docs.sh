#!/usr/bin/env bash
# The manual's examples print what it shows.
set -euo pipefail
"$KERNWERK_TOOLS/python-binding/bin/python" tests/docs/examples.py
