//! Rows on the device as the host holds them, and their products with vectors. See `kernels/svm/linear_rows.cu`.

use std::ops::Range;

use super::kernels::{
    self, AddDenseRowsArguments, CollectSumsArguments, FixedPointSums, LINEAR_THREADS, MultiplyRowsArguments, Power,
    Precision, RowList, TEAM_ROWS, WARP,
    linear_rows::{ADD_DENSE_ROWS, ADD_SPARSE_ROWS, COLLECT_SUMS, MULTIPLY_ROWS},
};
use crate::{
    Result,
    error::ensure,
    runtime::{
        Gpu,
        cuda::{Buffer, DevicePointer, Launch, Scratch},
        memory,
    },
    svm::{packing::RowsView, rows::Values},
};

const THREADS: usize = LINEAR_THREADS as usize;
/// The entries of a row of mean length that one of its threads takes.
const ENTRIES_PER_THREAD: usize = 4;

#[derive(Default)]
pub(in crate::svm) struct DeviceRows {
    values: Scratch<u8>,
    indices: Scratch<u32>,
    offsets: Scratch<u64>,
    pub(super) count: usize,
    pub(super) columns: usize,
    pub(super) mean_row_length: usize,
    /// The number of threads that share a row.
    pub(super) team_size: usize,
    is_dense: bool,
    is_f64: bool,
}

/// Where the products of [`DeviceRows::multiply`] go, and what is done to them.
pub(super) struct ProductOutput {
    /// Is added to each.
    pub bias: f64,
    /// Null, or a factor for each.
    pub factors: DevicePointer<f64>,
    pub out: DevicePointer<f64>,
    pub stride: usize,
}

impl DeviceRows {
    pub fn new(gpu: &Gpu, rows: RowsView) -> Result<Self> {
        let mut uploaded = Self::default();
        uploaded.load(gpu, rows, 0..rows.rows)?;
        Ok(uploaded)
    }

    /// Replaces the contents by the `wanted` ones of `rows`, of which there is at least one. It reuses the buffers.
    pub(super) fn load(&mut self, gpu: &Gpu, rows: RowsView, wanted: Range<usize>) -> Result<()> {
        let entries = rows.value_range(wanted.start as u32).start..rows.value_range(wanted.end as u32 - 1).end;
        match rows.values.slice(entries.clone()) {
            Values::F32(values) => self.values.upload(gpu, bytemuck::cast_slice(values))?,
            Values::F64(values) => self.values.upload(gpu, bytemuck::cast_slice(values))?,
        };
        if let Some((offsets, indices)) = rows.sparse_arrays {
            self.offsets.upload(gpu, &offsets[wanted.start..=wanted.end])?;
            self.indices.upload(gpu, &indices[entries])?;
        }
        self.count = wanted.len();
        self.columns = rows.columns;
        self.mean_row_length = rows.mean_row_length();
        self.team_size = self.mean_row_length.div_ceil(ENTRIES_PER_THREAD).next_power_of_two().min(WARP as usize);
        self.is_dense = rows.is_dense();
        self.is_f64 = matches!(rows.values, Values::F64(_));
        Ok(())
    }

    pub(super) fn view(&self) -> kernels::RowsView {
        kernels::RowsView {
            values: self.values.pointer().cast(),
            indices: self.indices.pointer(),
            offsets: if self.is_dense { DevicePointer::NULL } else { self.offsets.pointer() },
            columns: self.columns as u64,
            team_size: self.team_size as u32,
            precision: if self.is_f64 { Precision::F64 } else { Precision::F32 },
        }
    }

    /// A team for each of `items`.
    fn teams(&self, items: usize) -> Launch {
        Launch::covering(items * self.team_size, THREADS)
    }

    /// Queues the dot products of the listed rows with `vector`.
    ///
    /// # Safety
    /// The list names rows of these, `vector` has an element for each column, and the output has room for the list.
    pub(super) unsafe fn multiply(
        &self,
        gpu: &Gpu,
        list: RowList,
        vector: DevicePointer<f64>,
        output: ProductOutput,
    ) -> Result<()> {
        let ProductOutput { bias, factors, out, stride } = output;
        let arguments =
            MultiplyRowsArguments { rows: self.view(), list, vector, bias, factors, out, out_stride: stride as u64 };
        // SAFETY: the caller's promise.
        unsafe { MULTIPLY_ROWS.launch(gpu, self.teams(list.len()), &arguments) }
    }
}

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
        ensure!(largest_sum.is_finite(), InvalidArgument, "the solution overflows; scale the data or lower C");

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
