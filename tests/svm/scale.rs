//! Memory follows the non-zeros, and offsets have 64 bits.

use kernwerk::svm::{Evaluator, IndexBase, Kernel, KernelKind, Matrix, Model, Problem, Score, train};

use crate::{
    rows::{assert_close, decisions, params},
    support::{Backend, Random, Trial, both, slow},
};

pub fn cases() -> Vec<Trial> {
    slow(both!(slow_a_million_features_train_in_little_memory, slow_three_million_rows_are_predicted))
}

fn slow_a_million_features_train_in_little_memory(backend: Backend) {
    const ROWS: usize = 20_000;
    let (mut random, run) = (Random(40), backend.run().memory_limit(256 << 20));
    let labels: Vec<_> = (0..ROWS).map(|row| (row % 2) as f64).collect();
    // One of a hundred features in each ten thousand, and two that tell the class.
    let row = |row: usize| {
        (0..100)
            .map(|band| (band * 10_000 + if band < 2 { row % 2 } else { random.below(10_000) }) as u32)
            .collect::<Vec<_>>()
    };
    let indices: Vec<_> = (0..ROWS).flat_map(row).collect();
    let (offsets, values): (Vec<_>, _) =
        ((0..=ROWS as u64).map(|row| 100 * row).collect(), vec![0.1f32; indices.len()]);
    let matrix = Matrix::sparse(&offsets, &indices, &values[..], IndexBase::Zero).unwrap();
    let model = train(&Problem::new(matrix, &labels), &params(|params| params.gamma = Some(0.5)), &run).unwrap().model;
    backend.assert_ran();
    assert_eq!(Score::of(&Evaluator::new(&model, &run).unwrap().predict(matrix, &run).unwrap(), &labels).correct, ROWS);
}

fn slow_three_million_rows_are_predicted(backend: Backend) {
    // Rows times vectors passes 2^32.
    const ROWS: usize = 3_000_000;
    let mut random = Random(41);
    let (vectors, weights): (Vec<_>, Vec<_>) = (0..1500).map(|_| (random.unit(), random.normal())).unzip();
    let kernel = Kernel::new(KernelKind::Rbf, 9.0, 0, 0.0);
    let model =
        Model::from_support_vectors(Matrix::dense(&vectors[..], 1500, 1).unwrap(), &weights, 0.0, kernel).unwrap();
    let points: Vec<_> = (0..ROWS).map(|_| random.unit()).collect();
    let found = decisions(&model, Matrix::dense(&points[..], ROWS, 1).unwrap(), backend);
    for row in (0..ROWS).rev().step_by(9973) {
        let expected =
            vectors.iter().zip(&weights).map(|(x, weight)| weight * (-9.0 * (x - points[row]).powi(2)).exp()).sum();
        assert_close(&[found[row]], &[expected], 2e-4, &row);
    }
}
