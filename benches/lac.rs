//! The lazy classifier on a generated table: 60 columns of 10 values, 4 classes, rules of 3 items.

mod support;

fn table(rows: u64, seed: u64) -> String {
    let mut state = seed;
    let mut digit = || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) % 10
    };
    let row = |_| {
        let values: Vec<_> = (0..60).map(|_| digit()).collect();
        values.iter().map(|value| format!("v{value},")).collect::<String>()
            + &format!("c{}\n", (values[0] + values[1] + values[2]) / 7)
    };
    (0..rows).map(row).collect()
}

fn main() {
    if support::selected("lac") {
        let folder = tempfile::tempdir().unwrap();
        let [train, test] = [("train", 200_000), ("test", 20_000)].map(|(name, rows)| {
            std::fs::write(folder.path().join(name), table(rows, rows)).unwrap();
            folder.path().join(name).display().to_string()
        });
        for device in support::devices() {
            support::report("lac 200000 x 20000", device, &support::time(device, 3, &["lac", &train, &test]), "");
        }
    }
}
