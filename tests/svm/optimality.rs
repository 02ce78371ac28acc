//! Trained models meet the optimality (KKT) conditions, which single out the right model without a second solver.

use kernwerk::svm::{Kernel, KernelKind, Matrix, Model, Multiclass, Params, Problem, Task, train};

use crate::{
    rows::{FORMULAS, Rows, SHAPES, Shape, TASKS, assert_close, decisions, params},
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

/// A trained decision function. Its vectors go by training row.
struct Function<'a> {
    kernel: Kernel,
    /// `None` for a row that took no part.
    targets: Vec<Option<f64>>,
    /// The upper bound of each row's multiplier.
    bounds: &'a [f64],
    coefficients: Vec<f64>,
    rho: f64,
}

impl Function<'_> {
    /// Checks that the function is optimal, and returns its exact decision values.
    fn check(&self, rows: &Rows, params: &Params) -> Vec<f64> {
        self.check_equality_constraints(params);
        let values = self.exact_decision_values(rows);
        for (row, &value) in values.iter().enumerate() {
            if let Some(target) = self.targets[row] {
                self.check_row(row, target, value, params);
            }
        }
        values
    }

    fn exact_decision_values(&self, rows: &Rows) -> Vec<f64> {
        let vectors: Vec<_> = (0..rows.count()).filter(|&row| self.coefficients[row] != 0.0).collect();
        let term = |vector: usize, row| self.coefficients[vector] * rows.kernel_value(&self.kernel, vector, row);
        let decision_value = |row| vectors.iter().map(|&vector| term(vector, row)).sum::<f64>() - self.rho;
        (0..rows.count()).map(decision_value).collect()
    }

    fn check_equality_constraints(&self, params: &Params) {
        let signed_sum: f64 = self.coefficients.iter().sum();
        let alpha_sum: f64 = self.coefficients.iter().map(|coefficient| coefficient.abs()).sum();
        let bounds_in_use = self.bounds.iter().zip(&self.targets).filter(|(_, target)| target.is_some());
        let bound_sum: f64 = bounds_in_use.map(|(bound, _)| bound).sum();

        let expected_signed_sum = if params.task == Task::OneClass { params.nu * bound_sum } else { 0.0 };
        assert_close(&[signed_sum], &[expected_signed_sum], 1e-9 * alpha_sum.max(1.0), params);
        if params.task == Task::NuSvc {
            assert_close(&[alpha_sum], &[params.nu * bound_sum], 1e-9, params);
        }
    }

    /// A row outside the margin must have no coefficient, and one inside it must be at its bound.
    fn check_row(&self, row: usize, target: f64, value: f64, params: &Params) {
        // Nu-SVC's function is scaled after solving, and so is its tolerance.
        let scale = if params.task == Task::NuSvc { self.bounds[0] } else { 1.0 };
        let slack = 1.2 * params.tolerance * scale;

        // How far the row is on the wrong side, and the sign that its coefficient must have.
        let error = target - value;
        let (loss, sign) = match params.task {
            Task::OneClass => (-value, 1.0),
            Task::CSvc | Task::NuSvc => (1.0 - target * value, target),
            // In a tube this thin, either sign is right.
            _ if params.epsilon <= slack && error.abs() <= slack => return,
            _ => (error.abs() - params.epsilon, error.signum()),
        };
        let share = self.coefficients[row] * sign / self.bounds[row];
        let is_feasible = (0.0..1.0 + 1e-9).contains(&share);
        let is_optimal = (share == 0.0 || loss > -slack) && (share > 1.0 - 1e-9 || loss < slack);
        assert!(is_feasible && is_optimal, "row {row}: loss {loss} at {share} of its bound; {params:?}");
    }
}

fn trained_model(problem: &Problem, params: &Params, backend: Backend) -> Model {
    train(problem, params, &backend.run()).unwrap().model
}

/// Trains on two classes, or on numbers near theirs, and checks the model.
fn check_training(rows: &Rows, params: &Params, weights: &[f64], backend: Backend) {
    let offset = |row: usize| if params.task.is_regression() { (row % 7) as f64 / 9.0 } else { 0.0 };
    let targets: Vec<_> = rows.labels.iter().enumerate().map(|(row, class)| 1.0 - 2.0 * class + offset(row)).collect();
    let trained = train(&Problem::new(rows.matrix(), &targets).weights(weights), params, &backend.run()).unwrap();
    backend.assert_ran();
    let parts = trained.model.parts();
    let fit = trained.fits[0];
    assert!(!fit.reached_limit, "{params:?}");

    if params.task == Task::NuSvc && !trained.warnings.is_empty() {
        // Without a margin the scale is mere rounding, and the training says so.
        assert!(fit.equivalent.unwrap() > 1e3 || parts.kernel.kind == KernelKind::Sigmoid);
        return;
    }

    // A nu task is checked with the C or the epsilon that it is equivalent to.
    let c = match params.task {
        Task::NuSvc => fit.equivalent.unwrap(),
        Task::OneClass => 1.0,
        _ => params.c,
    };
    let mut params = params.clone();
    if params.task == Task::NuSvr {
        params.epsilon = fit.equivalent.unwrap().max(0.0);
    }

    let class_weight = |target: f64| {
        let given = params.class_weights.iter().find(|(label, _)| f64::from(*label) == target);
        given.map_or(1.0, |(_, weight)| *weight)
    };
    let bounds: Vec<_> =
        weights.iter().zip(&targets).map(|(weight, &target)| c * weight * class_weight(target)).collect();
    let mut coefficients = vec![0.0; rows.count()];
    for (&row, &coefficient) in parts.training_rows.iter().zip(&parts.coefficients) {
        coefficients[row] = coefficient;
    }

    let targets = targets.into_iter().map(Some).collect();
    let function = Function { kernel: parts.kernel, targets, bounds: &bounds, coefficients, rho: fit.rho };
    let values = function.check(rows, &params);
    assert_close(&decisions(&trained.model, rows.matrix(), backend), &values, 2e-4 * c.clamp(1.0, 50.0), &params);
}

fn every_task_and_kernel_is_solved(backend: Backend) {
    let mut random = Random(10);
    let combinations = TASKS.into_iter().flat_map(|task| FORMULAS.map(|kind| (task, kind)));
    for (case, (task, kind)) in combinations.enumerate() {
        let count = 40 + random.below(200);
        let rows = Rows::new(SHAPES[case % SHAPES.len()], count, 2, &mut random);
        let weights: Vec<_> = (0..count).map(|row| if row % 3 == 1 { 0.5 + random.unit() } else { 1.0 }).collect();
        let params = params(|params| {
            params.task = task;
            params.kernel = kind;
            params.gamma = Some(0.1 + random.unit() / 4.0);
            params.coef0 = 0.3;
            params.c = 0.5 + 4.0 * random.unit();
            params.nu = 0.55;
            params.shrinking = case % 2 == 0;
            params.class_weights = if task == Task::CSvc { vec![(-1, 2.5)] } else { Vec::new() };
        });
        check_training(&rows, &params, &weights, backend);
    }
}

fn problems_larger_than_a_working_set_are_solved(backend: Backend) {
    const ROWS: usize = 2600;
    let shapes = [
        Shape::Binary(70),
        Shape::Dense(3),
        Shape::Sparse { per_row: 5, features: 3000 },
        Shape::Sparse { per_row: 12, features: 60 },
        Shape::Dense(6),
    ];
    for (task, shape) in TASKS.into_iter().zip(shapes) {
        let params = params(|params| {
            params.task = task;
            params.gamma = Some(if task == Task::CSvc { 0.1 } else { 8.0 });
            params.c = 3.0;
            params.nu = 0.6;
            params.cache_bytes = Some(3 << 20);
        });
        check_training(&Rows::new(shape, ROWS, 2, &mut Random(11)), &params, &[1.0; ROWS], backend);
    }
}

fn unscaled_rows_and_a_large_c_are_solved(backend: Backend) {
    const ROWS: usize = 120;
    const COLUMN_SCALES: [f64; 4] = [3000.0, 1.0, 50.0, 0.01];
    let weights = [1.0; ROWS];
    let mut rows = Rows::new(Shape::Dense(COLUMN_SCALES.len()), ROWS, 2, &mut Random(12));

    let large_c = params(|params| {
        params.c = 1e7;
        params.gamma = Some(60.0);
    });
    check_training(&rows, &large_c, &weights, backend);

    for (value, scale) in rows.sparse.values.iter_mut().zip(COLUMN_SCALES.iter().cycle()) {
        *value *= scale;
    }
    check_training(&rows, &params(|params| params.gamma = Some(0.01)), &weights, backend);
    let linear = params(|params| {
        params.kernel = KernelKind::Linear;
        params.c = 0.01;
    });
    check_training(&rows, &linear, &weights, backend);
}

fn each_class_is_solved_against_each_and_against_the_rest(backend: Backend) {
    const CLASSES: usize = 4;
    let rows = Rows::new(Shape::Sparse { per_row: 12, features: 60 }, 300, CLASSES, &mut Random(13));
    for method in [Multiclass::OneAgainstOne, Multiclass::OneAgainstRest] {
        for kind in [KernelKind::Rbf, KernelKind::Linear] {
            let params = params(|params| {
                params.multiclass = method;
                params.kernel = kind;
                params.gamma = Some(4.0);
                params.c = 5.0;
            });
            check_every_function(&rows, CLASSES, &params, backend);
        }
    }
}

/// What one function of a classifier tells apart.
struct BinaryProblem {
    positive: usize,
    /// `None` for all other classes.
    negative: Option<usize>,
}

impl BinaryProblem {
    /// Those of a model's functions, in order.
    fn all(method: Multiclass, classes: usize) -> Vec<Self> {
        let mut problems = Vec::new();
        for positive in 0..classes {
            if method == Multiclass::OneAgainstOne {
                problems.extend((positive + 1..classes).map(|class| Self { positive, negative: Some(class) }));
            } else {
                problems.push(Self { positive, negative: None });
            }
        }
        problems
    }

    fn target(&self, class: usize) -> Option<f64> {
        if class == self.positive {
            Some(1.0)
        } else if self.negative.is_none_or(|negative| negative == class) {
            Some(-1.0)
        } else {
            None
        }
    }

    /// The row of the model's coefficients in which the vectors with this target have theirs.
    fn coefficient_row(&self, target: f64) -> usize {
        match self.negative {
            Some(negative) if target > 0.0 => negative - 1,
            _ => self.positive,
        }
    }
}

fn check_every_function(rows: &Rows, classes: usize, params: &Params, backend: Backend) {
    let model = trained_model(&Problem::new(rows.matrix(), &rows.labels), params, backend);
    let parts = model.parts();
    let all_found = decisions(&model, rows.matrix(), backend);
    let bounds = vec![params.c; rows.count()];

    let problems = BinaryProblem::all(params.multiclass, classes);
    for (index, problem) in problems.iter().enumerate() {
        let targets: Vec<_> = rows.labels.iter().map(|&class| problem.target(class as usize)).collect();
        let mut coefficients = vec![0.0; rows.count()];
        for (vector, &row) in parts.training_rows.iter().enumerate() {
            if let Some(target) = targets[row] {
                let row_start = problem.coefficient_row(target) * parts.training_rows.len();
                coefficients[row] = parts.coefficients[row_start + vector];
            }
        }

        let function = Function { kernel: parts.kernel, targets, bounds: &bounds, coefficients, rho: parts.rho[index] };
        let expected = function.check(rows, params);
        let found: Vec<_> = all_found[index..].iter().step_by(problems.len()).copied().collect();
        assert_close(&found, &expected, 1e-4, params);
    }
}

fn a_row_weight_counts_as_copies(backend: Backend) {
    const COLUMNS: usize = 3;
    let rows = Rows::new(Shape::Dense(COLUMNS), 90, 2, &mut Random(14));
    let weights: Vec<_> = (0..rows.count()).map(|row| [1.0, 2.0, 0.0, 3.0][row % 4]).collect();
    let weighted = Problem::new(rows.matrix(), &rows.labels).weights(&weights);

    let mut values = Vec::new();
    let mut labels = Vec::new();
    for (row, &weight) in weights.iter().enumerate() {
        let (_, row_values) = rows.sparse.row(row);
        for _ in 0..weight as usize {
            values.extend_from_slice(row_values);
            labels.push(rows.labels[row]);
        }
    }
    let copied = Problem::new(Matrix::dense(&values[..], labels.len(), COLUMNS).unwrap(), &labels);

    for task in TASKS {
        let params = params(|params| {
            params.task = task;
            params.gamma = Some(20.0);
            params.tolerance = 1e-5;
        });
        let decisions_after = |problem| decisions(&trained_model(problem, &params, backend), rows.matrix(), backend);
        assert_close(&decisions_after(&weighted), &decisions_after(&copied), 2e-3, &task);
    }
}

fn a_precomputed_kernel_gives_the_same_model(backend: Backend) {
    // A GPU predicts many classes by another kernel.
    for classes in [3, 9] {
        check_precomputed_kernel(classes, backend);
    }
}

fn check_precomputed_kernel(classes: usize, backend: Backend) {
    const ROWS: usize = 150;
    let rows = Rows::new(Shape::Dense(5), ROWS, classes, &mut Random(15));
    let by_formula = params(|params| {
        params.kernel = KernelKind::ExpChi2;
        params.gamma = Some(2.0);
        params.tolerance = 1e-5;
    });
    let model = trained_model(&Problem::new(rows.matrix(), &rows.labels), &by_formula, backend);

    let kernel = model.parts().kernel;
    let values: Vec<_> = (0..ROWS * ROWS).map(|cell| rows.kernel_value(&kernel, cell / ROWS, cell % ROWS)).collect();
    let kernel_matrix = Matrix::dense(&values[..], ROWS, ROWS).unwrap();
    let precomputed = params(|params| {
        params.kernel = KernelKind::Precomputed;
        params.tolerance = 1e-5;
    });
    let twin = trained_model(&Problem::new(kernel_matrix, &rows.labels), &precomputed, backend);

    let expected = decisions(&model, rows.matrix(), backend);
    assert_close(&decisions(&twin, kernel_matrix, backend), &expected, 1e-3, &"precomputed");
}

fn threads_and_repeats_change_no_bit(backend: Backend) {
    let rows = Rows::new(Shape::Sparse { per_row: 12, features: 60 }, 3300, 3, &mut Random(16));
    let problem = Problem::new(rows.matrix(), &rows.labels);
    let params = params(|params| {
        params.gamma = Some(3.0);
        params.probability = true;
    });
    let model_with = |threads| train(&problem, &params, &backend.run().threads(threads)).unwrap().model;
    assert!(model_with(1) == model_with(5));
}
