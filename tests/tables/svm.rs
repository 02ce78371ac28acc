//! `kernwerk svm-train`, `svm-predict` and `svm-info` on tables.

use serde_json::{Value, json};

use crate::{
    FRUIT, NEW_FRUIT,
    folder::{Folder, assert_contains},
    support::{Backend, CPU, Trial, both, once},
};

const NEW_CLASSES: &str = "pear, <ripe>\ncherry\nlemon\ncherry\n";

pub fn cases() -> Vec<Trial> {
    let mut cases = once!(
        a_model_of_version_2_loads,
        a_report_has_the_figures_of_its_confusion_matrix,
        a_regression_is_judged_in_its_own_units,
        several_labels_on_a_line_are_named,
    );
    cases.extend(both!(a_table_goes_to_named_predictions_in_two_commands));
    cases
}

fn json_in(folder: &Folder, name: &str) -> Value {
    serde_json::from_str(&folder.text(name)).unwrap()
}

fn a_table_goes_to_named_predictions_in_two_commands(backend: Backend) {
    let folder = Folder::new(backend);
    folder.put("train", FRUIT);
    folder.put("new", NEW_FRUIT);
    folder.compute("svm-train --label fruit --balanced --metric f1 --log2c 0,4,2 --log2g -2,0,2 train model");
    assert_contains(&folder.stderr("svm-predict new model out", 0), "1 in colour");
    assert_eq!(folder.text("out"), NEW_CLASSES);

    folder.put("narrow", "grams\n7\n");
    assert_contains(&folder.stderr("svm-predict narrow model out", 1), "colour");
    assert_contains(&folder.stdout("svm-info model"), "pear, <ripe>");
}

fn a_model_of_version_2_loads() {
    let folder = Folder::new(CPU);
    folder.put("new", NEW_FRUIT);
    folder.put("model", include_bytes!("fixtures/version_2.model"));
    folder.stdout("svm-predict new model out");
    assert_eq!(folder.text("out"), NEW_CLASSES);

    folder.stdout("svm-predict -b 1 --output-header new model out");
    assert_contains(folder.text("out").lines().next().unwrap(), "\"probability pear, <ripe>\"");
}

fn a_report_has_the_figures_of_its_confusion_matrix() {
    let folder = Folder::new(CPU);
    folder.put("train", "x,class\n0,a\n1,a\n9,b\n10,b\n");
    // One of the three rows of `a` lies among those of `b`, and beyond one of them.
    folder.put("test", "x,class\n0,a\n1,a\n9,a\n8,b\n10,b\n");
    folder.stdout("svm-train -t 0 --label class train model");
    folder.stdout("svm-predict --json report test model out");

    let report = json_in(&folder, "report");
    assert_eq!(report["confusion"], json!([[2, 1], [0, 2]]));
    for (name, wanted) in [("accuracy", 0.8), ("balanced_accuracy", 5.0 / 6.0), ("f1", 0.8), ("auc", 5.0 / 6.0)] {
        assert!((report[name].as_f64().unwrap() - wanted).abs() < 1e-12, "{name} in {report}");
    }
}

fn a_regression_is_judged_in_its_own_units() {
    let folder = Folder::new(CPU);
    folder.put("train", "x,y\n0,0\n1,10\n2,20\n3,30\n");
    folder.put("test", "x,y\n1,13\n2,16\n");
    folder.stdout("svm-train -s 3 -t 0 -c 1000 -p 0 --label y train model");
    folder.stdout("svm-predict --json report test model out");

    let report = json_in(&folder, "report");
    for (name, wanted) in [("mae", 3.5), ("rmse", 12.5_f64.sqrt()), ("r2", 1.0 - 25.0 / 4.5)] {
        assert!((report[name].as_f64().unwrap() - wanted).abs() < 0.01, "{name} in {report}");
    }
}

fn several_labels_on_a_line_are_named() {
    let folder = Folder::new(CPU);
    folder.put("data", "1,3 1:0.5 2:1\n2 1:1\n");
    assert_contains(&folder.stderr("svm-train data", 1), "multi-label");
}
