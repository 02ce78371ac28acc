//! `kernwerk cluster` and the files that it reads.

use std::{
    fs,
    io::Write,
    process::{Command, Stdio},
};

use crate::{
    data::{blobs, in_half_precision},
    support::{Backend, CPU, NAME_WITH_MARKUP, Trial, both, once, stderr_of, stdout_of},
};

pub fn cases() -> Vec<Trial> {
    let mut cases = both!(
        it_writes_centres_labels_and_a_picture,
        saved_centres_start_a_fit_and_label_new_rows,
        a_stream_is_saved_resumed_and_merged,
        a_file_in_memory_on_disk_or_in_halves_gives_the_same_bits
    );
    cases.extend(once!(
        every_form_of_a_file_reads_the_same,
        faults_name_their_place,
        centres_that_count_up_are_no_header,
        flags_that_disagree_are_refused
    ));
    cases
}

/// Four points in two dimensions, and the output for their two clusters.
const POINTS: [f32; 8] = [0.5, 1.0, 10.0, -20.0, 1.5, 3.0, 12.0, -22.5];
const CENTRES: &str = "1,2\n11,-21.25\n";

/// A `.npy` file of version 1.0, with a header of these Python literals.
fn npy(descr: &str, fortran_order: &str, shape: &str, values: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let header = format!("{{'descr': '{descr}', 'fortran_order': {fortran_order}, 'shape': ({shape}), }}\n");
    let mut bytes = b"\x93NUMPY\x01\x00".to_vec();
    bytes.extend((header.len() as u16).to_le_bytes());
    bytes.extend(header.as_bytes());
    bytes.extend(values);
    bytes
}

fn it_writes_centres_labels_and_a_picture(backend: Backend) {
    let folder = tempfile::tempdir().unwrap();
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();

    let mut command = backend.command();
    command.current_dir(&folder).args("cluster --k 2 --centres c --labels l --plot p".split(' '));
    let mut piped = command.arg("-").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    piped.stdin.take().unwrap().write_all(b"0.5,1\n10,-20\n1.5,3\n12,-22.5").unwrap();
    assert!(piped.wait_with_output().unwrap().stdout.starts_with(b"k 2, rows 4, cost 7.625\ncentre 0: 2 rows"));
    assert_eq!(read("c"), CENTRES);
    assert_eq!(read("l"), "0\n1\n0\n1\n");
    assert_eq!(read("p").matches("<circle").count(), 6);

    // The title must be escaped, and equal points must not divide by zero.
    let (name, title) = NAME_WITH_MARKUP;
    fs::write(folder.path().join(name), "1 2 3\n1 2 3\n").unwrap();
    stdout_of(backend.command().current_dir(&folder).args(["cluster", name, "--k", "2", "--plot", "p"]));
    assert!(read("p").contains(title));
    assert!(!read("p").contains("NaN"));
}

/// A folder of files to run commands in.
struct Folder(tempfile::TempDir, Backend);

impl Folder {
    fn with(files: &[(&str, &[u8])], backend: Backend) -> Self {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
        Self(folder, backend)
    }

    fn command(&self, line: &str) -> Command {
        let mut command = self.1.command();
        command.current_dir(&self.0).args(line.split(' '));
        command
    }

    fn run(&self, line: &str) -> String {
        stdout_of(&mut self.command(line))
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}

fn saved_centres_start_a_fit_and_label_new_rows(backend: Backend) {
    let files: [(&str, &[u8]); 3] =
        [("points", b"0.5,1\n10,-20\n1.5,3\n12,-22.5\n"), ("start", b"9,-9\n0,0\n"), ("new", b"x,y\n1,3\n11,-21\n")];
    let folder = Folder::with(&files, backend);
    assert!(folder.run("cluster points --start start --tolerance 0 --centres centres").starts_with("k 2, rows 4"));
    assert_eq!(folder.read("centres"), "11,-21.25\n1,2\n");

    assert_eq!(folder.run("cluster-assign new centres"), "1\n0\n");
    assert_eq!(folder.run("cluster-assign new centres --nearest 2 --distances distances"), "1,0\n0,1\n");
    assert_eq!(folder.read("distances"), "1,688.0625\n0.0625,629\n");

    folder.run("cluster points --k 2 --distance cosine --restarts 3 --centres centres --labels labels");
    assert_eq!(folder.run("cluster-assign points centres --distance cosine"), folder.read("labels"));
    assert!(folder.read("centres").starts_with("0.447213"));
}

fn centres_that_count_up_are_no_header() {
    let folder = Folder::with(&[("centres", b"0,1,2\n5.5,6.5,7.5\n3.5,1.5,2.5\n"), ("new", b"0,1,2.1\n3,1,2\n")], CPU);
    assert_eq!(folder.run("cluster-assign new centres"), "0\n2\n");
}

fn a_stream_is_saved_resumed_and_merged(backend: Backend) {
    let folder = Folder::with(&[("first", b"0\n2\n100\n"), ("second", b"102\n4\n")], backend);
    folder.run("cluster first --k 2 --save a");
    folder.run("cluster second --k 2 --save b");

    let whole = "k 2, rows 5, cost 10\ncentre 0: 3 rows, such as row 1\ncentre 1: 2 rows, such as row 2\n";
    assert_eq!(folder.run("cluster --merge a --merge b"), whole);
    assert_eq!(folder.run("cluster second --k 2 --resume a --save a --labels labels"), whole);
    assert_eq!(folder.read("labels"), "1\n0\n");
    assert_eq!(folder.run("cluster --resume a"), whole);
    assert!(folder.run("cluster --merge a --k 3").starts_with("k 3, rows 5, cost 4\n"));

    folder.run("cluster first --k 1 --half-life 1 --save faded");
    assert!(folder.run("cluster second --resume faded").contains("centre 0: 1.9375 rows"));
}

fn a_file_in_memory_on_disk_or_in_halves_gives_the_same_bits(backend: Backend) {
    let (bits, points) = in_half_precision(&blobs(40_000, 20, 30, 1.0, 1).points);
    let halves = npy("<f2", "False", "40000, 20", bits.iter().flat_map(|bits| bits.to_le_bytes()));
    let doubles = npy("<f8", "False", "40000, 20", points.iter().flat_map(|&value| f64::from(value).to_le_bytes()));
    let files = [("floats", bytemuck::cast_slice(&points)), ("halves", &halves[..]), ("doubles", &doubles[..])];
    let folder = Folder::with(&files, backend);

    let expected = folder.run("cluster floats --dim 20 --k 12 --labels expected");
    for input in ["floats --memory-limit 1500K", "halves", "halves --memory-limit 1500K", "doubles"] {
        assert_eq!(folder.run(&format!("cluster {input} --dim 20 --k 12 --labels labels")), expected, "{input}");
        assert!(folder.read("labels") == folder.read("expected"), "{input}");
    }
    assert_eq!(folder.run("cluster halves --k 12 --passes 0"), folder.run("cluster doubles --k 12 --passes 0"));
}

fn flags_that_disagree_are_refused() {
    let folder = Folder::with(&[("points", b"1,2\n0,0\n5,6\n"), ("wide", b"1,2,3\n4,5,6\n"), ("none", b"")], CPU);
    folder.run("cluster points --k 2 --save saved");
    for (line, code, cause) in [
        ("cluster points --start wide", 1, "the starting centres have 3 columns, but the rows have 2"),
        ("cluster points --start points --k 2", 1, "3 starting centres, but k is 2"),
        ("cluster points --k 2 --distance cosine", 1, "points: row 1 (counting from 0) is all zeros"),
        ("cluster points --k 2 --tolerance -1", 1, "the tolerance is -1"),
        ("cluster points --resume saved --k 3", 1, "saved has k 2..2"),
        ("cluster wide --resume saved", 1, "the rows have 3 columns, but the stream has 2"),
        ("cluster --merge saved --distance cosine", 1, "saved: the other summary is for the Euclidean distance"),
        ("cluster --merge saved --half-life 9", 1, "the other summary has the half-life 0, and this one 9"),
        ("cluster --merge points", 1, "points: this is not a saved clustering summary"),
        ("cluster-assign points wide", 1, "the centres have 3 columns, but the rows have 2"),
        ("cluster-assign points none", 1, "none"),
        ("cluster-assign points points --nearest 4", 1, "but there are 3"),
        ("cluster points --k 2 --passes 0 --restarts 2", 2, "--restarts"),
        ("cluster points --k 2 --passes 3 --half-life 9", 2, "--half-life"),
        ("cluster points --start points --save saved", 2, "--save"),
        ("cluster --resume saved --labels labels", 2, "FILE"),
        ("cluster points", 2, "--k"),
    ] {
        let message = stderr_of(&mut folder.command(line), code);
        assert!(message.contains(cause), "{line}: {message} lacks {cause}");
    }
}

fn every_form_of_a_file_reads_the_same() {
    let texts = [
        "\u{feff}x,y\r\n0.5,1\r\n10,-20\r\n\r\n1.5,3\r\n12,-22.5\r\n,\r\n",
        "Survey of 2026\n\nx;y\n0,5;1\n10;\u{2212}20\n1,5;3\n12;-22,5\n",
        "sep=;\n0.5;1;\n10;-20;\n1.5;3;\n12;-22.5;\n",
        "# x y\n  5e-1   1.0\n 10  -20\n1.5 +3\n12 -22.5\n",
        "name\tx\ty\n\"a\tb\"\t0.5\t1\nc\t10\t-20\nd\t1.5\t3\ne\t12\t-22.5\n",
        ",0,1\n0,0.5,1\n1,10,-20\n2,1.5,3\n3,12,-22.5\n",
        "\"0.5\", \"1\"\r10, -20\r1.5, 3\r12, -22.5",
    ];
    let by_column = [0, 2, 4, 6, 1, 3, 5, 7].map(|index| f64::from(POINTS[index]));
    let half_precision = [0x3800u16, 0x3C00, 0x4900, 0xCD00, 0x3E00, 0x4200, 0x4A00, 0xCDA0];
    let binaries = [
        POINTS.iter().flat_map(|value| value.to_ne_bytes()).collect(),
        npy("<f4", "False", "4, 2", POINTS.iter().flat_map(|value| value.to_le_bytes())),
        npy(">f8", "True", "4, 2", by_column.iter().flat_map(|value| value.to_be_bytes())),
        npy("<f2", "False", "4, 2", half_precision.iter().flat_map(|bits| bits.to_le_bytes())),
    ];

    let folder = tempfile::tempdir().unwrap();
    let assert_gives_the_centres = |bytes: &[u8], arguments: &str| {
        fs::write(folder.path().join("in"), bytes).unwrap();
        stdout_of(CPU.command().current_dir(&folder).args(arguments.split(' ')));
        let centres = fs::read_to_string(folder.path().join("out")).unwrap();
        assert_eq!(centres, CENTRES, "{}", String::from_utf8_lossy(bytes));
    };
    for text in texts {
        assert_gives_the_centres(text.as_bytes(), "cluster in --k 2 --centres out");
    }
    for binary in binaries {
        assert_gives_the_centres(&binary, "cluster in --k 2 --centres out --dim 2");
    }
}

fn faults_name_their_place() {
    let folder = tempfile::tempdir().unwrap();
    for (bytes, cause) in [
        (b"".to_vec(), "no rows"),
        (b"x,y\n1,2\n\n3,nan\n".to_vec(), "line 4, column 2"),
        (b"1,oops\n3,4\n5,6".to_vec(), "line 1, column 2"),
        (b"1,2\n3,4\n5,6\n7".to_vec(), "line 4 has 1 fields"),
        (b"1,2\n3,1e30\n".to_vec(), "row 1 holds"),
        (vec![0, 0, 128, 63], "--dim"),
        (npy("<f4", "False", "99999999999, 2", [0; 8]), "cut short"),
        (npy("<f4", "False", "3, 0", []), "no columns"),
        (npy("<c8", "False", "1, 1", [0; 8]), "real numbers"),
    ] {
        fs::write(folder.path().join("in"), bytes).unwrap();
        let message =
            stderr_of(CPU.command().current_dir(&folder).args("cluster in --k 2 --centres out".split(' ')), 1);
        assert!(message.contains(cause), "{message} lacks {cause}");
        assert!(!folder.path().join("out").exists(), "{message}");
    }
}
