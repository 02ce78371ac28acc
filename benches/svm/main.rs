//! SVM training and prediction on public and generated sets.

mod sets;
#[path = "../support/mod.rs"]
mod support;

use kernwerk::Device;

/// Each set, its options, and whether it is quick enough for a few cores.
const CASES: [(&str, &str, bool); 8] = [
    ("heart_scale", "-c 1", true),
    ("a9a", "-c 4 -g 0.5", true),
    ("w8a", "-c 4 -g 0.5", true),
    ("mnistEO", "-c 10 -g 0.02", false),
    ("mnist10", "-c 10 -g 0.02", false),
    ("synth400k", "-c 1 -g 0.25", false),
    ("letter", "-c 16 -g 4", true),
    ("shuttle", "-c 100 -g 1", true),
];

fn main() {
    let (sets, folder) = (sets::Sets::new(), tempfile::tempdir().unwrap());
    let [model, output] = ["model", "output"].map(|name| folder.path().join(name).display().to_string());
    for (name, options, quick) in CASES.into_iter().filter(|case| support::selected(&format!("svm {}", case.0))) {
        for device in support::devices().into_iter().filter(|&device| quick || device != Device::Cpu) {
            let Some([train, test]) = sets.files(name).map(|files| files.map(|path| path.display().to_string())) else {
                println!("svm {name}: skipped, since KERNWERK_DATA lacks it");
                break;
            };
            let arguments: Vec<_> =
                ["svm-train"].into_iter().chain(options.split(' ')).chain([&*train, &*model]).collect();
            let timing = support::time(device, 3, &arguments);
            let objectives = timing
                .stdout
                .split("obj = ")
                .skip(1)
                .map(|rest| rest.split(',').next().unwrap().parse::<f64>().unwrap());
            support::report(
                &format!("svm {name} train"),
                device,
                &timing,
                &format!("objective {:.3}", objectives.sum::<f64>()),
            );
            let timing = support::time(device, 3, &["svm-predict", &test, &model, &output]);
            support::report(&format!("svm {name} predict"), device, &timing, timing.stdout.trim());
        }
    }
}
