//! Decision values stay within 0.001 of the exact ones, however large the coefficients.

use kernwerk::svm::{self, Evaluator, IndexBase, Kernel, KernelKind, Model, Problem, Row, SparseRows, Task};

use crate::{
    rows::{FORMULAS, Rows, SHAPES, Shape, decisions, exact, params},
    support::{Backend, Random, Trial, both},
};

const MAX_ERROR: f64 = 1e-3;

pub fn cases() -> Vec<Trial> {
    both!(
        coefficients_of_any_size,
        a_few_large_coefficients,
        every_task_with_a_large_c,
        vectors_that_repeat_or_lie_close_together,
        a_large_sum_of_small_coefficients,
        held_out_rows,
    )
}

/// For a model with one function, in a batch and row by row.
#[track_caller]
fn assert_precise(model: &Model, queries: &SparseRows, backend: Backend, what: &dyn std::fmt::Debug) {
    let parts = model.parts();
    let in_a_batch = decisions(model, queries.matrix().unwrap(), backend);
    let evaluator = Evaluator::new(model, &backend.run()).unwrap();
    for (at, &in_a_batch) in in_a_batch.iter().enumerate() {
        let (query, mut alone) = (queries.row(at), [0.0]);
        let terms = parts.coefficients.iter().enumerate();
        let sum: f64 =
            terms.map(|(vector, weight)| weight * exact(&parts.kernel, parts.vectors.row(vector), query)).sum();
        evaluator.predict_row(Row::sparse(query.0, query.1, IndexBase::One).unwrap(), Some(&mut alone), None).unwrap();
        let errors = [in_a_batch, alone[0]].map(|found| (found - (sum - parts.rho[0])).abs());
        assert!(errors.iter().all(|&error| error <= MAX_ERROR), "{what:?}: row {at} is off by {errors:?}");
    }
}

fn coefficients_of_any_size(backend: Backend) {
    let mut random = Random(1);
    for (kind, shape) in FORMULAS.into_iter().flat_map(|kind| SHAPES.map(|shape| (kind, shape))) {
        let (vectors, queries) = (Rows::new(shape, 120, 2, &mut random), Rows::new(shape, 130, 2, &mut random));
        // Some of these lie just short of where f64 takes over.
        for size in [8.0, 32.0, 128.0, 256.0, 1024.0, 32768.0] {
            let weights: Vec<_> = (0..120).map(|at| if at % 2 == 0 { size } else { -size }).collect();
            let model = Model::from_support_vectors(vectors.matrix(), &weights, 0.0, Kernel::new(kind, 0.3, 2, 0.5));
            assert_precise(&model.unwrap(), &queries.sparse, backend, &(kind, shape, size));
        }
    }
}

/// Here no errors average out, and the queries lie close to the vectors.
fn a_few_large_coefficients(backend: Backend) {
    let mut random = Random(6);
    for kind in [KernelKind::Rbf, KernelKind::Polynomial, KernelKind::Sigmoid] {
        let places = [0.0; 4].map(|_| 3.0 * random.normal());
        let queries = column((0..400).map(|at| places[at % 4] + 0.03 * random.normal()));
        for size in (0..40).map(|step| 1.3f64.powi(step)) {
            let (vectors, kernel) = (column(places.into_iter()), Kernel::new(kind, 0.7, 2, 0.5));
            let model =
                Model::from_support_vectors(vectors.matrix().unwrap(), &[size, size, -size, -size], 0.0, kernel);
            assert_precise(&model.unwrap(), &queries, backend, &(kind, size));
        }
    }
}

fn every_task_with_a_large_c(backend: Backend) {
    let mut random = Random(2);
    let (rows, queries) =
        (Rows::new(Shape::Dense(3), 150, 2, &mut random), Rows::new(Shape::Dense(3), 130, 2, &mut random));
    for task in [Task::CSvc, Task::NuSvc, Task::OneClass, Task::EpsilonSvr, Task::NuSvr] {
        let params = params(|params| (params.task, params.c, params.nu) = (task, 32768.0, 0.2));
        let model = svm::train(&Problem::new(rows.matrix(), &rows.labels), &params, &backend.run()).unwrap().model;
        assert_precise(&model, &queries.sparse, backend, &task);
    }
}

/// Rows of one feature.
fn column(values: impl Iterator<Item = f64>) -> SparseRows {
    let values: Vec<_> = values.collect();
    SparseRows { offsets: (0..=values.len() as u64).collect(), indices: vec![1; values.len()], values }
}

fn vectors_that_repeat_or_lie_close_together(backend: Backend) {
    let mut random = Random(3);
    let queries = column((0..400).map(|at| 0.3 + f64::from(at) * 0.004));
    let close = [0.001, 0.004, 0.02]
        .into_iter()
        .flat_map(|spread| (0..12).map(move |step| (1000, 2.0 * 1.5f64.powi(step), spread)));
    for (count, weight, spread) in close.chain([(4000, 30.0, 0.0), (20_000, 10.0, 0.001)]) {
        let vectors = column((0..count).map(|at| 0.1 + 0.01 * f64::from(at % 2) + spread * random.unit()));
        let weights: Vec<_> = (0..count).map(|at| if at % 2 == 0 { weight } else { -weight }).collect();
        let kernel = Kernel::new(KernelKind::Rbf, 1.0, 0, 0.0);
        let model = Model::from_support_vectors(vectors.matrix().unwrap(), &weights, 0.0, kernel).unwrap();
        assert_precise(&model, &queries, backend, &(weight, spread));
    }
}

/// As in one-class, where all coefficients are positive and rho takes their sum away again.
fn a_large_sum_of_small_coefficients(backend: Backend) {
    let mut random = Random(4);
    let vectors = column((0..100_000).map(|_| random.unit()));
    let kernel = Kernel::new(KernelKind::Rbf, 1.0, 0, 0.0);
    let model = Model::from_support_vectors(vectors.matrix().unwrap(), &[1.0; 100_000], 80_000.0, kernel).unwrap();
    assert_precise(&model, &column((0..30).map(|_| random.unit())), backend, &"one sign");
}

fn held_out_rows(backend: Backend) {
    // Each fold's model is that of the other rows. Their targets are out of reach, so all coefficients are C or -C
    // but one, whatever the solver's path, and only the sums can differ.
    let mut random = Random(5);
    let rows = column((0..41).map(|_| random.unit()));
    let targets: Vec<_> = (0..41).map(|at| if at % 2 == 0 { 1e7 } else { -1e7 } + 1e6 * f64::from(at)).collect();
    let params = params(|params| (params.task, params.c, params.gamma) = (Task::EpsilonSvr, 32768.0, Some(0.5)));
    let problem = Problem::new(rows.matrix().unwrap(), &targets);
    let predictions = svm::cross_validate(&problem, &params, 41, &backend.run()).unwrap().predictions;
    for (row, prediction) in predictions.into_iter().enumerate() {
        let weights: Vec<_> = (0..41).map(|at| f64::from(at != row)).collect();
        let model = svm::train(&problem.weights(&weights), &params, &backend.run()).unwrap().model;
        let expected = decisions(&model, rows.matrix().unwrap(), backend)[row];
        assert!((prediction - expected).abs() <= MAX_ERROR, "row {row}: {prediction}, not {expected}");
    }
}
