//! The gamma that suits the spread of the rows' values.

use super::{
    kernel::sum_of,
    rows::{Matrix, Values},
};
use crate::{Result, Run, error::ensure, runtime::simd::with_best};

const VALUES_PER_TASK: usize = 1 << 16;

/// scikit-learn's gamma "scale": 1 / (`columns` times the variance of all values), or 1 if the values are all equal.
///
/// The zeros that sparse rows leave out count as values. Values that are not finite give 1 too: training names them.
pub fn scaled_gamma(matrix: Matrix, columns: usize, run: &Run) -> Result<f64> {
    let stored = match matrix.sparse_arrays() {
        Some((offsets, _)) => matrix.values().slice(offsets[0] as usize..offsets[matrix.rows()] as usize),
        None => matrix.values(),
    };
    let cells = matrix.rows() as f64 * columns as f64;
    let left_out = cells - stored.len() as f64;
    ensure!(left_out >= 0.0, InvalidArgument, "the rows have more values than fit in {columns} columns");

    let of_tasks = run.polled()?.map(stored.len().div_ceil(VALUES_PER_TASK), |task| {
        let values = stored.slice(task * VALUES_PER_TASK..stored.len().min((task + 1) * VALUES_PER_TASK));
        Ok(with_best(
            #[inline(always)]
            |_| match values {
                Values::F32(values) => Moments::of(values),
                Values::F64(values) => Moments::of(values),
            },
        ))
    })?;
    let zeros = Moments { count: left_out, mean: 0.0, squared_deviations: 0.0 };
    let all = of_tasks.into_iter().fold(zeros, Moments::merged);

    let variance = all.squared_deviations / all.count;
    let gamma = 1.0 / (columns as f64 * variance);
    Ok(if gamma.is_finite() && gamma > 0.0 { gamma } else { 1.0 })
}

#[derive(Clone, Copy)]
struct Moments {
    count: f64,
    mean: f64,
    /// The sum of the squared distances from the mean.
    squared_deviations: f64,
}

impl Moments {
    /// `values` may not be empty.
    #[inline(always)]
    fn of<T: Copy + Into<f64>>(values: &[T]) -> Self {
        let count = values.len() as f64;
        // Equal values then have exactly their mean, and no deviation.
        let first: f64 = values[0].into();
        let mean = first + sum_of(values, |value| value - first) / count;
        Self { count, mean, squared_deviations: sum_of(values, |value| (value - mean) * (value - mean)) }
    }

    fn merged(self, other: Self) -> Self {
        let count = self.count + other.count;
        let share_of_other = other.count / count;
        let distance = other.mean - self.mean;
        let between = distance * self.count * distance * share_of_other;
        Self {
            count,
            mean: self.mean + distance * share_of_other,
            squared_deviations: self.squared_deviations + other.squared_deviations + between,
        }
    }
}
