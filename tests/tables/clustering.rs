//! The reader's guesses, as `kernwerk cluster` shows them.

use std::io::Write;

use crate::{
    fixtures,
    folder::{Folder, assert_contains, figure},
    support::{CPU, Trial, once},
};

pub fn cases() -> Vec<Trial> {
    once!(
        what_is_ambiguous_names_its_line_and_flag,
        ordinary_tables_give_their_centres,
        large_offsets_keep_their_differences,
        a_range_of_k_finds_two_groups_in_one_column,
        every_format_gives_the_same_centres,
        standardised_centres_are_in_the_units_of_the_table,
        missing_values_are_refused_skipped_or_filled,
        names_stay_text_in_a_plot,
    )
}

/// The first coordinate of two centres, in ascending order.
fn two_centres(folder: &Folder, arguments: &str) -> Vec<f64> {
    folder.stdout(&format!("cluster {arguments} --k 2 --centres centres.csv"));
    let first_field = |line: &str| line.split(',').next().unwrap().parse().unwrap();
    let mut centres: Vec<f64> = folder.text("centres.csv").lines().map(first_field).collect();
    centres.sort_by(f64::total_cmp);
    centres
}

#[track_caller]
fn assert_centres(folder: &Folder, arguments: &str, wanted: [f64; 2], tolerance: f64) {
    let found = two_centres(folder, arguments);
    let is_near =
        found.len() == 2 && found.iter().zip(wanted).all(|(found, wanted)| (found - wanted).abs() <= tolerance);
    assert!(is_near, "{arguments}: {found:?}");
}

fn what_is_ambiguous_names_its_line_and_flag() {
    let message = fixtures!("table-open-quote": "a.csv").stderr("cluster a.csv --k 2", 1);
    assert_contains(&message, "line 12, column 3");
    assert_contains(&message, "--no-quotes");

    let folder = fixtures!("table-thousands": "a.tsv", "b.csv");
    assert_contains(&folder.stderr("cluster a.tsv --k 2", 1), "may be 1.2 or 1200; give --decimal");
    assert_centres(&folder, "a.tsv --decimal point", [1043.0, 24750.0], 1.0);
    assert_centres(&folder, "b.csv", [1043.0, 24750.0], 1.0);
}

fn ordinary_tables_give_their_centres() {
    assert_centres(&fixtures!("table-r-row-names": "t.txt"), "t.txt", [0.0, 8.0], 0.5);
    assert_centres(&fixtures!("table-doubled-tabs": "t.txt"), "t.txt", [0.0, 8.0], 0.6);
    assert_centres(&fixtures!("table-blanks-and-one-tab": "t.data"), "t.data", [0.0, 8.0], 0.6);
    assert_centres(&fixtures!("cluster-text-column-with-numbers": "t.csv"), "t.csv", [0.0, 8.0], 0.5);
    assert_centres(&fixtures!("cluster-dim-on-text": "p.dat"), "p.dat --dim 3", [0.0, 5.0], 0.1);

    let folder =
        fixtures!("table-guesses": "id.csv", "years.csv", "total.csv", "bar-in-text.csv", "semicolon-in-text.csv");
    assert_centres(&folder, "id.csv", [0.133, 1.2], 0.001);
    assert_centres(&folder, "years.csv", [1.45, 9.3], 0.001);
    assert_centres(&folder, "total.csv", [1.5, 10.5], 0.001);
    assert_centres(&folder, "semicolon-in-text.csv", [1.5, 10.5], 0.001);
    assert_centres(&folder, "bar-in-text.csv --columns votes", [150.0, 9050.0], 0.001);

    let folder = fixtures!("cluster-libsvm-file": "dense_libsvm.txt");
    folder.stdout("cluster dense_libsvm.txt --k 1 --centres centres.csv");
    assert_eq!(folder.text("centres.csv").split(',').count(), 32);
}

fn large_offsets_keep_their_differences() {
    let printed = fixtures!("cluster-large-offset": "events.csv").stdout("cluster events.csv --k 3");
    assert_eq!(printed.matches(": 30 rows").count(), 3);
    assert_eq!(figure(&printed, "cost ").round(), 370.0);
}

fn a_range_of_k_finds_two_groups_in_one_column() {
    let folder = fixtures!("cluster-range-of-k": "two_blobs_1d.csv");
    assert!(folder.stdout("cluster two_blobs_1d.csv --k 2..50").starts_with("k 2,"));
}

fn every_format_gives_the_same_centres() {
    const CSV: &str = "x,y\n1,0\n2,0\n11,7\n12,7\n";
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(CSV.as_bytes()).unwrap();

    let folder = Folder::new(CPU);
    folder.put("plain", CSV);
    folder.put("packed", packer.finish().unwrap());
    folder.put("excel", "\u{feff}x;y\r\n1,0;0\r\n2,0;0\r\n11,0;7\r\n12,0;7\r\n");
    folder.put("arff", "@relation r\n@attribute x numeric\n@attribute y real\n@data\n1,0\n2,0\n11,7\n12,7\n");
    folder.put("libsvm", "1 1:1\n1 1:2\n0 1:11 2:7\n0 1:12 2:7\n");
    for name in ["plain", "packed", "excel", "arff", "libsvm"] {
        assert_centres(&folder, name, [1.5, 11.5], 1e-6);
    }
}

fn standardised_centres_are_in_the_units_of_the_table() {
    let folder = Folder::new(CPU);
    folder.put("table", "a,b,noise\n0,0,100\n0,0,900\n0,0,500\n1,1,100\n1,1,900\n1,1,500\n");
    assert_centres(&folder, "table", [0.5, 0.5], 0.2);
    assert_centres(&folder, "table --standardise", [0.0, 1.0], 1e-6);

    folder.stdout("cluster table --k 2 --ignore 2 --centres named.csv --centres-header");
    assert!(folder.text("named.csv").starts_with("a,noise\n"));
}

fn missing_values_are_refused_skipped_or_filled() {
    let folder = Folder::new(CPU);
    folder.put("table", "x,y\n0,1\n2,1\nNA,50\n10,50\n12,50\n");
    assert_contains(&folder.stderr("cluster table --k 2", 1), "--missing");
    assert_centres(&folder, "table --missing mean", [1.0, 28.0 / 3.0], 1e-5);
    assert_centres(&folder, "table --missing skip --labels labels", [1.0, 11.0], 1e-5);
    assert_eq!(folder.text("labels").lines().nth(2), Some("NA"));
}

fn names_stay_text_in_a_plot() {
    let folder = Folder::new(CPU);
    folder.put("table", "<script>,a&b\n0,1\n2,1\n10,50\n12,50\n");
    folder.stdout("cluster table --k 2 --plot plot.svg");
    assert_contains(&folder.text("plot.svg"), "&lt;script&gt;");
    assert!(!folder.text("plot.svg").contains("a&b"));
}
