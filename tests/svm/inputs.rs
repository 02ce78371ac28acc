//! Bad and odd inputs, limits and cancelling.

use std::{cell::Cell, ops::ControlFlow};

use kernwerk::{
    ErrorKind,
    svm::{Evaluator, IndexBase, KernelKind, Matrix, Params, Problem, Task, train},
};

use crate::{
    rows::{Rows, Shape, assert_close, decisions, params},
    support::{Backend, CPU, Random, Trial, both, once},
};

pub fn cases() -> Vec<Trial> {
    let mut cases = once!(faults_are_named);
    cases.extend(both!(
        every_form_of_the_same_rows_gives_one_model,
        degenerate_problems_have_models,
        the_iteration_limit_is_reported,
        progress_rises_and_cancels
    ));
    cases
}

fn faults_are_named() {
    let refusal = |values: &[f64], labels: &[f64], params: Params| {
        let matrix = Matrix::dense(values, values.len(), 1).unwrap();
        train(&Problem::new(matrix, labels), &params, &CPU.run()).unwrap_err().to_string()
    };
    let (two, kernel) = ([1.0, -1.0], |kind| params(|params| params.kernel = kind));
    for (message, cause) in [
        (refusal(&[], &[], Params::default()), "no rows"),
        (refusal(&[0.0, f64::NAN], &two, Params::default()), "row 2: feature 1 is NaN"),
        (refusal(&two, &[1.0, f64::INFINITY], Params::default()), "row 2: the label is inf"),
        (refusal(&two, &[0.2, 0.7], Params::default()), "regression"),
        (refusal(&two, &[1.0], Params::default()), "1 labels for 2 rows"),
        (refusal(&two, &two, kernel(KernelKind::Chi2)), "row 2: feature 1 is -1, but a chi-square"),
        (refusal(&[1e20, 1.0], &two, kernel(KernelKind::Polynomial)), "overflows"),
        (refusal(&[1e200, 1.0], &two, Params::default()), "overflows"),
        (refusal(&two, &two, kernel(KernelKind::Precomputed)), "row 2: its serial number"),
        (refusal(&two, &two, params(|params| params.c = 0.0)), "C is 0"),
        (refusal(&two, &two, params(|params| params.gamma = Some(f64::NAN))), "gamma is NaN"),
        (
            refusal(&[1.0; 5], &[1.0, 1.0, 1.0, 1.0, 2.0], params(|params| params.task = Task::NuSvc)),
            "nu is infeasible",
        ),
    ] {
        assert!(message.contains(cause), "{message:?} lacks {cause:?}");
    }
    let repeated = Matrix::sparse(&[0, 1, 3], &[4, 7, 7], &[1.0; 3][..], IndexBase::Zero).unwrap();
    let error = train(&Problem::new(repeated, &two), &Params::default(), &CPU.run()).unwrap_err();
    assert_eq!(error.to_string(), "row 2: index 7 comes twice");
    assert!(Matrix::sparse(&[0, 2, 1], &[1, 2], &two[..], IndexBase::One).is_err());
    assert!(Matrix::sparse(&[0, 3], &[1, 2], &two[..], IndexBase::One).is_err());
}

fn every_form_of_the_same_rows_gives_one_model(backend: Backend) {
    let rows = Rows::new(Shape::Dense(4), 60, 2, &mut Random(30));
    let narrow: Vec<_> = rows.sparse.values.iter().map(|&value| value as f32).collect();
    let wide: Vec<_> = narrow.iter().map(|&value| f64::from(value)).collect();
    let backwards: Vec<_> = wide.chunks(4).flat_map(|row| row.iter().rev()).copied().collect();
    let (offsets, reversed) = (&rows.sparse.offsets, [3, 2, 1, 0].repeat(60));
    let model = |matrix: kernwerk::Result<Matrix>| {
        train(&Problem::new(matrix.unwrap(), &rows.labels), &Params::default(), &backend.run()).unwrap().model
    };
    let expected = model(Matrix::dense(&wide[..], 60, 4));
    assert_eq!(expected.parts().kernel.gamma, 0.25);
    assert!(model(Matrix::dense(&narrow[..], 60, 4)) == expected);
    assert!(model(Matrix::sparse(offsets, &rows.sparse.indices, &narrow[..], IndexBase::One)) == expected);
    assert!(model(Matrix::sparse(offsets, &reversed, &backwards[..], IndexBase::Zero)) == expected);
}

fn degenerate_problems_have_models(backend: Backend) {
    let run = backend.run();
    let predictions = |values: &[f64], labels: &[f64], params: Params| {
        let matrix = Matrix::dense(values, labels.len(), values.len() / labels.len()).unwrap();
        let model = train(&Problem::new(matrix, labels), &params, &run).unwrap().model;
        assert!(decisions(&model, matrix, backend).iter().all(|value| value.is_finite()));
        Evaluator::new(&model, &run).unwrap().predict(matrix, &run).unwrap()
    };
    let task = |task| params(|params| params.task = task);
    assert_eq!(predictions(&[3.0], &[7.0], Params::default()), [7.0]);
    assert_eq!(predictions(&[], &[1.0, 2.0, 2.0], Params::default()), [2.0; 3]);
    assert_eq!(predictions(&[], &[1.0, 2.0, 2.0], params(|params| params.kernel = KernelKind::Linear)), [2.0; 3]);
    assert_eq!(predictions(&[0.0, 1.0], &[1.0, 2.0], params(|params| params.class_weights = vec![(1, 0.0)])), [2.0; 2]);
    assert_close(&predictions(&[0.0, 1.0], &[5.0, 5.0], task(Task::EpsilonSvr)), &[5.0; 2], 1e-9, &"no vectors");
    assert_close(&predictions(&[2.0], &[5.0], task(Task::NuSvr)), &[5.0], 1e-9, &"one row");
    assert_eq!(
        predictions(&[0.0, 1.0, 9.0], &[1.0; 3], params(|params| (params.task, params.nu) = (Task::OneClass, 1.0)))[2],
        -1.0
    );
}

fn the_iteration_limit_is_reported(backend: Backend) {
    let rows = Rows::new(Shape::Dense(4), 400, 2, &mut Random(31));
    let params = params(|params| params.max_iterations = Some(10));
    let trained = train(&Problem::new(rows.matrix(), &rows.labels), &params, &backend.run()).unwrap();
    assert!(trained.reached_limit() && trained.iterations() < 50 && trained.warnings[0].contains("iteration limit"));
}

fn progress_rises_and_cancels(backend: Backend) {
    let rows = Rows::new(Shape::Dense(4), 3000, 3, &mut Random(32));
    let (problem, last) = (Problem::new(rows.matrix(), &rows.labels), Cell::new(0.0));
    let watch = |progress: kernwerk::Progress| {
        assert!(progress.fraction >= last.replace(progress.fraction));
        ControlFlow::Continue(())
    };
    train(&problem, &Params::default(), &backend.run().progress(&watch)).unwrap();
    assert_eq!(last.get(), 1.0);
    let stop = |progress: kernwerk::Progress| {
        if progress.fraction < 1.0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    assert_eq!(
        train(&problem, &Params::default(), &backend.run().progress(&stop)).unwrap_err().kind(),
        ErrorKind::Cancelled
    );
}
