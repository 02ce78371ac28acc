#!/usr/bin/env bash
# Each release's examples give their old results on this build, both as old binaries and compiled anew.
set -euo pipefail
source tests/interop/releases.bash

results_of() {
    "$@" | sed -E 's/ +[0-9]+[.,][0-9]{3} s  / /'
}

# The results of the demo on its own release.
record() {
    results_of "$@" > "$work/expected"
    grep -q N-Queens "$work/expected"
}

gives_recorded() {
    results_of "$@" | diff "$work/expected" -
}

cpp_examples() {
    local old_demo=$old/build/cpp/demo on_new_library=(env LD_LIBRARY_PATH="$KERNWERK_RELEASE")
    record env LD_LIBRARY_PATH="${old_library%/*}" "$old_demo"
    "${on_new_library[@]}" ldd "$old_demo" | grep -F "$new_library" > /dev/null
    gives_recorded "${on_new_library[@]}" "$old_demo"

    c++ -std=c++17 -Iinclude -pthread "$old"/examples/cpp/*.cpp -L"$KERNWERK_RELEASE" -lkernwerk -o "$work/demo"
    gives_recorded "${on_new_library[@]}" "$work/demo"
}

java_examples() {
    record "$java" -Dkernwerk.library="$old_library" -cp "$old_jar:$old/build/java/demo" Demo
    "$javac" --release 11 -cp "$new_jar" -d "$work/classes" "$old"/examples/java/*.java
    for classes in "$old/build/java/demo" "$work/classes"; do
        gives_recorded "$java" -Dkernwerk.library="$new_library" -cp "$new_jar:$classes" Demo
    done
}

# A jar's natives are private to its release.
java_mismatches() {
    local message="UnsatisfiedLinkError: Kernwerk's jar is of release"
    fails_with "$message" "$java" -Xcheck:jni -Dkernwerk.library="$new_library" -cp "$old_jar:$old/build/java/demo" Demo
    fails_with "$message" "$java" -Xcheck:jni -Dkernwerk.library="$old_library" -cp "$new_jar:$old/build/java/demo" Demo
}

spark_example() {
    local new_jars=$new_jar:$new_spark_jar
    "$javac" -proc:none -cp "$new_jars:$spark_jars" -d "$work/classes" "$old/bindings/spark/example/SparkExample.java"
    for classes in "$old/bindings/spark/target/test-classes" "$work/classes"; do
        quietly run_spark "$new_library" "$new_jars:$classes" SparkExample
        grep -x '300 of 300 unseen points get their ring' "$work/log"
        grep -x '12 queens have 14200 solutions' "$work/log"
    done
}

dotnet_examples() {
    record "$dotnet" "$old/build/dotnet/demo/Demo.dll"

    # The old assembly calls the C ABI, so the library may be replaced without it.
    cp -r "$old/build/dotnet/demo" "$work/binary"
    cp "$new_library" "$work/binary"
    gives_recorded "$dotnet" "$work/binary/Demo.dll"
    cp build/dotnet/demo/Kernwerk.dll "$work/binary"
    gives_recorded "$dotnet" "$work/binary/Demo.dll"

    mkdir "$work/source"
    cp "$old"/examples/dotnet/*.cs "$work/source"
    sed 's|\.\./\.\./bindings|$(Checkout)/bindings|' "$old/examples/dotnet/Demo.csproj" > "$work/source/Demo.csproj"
    quietly "$dotnet" build "$work/source" --configuration Release --verbosity quiet --disable-build-servers \
        -p:Checkout="$checkout" -p:KernwerkLibrary="$new_library" -p:ProgramFolder="$work/compiled/"
    gives_recorded "$dotnet" "$work/compiled/Demo.dll"
}

for_each_release cpp_examples java_examples java_mismatches spark_example dotnet_examples
echo "every release's examples work"
