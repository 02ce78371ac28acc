#!/usr/bin/env bash
# LIBSVM's own clients run unchanged on bindings/libsvm, and get the answers that LIBSVM gives them.
set -euo pipefail
make --no-print-directory libsvm
ours=$PWD/build/libsvm
peer=$KERNWERK_TOOLS/libsvm

source tests/interop/python.bash
python=$(peer_python libsvm libsvm-official==3.37.0)
"$python" tests/interop/libsvm/compare.py "$ours" "$KERNWERK_RELEASE/kernwerk"

source tests/interop/debian.bash
unpack_debian "$peer/debian" libsvm-tools libsvm3
tools=$peer/debian/usr/bin
theirs=$(dirname "$(find "$peer/debian" -name libsvm.so.3)")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"
awk 'BEGIN { srand(1); for (i = 0; i < 300; i++) print i % 3, "1:" i % 3 + rand() * 0.8, "4:" rand() }' > rows

for library in ours theirs; do
    export LD_LIBRARY_PATH=${!library}
    LD_DEBUG=libs "$tools/svm-train" -b 1 -c 10 rows $library.model > $library.out 2> loader.log
    grep -q "calling init: ${!library}/libsvm.so.3" loader.log
    "$tools/svm-train" -q -v 5 -c 10 rows > $library.folds
done
cmp ours.folds theirs.folds
for library in ours theirs; do
    for model in ours theirs; do
        LD_LIBRARY_PATH=${!library} "$tools/svm-predict" rows $model.model predicted | grep -F '(300/300)'
    done
done
