//! The lazy classifier, against a worked example, a brute-force count and reference results.

mod command;
#[path = "../support/mod.rs"]
mod support;

use kernwerk::{
    ErrorKind,
    lac::{Classifier, Params, Rows, Score},
};
use support::{Backend, CPU, Random, both, once};

fn main() -> std::process::ExitCode {
    support::main([
        both!(the_worked_example_comes_out, votes_match_a_brute_force_count),
        once!(too_many_subsets_are_refused),
        command::cases(),
    ])
}

fn rows(lines: &[impl AsRef<str>]) -> Rows {
    let mut rows = Rows::new();
    lines.iter().for_each(|line| rows.push(line.as_ref().split_whitespace()).unwrap());
    rows
}

fn params(max_items: usize, min_count: u32, min_conf: f64) -> Params {
    let mut params = Params::default();
    (params.max_items, params.min_count, params.min_conf) = (max_items, min_count, min_conf);
    params
}

fn the_worked_example_comes_out(backend: Backend) {
    let mut classifier = Classifier::new();
    classifier.add(rows(&["sun hot calm", "sun hot wind", "rain mild wind"]), &[0; 3]).unwrap();
    classifier
        .add(rows(&["cloud hot calm", "rain mild calm", "sun mild calm sun", "cloud mild wind"]), &[1; 4])
        .unwrap();
    for (row, min_count, min_conf, points, rules, class) in [
        ("sun mild wind", 1, 0.0, [37.0 / 12.0, 35.0 / 12.0], [5, 5], 0),
        ("sun mild wind", 2, 0.0, [4.0 / 3.0, 0.75], [2, 1], 0),
        ("sun mild wind", 1, 0.6, [7.0 / 3.0, 1.75], [3, 2], 0),
        ("rain", 1, 0.0, [0.5, 0.5], [1, 1], 0),
        ("snow", 1, 0.0, [0.0, 0.0], [0, 0], 1),
    ] {
        let found = classifier.predict(&self::rows(&[row]), &params(2, min_count, min_conf), &backend.run()).unwrap();
        backend.assert_ran();
        assert_eq!((&found.classes[..], &found.rules[..]), (&[class][..], &rules[..]), "{row}");
        assert!((found.points[0] - points[0]).abs() + (found.points[1] - points[1]).abs() < 1e-9);
    }
    let mut summed = Params::default();
    summed.score = Score::Sum;
    assert_eq!(
        classifier.predict(&rows(&["snow"]), &summed, &backend.run()).unwrap().probabilities,
        [3.0 / 7.0, 4.0 / 7.0]
    );
    let best = classifier.explain(["sun", "mild", "wind"], 1, 2, &params(2, 1, 0.0), &CPU.run()).unwrap();
    assert_eq!(
        best.iter().map(|rule| (rule.items.join("+"), rule.count, rule.confidence)).collect::<Vec<_>>(),
        [("sun+mild".into(), 1, 1.0), ("mild".into(), 3, 0.75)]
    );
}

fn votes_match_a_brute_force_count(backend: Backend) {
    let mut random = Random(1);
    for case in 0..36 {
        let (items, classes) = ([6, 14, 128][case % 3], [1, 2, 3, 7, 300][case % 5]);
        let mut draw = |count: usize| -> Vec<u128> {
            (0..count)
                .map(|_| {
                    (0..random.below(10)).fold(0, |set, _| set | 1 << random.below(items).min(random.below(items)))
                })
                .collect()
        };
        let (training, tests) = (draw(1 + 37 * case), draw(40));
        let labels: Vec<_> = training.iter().map(|_| random.below(classes) as u32).collect();
        let text = |sets: &[u128]| {
            rows(
                &sets
                    .iter()
                    .map(|set| {
                        (0..128).filter(|item| set >> item & 1 == 1).map(|item| format!("i{item} ")).collect::<String>()
                    })
                    .collect::<Vec<_>>(),
            )
        };
        let mut params = params(1 + case % 6, 1 + case as u32 % 4 / 2, [0.0, 0.25, 0.5, 1.0][random.below(4)]);
        params.min_support = if case % 4 == 1 { 0.03125 } else { 0.0 };
        let mut classifier = Classifier::new();
        classifier.add(text(&training), &labels).unwrap();
        let found = classifier.predict(&text(&tests), &params, &backend.run()).unwrap();
        assert!(
            found == classifier.predict(&text(&tests), &params, &CPU.run().threads(3).memory_limit(20_000)).unwrap()
        );

        for (row, &test) in tests.iter().enumerate() {
            let least = params
                .min_count
                .max((params.min_support * training.iter().filter(|&&set| set & test != 0).count() as f64) as u32);
            let mut expected = vec![(0.0, 0); classifier.class_count()];
            for subset in std::iter::successors(Some(test), |subset| Some(subset.checked_sub(1)? & test))
                .filter(|subset| (1..=params.max_items).contains(&(subset.count_ones() as usize)))
            {
                let mut counts = vec![0; expected.len()];
                training
                    .iter()
                    .zip(&labels)
                    .filter(|(set, _)| **set & subset == subset)
                    .for_each(|(_, &class)| counts[class as usize] += 1);
                let all = f64::from(counts.iter().sum::<u32>());
                for (sum, confidence) in expected
                    .iter_mut()
                    .zip(&counts)
                    .filter(|(_, count)| **count >= least)
                    .map(|(sum, &count)| (sum, f64::from(count) / all))
                {
                    *sum = if confidence >= params.min_conf { (sum.0 + confidence, sum.1 + 1) } else { *sum };
                }
            }
            for (at, (points, rules)) in (row * expected.len()..).zip(expected) {
                assert!(found.rules[at] == rules && (found.points[at] - points).abs() < 1e-7, "case {case}, row {row}");
            }
        }
    }
}

fn too_many_subsets_are_refused() {
    let (long, mut classifier) =
        (rows(&[(0..200).map(|item| format!("{item} ")).collect::<String>()]), Classifier::new());
    classifier.add(long.clone(), &[0]).unwrap();
    let error = classifier.predict(&long, &params(6, 1, 0.0), &CPU.run()).unwrap_err();
    assert!(
        error.kind() == ErrorKind::Limit
            && error.to_string().contains("8.501e10 subsets")
            && error.to_string().contains("lower max_items"),
        "{error}"
    );
}
