#!/usr/bin/env bash
# The library is a good guest in a JVM: class loaders leave nothing behind, and a lack of memory is an exception.
set -euo pipefail
jar=bindings/java/target/kernwerk-$KERNWERK_VERSION.jar
library=$KERNWERK_RELEASE/libkernwerk.so
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export KERNWERK_DEVICE=cpu
"$JAVA_HOME/bin/javac" -Xlint:all -Werror -cp "$jar" -d "$work/classes" tests/java_host/*.java

# The library goes where the packaged jar has it.
install -D -t "$work/classes/io/kernwerk/linux-x86_64" "$library"
mkdir "$work/unpacked"
"$JAVA_HOME/bin/java" -Djava.io.tmpdir="$work/unpacked" -cp "$work/classes" ManyLoaders "$jar" "$work/classes"
rmdir "$work/unpacked"

python3 tests/java_host/memory_caps.py "$JAVA_HOME/bin/java" -Dkernwerk.library="$library" -cp "$jar:$work/classes"
