//! `svm-scale`

use crate::{
    folder::{Folder, assert_contains},
    support::{CPU, Trial, once},
};

pub fn cases() -> Vec<Trial> {
    once![
        features_and_labels_are_stretched_and_their_ranges_saved,
        saved_ranges_scale_other_rows,
        a_huge_index_costs_nothing,
        bad_limits_and_range_files_are_named,
    ]
}

/// Feature 1 runs from 2 to 6, feature 2 has one value, and feature 4 is absent from a row.
const ROWS: &str = "10 1:2 2:5 4:3\n20 1:3 2:5\n40 1:6 2:5 4:1\n";
const RANGES: &str = "y\n0 3\n10 40\nx\n-1 1\n1 2 6\n4 0 3\n";

fn features_and_labels_are_stretched_and_their_ranges_saved() {
    let folder = Folder::new(CPU);
    folder.put("rows", ROWS);
    assert_eq!(folder.stdout("svm-scale -y 0 3 -s ranges rows"), "0 1:-1 4:1 \n1 1:-0.5 4:-1 \n3 1:1 4:-0.333333 \n");
    assert_eq!(folder.text("ranges"), RANGES);
    assert_eq!(folder.stdout("svm-scale -l 0 -u 6 rows"), "10 4:6 \n20 1:1.5 \n40 1:6 4:2 \n");
}

fn saved_ranges_scale_other_rows() {
    let folder = Folder::new(CPU);
    folder.put("rows", "50 1:10 3:7\n10 4:1.5\n");
    for ranges in [RANGES.to_owned(), format!("\u{feff}{}", RANGES.trim_end().replace('\n', "\r\n\r\n"))] {
        folder.put("ranges", ranges);
        assert_eq!(folder.stdout("svm-scale -r ranges rows"), "4 1:3 4:-1 \n0 1:-2 \n");
    }
    assert_contains(&folder.stderr("svm-scale -r ranges rows", 0), "feature index 3 is not in ranges");
}

fn a_huge_index_costs_nothing() {
    let folder = Folder::new(CPU);
    folder.put("rows", "1 2000000000:4\n-1 0:2\n");
    assert_eq!(folder.stdout("svm-scale rows"), "1 0:-1 2000000000:1 \n-1 0:1 2000000000:-1 \n");
    assert_contains(&folder.stderr("svm-scale rows", 0), "#nonzeros from 2 to 4");
}

fn bad_limits_and_range_files_are_named() {
    let folder = Folder::new(CPU);
    folder.put("rows", ROWS);
    for flags in ["-l 1", "-y 2 -2", "-u inf", "-s a -r b"] {
        folder.stderr(&format!("svm-scale {flags} rows"), 2);
    }
    for (ranges, message) in [
        ("", "ranges, line 1: expected the line 'x'"),
        ("x\n-1 1\n1 2\n", "ranges, line 3: expected INDEX MIN MAX"),
        ("x\n-1 1\n1 0 0,5\n", "ranges, line 3: '0,5' is not a number"),
        ("x\n-1 1\n2 0 1\n1 0 1\n", "ranges, line 4: the indices must be"),
        ("y\n0 1\n10 10\nx\n-1 1\n", "rows, line 2: a scaled value is not finite"),
    ] {
        folder.put("ranges", ranges);
        assert_contains(&folder.stderr("svm-scale -r ranges rows", 1), message);
    }
}
