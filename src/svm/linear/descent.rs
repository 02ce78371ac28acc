//! Dual coordinate descent with shrinking (Hsieh and others, 2008): it optimises one coefficient at a time.
//!
//! A free bias is the multiplier of the constraint that the coefficients add up to 0. Within a pass it acts as a
//! regularised one, and after the pass the method of multipliers moves it on.

use super::{
    algebra::LinearAlgebra,
    assessment::Solving,
    problem::{Gradients, LinearSolution, Point, soft_threshold, typical_norm},
};
use crate::{
    Result,
    runtime::{memory, simd::with_best},
    svm::{
        params::Bias,
        progress::{Progress, ProgressEstimate},
    },
};

/// A pass takes as long as this many more points.
const PASS_OVERHEAD: usize = 4;
/// The penalty on the sum of the coefficients, as a share of the rows' mean norm.
const PENALTY_SHARE: f64 = 0.05;
/// Each step goes this far past its optimum. As in successive over-relaxation, that saves passes.
const RELAXATION: f64 = 1.3;
/// A point at a bound is shrunk if its gradient holds it there by this share of the worst violation.
const SHRINKING_SHARE: f64 = 0.3;
/// All points are looked at again once the gap of the active ones has fallen to this share of that of all.
const UNSHRINK_SHARE: f64 = 0.03;
/// The values that are multiplied between two chances to cancel.
const VALUES_PER_POLL: usize = 1 << 24;
/// How many points ahead of the current one are prefetched.
const PREFETCH_DISTANCE: usize = 4;

/// Where coordinate descent has got to.
pub(super) struct WarmStart {
    pub coefficients: Vec<f64>,
    /// The last element is the bias.
    pub weights: Vec<f64>,
    pub iterations: u64,
}

/// A point and its state, which are shuffled together so that a pass reads them in order.
#[derive(Clone, Copy)]
struct Coordinate {
    point: Point,
    /// That of the point in the problem.
    position: u32,
    coefficient: f64,
    /// The step for a gradient of 1.
    step_size: f64,
}

pub(super) struct Descent<'a> {
    solving: Solving<'a>,
    /// The active ones come first.
    coordinates: Vec<Coordinate>,
    active_count: usize,
    /// The last element is the bias.
    weights: Vec<f64>,
    /// How far the bias moves with a coefficient.
    bias_rate: f64,
    coefficient_sum: f64,
    /// A point whose gradients are clear of these is shrunk.
    shrinking_limits: Gradients,
    random_state: u64,
    iterations: u64,
    /// The gap when all points were last looked at, and the one at which the coefficients are next assessed.
    gap_of_all: f64,
    wanted_gap: f64,
    estimate: ProgressEstimate,
}

impl<'a> Descent<'a> {
    /// Limits that no point is clear of.
    const NO_SHRINKING: Gradients = Gradients { up: f64::INFINITY, down: f64::NEG_INFINITY };

    /// `norms` has the squared length of each point's row.
    pub fn new(solving: Solving<'a>, norms: &[f64]) -> Result<Self> {
        let bias_rate = match solving.settings.bias {
            Bias::Free => PENALTY_SHARE * typical_norm(norms),
            Bias::Regularised | Bias::Absent => solving.settings.bias_feature.powi(2),
        };
        // A row of zeros has no curvature. Its coefficient then goes straight to a bound.
        let min_curvature = f64::EPSILON * typical_norm(norms);
        let points = (0..).zip(&solving.problem.points).zip(norms);
        let coordinates = memory::collect(points.map(|((position, &point), norm)| Coordinate {
            point,
            position,
            coefficient: 0.0,
            step_size: RELAXATION / (norm + bias_rate + point.diagonal).max(min_curvature),
        }))?;
        Ok(Self {
            solving,
            active_count: coordinates.len(),
            coordinates,
            weights: memory::zeroed(solving.rows.columns + 1)?,
            bias_rate,
            coefficient_sum: 0.0,
            shrinking_limits: Self::NO_SHRINKING,
            random_state: 0,
            iterations: 0,
            gap_of_all: f64::INFINITY,
            wanted_gap: solving.settings.tolerance,
            estimate: ProgressEstimate::default(),
        })
    }

    /// Goes on for as much work as this many passes over all points. Returns the solution if it ends before that.
    pub fn run(&mut self, full_passes: usize, progress: Progress) -> Result<Option<LinearSolution>> {
        let settings = self.solving.settings;
        let point_count = self.coordinates.len();
        let mut work_left = full_passes * (point_count + PASS_OVERHEAD);
        while let Some(left) = work_left.checked_sub(self.active_count + PASS_OVERHEAD) {
            work_left = left;
            let mut gap = self.pass()?;
            self.iterations += 1;
            if self.iterations == 1 {
                self.gap_of_all = gap;
            }
            if gap <= (self.wanted_gap / 2.0).max(UNSHRINK_SHARE * self.gap_of_all) {
                work_left = work_left.saturating_sub(point_count);
                gap = self.unshrink()?;
                self.gap_of_all = gap;
            }
            progress(self.estimate.update(gap, settings.tolerance))?;

            let is_at_limit = self.iterations >= settings.max_iterations;
            if is_at_limit || self.gap_of_all <= self.wanted_gap {
                let assessment = self.solving.assess(self.coefficients()?)?;
                if is_at_limit || assessment.is_optimal() {
                    return self.solving.conclude(assessment, self.iterations).map(Some);
                }
                self.wanted_gap = self.gap_of_all / 2.0;
            }
        }
        Ok(None)
    }

    pub fn free_count(&self) -> usize {
        self.coordinates.iter().filter(|coordinate| coordinate.point.is_free(coordinate.coefficient)).count()
    }

    pub fn warm_start(&self) -> Result<WarmStart> {
        let weights = memory::copied(&self.weights)?;
        Ok(WarmStart { coefficients: self.coefficients()?, weights, iterations: self.iterations })
    }

    fn coefficients(&self) -> Result<Vec<f64>> {
        let mut coefficients = memory::zeroed(self.coordinates.len())?;
        for coordinate in &self.coordinates {
            coefficients[coordinate.position as usize] = coordinate.coefficient;
        }
        Ok(coefficients)
    }

    /// Chooses the active points anew from all, on all threads. Returns the gap.
    fn unshrink(&mut self) -> Result<f64> {
        let Solving { problem, rows, workers, .. } = self.solving;
        let points = problem.points.iter().map(|point| point.row);
        let products = LinearAlgebra::new(rows, 1.0, workers).products(points, &self.weights)?;
        let gradients_of = |Coordinate { point, position, coefficient, .. }: &Coordinate| {
            point.gradients(*coefficient, point.target - products[*position as usize], problem.epsilon)
        };

        let worst = self.coordinates.iter().map(gradients_of).fold(Gradients::ZERO, Gradients::worst);
        self.set_shrinking_limits(worst);
        self.active_count = 0;
        for position in 0..self.coordinates.len() {
            if !self.can_shrink(gradients_of(&self.coordinates[position])) {
                self.coordinates.swap(self.active_count, position);
                self.active_count += 1;
            }
        }
        Ok(worst.gap().max(self.bias_step().abs()))
    }

    fn set_shrinking_limits(&mut self, worst: Gradients) {
        if self.solving.settings.shrinking {
            self.shrinking_limits = Gradients {
                up: if worst.up > 0.0 { SHRINKING_SHARE * worst.up } else { f64::INFINITY },
                down: if worst.down < 0.0 { SHRINKING_SHARE * worst.down } else { f64::NEG_INFINITY },
            };
        }
    }

    #[inline(always)]
    fn can_shrink(&self, gradients: Gradients) -> bool {
        gradients.up < self.shrinking_limits.down && gradients.down > self.shrinking_limits.up
    }

    /// How far the method of multipliers moves a free bias.
    fn bias_step(&self) -> f64 {
        if self.solving.settings.bias == Bias::Free { self.bias_rate * self.coefficient_sum } else { 0.0 }
    }

    /// Optimises each active coefficient once, in a new order. Returns the gap that it met on its way.
    fn pass(&mut self) -> Result<f64> {
        self.shuffle();
        let mut worst = Gradients::ZERO;
        let mut kept = 0;
        let points_per_poll = (VALUES_PER_POLL / (self.solving.rows.mean_row_length() + 1)).max(1);
        for start in (0..self.active_count).step_by(points_per_poll) {
            self.solving.workers.poll()?;
            with_best(
                #[inline(always)]
                |fused| {
                    for position in start..self.active_count.min(start + points_per_poll) {
                        if let Some(gradients) = self.optimise(position, fused) {
                            worst = worst.worst(gradients);
                            self.coordinates.swap(kept, position);
                            kept += 1;
                        }
                    }
                },
            );
        }
        self.active_count = kept;

        self.set_shrinking_limits(worst);
        let bias_step = self.bias_step();
        self.weights[self.solving.rows.columns] += bias_step;
        Ok(worst.gap().max(bias_step.abs()))
    }

    /// Moves one coefficient, and returns its gradients before that, or `None` if it is to be shrunk.
    #[inline(always)]
    fn optimise(&mut self, position: usize, fused: bool) -> Option<Gradients> {
        let rows = self.solving.rows;
        let epsilon = self.solving.problem.epsilon;
        if let Some(ahead) = self.coordinates.get(position + PREFETCH_DISTANCE) {
            rows.prefetch(ahead.point.row);
        }
        if let Some(further) = self.coordinates.get(position + 3 * PREFETCH_DISTANCE) {
            rows.prefetch_offset(further.point.row);
        }

        let Coordinate { point, coefficient, step_size, .. } = self.coordinates[position];
        let residual = point.target - rows.dot(point.row, &self.weights, fused) - self.weights[rows.columns];
        let gradients = point.gradients(coefficient, residual, epsilon);
        if self.can_shrink(gradients) {
            return None;
        }

        if gradients.up > 0.0 || gradients.down < 0.0 {
            let smooth_move = coefficient + (residual - point.diagonal * coefficient) * step_size;
            let moved = point.clip(soft_threshold(smooth_move, epsilon * step_size));
            let change = moved - coefficient;
            self.coordinates[position].coefficient = moved;
            rows.add_to(point.row, change, &mut self.weights, fused);
            self.weights[rows.columns] += self.bias_rate * change;
            self.coefficient_sum += change;
        }
        Some(gradients)
    }

    /// The Fisher-Yates shuffle of the active points, with Knuth's linear congruential generator.
    fn shuffle(&mut self) {
        for last in (1..self.active_count).rev() {
            self.random_state = self.random_state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let other = ((self.random_state >> 32) * (last as u64 + 1)) >> 32;
            self.coordinates.swap(last, other as usize);
        }
    }
}
