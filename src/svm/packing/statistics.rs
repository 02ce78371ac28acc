//! One pass over the caller's rows, which checks them and gathers statistics.

use std::ops::{Range, RangeInclusive};

use super::real::Real;
use crate::{
    Result,
    runtime::{Polled, simd::with_best},
    svm::{
        kernel::KernelKind,
        rows::{Entry, Matrix, Row, Values, in_row},
    },
};

/// Checks each row for this kind of kernel, and folds its entries into the state of its task. Returns those states.
///
/// If several rows are bad, the error is that of the first.
pub(super) fn fold_rows<S: Default + Send>(
    matrix: Matrix,
    kind: KernelKind,
    workers: Polled,
    visit: impl Fn(&mut S, &[Entry]) -> Result<()> + Sync,
) -> Result<Vec<S>> {
    let task_rows = matrix.rows_per_task();
    workers.map(matrix.rows().div_ceil(task_rows), |task| {
        let mut state = S::default();
        let mut entries = Vec::new();
        for row in task * task_rows..matrix.rows().min((task + 1) * task_rows) {
            kind.read_row(matrix.row(row), &mut entries).map_err(in_row(row))?;
            visit(&mut state, &entries)?;
        }
        Ok(state)
    })
}

/// What the choice of a feature layout, and of a device, goes by.
#[derive(Clone, Copy, Debug)]
pub(in crate::svm) struct DataStatistics {
    /// `u32::MAX` if no row has a feature.
    pub first_feature: u32,
    pub last_feature: u32,
    pub non_zeros: usize,
    /// Whether all values are 0 or 1.
    pub binary: bool,
    /// The largest squared length of a row. For a chi-square kernel it is the largest sum, and for a precomputed one
    /// the largest magnitude of a value.
    pub largest_norm: f64,
}

/// The statistics of no rows.
impl Default for DataStatistics {
    fn default() -> Self {
        Self { first_feature: u32::MAX, last_feature: 0, non_zeros: 0, binary: true, largest_norm: 0.0 }
    }
}

impl DataStatistics {
    /// Fails at the first row that this kind of kernel cannot take.
    pub fn of(matrix: Matrix, kind: KernelKind, workers: Polled) -> Result<Self> {
        let task_rows = matrix.rows_per_task();
        let of_tasks = workers.map(matrix.rows().div_ceil(task_rows), |task| {
            let rows = task * task_rows..matrix.rows().min((task + 1) * task_rows);
            with_best(
                #[inline(always)]
                |_| Self::of_rows(matrix, rows, kind),
            )
        })?;
        Ok(of_tasks.into_iter().fold(Self::default(), Self::merged))
    }

    #[inline(always)]
    fn of_rows(matrix: Matrix, rows: Range<usize>, kind: KernelKind) -> Result<Self> {
        let mut statistics = Self::default();
        let mut entries = Vec::new();
        for row in rows {
            let of_row = match Self::of_plain_row(matrix.row(row), kind) {
                Some(of_row) => of_row,
                None => {
                    kind.read_row(matrix.row(row), &mut entries).map_err(in_row(row))?;
                    Self::of_row(&entries, kind)
                }
            };
            statistics = statistics.merged(of_row);
        }
        Ok(statistics)
    }

    /// The quick way for a sorted row of finite values, with a kernel that takes any such values.
    #[inline(always)]
    fn of_plain_row(row: Row, kind: KernelKind) -> Option<Self> {
        if kind.is_chi_square() || kind == KernelKind::Precomputed {
            return None;
        }
        let features = row.ascending_features()?;
        let statistics = match row.values() {
            Values::F32(values) => Self::of_values(features, values, kind),
            Values::F64(values) => Self::of_values(features, values, kind),
        };
        statistics.largest_norm.is_finite().then_some(statistics)
    }

    #[inline(always)]
    fn of_values<T: Real>(features: RangeInclusive<u32>, values: &[T], kind: KernelKind) -> Self {
        let mut non_zeros = 0u32;
        let mut ones = 0u32;
        for &value in values {
            non_zeros += u32::from(value != T::ZERO);
            ones += u32::from(value == T::ONE);
        }
        Self {
            first_feature: *features.start(),
            last_feature: *features.end(),
            non_zeros: non_zeros as usize,
            binary: ones == non_zeros,
            largest_norm: kind.norm_of(values),
        }
    }

    fn of_row(entries: &[Entry], kind: KernelKind) -> Self {
        let (Some(first), Some(last)) = (entries.first(), entries.last()) else { return Self::default() };
        let mut non_zeros = 0;
        let mut ones = 0;
        let mut norm = 0.0;
        for &Entry { value, .. } in entries {
            non_zeros += usize::from(value != 0.0);
            ones += usize::from(value == 1.0);
            norm += kind.norm_term(value);
        }
        if kind == KernelKind::Precomputed {
            norm = entries.iter().map(|entry| entry.value.abs()).fold(0.0, f64::max);
        }
        Self {
            first_feature: first.index,
            last_feature: last.index,
            non_zeros,
            binary: ones == non_zeros,
            largest_norm: norm,
        }
    }

    fn merged(self, other: Self) -> Self {
        Self {
            first_feature: self.first_feature.min(other.first_feature),
            last_feature: self.last_feature.max(other.last_feature),
            non_zeros: self.non_zeros + other.non_zeros,
            binary: self.binary && other.binary,
            largest_norm: self.largest_norm.max(other.largest_norm),
        }
    }

    /// 1 / the number of features. Feature 0 counts only if a row has it.
    pub fn default_gamma(&self) -> f64 {
        let has_feature_zero = self.first_feature == 0;
        let features = f64::from(self.last_feature) + f64::from(has_feature_zero);
        1.0 / features.max(1.0)
    }
}
