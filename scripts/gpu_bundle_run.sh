#!/usr/bin/env bash
# run [rust|cpp|java|dotnet|demo|older|simd|slow|python|host|sanitize|bench]...: runs those parts of the bundle, or the
# first seven.
# `older` repeats the engines' GPU cases with the oldest card's kernels, and with launches cut into the smallest parts.
# `simd` repeats their CPU cases with each lower set of vector instructions.
# `slow` has the slow cases on the GPU, such as a count that is killed and resumed.
# `python` needs Python with scikit-learn, pandas and pytest.
# `host` needs Python with PyTorch, and `sanitize` needs compute-sanitizer.
# Leave the card to one run at a time: `host` fills it, `cpp` watches its free memory, and the SVM's many short launches
# would each wait for another process's turn to end.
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

sanitize() {
    step "$1" compute-sanitizer --tool "$1" --error-exitcode 1 "$here/cpp/tests" --gtest_filter="$2"
}

[ $# -gt 0 ] || set -- rust cpp java dotnet demo older simd
for part in "$@"; do
    case $part in
    rust) for program in "$here"/test/*; do step "test ${program##*/}" "$program"; done ;;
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
            step "$engine, sm_75" env KERNWERK_CUDA_ARCH=75 "$here/test/$engine" cuda
        done
        for engine in svm cluster lac; do
            step "$engine, short launches" env KERNWERK_LAUNCH_WORK=1 "$here/test/$engine" cuda
        done
        ;;
    simd)
        for engine in svm cluster nqueens field lac; do
            for level in avx2 portable; do
                step "$engine, $level" env KERNWERK_SIMD=$level "$here/test/$engine" --skip cuda
            done
        done
        ;;
    slow)
        for program in "$here"/test/*; do
            step "slow ${program##*/}" env KERNWERK_SLOW_TESTS=1 "$program" --skip cpu slow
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
        for tool in memcheck initcheck synccheck; do
            sanitize $tool 'EveryKernelRuns.*/cuda:DeviceMemory.*/cuda'
        done
        # It takes minutes for whole fits, and the kernels for a caller's arrays have no shared memory to watch.
        sanitize racecheck 'EveryKernelRuns.*/cuda'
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
