//! Dense rows that a caller has on a GPU.

use std::ops::Range;

use super::{
    packing::Precision,
    rows::{Matrix, Values},
};
use crate::{Result, runtime::cuda::CallerArray};

/// The caller's array, whose stream has been waited for.
#[derive(Clone, Copy)]
pub(crate) enum CallerValues {
    F32(CallerArray<f32>),
    F64(CallerArray<f64>),
}

/// Values stored row after row. Column j is feature j + 1.
#[derive(Clone, Copy)]
pub(crate) struct CallerRows {
    pub values: CallerValues,
    pub rows: usize,
    pub columns: usize,
}

impl CallerRows {
    pub(super) fn precision(self) -> Precision {
        match self.values {
            CallerValues::F32(_) => Precision::F32,
            CallerValues::F64(_) => Precision::F64,
        }
    }

    pub(super) fn slice(self, rows: Range<usize>) -> Self {
        let range = rows.start * self.columns..rows.end * self.columns;
        let values = match self.values {
            CallerValues::F32(array) => CallerValues::F32(array.slice(range)),
            CallerValues::F64(array) => CallerValues::F64(array.slice(range)),
        };
        Self { values, rows: rows.len(), ..self }
    }

    /// Calls `job` with a copy in ordinary memory.
    pub fn with_host_copy<T>(self, job: impl FnOnce(Matrix<'_>) -> Result<T>) -> Result<T> {
        let job = |values: Values<'_>| job(Matrix::dense(values, self.rows, self.columns)?);
        match self.values {
            CallerValues::F32(array) => job(Values::F32(&array.download()?)),
            CallerValues::F64(array) => job(Values::F64(&array.download()?)),
        }
    }
}
