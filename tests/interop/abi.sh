#!/usr/bin/env bash
# The C ABI has not broken since the baseline. With RECORD=1, it becomes the baseline.
set -euo pipefail
source tests/interop/debian.bash
abigail=$KERNWERK_TOOLS/abigail
unpack_debian "$abigail" abigail-tools '^libabigail[0-9]+$' '^libdw1' '^libelf1' ||
    { echo "skipped: abidiff, for want of Debian's package"; exit 0; }
export PATH=$abigail/usr/bin:$PATH LD_LIBRARY_PATH=$abigail/usr/lib/x86_64-linux-gnu
python3 tests/abi/compare.py ${RECORD:+--record}
