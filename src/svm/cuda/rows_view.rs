//! Rows on the device as the host holds them, and their products with vectors. See `kernels/svm/linear_rows.cu`.

use std::ops::Range;

use super::{
    kernels::{self, LINEAR_THREADS, MultiplyRowsArguments, Precision, RowList, WARP, linear_rows::MULTIPLY_ROWS},
    query_packer::PackedQueries,
};
use crate::{
    Result,
    runtime::{
        Gpu,
        cuda::{DevicePointer, Launch, Scratch},
    },
    svm::{packing::RowsView, rows::Values},
};

pub(super) const THREADS: usize = LINEAR_THREADS as usize;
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
    pub(super) is_dense: bool,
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
        self.set_row_length(rows.mean_row_length());
        self.is_dense = rows.is_dense();
        self.is_f64 = matches!(rows.values, Values::F64(_));
        Ok(())
    }

    /// Replaces the contents by rows that are on the device already.
    pub(super) fn load_packed(&mut self, gpu: &Gpu, packed: PackedQueries) -> Result<()> {
        // SAFETY: the packed rows outlast the products, which the caller waits for.
        unsafe { self.values.copy_from(gpu, packed.values, packed.rows * packed.row_bytes()) }?;
        self.count = packed.rows;
        self.columns = packed.columns;
        self.set_row_length(packed.columns);
        self.is_dense = true;
        self.is_f64 = packed.precision == Precision::F64;
        Ok(())
    }

    fn set_row_length(&mut self, mean: usize) {
        self.mean_row_length = mean;
        self.team_size = mean.div_ceil(ENTRIES_PER_THREAD).next_power_of_two().min(WARP as usize);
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
    pub(super) fn teams(&self, items: usize) -> Launch {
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
