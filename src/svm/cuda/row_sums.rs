//! Sums of rows on the device, each times a factor. See `kernels/svm/linear_rows.cu`.

use super::{
    kernels::{
        AddDenseRowsArguments, CollectSumsArguments, FixedPointSums, Power, RowList, TEAM_ROWS,
        linear_rows::{ADD_DENSE_ROWS, ADD_SPARSE_ROWS, COLLECT_SUMS},
    },
    rows_view::{DeviceRows, THREADS},
};
use crate::{
    Result,
    runtime::{
        Gpu,
        cuda::{Buffer, DevicePointer, Launch},
        memory,
    },
    svm::backend::ensure_no_overflow,
};

/// Listed rows, each with a factor.
#[derive(Clone, Copy)]
pub(super) struct Terms {
    pub rows: RowList,
    pub factors: DevicePointer<f64>,
    /// At least the sum of the factors' absolute values.
    pub magnitude: f64,
}

/// Adds up rows in fixed point, so that the order of the terms changes no bit.
pub(super) struct RowSums {
    sums: Buffer<u64>,
    totals: Buffer<f64>,
    on_host: Vec<f64>,
    bias_feature: f64,
    /// At least the magnitude of any value, and of the bias feature.
    largest_value: f64,
}

impl RowSums {
    /// The atomics of a common feature would wait for each other in one sum. So there are copies, up to a total size.
    const MAX_COPIES: usize = 16;
    const MAX_ELEMENTS_OF_COPIES: usize = 1 << 19;
    /// The largest possible sum becomes this, which leaves room for its sign and for rounding.
    const FULL_SCALE: f64 = (1u64 << 61) as f64;
    /// Keeps the scale finite for rows that are all about 0.
    const MIN_MAGNITUDE: f64 = 1e-90;

    pub fn new(gpu: &Gpu, rows: &DeviceRows, bias_feature: f64, largest_value: f64) -> Result<Self> {
        let length = rows.columns + 1;
        let copies = (Self::MAX_ELEMENTS_OF_COPIES / length).clamp(1, Self::MAX_COPIES);
        Ok(Self {
            sums: gpu.zeroed(copies * length)?,
            totals: gpu.allocate(length)?,
            on_host: memory::zeroed(length)?,
            bias_feature,
            largest_value: largest_value.max(Self::MIN_MAGNITUDE),
        })
    }

    /// Adds the terms, with their values to this `power`, to `sums`.
    ///
    /// # Safety
    /// The terms name `rows`, for which these sums were made.
    pub unsafe fn add(
        &mut self,
        gpu: &Gpu,
        rows: &DeviceRows,
        terms: Terms,
        power: Power,
        sums: &mut [f64],
    ) -> Result<()> {
        if terms.rows.count == 0 {
            return Ok(());
        }
        let largest_value = if power == Power::SQUARES { self.largest_value.powi(2) } else { self.largest_value };
        let largest_sum = terms.magnitude.max(Self::MIN_MAGNITUDE) * largest_value;
        ensure_no_overflow(largest_sum)?;

        let length = self.totals.len();
        let out = FixedPointSums {
            sums: self.sums.pointer(),
            scale: Self::FULL_SCALE / largest_sum,
            bias_feature: self.bias_feature,
            copies: (self.sums.len() / length) as u32,
            power,
        };
        let arguments = AddDenseRowsArguments { rows: rows.view(), list: terms.rows, factors: terms.factors, out };
        let collect = CollectSumsArguments { sums: out, length: length as u64, out: self.totals.pointer() };
        // SAFETY: the caller's promise. Each copy of the sums has an element for each column and the bias feature.
        unsafe {
            if rows.is_dense {
                ADD_DENSE_ROWS.launch(gpu, dense_shape(rows, terms.rows.len()), &arguments)?;
            } else {
                ADD_SPARSE_ROWS.launch(gpu, rows.teams(terms.rows.len()), &arguments)?;
            }
            COLLECT_SUMS.launch(gpu, Launch::covering(length, THREADS), &collect)?;
        }
        gpu.read(&self.totals, 0, &mut self.on_host)?;
        sums.iter_mut().zip(&self.on_host).for_each(|(sum, total)| *sum += total);
        Ok(())
    }
}

fn dense_shape(rows: &DeviceRows, terms: usize) -> Launch {
    const MAX_COLUMN_SPLITS: usize = 256;

    let row_tiles = (terms.div_ceil(TEAM_ROWS as usize) * rows.team_size).div_ceil(THREADS);
    Launch::tiled([row_tiles, (rows.columns + 1).div_ceil(rows.team_size).min(MAX_COLUMN_SPLITS)], THREADS)
}
