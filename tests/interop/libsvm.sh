#!/usr/bin/env bash
# LIBSVM's own clients run unchanged on bindings/libsvm, and get the answers that LIBSVM gives them.
set -euo pipefail
ours=$PWD/build/libsvm
ours_324=$ours/3.24
clients=$PWD/tests/interop/libsvm
peer=$KERNWERK_TOOLS/libsvm

source tests/interop/python.bash
python=$(peer_python libsvm libsvm-official==3.37.0)
# On such small problems, the threads of LIBSVM only spin.
OMP_NUM_THREADS=1 "$python" tests/interop/libsvm/compare.py "$ours" "$KERNWERK_RELEASE/kernwerk"

source tests/interop/debian.bash
debian=$peer/debian-with-wrapper
unpack_debian "$debian" libsvm-tools libsvm3 libsvm-dev python3-libsvm
tools=$debian/usr/bin
theirs=$(dirname "$(find "$debian" -name libsvm.so.3)")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"
awk 'BEGIN { srand(1); for (i = 0; i < 300; i++) print i % 3, "1:" i % 3 + rand() * 0.8, "4:" rand() }' > rows

for library in ours ours_324 theirs; do
    export LD_LIBRARY_PATH=${!library}
    LD_DEBUG=libs "$tools/svm-train" -b 1 -c 10 rows $library.model > $library.out 2> loader.log
    grep -q "calling init: ${!library}/libsvm.so.3" loader.log
    "$tools/svm-train" -q -v 5 -c 10 rows > $library.folds
done
cmp ours.folds theirs.folds
cmp ours_324.folds theirs.folds
for library in ours ours_324 theirs; do
    for model in ours ours_324 theirs; do
        LD_LIBRARY_PATH=${!library} "$tools/svm-predict" rows $model.model predicted | grep -F '(300/300)'
    done
done

# These clients read a model's fields, so they need the structs of Debian's version.
grep -q 'define LIBSVM_VERSION 324' "$debian/usr/include/libsvm/svm.h" || missing "Debian 12's LIBSVM 3.24"
cc -std=c99 -Wall -Wextra -Werror -I"$debian/usr/include" "$clients/fields.c" -L"$theirs" -lsvm -lm -o fields
for library in ours_324 theirs; do
    export LD_LIBRARY_PATH=${!library}
    ldd fields | grep -F "${!library}/libsvm.so.3" > /dev/null
    ./fields > $library.fields
    # -S hides a SciPy that may be too new for the wrapper.
    PYTHONPATH=$debian/usr/lib/python3/dist-packages python3 -S -B "$clients/debian_wrapper.py" rows "${!library}/libsvm.so.3" \
        > $library.wrapper
done
diff ours_324.fields theirs.fields
diff ours_324.wrapper theirs.wrapper
echo "a C program and Debian's Python wrapper read the same from the 3.24 build as from LIBSVM"
