#!/usr/bin/env bash
# Under any cap on memory, each command and each export ends with its result or with a message, and never aborts.
set -euo pipefail
python3 tests/interop/memory.py "$KERNWERK_RELEASE/kernwerk"
python3 tests/abi/memory.py "$KERNWERK_RELEASE/libkernwerk.so"
