//! What LIBSVM 3.37 gives on public data.

use crate::support::{Backend, Trial, both, data, slow, stdout_of, with_data};

pub fn cases() -> Vec<Trial> {
    let mut cases = both!(small_sets_match_libsvm);
    cases.extend(slow(both!(slow_large_sets_match_libsvm)));
    with_data(cases)
}

/// The number after `key` in each line that has it.
fn numbers_after(text: &str, key: &str) -> Vec<f64> {
    let number = |rest: &str| rest.split([',', ' ', '/', '\n']).next().unwrap().parse().unwrap();
    text.split(key).skip(1).map(number).collect()
}

/// `result` is the rows predicted right, of which `boundary` may differ, or the mean squared error.
fn check(backend: Backend, set: &str, options: &str, objective: f64, result: f64, boundary: f64) {
    let folder = tempfile::tempdir().unwrap();
    let test = if ["heart_scale", "housing"].contains(&set) { set.to_owned() } else { format!("{set}.t") };
    for name in [set, &test] {
        std::fs::write(folder.path().join(name), data(&format!("svm/{name}"))).unwrap();
    }
    let run = |line: String| stdout_of(backend.command().current_dir(&folder).args(line.split(' ')));
    let found: f64 = numbers_after(&run(format!("svm-train {options} {set} model")), "obj = ").iter().sum();
    assert!((found / objective - 1.0).abs() < 1e-4, "{set} {options}: the objective is {found}");
    let report = run(format!("svm-predict {test} model out"));
    let found = numbers_after(&report, if set == "housing" { "Mean squared error = " } else { "% (" })[0];
    assert!((found - result).abs() <= boundary, "{set} {options}: {report}");
}

fn small_sets_match_libsvm(backend: Backend) {
    check(backend, "heart_scale", "-c 1", -100.877284, 234.0, 0.0);
    check(backend, "heart_scale", "-t 0", -92.473356, 229.0, 0.0);
    check(backend, "heart_scale", "-t 1 -d 3 -g 0.5 -r 1", -12.597245, 268.0, 0.0);
    check(backend, "heart_scale", "-t 3", -110.099362, 230.0, 0.0);
    check(backend, "heart_scale", "-s 1 -n 0.5", 9.563391, 229.0, 0.0);
    // A one-class model's free support vectors lie on the boundary itself.
    check(backend, "heart_scale", "-s 2 -n 0.1", 114.741821, 121.0, 10.0);
    check(backend, "housing", "-s 3 -c 64 -g 0.25 -p 0.1", -48544.375364, 5.42365, 1e-3);
    check(backend, "housing", "-s 4 -c 64 -g 0.25 -n 0.5", -46271.561842, 5.43502, 1e-3);
    check(backend, "realsim3k", "-c 4 -g 0.5", -525.707719, 590.0, 0.0);
    check(backend, "shuttle", "-c 100 -g 1", -38315.135212, 14474.0, 1.0);
}

fn slow_large_sets_match_libsvm(backend: Backend) {
    check(backend, "a9a", "-c 1 -g 0.05", -10725.850795, 13853.0, 3.0);
    check(backend, "a9a", "-c 4 -g 0.5", -19066.924298, 13466.0, 3.0);
    check(backend, "w8a", "-c 4 -g 0.5", -3593.129334, 14867.0, 1.0);
    check(backend, "letter", "-c 16 -g 4", -22902.290311, 4886.0, 1.0);
}
