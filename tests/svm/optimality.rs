//! Trained models meet the optimality conditions, which single out the right model without a second solver.

use kernwerk::svm::{KernelKind, Matrix, Model, Multiclass, Params, Problem, Task, train};

use crate::{
    rows::{FORMULAS, Rows, SHAPES, Shape, assert_close, decisions, exact, params},
    support::{Backend, Random, Trial, both},
};

pub fn cases() -> Vec<Trial> {
    both!(
        every_task_and_kernel_is_solved,
        problems_larger_than_a_working_set_are_solved,
        unscaled_rows_and_a_large_c_are_solved,
        each_class_is_solved_against_each_and_against_the_rest,
        a_row_weight_counts_as_copies,
        a_precomputed_kernel_gives_the_same_model,
        threads_and_repeats_change_no_bit,
    )
}

/// Checks one function, whose `coefficients` are given for all rows. A row's `target` is NaN if it took no part.
fn check_function(
    rows: &Rows,
    model: &Model,
    params: &Params,
    targets: &[f64],
    bounds: &[f64],
    coefficients: &[f64],
    rho: f64,
) -> Vec<f64> {
    let vectors: Vec<_> = (0..targets.len()).filter(|&at| coefficients[at] != 0.0).collect();
    let term =
        |row, &at: &usize| coefficients[at] * exact(&model.parts().kernel, rows.sparse.row(at), rows.sparse.row(row));
    let values: Vec<_> =
        (0..targets.len()).map(|row| vectors.iter().map(|at| term(row, at)).sum::<f64>() - rho).collect();
    let (total, size) = (coefficients.iter().sum::<f64>(), coefficients.iter().map(|value| value.abs()).sum::<f64>());
    let room: f64 = bounds.iter().zip(targets).filter(|(_, target)| !target.is_nan()).map(|(bound, _)| bound).sum();
    assert_close(
        &[total],
        &[if params.task == Task::OneClass { params.nu * room } else { 0.0 }],
        1e-9 * size.max(1.0),
        params,
    );
    if matches!(params.task, Task::NuSvc) {
        assert_close(&[size], &[params.nu * room], 1e-9, params);
    }
    let slack = 1.2 * params.tolerance * if params.task == Task::NuSvc { bounds[0] } else { 1.0 };
    for row in (0..targets.len()).filter(|&row| !targets[row].is_nan()) {
        let (target, value, coefficient) = (targets[row], values[row], coefficients[row]);
        // How far the row is on the wrong side, and the sign that its coefficient must have.
        let (loss, sign) = match params.task {
            Task::OneClass => (-value, 1.0),
            Task::CSvc | Task::NuSvc => (1.0 - target * value, target),
            _ if params.epsilon <= slack && (target - value).abs() <= slack => continue,
            _ => ((target - value).abs() - params.epsilon, (target - value).signum()),
        };
        let share = coefficient * sign / bounds[row];
        let settled = (share == 0.0 || loss > -slack) && (share > 1.0 - 1e-9 || loss < slack);
        assert!(
            settled && (0.0..1.0 + 1e-9).contains(&share),
            "row {row}: loss {loss} at {share} of its bound; {params:?}"
        );
    }
    values
}

/// Trains on two classes, or on their numbers, and checks the model.
fn check_training(rows: &Rows, params: &Params, weights: &[f64], backend: Backend) {
    let regression = params.task.is_regression();
    let target =
        |(row, class): (usize, &f64)| 1.0 - 2.0 * class + if regression { (row % 7) as f64 / 9.0 } else { 0.0 };
    let targets: Vec<_> = rows.labels.iter().enumerate().map(target).collect();
    let trained = train(&Problem::new(rows.matrix(), &targets).weights(weights), params, &backend.run()).unwrap();
    backend.assert_ran();
    let (parts, fit, mut params) = (trained.model.parts(), trained.fits[0], params.clone());
    assert!(!fit.reached_limit, "{params:?}");
    let mut coefficients = vec![0.0; targets.len()];
    parts.training_rows.iter().zip(&parts.coefficients).for_each(|(&row, &value)| coefficients[row] = value);
    let c = match params.task {
        // Without a margin the scale is mere rounding, and the training says so.
        Task::NuSvc if !trained.warnings.is_empty() => {
            return assert!(fit.equivalent.unwrap() > 1e3 || parts.kernel.kind == KernelKind::Sigmoid);
        }
        Task::NuSvc => fit.equivalent.unwrap(),
        Task::OneClass => 1.0,
        _ => params.c,
    };
    if params.task == Task::NuSvr {
        params.epsilon = fit.equivalent.unwrap().max(0.0);
    }
    let class_weight =
        |target| params.class_weights.iter().find(|class| f64::from(class.0) == target).map_or(1.0, |class| class.1);
    let bounds: Vec<_> =
        weights.iter().zip(&targets).map(|(weight, &target)| c * weight * class_weight(target)).collect();
    let values = check_function(rows, &trained.model, &params, &targets, &bounds, &coefficients, fit.rho);
    assert_close(&decisions(&trained.model, rows.matrix(), backend), &values, 2e-4 * c.clamp(1.0, 50.0), &params);
}

const TASKS: [Task; 5] = [Task::CSvc, Task::NuSvc, Task::OneClass, Task::EpsilonSvr, Task::NuSvr];

fn every_task_and_kernel_is_solved(backend: Backend) {
    let mut random = Random(10);
    for (case, (task, kind)) in TASKS.into_iter().flat_map(|task| FORMULAS.map(|kind| (task, kind))).enumerate() {
        let rows = Rows::new(SHAPES[case % SHAPES.len()], 40 + random.below(200), 2, &mut random);
        let weights: Vec<_> =
            (0..rows.labels.len()).map(|row| if row % 3 == 1 { 0.5 + random.unit() } else { 1.0 }).collect();
        let params = params(|params| {
            (params.task, params.kernel, params.gamma, params.coef0) =
                (task, kind, Some(0.1 + random.unit() / 4.0), 0.3);
            (params.c, params.nu, params.shrinking) = (0.5 + 4.0 * random.unit(), 0.55, case % 2 == 0);
            params.class_weights = if task == Task::CSvc { vec![(-1, 2.5)] } else { Vec::new() };
        });
        check_training(&rows, &params, &weights, backend);
    }
}

fn problems_larger_than_a_working_set_are_solved(backend: Backend) {
    let shapes = [Shape::Binary(70), Shape::Dense(3), Shape::Sparse(5, 3000), Shape::Sparse(12, 60), Shape::Dense(6)];
    for (task, shape) in TASKS.into_iter().zip(shapes) {
        let params = params(|params| {
            (params.task, params.gamma, params.c, params.nu) =
                (task, Some(if task == Task::CSvc { 0.1 } else { 8.0 }), 3.0, 0.6);
            params.cache_bytes = Some(3 << 20);
        });
        check_training(&Rows::new(shape, 2600, 2, &mut Random(11)), &params, &[1.0; 2600], backend);
    }
}

fn unscaled_rows_and_a_large_c_are_solved(backend: Backend) {
    let mut rows = Rows::new(Shape::Dense(4), 120, 2, &mut Random(12));
    check_training(&rows, &params(|params| (params.c, params.gamma) = (1e7, Some(60.0))), &[1.0; 120], backend);
    rows.sparse.values.iter_mut().enumerate().for_each(|(at, value)| *value *= [3000.0, 1.0, 50.0, 0.01][at % 4]);
    check_training(&rows, &params(|params| params.gamma = Some(0.01)), &[1.0; 120], backend);
    check_training(
        &rows,
        &params(|params| (params.kernel, params.c) = (KernelKind::Linear, 0.01)),
        &[1.0; 120],
        backend,
    );
}

fn each_class_is_solved_against_each_and_against_the_rest(backend: Backend) {
    let rows = Rows::new(Shape::Sparse(12, 60), 300, 4, &mut Random(13));
    for (method, kind) in [Multiclass::OneAgainstOne, Multiclass::OneAgainstRest]
        .into_iter()
        .flat_map(|method| [(method, KernelKind::Rbf), (method, KernelKind::Linear)])
    {
        let params = params(|params| {
            (params.multiclass, params.kernel, params.gamma, params.c) = (method, kind, Some(4.0), 5.0)
        });
        let model = train(&Problem::new(rows.matrix(), &rows.labels), &params, &backend.run()).unwrap().model;
        let (parts, found) = (model.parts(), decisions(&model, rows.matrix(), backend));
        let contests: Vec<_> = match method {
            Multiclass::OneAgainstOne => (0..4).flat_map(|i| (i + 1..4).map(move |j| (i, Some(j)))).collect(),
            _ => (0..4).map(|class| (class, None)).collect(),
        };
        for (function, &(i, j)) in contests.iter().enumerate() {
            let side = |class: usize| {
                if class == i {
                    1.0
                } else if j.is_none_or(|j| j == class) {
                    -1.0
                } else {
                    f64::NAN
                }
            };
            let targets: Vec<_> = rows.labels.iter().map(|&class| side(class as usize)).collect();
            let mut coefficients = vec![0.0; 300];
            for (at, &row) in parts.training_rows.iter().enumerate().filter(|(_, row)| !targets[**row].is_nan()) {
                let line = j.filter(|_| targets[row] > 0.0).map_or(i, |j| j - 1);
                coefficients[row] = parts.coefficients[line * parts.training_rows.len() + at];
            }
            let values =
                check_function(&rows, &model, &params, &targets, &[5.0; 300], &coefficients, parts.rho[function]);
            assert_close(
                &found[function..].iter().step_by(contests.len()).copied().collect::<Vec<_>>(),
                &values,
                1e-4,
                &params,
            );
        }
    }
}

fn a_row_weight_counts_as_copies(backend: Backend) {
    let rows = Rows::new(Shape::Dense(3), 90, 2, &mut Random(14));
    let weights: Vec<_> = (0..90).map(|row| [1.0, 2.0, 0.0, 3.0][row % 4]).collect();
    let copies: Vec<_> = (0..90).flat_map(|row| vec![row; weights[row] as usize]).collect();
    let values: Vec<_> = copies.iter().flat_map(|&row| rows.sparse.row(row).1).copied().collect();
    let labels: Vec<_> = copies.iter().map(|&row| rows.labels[row]).collect();
    for task in TASKS {
        let params = params(|params| (params.task, params.gamma, params.tolerance) = (task, Some(20.0), 1e-5));
        let problems = [
            Problem::new(rows.matrix(), &rows.labels).weights(&weights),
            Problem::new(Matrix::dense(&values[..], copies.len(), 3).unwrap(), &labels),
        ];
        let [weighted, copied] = problems
            .map(|problem| decisions(&train(&problem, &params, &backend.run()).unwrap().model, rows.matrix(), backend));
        assert_close(&weighted, &copied, 2e-3, &task);
    }
}

fn a_precomputed_kernel_gives_the_same_model(backend: Backend) {
    let rows = Rows::new(Shape::Dense(5), 150, 3, &mut Random(15));
    let direct =
        params(|params| (params.kernel, params.gamma, params.tolerance) = (KernelKind::ExpChi2, Some(2.0), 1e-5));
    let model = train(&Problem::new(rows.matrix(), &rows.labels), &direct, &backend.run()).unwrap().model;
    let values: Vec<_> = (0..150 * 150)
        .map(|at| exact(&model.parts().kernel, rows.sparse.row(at / 150), rows.sparse.row(at % 150)))
        .collect();
    let gram = Matrix::dense(&values[..], 150, 150).unwrap();
    let given = params(|params| (params.kernel, params.tolerance) = (KernelKind::Precomputed, 1e-5));
    let twin = train(&Problem::new(gram, &rows.labels), &given, &backend.run()).unwrap().model;
    assert_close(&decisions(&twin, gram, backend), &decisions(&model, rows.matrix(), backend), 1e-3, &"precomputed");
}

fn threads_and_repeats_change_no_bit(backend: Backend) {
    let rows = Rows::new(Shape::Sparse(12, 60), 3300, 3, &mut Random(16));
    let params = params(|params| (params.gamma, params.probability) = (Some(3.0), true));
    let model = |threads| {
        train(&Problem::new(rows.matrix(), &rows.labels), &params, &backend.run().threads(threads)).unwrap().model
    };
    assert!(model(1) == model(5));
}
