//! The linear solver reaches the optimum: the primal objective of its model is within 1e-4 of the dual one.

use std::collections::BTreeMap;

use kernwerk::svm::{Bias, KernelKind, Loss, Params, Problem, Task, cross_validate, grid_search, train};

use crate::{
    rows::{Rows, SHAPES, Shape, assert_close, decisions, params},
    support::{Backend, Random, Trial, both},
};

pub fn cases() -> Vec<Trial> {
    both!(
        every_loss_and_bias_is_solved,
        large_problems_are_solved,
        any_c_and_any_scale_are_solved,
        one_huge_value_does_not_hinder_the_solver,
        threads_and_repeats_change_no_bit,
        a_grid_point_is_its_own_cross_validation,
        an_iteration_limit_gives_a_warning,
        other_kernels_and_tasks_refuse_liblinears_options,
    )
}

/// Those that a GPU solves have at least 2^18 values.
const LARGE: [(Shape, usize); 3] = [
    (Shape::Dense(40), 7000),
    (Shape::Sparse { per_row: 12, features: 60 }, 27_000),
    (Shape::Sparse { per_row: 40, features: 900 }, 7500),
];

fn linear(change: impl FnOnce(&mut Params)) -> Params {
    params(|params| {
        params.kernel = KernelKind::Linear;
        change(params);
    })
}

/// Each task with each loss and each bias.
fn variants() -> Vec<Params> {
    let mut variants = Vec::new();
    for task in [Task::CSvc, Task::EpsilonSvr] {
        for loss in [Loss::Hinge, Loss::SquaredHinge] {
            for bias in [Bias::Free, Bias::Regularised, Bias::Absent] {
                variants.push(linear(|params| {
                    params.task = task;
                    params.loss = loss;
                    params.bias = bias;
                    params.bias_scale = 3.0;
                }));
            }
        }
    }
    variants
}

/// 1 and -1 for the classes, or numbers near those.
fn targets_of(rows: &Rows, task: Task) -> Vec<f64> {
    let offset = |row: usize| if task.is_regression() { (row % 7) as f64 / 9.0 } else { 0.0 };
    rows.labels.iter().enumerate().map(|(row, class)| 1.0 - 2.0 * class + offset(row)).collect()
}

/// The dot product of each row with the sum of all rows times their coefficients.
fn products_with_weights(rows: &Rows, coefficients: &[f64]) -> Vec<f64> {
    let entries = |row: usize| {
        let (features, values) = rows.sparse.row(row);
        features.iter().zip(values)
    };
    let mut weights = BTreeMap::new();
    for (row, coefficient) in coefficients.iter().enumerate() {
        entries(row).for_each(|(feature, value)| *weights.entry(feature).or_insert(0.0) += coefficient * value);
    }
    (0..rows.count()).map(|row| entries(row).map(|(feature, value)| weights[feature] * value).sum()).collect()
}

fn check_training(rows: &Rows, params: &Params, backend: Backend) {
    let targets = targets_of(rows, params.task);
    let row_weights: Vec<_> = (0..rows.count()).map(|row| [1.0, 2.5, 1.0, 0.25][row % 4]).collect();
    let trained = train(&Problem::new(rows.matrix(), &targets).weights(&row_weights), params, &backend.run()).unwrap();
    backend.assert_ran();
    let (parts, fit) = (trained.model.parts(), trained.fits[0]);
    assert!(!fit.reached_limit, "{params:?}");

    let mut coefficients = vec![0.0; rows.count()];
    for (&row, &coefficient) in parts.training_rows.iter().zip(&parts.coefficients) {
        coefficients[row] = coefficient;
    }
    let products = products_with_weights(rows, &coefficients);
    let values: Vec<_> = products.iter().map(|product| product - fit.rho).collect();
    assert_close(&decisions(&trained.model, rows.matrix(), backend), &values, 1e-6, params);

    let mut squared_norm: f64 = coefficients.iter().zip(&products).map(|(coefficient, dot)| coefficient * dot).sum();
    let sum: f64 = coefficients.iter().sum();
    let rounding = 1e-9 * coefficients.iter().map(|coefficient| coefficient.abs()).sum::<f64>();
    match params.bias {
        Bias::Free => assert!(sum.abs() <= rounding, "{params:?}"),
        Bias::Absent => assert_eq!(fit.rho, 0.0),
        _ => {
            assert!((sum + fit.rho / params.bias_scale.powi(2)).abs() <= rounding, "{params:?}");
            squared_norm += (fit.rho / params.bias_scale).powi(2);
        }
    }

    let mut primal = squared_norm / 2.0;
    let mut dual = -squared_norm / 2.0;
    for row in 0..rows.count() {
        let (target, coefficient, c) = (targets[row], coefficients[row], params.c * row_weights[row]);
        let error = if params.task == Task::CSvc {
            assert!(coefficient * target >= 0.0, "row {row}: {params:?}");
            1.0 - target * values[row]
        } else {
            dual -= params.epsilon * coefficient.abs();
            (target - values[row]).abs() - params.epsilon
        };
        dual += target * coefficient;
        if params.loss == Loss::Hinge {
            assert!(coefficient.abs() <= c, "row {row}: {params:?}");
            primal += c * error.max(0.0);
        } else {
            primal += c * error.max(0.0).powi(2);
            dual -= coefficient.powi(2) / (4.0 * c);
        }
    }
    assert!((primal - dual).abs() <= 1e-4 * primal, "primal {primal}, dual {dual}: {params:?}");
    assert_close(&[fit.objective], &[-dual], 1e-7, params);
}

fn every_loss_and_bias_is_solved(backend: Backend) {
    let mut random = Random(50);
    for shape in SHAPES {
        for mut params in variants() {
            let rows = Rows::new(shape, 40 + random.below(300), 2, &mut random);
            params.c = 0.5 + 20.0 * random.unit();
            params.shrinking = random.below(4) > 0;
            check_training(&rows, &params, backend);
        }
    }
}

fn large_problems_are_solved(backend: Backend) {
    for (shape, count) in LARGE {
        let rows = Rows::new(shape, count, 2, &mut Random(51));
        variants().iter().for_each(|params| check_training(&rows, params, backend));
    }
}

fn any_c_and_any_scale_are_solved(backend: Backend) {
    const COLUMN_SCALES: [f64; 5] = [3000.0, 1.0, 50.0, 0.01, 1.0];
    for (shape, count) in [(Shape::Dense(5), 200), (Shape::Dense(5), 2500), (SHAPES[4], 2000)] {
        let mut rows = Rows::new(shape, count, 2, &mut Random(52));
        for c in [1e-5, 1e4] {
            check_training(&rows, &linear(|params| params.c = c), backend);
        }
        for (value, feature) in rows.sparse.values.iter_mut().zip(&rows.sparse.indices) {
            *value *= COLUMN_SCALES[*feature as usize % COLUMN_SCALES.len()];
        }
        for task in [Task::CSvc, Task::EpsilonSvr] {
            check_training(&rows, &linear(|params| params.task = task), backend);
        }
    }
}

fn one_huge_value_does_not_hinder_the_solver(backend: Backend) {
    for (shape, count) in [(Shape::Dense(5), 2000), LARGE[0]] {
        let mut rows = Rows::new(shape, count, 2, &mut Random(57));
        let objective_of = |rows: &Rows| {
            let trained = train(&Problem::new(rows.matrix(), &rows.labels), &linear(|_| {}), &backend.run()).unwrap();
            assert!(trained.warnings.is_empty(), "{shape:?}");
            trained.fits[0].objective
        };
        // The first feature is a sign of the first row's class, so that row then lies far outside the margin.
        rows.sparse.values[0] = 1e3;
        let expected = objective_of(&rows);
        for huge in [1e9, 1e12] {
            rows.sparse.values[0] = huge;
            assert_close(&[objective_of(&rows)], &[expected], 1e-4, &(shape, huge));
        }
    }
}

fn threads_and_repeats_change_no_bit(backend: Backend) {
    let classes = (Shape::Dense(6), 900, 5);
    for (shape, count, classes) in LARGE.map(|(shape, count)| (shape, count, 2)).into_iter().chain([classes]) {
        let rows = Rows::new(shape, count, classes, &mut Random(53));
        let problem = Problem::new(rows.matrix(), &rows.labels);
        let params = linear(|params| params.probability = classes > 2);
        let model_with = |threads| train(&problem, &params, &backend.run().threads(threads)).unwrap().model;
        assert!(model_with(1) == model_with(5), "{shape:?}");
    }
}

fn a_grid_point_is_its_own_cross_validation(backend: Backend) {
    const FOLDS: usize = 3;
    let run = backend.run();
    let rows = Rows::new(SHAPES[3], 300, 3, &mut Random(54));
    let problem = Problem::new(rows.matrix(), &rows.labels);
    for mut params in variants() {
        params.tolerance = 1e-6;
        let grid = grid_search(&problem, &params, &[40.0, 0.5], &[1.0], FOLDS, &run).unwrap();
        backend.assert_ran();
        assert_ne!(grid.points[0].score, grid.points[1].score);
        for point in &grid.points {
            params.c = point.c;
            let alone = cross_validate(&problem, &params, FOLDS, &run).unwrap().score;
            assert_close(&[point.score.mean_squared_error], &[alone.mean_squared_error], 1e-4, &params);
        }
    }
}

fn an_iteration_limit_gives_a_warning(backend: Backend) {
    for (shape, count) in LARGE {
        let rows = Rows::new(shape, count, 2, &mut Random(55));
        let params = linear(|params| params.max_iterations = Some(2));
        let trained = train(&Problem::new(rows.matrix(), &rows.labels), &params, &backend.run()).unwrap();
        assert!(trained.fits[0].reached_limit && trained.warnings[0].contains("iteration"), "{shape:?}");
    }
}

fn other_kernels_and_tasks_refuse_liblinears_options(backend: Backend) {
    let rows = Rows::new(Shape::Dense(3), 20, 2, &mut Random(56));
    let refusal = |params: &Params| {
        train(&Problem::new(rows.matrix(), &rows.labels), params, &backend.run()).err().unwrap().to_string()
    };
    assert!(refusal(&params(|params| params.loss = Loss::SquaredHinge)).contains("linear kernel"));
    let nu_svc = linear(|params| {
        params.task = Task::NuSvc;
        params.bias = Bias::Absent;
    });
    assert!(refusal(&nu_svc).contains("C-SVC"));
    let no_scale = linear(|params| {
        params.bias = Bias::Regularised;
        params.bias_scale = 0.0;
    });
    assert!(refusal(&no_scale).contains("bias scale"));
}
