//! The original program's behaviour, and its faults turned into results or errors.

use std::{fs, ops::ControlFlow};

use kernwerk::{
    ErrorKind, Result,
    cluster::original::{Centres, Input, Options, stream_cluster},
};

use crate::{
    plain_search,
    support::{Backend, CPU, Random, Trial, both, data, kernwerk, once, stderr_of, with_data},
};

pub fn cases() -> Vec<Trial> {
    let mut cases = with_data(both![all_reference_outputs_match]);
    cases.extend(both![
        random_inputs_agree_with_a_plain_search,
        a_small_table_and_other_thread_counts_change_nothing,
        a_short_last_chunk_clusters_its_own_rows,
        inputs_that_hang_the_original_end,
        unusable_values_name_their_row,
        a_cancel_ends_the_job,
    ]);
    cases.extend(once![the_command_names_what_is_wrong]);
    cases
}

fn cluster(values: &[f32], options: Options, on: Backend) -> Result<Centres> {
    stream_cluster(Input::Bytes(&mut bytemuck::cast_slice::<_, u8>(values)), &options, &on.run())
}

fn all_reference_outputs_match(on: Backend) {
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("out");
    let stats = folder.path().join("stats");
    for (name, sizes) in [
        ("test", "2 5 1 10 10 5"),
        ("simdev", "3 10 3 16 16 10"),
        ("simsmall", "10 20 32 4096 4096 1000"),
        ("simmedium", "10 20 64 8192 8192 1000"),
        ("simlarge", "10 20 128 16384 16384 1000"),
        ("rodinia", "10 20 256 65536 65536 1000"),
        ("native", "10 20 128 1000000 200000 5000"),
    ] {
        let mut command = on.command();
        command.arg("--stats").arg(&stats);
        command.arg("streamcluster").args(sizes.split(' ')).arg("none").arg(&output).arg("1");
        assert!(stderr_of(&mut command, 0).starts_with("read "));
        assert!(fs::read(&output).unwrap() == data(&format!("streamcluster/{name}.txt")), "{name}");
        assert!(fs::read_to_string(&stats).unwrap().contains(&format!("\"{}\"", on.0)));
    }
}

fn random_inputs_agree_with_a_plain_search(on: Backend) {
    let mut random = Random(11);
    for case in 0..60 {
        let dim = 1 + random.below(40);
        let k_min = 2 + random.below(12);
        let chunk_rows = 40 + random.below(500);
        let rows = 1 + random.below(3 * chunk_rows);
        let k_max = k_min + random.below(8);
        let blobs = 1 + random.below(20);
        // Far from the origin, another way to compute a distance would show.
        let offset = if case % 2 == 0 { 0.0 } else { 1000.0 };

        let means: Vec<f64> = (0..blobs * dim).map(|_| offset + 20.0 * random.unit()).collect();
        let values: Vec<f32> =
            (0..rows * dim).map(|index| (means[index % means.len()] + random.normal()) as f32).collect();

        let found = cluster(&values, Options::new(k_min, k_max, dim, chunk_rows, 5000), on).unwrap();
        assert!(found.to_string() == plain_search::output(&values, dim, chunk_rows, k_min, k_max), "case {case}");
    }
    on.assert_ran();
}

fn a_small_table_and_other_thread_counts_change_nothing(on: Backend) {
    for (k_min, rows) in [(10, 20_000), (60, 3000)] {
        let options = Options::new(k_min, 2 * k_min, 5, rows, 1000);
        let expected = stream_cluster(Input::Generated(rows as u64), &options, &CPU.run().threads(1));
        for run in [on.run().threads(3), on.run().memory_limit(5 << 20)] {
            assert_eq!(stream_cluster(Input::Generated(rows as u64), &options, &run), expected);
            on.assert_ran();
        }
    }
}

fn a_short_last_chunk_clusters_its_own_rows(on: Backend) {
    // The 40 rows after the first chunk lie far from the others.
    let offset = |row| if row < 1000 { 0.0 } else { 500.0 };
    let values: Vec<f32> = (0..1040).map(|row| offset(row) + (row % 37) as f32 / 37.0).collect();
    let Centres { weights, coordinates, .. } = cluster(&values, Options::new(2, 4, 1, 1000, 100), on).unwrap();

    let far_centres = weights.iter().zip(&coordinates).filter(|(_, coordinate)| **coordinate > 499.0);
    assert_eq!(far_centres.map(|(weight, _)| weight).sum::<f32>(), 40.0);
    assert_eq!(weights.iter().sum::<f32>(), 1040.0);
}

fn inputs_that_hang_the_original_end(on: Backend) {
    let weights =
        |values: &[f32], k_min, k_max| cluster(values, Options::new(k_min, k_max, 1, 100, 100), on).unwrap().weights;

    // Fewer distinct points than kmin.
    assert_eq!(weights(&[0.0; 300], 10, 20), [100.0; 3]);
    assert_eq!(weights(&[1.0, 2.0].repeat(50), 10, 20), [50.0; 2]);
    assert!(weights(&[], 10, 20).is_empty());

    // A kmin of 1 gives the original no candidates.
    let ramp: Vec<f32> = (0..250).map(|row| row as f32).collect();
    assert_eq!(weights(&ramp, 1, 1), [250.0]);
    assert_eq!(weights(&ramp, 1, 3).iter().sum::<f32>(), 250.0);

    // Distances that underflow.
    let tiny: Vec<f32> = ramp.iter().map(|value| value * 1e-24).collect();
    assert_eq!(weights(&tiny, 10, 20).iter().sum::<f32>(), 250.0);
}

fn unusable_values_name_their_row(on: Backend) {
    for bad in [f32::NAN, f32::INFINITY, 1e30] {
        let mut values: Vec<f32> = (0..600).map(|index| index as f32).collect();
        values[2 * 234 + 1] = bad;
        let error = cluster(&values, Options::new(3, 6, 2, 100, 100), on).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidData, "{error}");
        assert!(error.to_string().contains("234"), "{error}");
    }

    // Each distance fits a float, but their sum does not.
    let wide: Vec<f32> = (0..600).map(|index| index as f32 * 1e16).collect();
    let error = cluster(&wide, Options::new(3, 6, 1, 600, 100), on).unwrap_err();
    assert!(error.to_string().contains("too far apart"), "{error}");
}

fn a_cancel_ends_the_job(on: Backend) {
    let run = on.run().progress(&|_| ControlFlow::Break(()));
    let error = stream_cluster(Input::Generated(u64::MAX), &Options::new(3, 6, 2, 100, 1 << 30), &run).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Cancelled);
}

fn the_command_names_what_is_wrong() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("cut.f32"), [0; 20]).unwrap();
    for (arguments, code, cause) in [
        ("5 3 2 100 100 100 none", 2, "kmin (5) is greater than kmax (3)"),
        ("3 5 0 100 100 100 none", 2, "dim is 0"),
        ("3 5 2 0 100 100 missing.f32", 1, "cannot read missing.f32"),
        ("3 5 2 0 100 100 cut.f32", 1, "cut.f32: the data ends 4 bytes into a row of 8"),
        ("3 5 2 1000 100 5 none", 1, "centersize is 5"),
        ("3 5 2000000000 2000000000 2000000000 5 none", 1, "cannot allocate"),
    ] {
        let mut command = kernwerk();
        command.current_dir(folder.path()).arg("streamcluster").args(arguments.split(' ')).args(["out", "1"]);
        let message = stderr_of(&mut command, code);
        assert!(message.contains(cause), "{message}");
        assert!(!folder.path().join("out").exists(), "{message}");
    }
}
