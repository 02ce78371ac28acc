#!/usr/bin/env bash
# The engines pass their tests with each set of vector instructions. `make test` has used the best that there is.
set -euo pipefail
devices=$("$KERNWERK_RELEASE/kernwerk" devices)
for level in portable avx2 avx512; do
    if [[ $devices == *$level* ]]; then
        continue
    elif [[ $(KERNWERK_SIMD=$level "$KERNWERK_RELEASE/kernwerk" devices) == *$level* ]]; then
        echo "== $level"
        KERNWERK_SIMD=$level cargo test --release --locked --lib --test '*' -- --format terse
    else
        echo "skipped: $level, which this processor lacks"
    fi
done
