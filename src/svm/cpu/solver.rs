//! The outer loop of the decomposition method, which solves one dual problem.

use super::{
    dual_state::{DualState, SIGN_GROUPS, SlotChange, Violation},
    kernel_cache::KernelCache,
    kernel_sums::KernelContext,
    shrinking::Shrinking,
    smo::Subproblem,
    working_set::WorkingSet,
};
use crate::{
    Result,
    svm::{
        backend::{DualProblem, Solution, SolverSettings},
        kernel::KernelKind,
        packing::Real,
        progress::{Progress, ProgressEstimate},
    },
};

/// The share of the gap at which SMO leaves a working set. Going further is wasted, since the set will change.
const INNER_TOLERANCE_RATIO: f64 = 0.1;
/// The same for a working set that holds all active variables.
const INNER_TOLERANCE_RATIO_FOR_ALL: f64 = 0.01;
/// SMO need never go below this share of the final tolerance. It is under 1 because SMO's gradient is less precise.
const MIN_INNER_TOLERANCE_SHARE: f64 = 0.9;

/// Limits the iterations of SMO on a working set, which counts as having at least the minimum size.
const MAX_ITERATIONS_PER_VARIABLE: u64 = 20;
const MIN_COUNTED_SIZE: usize = 256;

/// The first time that the gap is below this many tolerances, all points become active again, as in LIBSVM. A wrong
/// guess by shrinking then shows before the last digits are worked out.
const UNSHRINK_TOLERANCES: f64 = 10.0;

/// What an outer iteration did.
struct OuterIteration {
    smo_iterations: u64,
    changed_alpha: bool,
}

/// Computes kernel values in the precision `T`.
pub(super) struct Solver<'a, T> {
    state: DualState<'a>,
    shrinking: Shrinking,
    working_set: WorkingSet,
    /// That of the last working set, if there was one.
    kernel_cache: Option<KernelCache<T>>,
}

impl<'a, T: Real> Solver<'a, T> {
    /// Starts at the problem's initial alpha.
    pub fn new(context: KernelContext<'a>, dual: &'a DualProblem) -> Result<Self> {
        Ok(Self {
            state: DualState::new::<T>(context, dual)?,
            shrinking: Shrinking::default(),
            working_set: WorkingSet::new(dual.rows.len())?,
            kernel_cache: None,
        })
    }

    /// Goes on to the same problem with larger bounds, starting from the last solution.
    pub fn warm_start(&mut self, dual: &'a DualProblem) {
        self.state.warm_start(dual);
        self.working_set.clear();
    }

    pub fn solve(&mut self, settings: &SolverSettings, progress: Progress) -> Result<Solution> {
        let tolerance = settings.tolerance;
        let mut estimate = ProgressEstimate::default();
        let mut iterations = 0;
        let mut has_been_near_optimum = false;
        let mut is_stalled = false;

        let final_gap = loop {
            let violations = self.state.violations();
            let gap = largest_gap(violations);
            progress(estimate.update(gap, tolerance))?;

            let must_stop = gap < tolerance || iterations >= settings.max_iterations || is_stalled || !gap.is_finite();
            let is_near_optimum = gap < UNSHRINK_TOLERANCES * tolerance;
            let is_first_time_near = is_near_optimum && !has_been_near_optimum;
            has_been_near_optimum |= is_near_optimum;
            if self.shrinking.has_shrunk() && (must_stop || is_first_time_near) {
                self.shrinking.unshrink::<T>(&mut self.state)?;
                is_stalled = false;
                continue;
            }
            if must_stop {
                break gap;
            }

            if settings.shrinking {
                self.shrinking.shrink(&mut self.state, violations)?;
            }
            self.working_set.select(&self.state, violations, iterations)?;
            let done = self.optimise_working_set(violations, tolerance, settings.max_iterations - iterations)?;
            iterations += done.smo_iterations;
            is_stalled = !done.changed_alpha;
        };

        self.kernel_cache = None;
        Ok(Solution {
            alpha: self.state.alpha()?,
            gradient: self.state.gradient()?,
            iterations,
            reached_limit: final_gap >= tolerance,
        })
    }

    /// Runs SMO on the working set, and updates the gradient of all active points.
    fn optimise_working_set(
        &mut self,
        violations: [Violation; SIGN_GROUPS],
        tolerance: f64,
        iterations_left: u64,
    ) -> Result<OuterIteration> {
        let mut cache = self.take_kernel_cache()?;
        let variables = self.working_set.variables();

        let holds_all = WorkingSet::holds_all_active(&self.state);
        let ratio = if holds_all { INNER_TOLERANCE_RATIO_FOR_ALL } else { INNER_TOLERANCE_RATIO };
        let inner_tolerance = (MIN_INNER_TOLERANCE_SHARE * tolerance).max(largest_gap(violations) * ratio);
        let counted_size = variables.len().max(MIN_COUNTED_SIZE) as u64;
        let max_iterations = (MAX_ITERATIONS_PER_VARIABLE * counted_size).min(iterations_left);

        let mut subproblem = Subproblem::new(&self.state, variables, violations);
        let smo_iterations = subproblem.optimise(&mut cache, self.state.context, inner_tolerance, max_iterations)?;

        let changes = self.state.set_multipliers(variables, &subproblem.multipliers);
        let changed_alpha = !changes.is_empty();
        // The linear kernel's sums are more precise than its stored values.
        if holds_all && self.state.context.kernel.kind != KernelKind::Linear {
            self.state.update_gradient_from_cache(&changes, variables, &cache);
        } else {
            let change_of_point = |changed: &SlotChange| self.state.change_of(variables[changed.slot], changed.change);
            self.state.update_active_gradient::<T>(changes.iter().map(change_of_point).collect())?;
        }
        self.kernel_cache = Some(cache);
        Ok(OuterIteration { smo_iterations, changed_alpha })
    }

    /// The last kernel cache if the working set has the same rows as before, and otherwise an empty one.
    fn take_kernel_cache(&mut self) -> Result<KernelCache<T>> {
        let row_of = |&variable: &usize| self.state.dual.rows[variable];
        let rows: Vec<u32> = self.working_set.variables().iter().map(row_of).collect();
        // A stale cache is freed here, so that the new one can have its memory.
        let reusable = self.kernel_cache.take().filter(|cache| cache.rows == rows);
        match reusable {
            Some(cache) => Ok(cache),
            None => KernelCache::new(self.state.context, rows),
        }
    }
}

fn largest_gap([first, second]: [Violation; SIGN_GROUPS]) -> f64 {
    first.gap().max(second.gap())
}
