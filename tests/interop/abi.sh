#!/usr/bin/env bash
# The C ABI still serves the callers of every release.
set -euo pipefail
source tests/interop/debian.bash
abigail=$KERNWERK_TOOLS/abigail
unpack_debian "$abigail" abigail-tools '^libabigail[0-9]+$' '^libdw1' '^libelf1'
export PATH=$abigail/usr/bin:$PATH LD_LIBRARY_PATH=$abigail/usr/lib/x86_64-linux-gnu
for release in $KERNWERK_RELEASED; do
    python3 tests/abi/compare.py "$release" "$KERNWERK_RELEASE/libkernwerk.so"
done
