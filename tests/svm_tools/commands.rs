//! `svm-train` and `svm-predict` on small files whose answers are known.

use crate::{
    folder::{Folder, assert_contains, clouds, figure},
    support::{Backend, CPU, Trial, both, once, unix_only},
};

pub fn cases() -> Vec<Trial> {
    let plain = once![
        a_failed_command_names_the_line_and_leaves_old_files_alone,
        bad_flags_are_named,
        the_model_is_named_after_the_data_and_quiet_prints_nothing,
    ];
    let on_both = both![
        two_points_give_libsvms_report_and_files,
        class_and_row_weights_bound_the_multipliers,
        liblinears_loss_and_bias_reach_the_solver,
        regression_reports_its_error,
        probabilities_have_a_heading_and_add_up,
        one_against_the_rest_has_a_value_for_each_class,
        an_iteration_limit_is_reported,
    ];
    plain.into_iter().chain(unix_only!(once![rows_can_come_through_a_pipe])).chain(on_both).collect()
}

/// With a linear kernel the decision function is x, and each multiplier is 1/2.
const TWO_POINTS: &str = "1 1:1\n-1 1:-1\n";

fn two_points_give_libsvms_report_and_files(on: Backend) {
    let folder = Folder::new(on);
    folder.put("train", TWO_POINTS);
    folder.put("test", "1 1:0.25\n1 1:-3 9:1\n-1 1:-0.5\n");
    let report = folder.compute("svm-train -t 0 -c 9 -c 2 -h 0 -m 0.5 train model");
    assert_contains(&report, "optimization finished, #iter = ");
    assert_contains(&report, "\nnu = 0.250000\nobj = -0.500000, rho = ");
    assert_contains(&report, "\nnSV = 2, nBSV = 0\nTotal nSV = 2\n");
    let expected = "svm_type c_svc\nkernel_type linear\nnr_class 2\ntotal_sv 2\nrho 0\nlabel 1 -1\nnr_sv 1 1\nSV\n\
        0.5 1:1 \n-0.5 1:-1 \n";
    assert_eq!(folder.text("model").replace("rho -0\n", "rho 0\n"), expected);

    let report = folder.compute("svm-predict --decision-values values test model out");
    assert_eq!(report, "Accuracy = 66.6667% (2/3) (classification)\n");
    assert_eq!(folder.text("out"), "1\n-1\n-1\n");
    assert_eq!(folder.text("values"), "0.25\n-3\n-0.5\n");
}

/// The expected values are those of the optimum, worked out on paper.
fn liblinears_loss_and_bias_reach_the_solver(on: Backend) {
    let folder = Folder::new(on);
    folder.put("train", "1 1:2\n-1\n");
    for (flags, expected) in [
        ("", [1.0, -1.0]),
        ("--loss squared-hinge", [0.8, -0.8]),
        ("--loss squared-hinge --bias absent", [8.0 / 9.0, 0.0]),
        ("--loss squared-hinge --bias regularised", [24.0 / 29.0, -16.0 / 29.0]),
        ("--loss squared-hinge --bias regularised --bias-scale 2", [72.0 / 89.0, -64.0 / 89.0]),
    ] {
        folder.compute(&format!("svm-train -t 0 -e 1e-8 {flags} train model"));
        folder.compute("svm-predict --decision-values values train model out");
        let values: Vec<f64> = folder.text("values").lines().map(|line| line.parse().unwrap()).collect();
        assert!((0..2).all(|row| (values[row] - expected[row]).abs() < 1e-5), "{flags}: {values:?}");
    }
}

fn class_and_row_weights_bound_the_multipliers(on: Backend) {
    let folder = Folder::new(on);
    folder.put("train", TWO_POINTS);
    folder.put("weights", "0.125\n3\n");
    for (flags, multiplier) in [("-w1 5 -w-1 0.25", 0.25), ("-w+1 0.375", 0.375), ("-W weights -w1 0.5", 0.0625)] {
        folder.compute(&format!("svm-train -t 0 {flags} train model"));
        assert_eq!(figure(&folder.text("model"), "SV\n"), multiplier, "{flags}");
    }
    assert_contains(&folder.stderr("svm-train -w7 2 train model", 0), "WARNING: ");
}

fn regression_reports_its_error(on: Backend) {
    let folder = Folder::new(on);
    folder.put("line", (0..20).map(|x| format!("{} 1:{x}\n", 2 * x + 1)).collect::<String>());
    folder.compute("svm-train -s 3 -t 0 -c 100 -p 0.01 -b 1 line model");
    let report = folder.compute("svm-predict -b 1 line model out");
    assert!(figure(&report, "Mean squared error = ") < 2e-4, "{report}");
    assert!(figure(&report, "Squared correlation coefficient = ") > 0.9999, "{report}");
    assert!(figure(&report, "sigma=") < 0.1, "{report}");
    assert!((folder.numbers("out")[19][0] - 39.0).abs() < 0.02);
    let report = folder.compute("svm-train -s 3 -t 0 -c 100 -p 0.01 -v 4 line");
    assert!(figure(&report, "Cross Validation Mean squared error = ") < 1e-3, "{report}");
}

fn probabilities_have_a_heading_and_add_up(on: Backend) {
    const C_SVC: u8 = 0;
    const ONE_CLASS: u8 = 2;

    let folder = Folder::new(on);
    folder.put("rows", clouds(150, &[2, 0, -1]));
    for (task, heading, labels) in
        [(C_SVC, "labels 2 0 -1", &[2.0, 0.0, -1.0][..]), (ONE_CLASS, "label normal outlier", &[])]
    {
        folder.compute(&format!("svm-train -s {task} -b 1 rows model"));
        folder.compute("svm-predict -b 1 rows model out");
        assert_eq!(folder.text("out").lines().next(), Some(heading));
        let rows = folder.numbers("out").split_off(1);
        assert_eq!(rows.len(), 150);
        for row in rows {
            let (predicted, probabilities) = row.split_first().unwrap();
            assert!((probabilities.iter().sum::<f64>() - 1.0).abs() < 1e-5, "{row:?}");
            if task == C_SVC {
                let chosen = labels.iter().position(|label| label == predicted).unwrap();
                assert!(probabilities.iter().all(|&other| other <= probabilities[chosen]), "{row:?}");
            }
        }
    }
    assert_contains(&folder.stderr("svm-predict rows model out", 0), "disabled in prediction");
}

fn one_against_the_rest_has_a_value_for_each_class(on: Backend) {
    let folder = Folder::new(on);
    folder.put("rows", clouds(200, &[1, 2, 3, 4]));
    assert_eq!(folder.compute("svm-train -t 7 --one-against-rest rows model").matches("obj = ").count(), 4);
    assert!(figure(&folder.compute("svm-predict --decision-values values rows model out"), "Accuracy = ") > 80.0);
    for (values, label) in folder.numbers("values").iter().zip(folder.numbers("out")) {
        assert_eq!(values.len(), 4);
        let chosen = label[0] as usize - 1;
        assert!(values.iter().all(|&other| other <= values[chosen]));
    }
}

fn an_iteration_limit_is_reported(on: Backend) {
    let folder = Folder::new(on);
    folder.put("rows", clouds(3000, &[1, -1]));
    assert_contains(&folder.stderr("svm-train -q -c 1000 -g 30 --max-iterations 3 rows model", 0), "iteration");
    folder.compute("svm-predict rows model out");
}

fn a_failed_command_names_the_line_and_leaves_old_files_alone() {
    let folder = Folder::new(CPU);
    folder.put("good", TWO_POINTS);
    folder.put("negative", "# counts\n1 1:1\n\n-1 1:-1\n");
    folder.put("weights", "1\n");
    folder.put("empty", "");
    folder.put("out", "old");
    folder.stdout("svm-train good model");
    let model = folder.text("model");
    let names = folder.names();
    for (line, message) in [
        ("svm-train -t 5 negative model", "negative, line 4: "),
        ("svm-train -W weights good model", "weights has 1 weights for 2 rows"),
        ("svm-train -W good good model", "good, line 1: expected one weight"),
        ("svm-train absent model", "cannot read absent"),
        ("svm-train empty model", "no rows"),
        ("svm-train good nowhere/model", "cannot write nowhere/model"),
        ("svm-predict good good out", "good, line 1: '1' does not belong in the header"),
        ("svm-predict model model out", "model, line 1: the label 'svm_type' is not a number"),
        ("svm-predict -b 1 good model out", "train it with -b 1"),
    ] {
        assert_contains(&folder.stderr(line, 1), message);
        assert_eq!(folder.text("model"), model);
        assert_eq!(folder.text("out"), "old");
        assert_eq!(folder.names(), names);
    }
}

fn bad_flags_are_named() {
    let folder = Folder::new(CPU);
    for (flags, code, message) in [
        ("-s 5", 2, "-s <TASK>"),
        ("-t 8", 2, "-t <KERNEL>"),
        ("-c one", 2, "-c <C>"),
        ("-h 2", 2, "expected 0 or 1"),
        ("-v 1", 2, "-v <FOLDS>"),
        ("-m 0", 2, "above 0"),
        ("--log2c 1,5,-1", 2, "STEP must lead"),
        ("-x 1", 2, "-x"),
        ("-c -1", 1, "C "),
        ("-g nan", 1, "gamma"),
    ] {
        assert_contains(&folder.stderr(&format!("svm-train {flags} rows"), code), message);
    }

    // What may name a class depends on the file's format.
    folder.put("data", clouds(10, &[1, 2]));
    assert_contains(&folder.stderr("svm-train -w1.5 2 data", 2), "whole number");
    assert_contains(&folder.stdout("svm-train --help"), "-w-1 0.2");
}

fn the_model_is_named_after_the_data_and_quiet_prints_nothing() {
    let folder = Folder::new(CPU);
    let elsewhere = Folder::new(CPU);
    let data = elsewhere.put("points.txt", TWO_POINTS);
    for line in ["svm-train -q DATA", "svm-predict -q DATA points.txt.model out"] {
        let output = folder.command(&line.replace("DATA", data.to_str().unwrap())).output().unwrap();
        assert!(output.status.success() && output.stdout.is_empty() && output.stderr.is_empty(), "{output:?}");
    }
    assert_eq!(folder.names(), ["out", "points.txt.model"]);
}

#[cfg(unix)]
fn rows_can_come_through_a_pipe() {
    use std::{io::Write, process::Stdio};

    let folder = Folder::new(CPU);
    let mut child = folder.command("svm-train -q /dev/stdin model").stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(TWO_POINTS.as_bytes()).unwrap();
    assert!(child.wait().unwrap().success());
    assert_contains(&folder.text("model"), "total_sv 2");
}
