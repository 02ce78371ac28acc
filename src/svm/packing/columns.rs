//! Gives consecutive columns to the features that occur, so that memory does not grow with the largest feature number.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::statistics::{DataStatistics, fold_rows};
use crate::{
    Result,
    runtime::{Polled, memory},
    svm::{
        kernel::KernelKind,
        rows::{Entry, Matrix},
    },
};

const NO_COLUMN: u32 = u32::MAX;

/// Unused features are worth removing only if there are more cells (rows times features) than this for each non-zero.
const MAX_RANGE_CELLS_PER_NON_ZERO: usize = 8;
/// A table may have this many features for each non-zero, and a fixed number more.
const MAX_TABLE_FEATURES_PER_NON_ZERO: usize = 4;
const SMALL_TABLE_FEATURES: usize = 4096;

/// The map from features to columns.
#[derive(Debug)]
pub(in crate::svm) enum Columns {
    /// Every feature of a range has a column.
    Range { first: u32, count: u32 },
    /// Each feature's column, or [`NO_COLUMN`].
    Table { column_of: Vec<u32>, count: u32 },
    /// Each column's feature, ascending, for a binary search.
    Listed(Vec<u32>),
}

impl Columns {
    /// The quickest map that does not take much more memory than the rows do.
    pub fn of(matrix: Matrix, statistics: &DataStatistics, workers: Polled) -> Result<Self> {
        let DataStatistics { first_feature, last_feature, non_zeros, .. } = *statistics;
        let feature_end = last_feature as usize + 1;
        let range_length = feature_end.saturating_sub(first_feature as usize);

        if range_length.saturating_mul(matrix.rows()) <= non_zeros.saturating_mul(MAX_RANGE_CELLS_PER_NON_ZERO) {
            Ok(Self::Range { first: first_feature, count: range_length as u32 })
        } else if feature_end <= MAX_TABLE_FEATURES_PER_NON_ZERO * non_zeros + SMALL_TABLE_FEATURES {
            Self::table(matrix, feature_end, workers)
        } else {
            Self::listed(matrix, non_zeros, workers)
        }
    }

    fn table(matrix: Matrix, feature_end: usize, workers: Polled) -> Result<Self> {
        let mut is_used = memory::with_capacity(feature_end)?;
        is_used.resize_with(feature_end, AtomicBool::default);
        fold_rows(matrix, KernelKind::Linear, workers, |(), entries| {
            for feature in used_features(entries) {
                // Reading first keeps the threads from taking each other's cache lines.
                let flag = &is_used[feature as usize];
                if !flag.load(Relaxed) {
                    flag.store(true, Relaxed);
                }
            }
            Ok(())
        })?;

        let mut column_of = memory::filled(feature_end, NO_COLUMN)?;
        let mut count = 0;
        for (column, flag) in column_of.iter_mut().zip(&is_used) {
            if flag.load(Relaxed) {
                *column = count;
                count += 1;
            }
        }
        Ok(Self::Table { column_of, count })
    }

    fn listed(matrix: Matrix, non_zeros: usize, workers: Polled) -> Result<Self> {
        let mut features = memory::with_capacity(non_zeros)?;
        let of_tasks = fold_rows(matrix, KernelKind::Linear, workers, |features: &mut Vec<u32>, entries| {
            memory::extend(features, used_features(entries))
        })?;
        features.extend(of_tasks.into_iter().flatten());

        workers.poll()?;
        features.sort_unstable();
        features.dedup();
        features.shrink_to_fit();
        Ok(Self::Listed(features))
    }

    /// A clone that reports a lack of memory.
    pub fn try_clone(&self) -> Result<Self> {
        Ok(match self {
            Self::Range { first, count } => Self::Range { first: *first, count: *count },
            Self::Table { column_of, count } => Self::Table { column_of: memory::copied(column_of)?, count: *count },
            Self::Listed(features) => Self::Listed(memory::copied(features)?),
        })
    }

    pub fn count(&self) -> usize {
        match self {
            Self::Range { count, .. } | Self::Table { count, .. } => *count as usize,
            Self::Listed(features) => features.len(),
        }
    }

    /// The feature of each column.
    pub fn features(&self) -> Result<Vec<u32>> {
        match self {
            Self::Range { first, count } => memory::collect((0..*count).map(|column| first + column)),
            Self::Table { column_of, .. } => {
                memory::collect((0..column_of.len() as u32).filter(|&feature| column_of[feature as usize] != NO_COLUMN))
            }
            Self::Listed(features) => memory::copied(features),
        }
    }

    /// The column of a feature, if it has one.
    #[inline]
    pub fn column(&self, feature: u32) -> Option<u32> {
        match self {
            Self::Range { first, count } => feature.checked_sub(*first).filter(|column| column < count),
            Self::Table { column_of, .. } => {
                column_of.get(feature as usize).copied().filter(|&column| column != NO_COLUMN)
            }
            Self::Listed(features) => features.binary_search(&feature).ok().map(|column| column as u32),
        }
    }
}

/// The features of a row whose values are not zero.
fn used_features(entries: &[Entry]) -> impl Iterator<Item = u32> {
    entries.iter().filter(|entry| entry.value != 0.0).map(|entry| entry.index)
}
