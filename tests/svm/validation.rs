//! Cross-validation, grid search and probabilities.

use kernwerk::svm::{Evaluator, Matrix, Multiclass, Outputs, Problem, Task, cross_validate, grid_search, train};

use crate::{
    rows::{Rows, Shape, assert_close, params},
    support::{Backend, Random, Trial, both},
};

pub fn cases() -> Vec<Trial> {
    both!(
        leaving_one_out_is_training_without_it,
        a_grid_point_is_its_own_cross_validation,
        probabilities_are_calibrated
    )
}

fn leaving_one_out_is_training_without_it(backend: Backend) {
    let (rows, run) = (Rows::new(Shape::Dense(3), 24, 3, &mut Random(20)), backend.run());
    for task in [Task::CSvc, Task::EpsilonSvr, Task::NuSvr] {
        let params =
            params(|params| (params.task, params.gamma, params.c, params.tolerance) = (task, Some(30.0), 4.0, 1e-6));
        let problem = Problem::new(rows.matrix(), &rows.labels);
        let validation = cross_validate(&problem, &params, 100, &run).unwrap();
        backend.assert_ran();
        assert!(validation.warnings[0].contains("each row is a fold"));
        let without = |row: usize| {
            let weights: Vec<_> = (0..24).map(|other| f64::from(other != row)).collect();
            let model = train(&problem.weights(&weights), &params, &run).unwrap().model;
            Evaluator::new(&model, &run).unwrap().predict(rows.matrix(), &run).unwrap()[row]
        };
        assert_close(&validation.predictions, &(0..24).map(without).collect::<Vec<_>>(), 1e-3, &task);
    }
}

fn a_grid_point_is_its_own_cross_validation(backend: Backend) {
    let rows = Rows::new(Shape::Dense(4), 200, 3, &mut Random(21));
    let (problem, run) = (Problem::new(rows.matrix(), &rows.labels), backend.run());
    for task in [Task::CSvc, Task::EpsilonSvr] {
        let mut params = params(|params| (params.task, params.tolerance) = (task, 1e-5));
        let grid = grid_search(&problem, &params, &[8.0, 0.5, 2.0], &[1.0, 16.0], 4, &run).unwrap();
        backend.assert_ran();
        assert_eq!((grid.points.len(), grid.points[4].c, grid.points[4].gamma), (6, 0.5, 16.0));
        let best = grid.points[grid.best].score;
        for point in &grid.points {
            (params.c, params.gamma) = (point.c, Some(point.gamma));
            let alone = cross_validate(&problem, &params, 4, &run).unwrap().score;
            assert_close(&[point.score.mean_squared_error], &[alone.mean_squared_error], 1e-4, point);
            assert!(if task == Task::CSvc {
                alone.correct <= best.correct
            } else {
                point.score.mean_squared_error >= best.mean_squared_error
            });
        }
    }
}

fn probabilities_are_calibrated(backend: Backend) {
    // Three unit normals in a row, whose true probabilities are known.
    let (mut random, run) = (Random(22), backend.run());
    let labels: Vec<_> = (0..900).map(|row| f64::from(row % 3)).collect();
    let points: Vec<_> = labels.iter().map(|class| 2.0 * class + random.normal()).collect();
    let probes = [-1.0, 1.0, 2.0, 3.0, 5.0];
    let truth = probes.map(|x: f64| {
        let densities = [0.0, 2.0, 4.0].map(|mean: f64| (-(x - mean).powi(2) / 2.0).exp());
        densities.map(|density| density / densities.iter().sum::<f64>())
    });
    for method in [Multiclass::OneAgainstOne, Multiclass::OneAgainstRest] {
        let params = params(|params| (params.probability, params.multiclass, params.gamma) = (true, method, Some(0.1)));
        let model =
            train(&Problem::new(Matrix::dense(&points[..], 900, 1).unwrap(), &labels), &params, &run).unwrap().model;
        let mut found = [0.0; 15];
        let mut outputs = Outputs::default();
        outputs.probabilities = Some(&mut found);
        Evaluator::new(&model, &run)
            .unwrap()
            .predict_into(Matrix::dense(&probes[..], 5, 1).unwrap(), outputs, &run)
            .unwrap();
        backend.assert_ran();
        assert_close(&found, truth.as_flattened(), 0.12, &method);
        assert_close(&found.chunks(3).map(|row| row.iter().sum()).collect::<Vec<_>>(), &[1.0; 5], 1e-12, &method);
    }
}
