//! States the dual problem of each of the five tasks (section 2 of LIBSVM's paper).

use crate::{
    Result,
    runtime::memory,
    svm::{
        backend::DualProblem,
        linear::{LinearProblem, Point},
        params::{Loss, Params, Task},
        problem::Problem,
    },
};

/// The rows that one decision function is trained on.
#[derive(Clone)]
pub(super) struct TrainingSet {
    /// Those of the positive class. For one-class and regression, all of them.
    pub positive: Vec<u32>,
    pub negative: Vec<u32>,
}

impl TrainingSet {
    /// For one-class and regression.
    pub fn without_classes(rows: Vec<u32>) -> Self {
        Self { positive: rows, negative: Vec::new() }
    }

    pub fn row_count(&self) -> usize {
        self.positive.len() + self.negative.len()
    }
}

/// What it takes to fit a decision function.
pub(super) enum Formulated<P> {
    Problem(P),
    /// There is nothing to solve, since a class has no rows that count: the function always has this value.
    Constant(f64),
}

/// Turns training sets into dual problems.
pub(super) struct Formulation<'a> {
    params: &'a Params,
    labels: &'a [f64],
    /// What multiplies C for each row: its own weight times that of its class.
    weights: Vec<f64>,
    largest_weight: f64,
}

impl<'a> Formulation<'a> {
    pub fn new(problem: &Problem<'a>, params: &'a Params) -> Result<Self> {
        let mut weights = memory::collect((0..problem.matrix.rows() as u32).map(|row| problem.weight(row)))?;
        if params.task == Task::CSvc {
            for &(class, class_weight) in &params.class_weights {
                for (weight, &label) in weights.iter_mut().zip(problem.labels) {
                    // A weight of 0 prevails over an infinite one.
                    if label == f64::from(class) && *weight > 0.0 {
                        *weight = if class_weight > 0.0 { *weight * class_weight } else { 0.0 };
                    }
                }
            }
        }
        let largest_weight = weights.iter().copied().fold(0.0, f64::max);
        Ok(Self { params, labels: problem.labels, weights, largest_weight })
    }

    /// Whether the multipliers start at 0. With nu, they start at a share of their bounds.
    pub fn starts_at_zero(&self) -> bool {
        matches!(self.params.task, Task::CSvc | Task::EpsilonSvr)
    }

    /// The upper bound of a multiplier whose row has a weight of 1.
    fn unit_bound(&self, c: f64) -> f64 {
        if self.params.task.uses_c() { c } else { 1.0 }
    }

    /// The largest upper bound of any multiplier, for this C.
    pub fn largest_bound(&self, c: f64) -> f64 {
        self.largest_weight * self.unit_bound(c)
    }

    fn with_weight(&self, rows: &[u32]) -> impl Iterator<Item = u32> {
        rows.iter().copied().filter(|&row| self.weights[row as usize] > 0.0)
    }

    /// The value of the function, if a side of `training_set` has no rows that count.
    fn constant(&self, training_set: &TrainingSet) -> Option<f64> {
        let has_positives = self.with_weight(&training_set.positive).next().is_some();
        let has_negatives = self.with_weight(&training_set.negative).next().is_some();
        match (has_positives, has_negatives) {
            (false, false) => Some(0.0),
            (false, true) => Some(-1.0),
            (true, false) if self.params.task.is_classification() => Some(1.0),
            (true, _) => None,
        }
    }

    /// The linear solver's problem for `training_set` and `c`.
    pub fn formulate_linear(&self, training_set: &TrainingSet, c: f64) -> Result<Formulated<LinearProblem>> {
        if let Some(value) = self.constant(training_set) {
            return Ok(Formulated::Constant(value));
        }
        let is_regression = self.params.task.is_regression();
        let point = |row: u32, sign: f64| {
            let cost = c * self.weights[row as usize];
            let (bound, diagonal) = match self.params.loss {
                Loss::Hinge => (cost, 0.0),
                Loss::SquaredHinge => (f64::INFINITY, (0.5 / cost).min(f64::MAX)),
            };
            Point {
                row,
                target: if is_regression { self.labels[row as usize] } else { sign },
                lower: if is_regression || sign < 0.0 { -bound } else { 0.0 },
                upper: if sign > 0.0 { bound } else { 0.0 },
                diagonal,
            }
        };
        let mut points = memory::with_capacity(training_set.row_count())?;
        points.extend(self.with_weight(&training_set.positive).map(|row| point(row, 1.0)));
        points.extend(self.with_weight(&training_set.negative).map(|row| point(row, -1.0)));
        Ok(Formulated::Problem(LinearProblem {
            points,
            epsilon: if is_regression { self.params.epsilon } else { 0.0 },
        }))
    }

    /// SMO's problem for `training_set` and `c`. `previous_c` is that of the problem before, if it has the same rows.
    pub fn formulate(
        &self,
        training_set: &TrainingSet,
        c: f64,
        previous_c: Option<f64>,
    ) -> Result<Formulated<DualProblem>> {
        if let Some(value) = self.constant(training_set) {
            return Ok(Formulated::Constant(value));
        }

        // The variables of sign 1 come first. Regression has one of each sign for every row.
        let task = self.params.task;
        let negative_rows = if task.is_regression() { &training_set.positive } else { &training_set.negative };
        let mut rows = memory::with_capacity(training_set.positive.len() + negative_rows.len())?;
        rows.extend(self.with_weight(&training_set.positive));
        let positives = rows.len();
        rows.extend(self.with_weight(negative_rows));

        let signs = memory::collect((0..rows.len()).map(|variable| if variable < positives { 1 } else { -1 }))?;
        let unit_bound = self.unit_bound(c);
        let upper_bounds = memory::collect(rows.iter().map(|&row| unit_bound * self.weights[row as usize]))?;
        Ok(Formulated::Problem(DualProblem {
            linear_term: memory::collect(rows.iter().zip(&signs).map(|(&row, &sign)| self.linear_term(row, sign)))?,
            initial_alpha: self.initial_alpha(&upper_bounds, positives)?,
            rows,
            signs,
            upper_bounds,
            is_nu: matches!(task, Task::NuSvc | Task::NuSvr),
            warm_start_factor: self.warm_start_factor(c, previous_c),
        }))
    }

    fn linear_term(&self, row: u32, sign: i8) -> f64 {
        match self.params.task {
            Task::CSvc => -1.0,
            Task::NuSvc | Task::OneClass => 0.0,
            Task::EpsilonSvr => self.params.epsilon - f64::from(sign) * self.labels[row as usize],
            Task::NuSvr => -f64::from(sign) * self.labels[row as usize],
        }
    }

    /// A feasible alpha for these bounds, of which the first `positives` belong to the variables of sign 1.
    fn initial_alpha(&self, upper_bounds: &[f64], positives: usize) -> Result<Vec<f64>> {
        let nu = self.params.nu;
        let (positive_bounds, negative_bounds) = upper_bounds.split_at(positives);
        let positive_room: f64 = positive_bounds.iter().sum();
        let negative_room: f64 = negative_bounds.iter().sum();
        let sum_for_each_sign = match self.params.task {
            Task::CSvc | Task::EpsilonSvr => return memory::zeroed(upper_bounds.len()),
            // A fold may be too small for a nu that suits all rows.
            Task::NuSvc => (nu * (positive_room + negative_room) / 2.0).min(positive_room).min(negative_room),
            Task::OneClass => nu * positive_room,
            Task::NuSvr => nu * positive_room / 2.0,
        };

        let mut alpha = memory::zeroed(upper_bounds.len())?;
        let (positive_alpha, negative_alpha) = alpha.split_at_mut(positives);
        fill_from_the_front(positive_alpha, positive_bounds, sum_for_each_sign);
        fill_from_the_front(negative_alpha, negative_bounds, sum_for_each_sign);
        Ok(alpha)
    }

    /// With nu there is no warm start, since the sum of the multipliers must change with C.
    fn warm_start_factor(&self, c: f64, previous_c: Option<f64>) -> Option<f64> {
        let factor = c / previous_c?;
        (factor.is_finite() && self.starts_at_zero()).then_some(factor)
    }

    /// The gap at which `dual` counts as solved.
    ///
    /// Without a linear term, the gradient scales with the sum of the multipliers, which is nu times the rows. Below 1,
    /// the tolerance scales with it, or the start would pass for the solution.
    pub fn tolerance(&self, dual: &DualProblem) -> f64 {
        match self.params.task {
            Task::OneClass | Task::NuSvc => self.params.tolerance * dual.initial_alpha.iter().sum::<f64>().min(1.0),
            Task::CSvc | Task::EpsilonSvr | Task::NuSvr => self.params.tolerance,
        }
    }
}

/// Sets the first multipliers to their bounds, until they add up to `total`.
fn fill_from_the_front(alpha: &mut [f64], upper_bounds: &[f64], mut total: f64) {
    for (alpha, &bound) in alpha.iter_mut().zip(upper_bounds) {
        *alpha = bound.min(total);
        total -= *alpha;
    }
}
