#!/usr/bin/env bash
# Every command and flag of each release gives its old result.
set -euo pipefail
for release in $KERNWERK_RELEASED; do
    python3 tests/releases/commands.py "$release/target/release/kernwerk" "$KERNWERK_RELEASE/kernwerk"
done
