//! Models with many decision functions, and the weights of linear ones, against sums over the support vectors.

use kernwerk::svm::{Evaluator, KernelKind, Model, Multiclass, Problem, train};

use crate::{
    rows::{Rows, SHAPES, Shape, assert_close, decisions, exact_kernel_value, params},
    support::{Backend, Random, Trial, both},
};

pub fn cases() -> Vec<Trial> {
    both!(weights_give_the_decision_values, many_classes_vote_by_their_decision_values, only_a_linear_model_has_weights)
}

fn model_of(rows: &Rows, kernel: KernelKind, multiclass: Multiclass, backend: Backend) -> Model {
    let params = params(|params| {
        params.kernel = kernel;
        params.multiclass = multiclass;
        params.gamma = Some(3.0);
        params.c = 20.0;
    });
    train(&Problem::new(rows.matrix(), &rows.labels), &params, &backend.run()).unwrap().model
}

fn pairs_of(classes: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..classes).flat_map(move |first| (first + 1..classes).map(move |second| (first, second)))
}

/// The decision values of `queries`, by the layout of LIBSVM's models.
fn exact_decisions(model: &Model, multiclass: Multiclass, queries: &Rows) -> Vec<f64> {
    let parts = model.parts();
    let vectors = parts.training_rows.len();
    let of_class = |class: usize| {
        let start: usize = parts.class_sizes[..class].iter().sum();
        start..start + parts.class_sizes[class]
    };

    let mut values = Vec::new();
    for query in (0..queries.count()).map(|query| queries.sparse.row(query)) {
        let kernel_row: Vec<_> =
            (0..vectors).map(|vector| exact_kernel_value(&parts.kernel, parts.vectors.row(vector), query)).collect();
        let sum = |row: usize, range: std::ops::Range<usize>| -> f64 {
            range.map(|vector| parts.coefficients[row * vectors + vector] * kernel_row[vector]).sum()
        };
        let sums: Vec<_> = if multiclass == Multiclass::OneAgainstOne {
            let pairs = pairs_of(parts.class_sizes.len());
            pairs.map(|(first, second)| sum(second - 1, of_class(first)) + sum(first, of_class(second))).collect()
        } else {
            (0..parts.rho.len()).map(|class| sum(class, 0..vectors)).collect()
        };
        values.extend(sums.iter().zip(&parts.rho).map(|(sum, rho)| sum - rho));
    }
    values
}

fn weights_give_the_decision_values(backend: Backend) {
    let mut random = Random(60);
    let pairs = Multiclass::OneAgainstOne;
    // Few functions have a vector each. More have their weights by feature, and rare features have none stored.
    for shape in SHAPES.into_iter().chain([Shape::Sparse { per_row: 1, features: 900 }]) {
        for (classes, multiclass) in [(2, pairs), (12, pairs), (70, pairs), (12, Multiclass::OneAgainstRest)] {
            let rows = Rows::new(shape, 400, classes, &mut random);
            let queries = Rows::new(shape, 30, classes, &mut random);
            let model = model_of(&rows, KernelKind::Linear, multiclass, backend);
            let case = (shape, classes, multiclass);
            let expected = exact_decisions(&model, multiclass, &queries);
            // Many small classes may be predicted by their support vectors, in `f32`.
            let tolerance = if classes > 12 { 1e-5 } else { 1e-9 };
            assert_close(&decisions(&model, queries.matrix(), backend), &expected, tolerance, &case);

            let parts = model.parts();
            let weights = model.weights(&backend.run()).unwrap();
            assert!(!weights.values.contains(&0.0));
            let mut by_weights = Vec::new();
            for query in (0..queries.count()).map(|query| queries.sparse.row(query)) {
                let value = |function| exact_kernel_value(&parts.kernel, weights.row(function), query);
                by_weights.extend(parts.rho.iter().enumerate().map(|(function, rho)| value(function) - rho));
            }
            assert_close(&by_weights, &expected, 1e-9, &case);
        }
    }
}

fn many_classes_vote_by_their_decision_values(backend: Backend) {
    const CLASSES: usize = 40;
    let mut random = Random(61);
    for shape in [Shape::Dense(48), SHAPES[3], SHAPES[4]] {
        for kernel in [KernelKind::Rbf, KernelKind::ExpChi2, KernelKind::Linear] {
            let rows = Rows::new(shape, 5 * CLASSES, CLASSES, &mut random);
            let queries = Rows::new(shape, 70, CLASSES, &mut random);
            let model = model_of(&rows, kernel, Multiclass::OneAgainstOne, backend);
            let values = decisions(&model, queries.matrix(), backend);
            let expected = exact_decisions(&model, Multiclass::OneAgainstOne, &queries);
            assert_close(&values, &expected, 1e-4, &(shape, kernel));

            // Labels alone take another way, which keeps no decision values.
            let run = backend.run();
            let labels = Evaluator::new(&model, &run).unwrap().predict(queries.matrix(), &run).unwrap();
            backend.assert_ran();
            let winners: Vec<_> = values.chunks(model.decision_count()).map(|values| winner(values, CLASSES)).collect();
            assert_eq!(labels, winners, "{shape:?}, {kernel:?}");
        }
    }
}

/// The class with the most votes. Of equals it is the first, as in LIBSVM.
fn winner(decision_values: &[f64], classes: usize) -> f64 {
    let mut votes = vec![0; classes];
    for ((first, second), &value) in pairs_of(classes).zip(decision_values) {
        votes[if value > 0.0 { first } else { second }] += 1;
    }
    (0..classes).rev().max_by_key(|&class| votes[class]).unwrap() as f64
}

fn only_a_linear_model_has_weights(backend: Backend) {
    let rows = Rows::new(Shape::Dense(3), 20, 2, &mut Random(62));
    let model = model_of(&rows, KernelKind::Rbf, Multiclass::OneAgainstOne, backend);
    assert!(model.weights(&backend.run()).unwrap_err().to_string().contains("linear kernel"));
}
