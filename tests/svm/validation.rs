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
        a_point_that_needs_f64_leaves_the_others_as_they_are,
        probabilities_are_calibrated
    )
}

fn leaving_one_out_is_training_without_it(backend: Backend) {
    const ROWS: usize = 24;
    let run = backend.run();
    let rows = Rows::new(Shape::Dense(3), ROWS, 3, &mut Random(20));
    let problem = Problem::new(rows.matrix(), &rows.labels);
    for task in [Task::CSvc, Task::EpsilonSvr, Task::NuSvr] {
        let params = params(|params| {
            params.task = task;
            params.gamma = Some(30.0);
            params.c = 4.0;
            params.tolerance = 1e-6;
        });
        let validation = cross_validate(&problem, &params, 100, &run).unwrap();
        backend.assert_ran();
        assert!(validation.warnings[0].contains("each row is a fold"));

        let predict_without = |row: usize| {
            let mut weights = [1.0; ROWS];
            weights[row] = 0.0;
            let model = train(&problem.weights(&weights), &params, &run).unwrap().model;
            Evaluator::new(&model, &run).unwrap().predict(rows.matrix(), &run).unwrap()[row]
        };
        let expected: Vec<_> = (0..ROWS).map(predict_without).collect();
        assert_close(&validation.predictions, &expected, 1e-3, &task);
    }
}

fn a_grid_point_is_its_own_cross_validation(backend: Backend) {
    const FOLDS: usize = 4;
    let run = backend.run();
    let rows = Rows::new(Shape::Dense(4), 200, 3, &mut Random(21));
    let problem = Problem::new(rows.matrix(), &rows.labels);
    for task in [Task::CSvc, Task::EpsilonSvr] {
        let mut params = params(|params| {
            params.task = task;
            params.tolerance = 1e-5;
        });
        let grid = grid_search(&problem, &params, &[8.0, 0.5, 2.0], &[1.0, 16.0], FOLDS, &run).unwrap();
        backend.assert_ran();
        assert_eq!(grid.points.len(), 6);
        assert_eq!((grid.points[4].c, grid.points[4].gamma), (0.5, 16.0));

        let best = grid.points[grid.best].score;
        for point in &grid.points {
            params.c = point.c;
            params.gamma = Some(point.gamma);
            let alone = cross_validate(&problem, &params, FOLDS, &run).unwrap().score;
            assert_close(&[point.score.mean_squared_error], &[alone.mean_squared_error], 1e-4, point);
            if task == Task::CSvc {
                assert!(alone.correct <= best.correct);
            } else {
                assert!(point.score.mean_squared_error >= best.mean_squared_error);
            }
        }
    }
}

fn a_point_that_needs_f64_leaves_the_others_as_they_are(backend: Backend) {
    let run = backend.run();
    let rows = Rows::new(Shape::Dense(4), 60, 3, &mut Random(23));
    let problem = Problem::new(rows.matrix(), &rows.labels);
    let params = params(|params| params.task = Task::EpsilonSvr);
    let errors_of = |cs: &[f64]| -> Vec<f64> {
        let grid = grid_search(&problem, &params, cs, &[60.0], 3, &run).unwrap();
        grid.points.iter().map(|point| point.score.mean_squared_error).collect()
    };
    assert_eq!(errors_of(&[1.0, 1e7]), [errors_of(&[1.0])[0], errors_of(&[1e7])[0]]);
}

/// The classes are unit normal distributions on a line, so their true probabilities are known.
fn probabilities_are_calibrated(backend: Backend) {
    const ROWS: usize = 900;
    const MEANS: [f64; 3] = [0.0, 2.0, 4.0];
    const QUERIES: [f64; 5] = [-1.0, 1.0, 2.0, 3.0, 5.0];

    let run = backend.run();
    let mut random = Random(22);
    let labels: Vec<_> = (0..ROWS).map(|row| (row % MEANS.len()) as f64).collect();
    let points: Vec<_> = labels.iter().map(|&class| MEANS[class as usize] + random.normal()).collect();
    let problem = Problem::new(Matrix::dense(&points[..], ROWS, 1).unwrap(), &labels);
    let queries = Matrix::dense(&QUERIES[..], QUERIES.len(), 1).unwrap();
    let expected = QUERIES.map(|x| {
        let densities = MEANS.map(|mean| (-(x - mean).powi(2) / 2.0).exp());
        densities.map(|density| density / densities.iter().sum::<f64>())
    });

    for method in [Multiclass::OneAgainstOne, Multiclass::OneAgainstRest] {
        let params = params(|params| {
            params.probability = true;
            params.multiclass = method;
            params.gamma = Some(0.1);
        });
        let model = train(&problem, &params, &run).unwrap().model;
        let mut found = [0.0; QUERIES.len() * MEANS.len()];
        let mut outputs = Outputs::default();
        outputs.probabilities = Some(&mut found);
        Evaluator::new(&model, &run).unwrap().predict_into(queries, outputs, &run).unwrap();
        backend.assert_ran();

        assert_close(&found, expected.as_flattened(), 0.12, &method);
        let totals: Vec<f64> = found.chunks(MEANS.len()).map(|of_query| of_query.iter().sum()).collect();
        assert_close(&totals, &[1.0; QUERIES.len()], 1e-12, &method);
    }
}
