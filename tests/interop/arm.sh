#!/usr/bin/env bash
# The build for 64-bit Arm, under qemu. `make interop-arm` builds what this runs.
set -euo pipefail
source tests/interop/qemu.bash

build=$(realpath "${CARGO_TARGET_DIR:-target}/arm")
out=$build/aarch64-unknown-linux-gnu/release
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

echo "== The files load with pages of 64 KiB, and look for libraries in no folder of the build"
for file in "$out"/{kernwerk,libkernwerk.so,libsvm.so,libsvm324.so}; do
    alignments=$(readelf --wide --segments "$file" | awk '$1 == "LOAD" { print $NF }' | sort --unique)
    [ "$alignments" = 0x10000 ]
    if readelf --dynamic "$file" | grep -E 'RPATH|RUNPATH'; then exit 1; fi
done

echo "== NEON is chosen, unless it is turned off"
[[ $(arm_run "$out/kernwerk" devices) == *neon* ]]
[[ $(KERNWERK_SIMD=portable arm_run "$out/kernwerk" devices) == *portable* ]]

echo "== The results are those of x86-64"
arm_wrap "$out/kernwerk" "$scratch/kernwerk"
python3 tests/interop/same_results.py "$KERNWERK_RELEASE/kernwerk" "$scratch/kernwerk"

echo "== So are those of the portable code, on a processor with no atomic or SHA-512 instructions"
QEMU_CPU=cortex-a72 arm_wrap "$out/kernwerk" "$scratch/old-kernwerk"
python3 tests/interop/same_results.py "$KERNWERK_RELEASE/kernwerk" env KERNWERK_SIMD=portable "$scratch/old-kernwerk"

echo "== The Rust tests. With no folder of public data, the cases that need it are skipped"
skipped=(
    # It starts a copy of itself, which the emulator does not follow.
    threads::a_pinned_first_caller_gets_all_cores_and_keeps_its_signals
    # qemu computes floating point in software, and would take minutes for these.
    checkpoints::a_cancelled_count_goes_on_elsewhere
    counts::a_shard_of_the_largest_board_never_changes
    changes::queued_ticks_keep_their_order
    command::a_file_in_memory_on_disk_or_in_halves_gives_the_same_bits
    fit::clusters_of_very_unequal_size_all_get_centres
    fit::cosine_clusters_directions
    fit::devices_threads_limits_and_precision_change_no_bit
    fit::every_blob_gets_a_centre_and_a_range_finds_their_number
    fit::progress_rises_and_can_cancel
    fit::rare_distant_rows_get_centres_and_cost_the_others_no_precision
    fit::restarts_and_the_tolerance_lower_the_cost
    fit::values_at_the_limit_survive_momentum
    functions::
    linear::any_c_and_any_scale_are_solved
    linear::large_problems_are_solved
    linear::one_huge_value_does_not_hinder_the_solver
    linear::threads_and_repeats_change_no_bit
    optimality::problems_larger_than_a_working_set_are_solved
    optimality::threads_and_repeats_change_no_bit
    original::a_small_table_and_other_thread_counts_change_nothing
    precision::coefficients_of_any_size
    precision::every_task_with_a_large_c
    precision::vectors_that_repeat_or_lie_close_together
    stream::a_decay_forgets_old_rows
    stream::batches_queries_threads_and_devices_change_no_bit
    stream::blobs_are_found_and_a_range_finds_their_number
    stream::cosine_and_half_precision_rows_are_converted_however_they_are_cut
)
printf 'skipped under qemu: %s\n' "${skipped[@]}"
grep -q . "$build/tests.txt"
for program in $(<"$build/tests.txt"); do
    KERNWERK_DATA='' KERNWERK_BIN=$scratch/kernwerk arm_run "$program" --quiet "${skipped[@]/#/--skip=}"
done
