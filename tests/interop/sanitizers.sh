#!/usr/bin/env bash
# The C++ callers are clean under AddressSanitizer. Valgrind, which is slow, sees into the library as well.
set -euo pipefail
ASAN_OPTIONS=allocator_may_return_null=1:protect_shadow_gap=0 build/cpp/sanitized | grep -v '^skipped.*cuda'
command -v valgrind > /dev/null || { echo "skipped: Valgrind, which is not installed"; exit 0; }
valgrind --quiet --error-exitcode=1 --leak-check=full --show-leak-kinds=definite --errors-for-leak-kinds=definite \
    build/cpp/tests every_kernel_runs cpu
