//! The multipliers and the gradient of a dual problem that is being solved.
//!
//! The notation is that of LIBSVM's paper (Chang and Lin, 2011): variable i has the multiplier `alpha_i`, the sign
//! `y_i` and the gradient `G_i`. The solver works with the signed alpha `y_i alpha_i` and the signed gradient
//! `-y_i G_i`, which make both signs alike. A variable is in the up set if its signed alpha can rise, and in the low
//! set if it can fall. The solution is optimal when no signed gradient in the up set is above one in the low set.
//!
//! A point is a position among the problem's distinct rows. It has one variable, or two in regression.

use super::{kernel_cache::KernelCache, kernel_sums::KernelContext};
use crate::{
    Result,
    runtime::{memory, simd::with_best},
    svm::{backend::DualProblem, packing::Real},
};

/// A nu problem keeps the sum for each sign, so only variables of one sign can be paired: those of -1 form a second
/// group. In other problems all variables are in the first.
pub(super) const SIGN_GROUPS: usize = 2;

/// A signed alpha, and its bounds.
#[derive(Clone, Copy)]
pub(super) struct Multiplier {
    pub signed_alpha: f64,
    pub lower_bound: f64,
    pub upper_bound: f64,
}

impl Multiplier {
    #[inline(always)]
    pub fn in_up_set(&self) -> bool {
        self.signed_alpha < self.upper_bound
    }

    #[inline(always)]
    pub fn in_low_set(&self) -> bool {
        self.signed_alpha > self.lower_bound
    }

    #[inline(always)]
    pub fn is_free(&self) -> bool {
        self.in_up_set() && self.in_low_set()
    }
}

/// The maximal violating pair of a sign group, as its two signed gradients.
#[derive(Clone, Copy)]
pub(super) struct Violation {
    /// The highest in the up set: m(alpha) in the paper.
    pub max_up: f64,
    /// The lowest in the low set: M(alpha).
    pub min_low: f64,
}

impl Violation {
    /// How far the group is from optimal. The stopping condition compares this with the tolerance.
    #[inline]
    pub fn gap(self) -> f64 {
        self.max_up - self.min_low
    }
}

/// A change in the coefficient of a point.
#[derive(Clone, Copy)]
pub(super) struct CoefficientChange {
    pub point: u32,
    pub change: f64,
}

/// A change in the signed alpha of the variable in a slot of the working set.
pub(super) struct SlotChange {
    pub slot: usize,
    pub change: f64,
}

pub(super) struct DualState<'a> {
    pub context: KernelContext<'a>,
    pub dual: &'a DualProblem,
    /// The points that shrinking has left in play. The gradient is up to date only for these.
    pub active_points: Vec<u32>,
    /// The row of each point.
    rows: &'a [u32],
    /// By variable.
    signed_alphas: Vec<f64>,
    /// For each point, its kernel values with all points times their coefficients: what varies in the gradient.
    kernel_sums: Vec<f64>,
}

impl<'a> DualState<'a> {
    /// The state at the problem's initial alpha.
    pub fn new<T: Real>(context: KernelContext<'a>, dual: &'a DualProblem) -> Result<Self> {
        let rows = dual.distinct_rows();
        let mut signed_alphas = memory::copied(&dual.initial_alpha)?;
        for (alpha, &sign) in signed_alphas.iter_mut().zip(&dual.signs) {
            *alpha *= f64::from(sign);
        }
        let kernel_sums = memory::zeroed(rows.len())?;
        let active_points = memory::collect(0..rows.len() as u32)?;
        let mut state = Self { context, dual, active_points, rows, signed_alphas, kernel_sums };

        let from_zero = |&point: &u32| CoefficientChange { point, change: state.coefficient(point) };
        let changes = memory::collect(state.active_points.iter().map(from_zero))?;
        state.update_active_gradient::<T>(changes)?;
        Ok(state)
    }

    /// Goes on to a problem whose bounds are this one's times a factor. It starts from the current alpha or from that
    /// multiple of it, whichever has the lower objective.
    pub fn warm_start(&mut self, dual: &'a DualProblem) {
        let factor = dual.warm_start_factor.unwrap_or(1.0);
        let mut linear_part = 0.0;
        let mut quadratic_part = 0.0;
        for (variable, signed_alpha) in self.signed_alphas.iter().enumerate() {
            linear_part += signed_alpha.abs() * dual.linear_term[variable];
            quadratic_part += signed_alpha * self.kernel_sums[self.point_of(variable)];
        }

        // Scaling alpha changes the objective by `factor - 1` times this.
        let objective_slope = quadratic_part * (factor + 1.0) / 2.0 + linear_part;
        if objective_slope < 0.0 {
            let bounds = self.dual.upper_bounds.iter().zip(&dual.upper_bounds);
            for (signed_alpha, (&old_bound, &new_bound)) in self.signed_alphas.iter_mut().zip(bounds) {
                // A multiplier at its bound must land exactly on the new one.
                let alpha = signed_alpha.abs();
                let scaled = if alpha >= old_bound { new_bound } else { new_bound.min(alpha * factor) };
                *signed_alpha = scaled.copysign(*signed_alpha);
            }
            for sum in &mut self.kernel_sums {
                *sum *= factor;
            }
        }
        self.dual = dual;
    }

    pub fn point_count(&self) -> usize {
        self.rows.len()
    }

    #[inline]
    pub fn variables_per_point(&self) -> usize {
        self.signed_alphas.len() / self.rows.len()
    }

    #[inline]
    fn point_of(&self, variable: usize) -> usize {
        if variable < self.rows.len() { variable } else { variable - self.rows.len() }
    }

    #[inline]
    pub fn variables_of(&self, point: u32) -> impl Iterator<Item = usize> + use<> {
        [point as usize, point as usize + self.rows.len()].into_iter().take(self.variables_per_point())
    }

    /// The variables of the active points, in ascending order.
    #[inline]
    pub fn active_variables(&self) -> impl Iterator<Item = usize> {
        let offsets = (0..self.signed_alphas.len()).step_by(self.rows.len());
        offsets.flat_map(|offset| self.active_points.iter().map(move |&point| offset + point as usize))
    }

    pub fn active_variable_count(&self) -> usize {
        self.active_points.len() * self.variables_per_point()
    }

    /// The coefficient of a point in the decision function: the sum of its signed alphas.
    #[inline]
    pub fn coefficient(&self, point: u32) -> f64 {
        self.variables_of(point).map(|variable| self.signed_alphas[variable]).sum()
    }

    /// `-y_i G_i`
    #[inline]
    pub fn signed_gradient(&self, variable: usize) -> f64 {
        let sign = f64::from(self.dual.signs[variable]);
        -sign * self.dual.linear_term[variable] - self.kernel_sums[self.point_of(variable)]
    }

    /// A number below [`SIGN_GROUPS`].
    #[inline]
    pub fn sign_group(&self, variable: usize) -> usize {
        usize::from(self.dual.is_nu && self.dual.signs[variable] < 0)
    }

    #[inline]
    pub fn multiplier(&self, variable: usize) -> Multiplier {
        let signed_alpha = self.signed_alphas[variable];
        let signed_bound = f64::from(self.dual.signs[variable]) * self.dual.upper_bounds[variable];
        if signed_bound < 0.0 {
            Multiplier { signed_alpha, lower_bound: signed_bound, upper_bound: 0.0 }
        } else {
            Multiplier { signed_alpha, lower_bound: 0.0, upper_bound: signed_bound }
        }
    }

    /// The maximal violating pair of each sign group, among the active variables.
    pub fn violations(&self) -> [Violation; SIGN_GROUPS] {
        let mut violations = [Violation { max_up: f64::NEG_INFINITY, min_low: f64::INFINITY }; SIGN_GROUPS];
        // `for_each` compiles to two plain nested loops, where `for` would not.
        self.active_variables().for_each(|variable| {
            let multiplier = self.multiplier(variable);
            let gradient = self.signed_gradient(variable);
            let violation = &mut violations[self.sign_group(variable)];
            if multiplier.in_up_set() && gradient > violation.max_up {
                violation.max_up = gradient;
            }
            if multiplier.in_low_set() && gradient < violation.min_low {
                violation.min_low = gradient;
            }
        });
        violations
    }

    /// Stores new `multipliers` for `variables`, and returns the changes. The gradient does not follow by itself.
    pub fn set_multipliers(&mut self, variables: &[usize], multipliers: &[Multiplier]) -> Vec<SlotChange> {
        let mut changes = Vec::with_capacity(variables.len());
        for (slot, (&variable, multiplier)) in variables.iter().zip(multipliers).enumerate() {
            let new = multiplier.signed_alpha;
            let old = std::mem::replace(&mut self.signed_alphas[variable], new);
            if old != new {
                changes.push(SlotChange { slot, change: new - old });
            }
        }
        changes
    }

    /// What a change in the signed alpha of a variable does to its point.
    pub fn change_of(&self, variable: usize, change: f64) -> CoefficientChange {
        CoefficientChange { point: self.point_of(variable) as u32, change }
    }

    /// Updates the gradient of the working set's own points, from the kernel rows that SMO has fetched for `changes`.
    pub fn update_gradient_from_cache<T: Real>(
        &mut self,
        changes: &[SlotChange],
        variables: &[usize],
        cache: &KernelCache<T>,
    ) {
        let mut increments = vec![0.0; variables.len()];
        with_best(
            #[inline(always)]
            |fused| {
                for &SlotChange { slot, change } in changes {
                    for (increment, value) in increments.iter_mut().zip(cache.row(slot)) {
                        *increment = value.to_f64().multiply_add(change, *increment, fused);
                    }
                }
            },
        );
        for (&variable, increment) in variables.iter().zip(increments) {
            // A point's second variable has the same increment.
            if let Some(sum) = self.kernel_sums.get_mut(variable) {
                *sum += increment;
            }
        }
    }

    /// Updates the gradient of the active points for these `changes`.
    pub fn update_active_gradient<T: Real>(&mut self, changes: Vec<CoefficientChange>) -> Result<()> {
        let active_points = std::mem::take(&mut self.active_points);
        let outcome = self.update_gradient::<T>(changes, &active_points);
        self.active_points = active_points;
        outcome
    }

    /// Updates the gradient of `points` for these `changes`.
    pub fn update_gradient<T: Real>(&mut self, mut changes: Vec<CoefficientChange>, points: &[u32]) -> Result<()> {
        changes.retain(|changed| changed.change != 0.0);
        let changed_rows = memory::collect(changes.iter().map(|changed| self.rows[changed.point as usize]))?;
        let coefficients = memory::collect(changes.into_iter().map(|changed| changed.change))?;
        let target_rows = memory::collect(points.iter().map(|&point| self.rows[point as usize]))?;

        let increments = self.context.kernel_sums::<T>(&changed_rows, &coefficients, &target_rows)?;
        for (&point, increment) in points.iter().zip(increments) {
            self.kernel_sums[point as usize] += increment;
        }
        Ok(())
    }

    /// `alpha_i` for every variable.
    pub fn alpha(&self) -> Result<Vec<f64>> {
        memory::collect(self.signed_alphas.iter().map(|signed_alpha| signed_alpha.abs()))
    }

    /// `G_i` for every variable. All points must be active.
    pub fn gradient(&self) -> Result<Vec<f64>> {
        let signs = self.dual.signs.iter().enumerate();
        memory::collect(signs.map(|(variable, &sign)| -f64::from(sign) * self.signed_gradient(variable)))
    }
}
