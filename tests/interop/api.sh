#!/usr/bin/env bash
# The Java, .NET and Rust APIs still serve the programs of every release. Each checker must also notice a planted break.
set -euo pipefail
source tests/interop/releases.bash

# japicmp OLD_JAR NEW_JAR
japicmp() {
    "$java" -jar "$KERNWERK_TOOLS/japicmp/japicmp-jar-with-dependencies.jar" --old "$1" --new "$2" \
        --old-classpath "$old_jar:$spark_jars" --new-classpath "$new_jar:$spark_jars" \
        --only-incompatible --error-on-binary-incompatibility --error-on-source-incompatibility
}

# check_jar OLD_JAR NEW_JAR CLASS: the planted break takes this class out.
check_jar() {
    quietly japicmp "$1" "$2"
    rm -rf "$work/classes"
    python3 -m zipfile --extract "$2" "$work/classes"
    rm "$work/classes/${3//.//}.class"
    "$JAVA_HOME/bin/jar" --create --file "$work/broken.jar" -C "$work/classes" io
    fails_with "$3" japicmp "$1" "$work/broken.jar"
}

java_api() {
    check_jar "$old_jar" "$new_jar" io.kernwerk.CudaEngine
    check_jar "$old_spark_jar" "$new_spark_jar" io.kernwerk.spark.KernwerkNQueens
}

# Packing runs the SDK's ApiCompat. It works on a copy, since it does nothing if the package is up to date.
validate_package() {
    "$dotnet" pack "$work/bindings/dotnet/Kernwerk" --verbosity quiet --disable-build-servers \
        -p:PackagedLibrary="$new_library" -p:PackageValidationBaselinePath="$(echo "$old"/build/nuget/*.nupkg)"
}

dotnet_api() {
    tar --create --exclude=bin --exclude=obj Cargo.toml README.md bindings/dotnet/Kernwerk | tar --extract --directory "$work"
    quietly validate_package
    sed -i 's/public byte\[\] Save()/internal byte[] Save()/' "$work/bindings/dotnet/Kernwerk/BlockManifest.cs"
    fails_with "CP0002: Member 'byte[] Kernwerk.BlockManifest.Save()'" validate_package
}

# describe_crate FOLDER JSON. Left to make this itself, cargo-semver-checks would ignore Cargo.lock.
describe_crate() {
    local target=$checkout/build/rustdoc
    rm -f "$target/doc/kernwerk.json"
    RUSTC_BOOTSTRAP=1 cargo rustdoc --quiet --locked --lib --no-default-features --manifest-path "$1/Cargo.toml" \
        --target-dir "$target" -- -Zunstable-options --output-format=json --document-private-items \
        --document-hidden-items --cap-lints=allow
    mv "$target/doc/kernwerk.json" "$2"
}

# Whatever the versions say, a release may only add.
semver_checks() {
    "$KERNWERK_TOOLS/semver-checks/bin/cargo-semver-checks" semver-checks --release-type minor \
        --baseline-rustdoc "$work/old.json" --current-rustdoc "$1"
}

rust_api() {
    describe_crate "$old" "$work/old.json"
    describe_crate "$checkout" "$work/new.json"
    quietly semver_checks "$work/new.json"
    sed 's/"last_placement"/"renamed"/g' "$work/new.json" > "$work/broken.json"
    fails_with kernwerk::last_placement semver_checks "$work/broken.json"
}

for_each_release java_api dotnet_api rust_api
echo "the Java, .NET and Rust APIs serve every release's programs"
