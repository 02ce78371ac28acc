//! `kernwerk lac` and `lac-predict` on tables.

use crate::{
    FRUIT, NEW_FRUIT, fixtures,
    folder::{Folder, assert_contains},
    support::{Backend, CPU, Trial, both, once},
};

pub fn cases() -> Vec<Trial> {
    let mut cases = once!(
        classes_are_compared_by_value,
        test_columns_are_matched_by_name,
        test_cells_are_read_as_in_training,
        a_classifier_of_version_1_loads,
        minimal_rules_leave_out_those_that_add_nothing,
    );
    cases.extend(both!(a_saved_classifier_keeps_its_bins_and_tuning));
    cases
}

fn classes_are_compared_by_value() {
    let folder = fixtures!("lac-class-number-form": "train.csv", "test.csv");
    assert_contains(&folder.stderr("lac train.csv test.csv", 0), "accuracy: 100.00%");

    let folder = fixtures!("lac-class-full-stop": "a.data", "a.test");
    assert_contains(&folder.stderr("lac a.data a.test --no-header", 0), "no class of the test rows occurs in training");
}

fn test_columns_are_matched_by_name() {
    let folder = fixtures!("lac-test-table": "train.csv", "header-case.csv", "header-case-swapped.csv", "column-missing.csv", "all-missing-row.csv");
    assert_eq!(folder.stdout("lac train.csv header-case.csv"), "yes\nno\n");
    assert_eq!(folder.stdout("lac train.csv header-case-swapped.csv"), "yes\nno\n");
    assert_eq!(folder.stdout("lac train.csv all-missing-row.csv").lines().count(), 3);
    assert_contains(&folder.stderr("lac train.csv column-missing.csv", 1), "lacks a column that the model needs: sky");
}

fn test_cells_are_read_as_in_training() {
    let folder =
        fixtures!("lac-test-table": "city.csv", "one-column.csv", "col.csv", "hash.csv", "rooms.csv", "codes.csv");
    assert_eq!(folder.stdout("lac city.csv one-column.csv"), "us\nus\nbo\n");
    assert_eq!(folder.stdout("lac col.csv hash.csv"), "red\nblue\n");
    assert_eq!(folder.stdout("lac rooms.csv codes.csv"), "s\ns\n");
}

fn a_classifier_of_version_1_loads() {
    let folder = Folder::new(CPU);
    folder.put("new", NEW_FRUIT);
    folder.put("classifier", include_bytes!("fixtures/version_1.classifier"));
    assert_eq!(folder.stdout("lac-predict new classifier"), "pear, <ripe>\ncherry\nlemon\ncherry\n");
}

fn minimal_rules_leave_out_those_that_add_nothing() {
    let folder = Folder::new(CPU);
    folder.put("train", FRUIT);
    folder.put("new", "grams,colour\n6,red\n");
    folder.stdout("lac train new --rules all");
    folder.stdout("lac train new --rules minimal --minimal-rules");
    // Each of the two items settles the class, so their pair adds nothing.
    assert_eq!(folder.text("minimal").lines().count() + 1, folder.text("all").lines().count());
}

fn a_saved_classifier_keeps_its_bins_and_tuning(backend: Backend) {
    let folder = Folder::new(backend);
    folder.put("train", FRUIT);
    folder.put("new", NEW_FRUIT);
    folder.compute("lac train new --tune --save classifier --details at-once");
    folder.compute("lac-predict new classifier --details later");
    assert_eq!(folder.text("at-once"), folder.text("later"));
}
