#!/usr/bin/env bash
# What each release writes, in every format of ours, opens whole in this build.
set -euo pipefail
source tests/interop/releases.bash

command_files() {
    python3 tests/releases/files.py "$old/target/release/kernwerk" "$KERNWERK_RELEASE/kernwerk"
}

# Each of the two programs below prints what it finds in the files, and with "write" makes them first.
clusterer_summary() {
    "$javac" -Xlint:all -Werror -cp "$old_jar" -d "$work/classes" tests/releases/StoredSummary.java
    "$java" -Dkernwerk.library="$old_library" -cp "$old_jar:$work/classes" StoredSummary write "$work/summary" > "$work/old"
    "$java" -Dkernwerk.library="$new_library" -cp "$new_jar:$work/classes" StoredSummary read "$work/summary" > "$work/new"
    grep -q centres "$work/old"
    diff "$work/old" "$work/new"
}

spark_stages() {
    local old_jars=$old_jar:$old_spark_jar new_jars=$new_jar:$new_spark_jar
    "$javac" -proc:none -Xlint:all,-path -Werror -cp "$old_jars:$spark_jars" -d "$work/classes" tests/releases/StoredStages.java
    run_spark "$old_library" "$old_jars:$work/classes" StoredStages write "$work/stages" > "$work/old"
    run_spark "$new_library" "$new_jars:$work/classes" StoredStages read "$work/stages" > "$work/new"
    grep -q centres "$work/old"
    diff "$work/old" "$work/new"
}

for_each_release command_files clusterer_summary spark_stages
echo "every release's files open"
