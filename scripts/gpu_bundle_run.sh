#!/usr/bin/env bash
# run [rust|cpp|java|dotnet|demo|older|slow|python|host|sanitize|bench]...: runs those parts of the bundle, or the first six.
# `older` repeats the engines' tests with the oldest card's kernels, with each lower set of vector instructions, and
# with launches cut into the smallest parts.
# `slow` has the slow cases on the GPU, such as a count that is killed and resumed.
# `python` needs Python with scikit-learn, pandas and pytest.
# `host` needs Python with PyTorch, and `sanitize` needs compute-sanitizer. Leave the card to one run at a time:
# `host` fills it, and `cpp` watches its free memory.
# A missing GPU is a failure, unless KERNWERK_REQUIRE_GPU is 0. KERNWERK_DATA names the public data.
set -u
here=$(cd "$(dirname "$0")" && pwd)
export KERNWERK_REQUIRE_GPU=${KERNWERK_REQUIRE_GPU:-1} KERNWERK_BIN=$here/kernwerk LD_LIBRARY_PATH=$here${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
export DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
java=("$here/java/runtime/bin/java" "-Dkernwerk.library=$here/libkernwerk.so" -cp "$here/java/classes:$here/java/jars/*")
failed=()

step() {
    echo "== $1"
    "${@:2}" || failed+=("$1")
}

[ $# -gt 0 ] || set -- rust cpp java dotnet demo older
for part in "$@"; do
    case $part in
    rust) for program in "$here"/test/*; do step "test ${program##*/}" "$program" --format terse; done ;;
    cpp) step cpp "$here/cpp/tests" --gtest_brief=1 ;;
    java) step java "${java[@]}" -Xcheck:jni io.kernwerk.RunAllTests ;;
    dotnet) step dotnet "$here/dotnet/dotnet" "$here/dotnet/tests/Kernwerk.Tests.dll" ;;
    demo)
        step "C++ demo" "$here/cpp/demo"
        step "Java demo" "${java[@]}" Demo
        step "C# demo" "$here/dotnet/dotnet" "$here/dotnet/demo/Demo.dll"
        ;;
    older)
        for engine in svm cluster nqueens field lac; do
            step "$engine, sm_75" env KERNWERK_CUDA_ARCH=75 "$here/test/$engine" --format terse cuda
            for level in avx2 portable; do
                step "$engine, $level" env KERNWERK_SIMD=$level "$here/test/$engine" --format terse --skip cuda
            done
        done
        for engine in svm cluster lac; do
            step "$engine, short launches" env KERNWERK_LAUNCH_WORK=1 "$here/test/$engine" --format terse cuda
        done
        ;;
    slow)
        for program in "$here"/test/*; do
            step "slow ${program##*/}" env KERNWERK_SLOW_TESTS=1 "$program" --format terse --skip cpu slow
        done
        ;;
    python)
        step python env PYTHONPATH="$here/python" KERNWERK_LIBRARY="$here/libkernwerk.so" \
            python3 -m pytest --quiet -rs "$here/python/tests"
        ;;
    host)
        step "hostile arguments" python3 "$here/abi/tests/abi/hostile.py" "$here/libkernwerk.so" cuda
        step neighbours python3 "$here/host/neighbours.py" "$here"
        step reset python3 "$here/host/reset.py" "$here"
        ;;
    sanitize)
        for tool in memcheck racecheck initcheck synccheck; do
            step $tool compute-sanitizer --tool $tool --error-exitcode 1 "$here/cpp/tests" --gtest_filter='EveryKernelRuns.*/cuda:DeviceMemory.*/cuda'
        done
        ;;
    bench)
        for program in "$here"/bench/*; do step "bench ${program##*/}" "$program"; done
        step "bench tick" env KERNWERK_DEVICE=cuda "${java[@]}" FieldTick
        ;;
    *) failed+=("no such part: $part") ;;
    esac
done
[ ${#failed[@]} -eq 0 ] || { printf 'FAILED: %s\n' "${failed[@]}"; exit 1; }
echo "all passed"
