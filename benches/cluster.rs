//! streamcluster on PARSEC's and Rodinia's generated inputs.

mod support;

const ORIGINAL: [(&str, &str); 3] = [
    ("simlarge", "10 20 128 16384 16384 1000"),
    ("rodinia", "10 20 256 65536 65536 1000"),
    ("native", "10 20 128 1000000 200000 5000"),
];

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("output").display().to_string();
    for device in support::devices() {
        for (name, sizes) in ORIGINAL.map(|(name, sizes)| (format!("streamcluster {name}"), sizes)) {
            if support::selected(&name) {
                let arguments: Vec<_> =
                    ["streamcluster"].into_iter().chain(sizes.split(' ')).chain(["none", &output, "1"]).collect();
                support::report(&name, device, &support::time(device, 3, &arguments), "");
            }
        }
    }
}
