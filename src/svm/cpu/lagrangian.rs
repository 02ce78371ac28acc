//! The points of the linear solver's Newton method, on the host's threads. `linear/lagrangian.rs` explains the terms.

use crate::{
    Result,
    runtime::memory,
    svm::{
        linear::{Lagrangian, LinearAlgebra, LinearProblem, Movement, Point, Slope, Term, soft_threshold},
        packing::Real,
    },
};

const POINTS_PER_TASK: usize = 1 << 13;

/// What a line search reads of a point. It is apart from the rest, since those passes are bound by memory.
#[derive(Clone, Copy)]
struct Trial {
    value: f64,
    /// The dot product of the row with the direction.
    product: f64,
    lower: f64,
    upper: f64,
    /// `1 / (1 + penalty * diagonal)`
    damping: f64,
    row: u32,
}

impl Trial {
    /// The coefficient for a trial value, and its rate as a share of the penalty: 0 unless it is free.
    #[inline(always)]
    fn coefficient(&self, value: f64, threshold: f64) -> (f64, f64) {
        let unclipped = soft_threshold(value, threshold) * self.damping;
        let coefficient = unclipped.at_least(self.lower).at_most(self.upper);
        let is_free = (unclipped != 0.0) & (self.lower < unclipped) & (unclipped < self.upper);
        (coefficient, f64::from(u8::from(is_free)) * self.damping)
    }
}

#[derive(Clone, Copy)]
struct State {
    centre: f64,
    coefficient: f64,
}

/// What a task finds when it updates its points.
#[derive(Default)]
struct Update {
    movement: Movement,
    changed: Vec<Term>,
    free: Vec<Term>,
}

pub(in crate::svm) struct CpuLagrangian<'a> {
    algebra: LinearAlgebra<'a>,
    problem: &'a LinearProblem,
    penalty: f64,
    trials: Vec<Trial>,
    states: Vec<State>,
    free: Vec<Term>,
}

impl<'a> CpuLagrangian<'a> {
    /// `centres` is empty if they are all 0.
    pub fn new(algebra: LinearAlgebra<'a>, problem: &'a LinearProblem, centres: &[f64], penalty: f64) -> Result<Self> {
        let centre_of = |position| centres.get(position).copied().unwrap_or(0.0);
        let states = (0..problem.points.len()).map(|position| State { centre: centre_of(position), coefficient: 0.0 });
        let states = memory::collect(states)?;
        let trials = memory::collect(problem.points.iter().zip(&states).map(|(point, state)| Trial {
            value: state.centre + penalty * point.target,
            product: 0.0,
            lower: point.lower,
            upper: point.upper,
            damping: damping(point, penalty),
            row: point.row,
        }))?;
        Ok(Self { algebra, problem, penalty, trials, states, free: Vec::new() })
    }

    /// Has `change` move each trial value, and then finds the coefficients and the free points.
    fn update(
        &mut self,
        row_sum: &mut [f64],
        change: impl Fn(&mut Trial, &mut State, &Point) + Sync,
    ) -> Result<Movement> {
        let penalty = self.penalty;
        let threshold = penalty * self.problem.epsilon;
        let mut updates = memory::collect(self.trials.chunks(POINTS_PER_TASK).map(|_| Update::default()))?;
        let points = self.problem.points.chunks(POINTS_PER_TASK);
        let parts = self.trials.chunks_mut(POINTS_PER_TASK).zip(self.states.chunks_mut(POINTS_PER_TASK)).zip(points);

        self.algebra.workers.try_for_each_item(
            parts.zip(&mut updates),
            |_, (((trials, states), points), update)| {
                let mut movement = Movement::default();
                for ((trial, state), point) in trials.iter_mut().zip(states).zip(points) {
                    change(trial, state, point);
                    let (coefficient, damping) = trial.coefficient(trial.value, threshold);
                    let distance = coefficient - state.centre;
                    movement.sum_of_squares += distance * distance;
                    movement.largest = movement.largest.at_least(distance.abs());
                    if coefficient != state.coefficient {
                        let factor = coefficient - std::mem::replace(&mut state.coefficient, coefficient);
                        memory::extend(&mut update.changed, [Term { row: trial.row, factor }])?;
                    }
                    if damping > 0.0 {
                        memory::extend(&mut update.free, [Term { row: trial.row, factor: penalty * damping }])?;
                    }
                }
                update.movement = Movement { free_count: update.free.len(), ..movement };
                Ok(())
            },
        )?;

        let mut movement = Movement::default();
        let mut changed = Vec::new();
        self.free.clear();
        for update in updates {
            movement = movement.merged(update.movement);
            memory::extend(&mut changed, update.changed)?;
            memory::extend(&mut self.free, update.free)?;
        }
        self.algebra.add(&changed, row_sum)?;
        Ok(movement)
    }
}

fn damping(point: &Point, penalty: f64) -> f64 {
    1.0 / (1.0 + penalty * point.diagonal)
}

impl Lagrangian for CpuLagrangian<'_> {
    fn set_direction(&mut self, direction: &[f64]) -> Result<()> {
        self.algebra.multiply(&mut self.trials, |trial| trial.row, direction, |trial, product| trial.product = product)
    }

    fn slope_at(&mut self, length: f64) -> Result<Slope> {
        let Self { penalty, ref trials, .. } = *self;
        let threshold = penalty * self.problem.epsilon;
        let of_tasks = self.algebra.workers.map(trials.len().div_ceil(POINTS_PER_TASK), |task| {
            let mut pull = 0.0;
            let mut curvature = 0.0;
            for trial in trials[task * POINTS_PER_TASK..].iter().take(POINTS_PER_TASK) {
                let (coefficient, damping) =
                    trial.coefficient(trial.value - length * penalty * trial.product, threshold);
                pull += coefficient * trial.product;
                curvature += damping * trial.product * trial.product;
            }
            Ok(Slope { pull, curvature: penalty * curvature })
        })?;
        Ok(of_tasks.into_iter().fold(Slope::default(), Slope::merged))
    }

    fn step(&mut self, length: f64, row_sum: &mut [f64]) -> Result<Movement> {
        let penalty = self.penalty;
        self.update(row_sum, |trial, _, _| trial.value -= length * penalty * trial.product)
    }

    fn recentre(&mut self, growth: f64, row_sum: &mut [f64]) -> Result<Movement> {
        self.penalty *= growth;
        let penalty = self.penalty;
        self.update(row_sum, |trial, state, point| {
            trial.value = state.coefficient + growth * (trial.value - state.centre);
            trial.damping = damping(point, penalty);
            state.centre = state.coefficient;
        })
    }

    fn free_terms(&mut self) -> Result<&[Term]> {
        Ok(&self.free)
    }

    fn add_hessian_product(&mut self, vector: &[f64], sums: &mut [f64]) -> Result<()> {
        self.algebra.add_projected(&self.free, vector, sums)
    }

    fn add_hessian_diagonal(&mut self, sums: &mut [f64]) -> Result<()> {
        self.algebra.add_squares(&self.free, sums)
    }

    fn product_seconds(&self, points: usize) -> f64 {
        const SECONDS_PER_POINT: f64 = 2e-8;
        const SECONDS_PER_COLUMN: f64 = 3e-9;
        const SECONDS_PER_CALL: f64 = 3e-7;

        let rows = self.algebra.rows;
        let seconds_per_value = if rows.is_dense() { 3e-10 } else { 1.5e-9 };
        let point_seconds = SECONDS_PER_POINT + seconds_per_value * rows.mean_row_length() as f64;
        SECONDS_PER_CALL + points as f64 * point_seconds + rows.columns as f64 * SECONDS_PER_COLUMN
    }

    fn coefficients(&mut self) -> Result<Vec<f64>> {
        memory::collect(self.states.iter().map(|state| state.coefficient))
    }
}
