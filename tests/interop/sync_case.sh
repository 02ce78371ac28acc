#!/usr/bin/env bash
# Where the destination ignores case, paths that differ only in case are refused and the others are pulled.
set -euo pipefail
kernwerk=$KERNWERK_RELEASE/kernwerk
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
"${CXX:-c++}" -std=c++17 -Wall -Wextra -Werror -shared -fPIC tests/interop/fold_case.cpp -o "$work/fold_case.so" -ldl
cd "$work"

mkdir -p source/Docs source/docs folding
for path in README readme Docs/same docs/same Docs/one docs/two; do echo "$path" > "source/$path"; done
echo old > folding/readme
"$kernwerk" sync sign source

LD_PRELOAD=$work/fold_case.so "$kernwerk" sync pull source folding 2> message && exit 1
grep -F '4 files failed' message
grep -F 'cannot write both "README" and "readme"' message
grep -F 'cannot write both "Docs/same" and "docs/same"' message
[ "$(cat folding/readme folding/docs/one folding/docs/two | xargs)" = 'old Docs/one docs/two' ]
[ "$(find folding -mindepth 1 | sort | xargs)" = 'folding/docs folding/docs/one folding/docs/two folding/readme' ]
