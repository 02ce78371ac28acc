//! A batch's variables on the host, with the labels folded in as `kernels/svm/batch.cuh` explains.

use std::ops::Range;

use super::{
    kernels::{ProblemState, Stage},
    matrix::assert_rows_exist,
};
use crate::{
    Result,
    runtime::{Gpu, Polled, cuda::LockedPages, memory},
    svm::{
        backend::{ProblemShape, Problems, Solution, problems_per_task},
        rows::take_front,
    },
};

/// Locking the pages repays itself over this many batches.
const MIN_BATCHES_TO_LOCK: usize = 8;

/// Each array has the variables of one problem after another, and may go on past them.
pub(super) struct HostVariables {
    /// It comes first, to be dropped before the arrays.
    _locks: Vec<LockedPages>,
    pub rows: Vec<u32>,
    pub signed_bounds: Vec<f64>,
    pub signed_gradients: Vec<f64>,
    pub signed_alphas: Vec<f64>,
}

impl HostVariables {
    /// Room for any of these `batches`.
    pub fn new(gpu: &Gpu, shapes: &[ProblemShape], batches: &[Range<usize>]) -> Result<Self> {
        let capacity = batches.iter().map(|batch| variable_count(&shapes[batch.clone()])).max().unwrap_or(0);
        let workers = Polled::never(gpu.workers());
        let rows = workers.zeroed(capacity)?;
        let signed_bounds = workers.zeroed(capacity)?;
        let signed_gradients = workers.zeroed(capacity)?;
        let signed_alphas = workers.zeroed(capacity)?;

        let mut locks = Vec::new();
        if batches.len() >= MIN_BATCHES_TO_LOCK {
            let reals = [&signed_bounds, &signed_gradients, &signed_alphas].map(|array| bytemuck::cast_slice(array));
            for bytes in reals.into_iter().chain([bytemuck::cast_slice::<u32, u8>(&rows)]) {
                // SAFETY: the arrays never move, and outlive the locks. Without a lock, copies are only slower.
                locks.extend(unsafe { gpu.lock_pages(bytes) });
            }
        }
        Ok(Self { _locks: locks, rows, signed_bounds, signed_gradients, signed_alphas })
    }

    /// Fills the arrays with the problems that have these `indices`.
    pub fn state(
        &mut self,
        gpu: &Gpu,
        problems: &dyn Problems,
        indices: Range<usize>,
        matrix_rows: usize,
    ) -> Result<()> {
        let shapes = problems.shapes();
        let mut rows_left = &mut self.rows[..];
        let mut reals_left = [&mut self.signed_bounds[..], &mut self.signed_gradients, &mut self.signed_alphas];
        let parts = tasks(shapes, indices).map(|indices| {
            let length = variable_count(&shapes[indices.clone()]);
            (indices, take_front(&mut rows_left, length), reals_left.each_mut().map(|left| take_front(left, length)))
        });

        Polled::never(gpu.workers()).try_for_each_item(parts, |_, (indices, mut rows, mut reals)| {
            for index in indices {
                let dual = problems.state(index)?;
                assert_rows_exist(&dual.rows, matrix_rows);
                take_front(&mut rows, dual.rows.len()).copy_from_slice(&dual.rows);

                // The gradient is that at alpha = 0. The first outer iterations add what any other start contributes.
                let values = [(&dual.upper_bounds, 1.0), (&dual.linear_term, -1.0), (&dual.initial_alpha, 1.0)];
                for (signed, (values, factor)) in reals.iter_mut().zip(values) {
                    for ((cell, value), &sign) in
                        take_front(signed, values.len()).iter_mut().zip(values).zip(&dual.signs)
                    {
                        *cell = factor * f64::from(sign) * value;
                    }
                }
            }
            Ok(())
        })
    }

    /// Takes the labels out of the alphas and the gradients again, and gives each of those problems its solution.
    pub fn deliver(
        &self,
        gpu: &Gpu,
        problems: &dyn Problems,
        indices: Range<usize>,
        states: &[ProblemState],
    ) -> Result<()> {
        let first_index = indices.start;
        Polled::never(gpu.workers()).try_for_each_item(tasks(problems.shapes(), indices), |_, indices| {
            for index in indices {
                let dual = problems.state(index)?;
                let state = &states[index - first_index];
                let variables = state.first_variable as usize..state.first_variable as usize + dual.signs.len();
                let gradients = self.signed_gradients[variables.clone()].iter().zip(&dual.signs);
                let solution = Solution {
                    alpha: memory::collect(self.signed_alphas[variables].iter().map(|value| value.abs()))?,
                    gradient: memory::collect(gradients.map(|(value, &sign)| value * f64::from(-sign)))?,
                    iterations: state.iterations,
                    reached_limit: state.stage != Stage::SOLVED,
                };
                problems.receive(index, &dual, solution)?;
            }
            Ok(())
        })
    }
}

pub(super) fn variable_count(shapes: &[ProblemShape]) -> usize {
    shapes.iter().map(|shape| shape.variables).sum()
}

/// These `indices` in parts for the host's threads.
fn tasks(shapes: &[ProblemShape], indices: Range<usize>) -> impl Iterator<Item = Range<usize>> + use<> {
    let per_task = problems_per_task(indices.len(), variable_count(&shapes[indices.clone()]));
    let end = indices.end;
    indices.step_by(per_task).map(move |first| first..end.min(first + per_task))
}
