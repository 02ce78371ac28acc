//! Rows on the device. They are uploaded as the host holds them, and a kernel converts them to their format.

use std::ops::Range;

use bytemuck::Zeroable;

use super::{
    budget::affordable_bytes,
    format::{Format, sparse_entry_bytes},
    kernels::{
        CHUNK_BYTES, MatrixView, PackDenseArguments, PackSlicedArguments, PackTensorArguments, Precision, ROW_LOADS,
        ROW_THREADS, SLICE_ROWS, UploadedRows, WARP, pack,
    },
    query_packer::PackedQueries,
};
use crate::{
    Result,
    runtime::{
        Gpu,
        cuda::{DevicePointer, Launch, Scratch},
        memory,
    },
    svm::packing::{PackedRows, Storage},
};

/// The maximum size of the rows that are uploaded before they are converted.
const MAX_STAGING_BYTES: usize = 128 << 20;
const PACK_THREADS: usize = 256;

pub(super) struct DeviceMatrix {
    pub format: Format,
    pub precision: Precision,
    /// The size of a value in that precision.
    pub value_bytes: usize,
    pub rows: usize,
    /// See [`Format::pitch`].
    pub pitch: usize,
    /// The mean number of values that the host stores for a row.
    pub mean_row_length: usize,
    values: Scratch<u8>,
    columns: Scratch<u32>,
    slice_starts: Scratch<u64>,
    lengths: Scratch<u32>,
    scales: Scratch<f32>,
    norms: Scratch<f64>,
}

impl DeviceMatrix {
    /// A matrix with no rows, in the precision of `data`.
    pub fn empty(data: &PackedRows, format: Format) -> Self {
        Self {
            format,
            precision: precision_of(data),
            value_bytes: data.value_bytes(),
            rows: 0,
            pitch: 0,
            mean_row_length: 0,
            values: Scratch::default(),
            columns: Scratch::default(),
            slice_starts: Scratch::default(),
            lengths: Scratch::default(),
            scales: Scratch::default(),
            norms: Scratch::default(),
        }
    }

    /// All the rows of `data`.
    pub fn new(gpu: &Gpu, data: &PackedRows, format: Format) -> Result<Self> {
        let mut matrix = Self::empty(data, format);
        matrix.load(gpu, &mut Staging::default(), data, 0..data.rows)?;
        Ok(matrix)
    }

    pub fn view(&self) -> MatrixView {
        MatrixView {
            values: self.values.pointer().cast(),
            columns: self.columns.pointer(),
            slice_starts: self.slice_starts.pointer(),
            lengths: self.lengths.pointer(),
            scales: self.scales.pointer(),
            norms: self.norms.pointer(),
            pitch: self.pitch as u64,
        }
    }

    /// Replaces the contents by `rows` of `data`, reusing the buffers.
    pub fn load(&mut self, gpu: &Gpu, staging: &mut Staging, data: &PackedRows, rows: Range<usize>) -> Result<()> {
        assert_eq!(self.precision, precision_of(data), "rows of the other precision");
        self.rows = rows.len();
        self.pitch = self.format.pitch(data.columns);
        self.mean_row_length = data.view().mean_row_length();
        if rows.is_empty() {
            return Ok(());
        }
        self.norms.upload(gpu, &data.norms[rows.clone()])?;

        let needs_no_conversion =
            matches!(self.format, Format::Dense | Format::Precomputed) && matches!(data.storage, Storage::Dense);
        if needs_no_conversion {
            self.values.upload(gpu, data.bytes_of(value_range(data, &rows)))?;
            return Ok(());
        }

        self.allocate_zeroed(gpu, staging, data, &rows)?;
        let entry_bytes = sparse_entry_bytes(data);
        let wanted_bytes = MAX_STAGING_BYTES.min(value_range(data, &rows).len() * entry_bytes);
        let max_entries = affordable_bytes(gpu, wanted_bytes)? / entry_bytes;

        let mut start = rows.start;
        while start < rows.end {
            // As many rows as fit, and at least one.
            let entry_limit = data.value_range(start).start + max_entries;
            let end = (start + 1..rows.end).find(|&row| data.value_range(row).end > entry_limit).unwrap_or(rows.end);
            let uploaded = staging.upload(gpu, data, start..end, start - rows.start)?;
            // SAFETY: the buffers were sized for these rows, whose columns the engine has checked.
            unsafe { self.convert(gpu, uploaded) }?;
            start = end;
        }
        Ok(())
    }

    /// Replaces the contents by rows that are on the device already. The format must be a dense one.
    pub fn load_packed(&mut self, gpu: &Gpu, packed: PackedQueries) -> Result<()> {
        assert!(self.precision == packed.precision && self.format != Format::Sliced);
        self.rows = packed.rows;
        self.pitch = self.format.pitch(packed.columns);
        self.mean_row_length = packed.columns;
        // SAFETY: the packed rows outlast the sums, which the caller waits for. The buffers are sized for them.
        unsafe {
            self.norms.copy_from(gpu, packed.norms, packed.rows)?;
            if !self.format.is_tensor() {
                return self.values.copy_from(gpu, packed.values, packed.rows * packed.row_bytes());
            }
            self.scales.resize(gpu, packed.rows)?;
            self.values.zeroed(gpu, packed.rows * self.pitch * CHUNK_BYTES as usize)?;
            let input = UploadedRows {
                values: packed.values.cast(),
                dense_width: packed.columns as u64,
                count: packed.rows as u32,
                ..UploadedRows::zeroed()
            };
            self.convert(gpu, input)
        }
    }

    /// Sizes the buffers for `rows`. The values are zeros, since the conversion writes only those that the host stores.
    fn allocate_zeroed(
        &mut self,
        gpu: &Gpu,
        staging: &mut Staging,
        data: &PackedRows,
        rows: &Range<usize>,
    ) -> Result<()> {
        if self.format == Format::Sliced {
            let entries = staging.find_slice_starts(data, rows)?;
            self.slice_starts.upload(gpu, &staging.slice_starts)?;
            self.lengths.resize(gpu, rows.len())?;
            self.columns.zeroed(gpu, entries)?;
            self.values.zeroed(gpu, entries * data.value_bytes())?;
        } else {
            if self.format.is_tensor() {
                self.scales.resize(gpu, rows.len())?;
            }
            self.values.zeroed(gpu, memory::area(rows.len(), self.format.row_bytes(data))?)?;
        }
        Ok(())
    }

    /// Queues converting `input` to this matrix's format.
    ///
    /// # Safety
    /// The buffers must have room for its rows and columns.
    unsafe fn convert(&self, gpu: &Gpu, input: UploadedRows) -> Result<()> {
        let shape = Launch::covering(input.count as usize * WARP as usize, PACK_THREADS);
        let output = self.view();
        let precision = self.precision;
        // SAFETY: the caller's promise.
        unsafe {
            match self.format {
                Format::Dense | Format::Precomputed => {
                    pack::PACK_DENSE.launch(gpu, shape, &PackDenseArguments { input, output, precision })
                }
                Format::Sliced => {
                    pack::PACK_SLICED.launch(gpu, shape, &PackSlicedArguments { input, output, precision })
                }
                Format::Tensor(halves) => {
                    pack::PACK_TENSOR.launch(gpu, shape, &PackTensorArguments { input, output, halves })
                }
            }
        }
    }
}

/// Holds uploaded rows until they are converted.
#[derive(Default)]
pub(super) struct Staging {
    values: Scratch<u8>,
    columns: Scratch<u32>,
    offsets: Scratch<u64>,
    slice_starts: Vec<u64>,
}

impl Staging {
    /// Uploads `rows` of `data`, which are to become those from `first_row` on of the device's matrix.
    fn upload(&mut self, gpu: &Gpu, data: &PackedRows, rows: Range<usize>, first_row: usize) -> Result<UploadedRows> {
        let entries = value_range(data, &rows);
        let mut uploaded = UploadedRows {
            values: self.values.upload(gpu, data.bytes_of(entries.clone()))?.pointer().cast(),
            columns: DevicePointer::NULL,
            offsets: DevicePointer::NULL,
            dense_width: data.columns as u64,
            first_row: first_row as u32,
            count: rows.len() as u32,
        };
        if let Storage::Sparse { offsets, indices } = &data.storage {
            uploaded.columns = self.columns.upload(gpu, &indices[entries])?.pointer();
            uploaded.offsets = self.offsets.upload(gpu, &offsets[rows.start..=rows.end])?.pointer();
        }
        Ok(uploaded)
    }

    /// Fills `slice_starts` for `rows` in sliced ERTILP. Returns the number of entries in all slices, with padding.
    fn find_slice_starts(&mut self, data: &PackedRows, rows: &Range<usize>) -> Result<usize> {
        /// The number of a row's entries that its threads load at a time.
        const ENTRIES_PER_STEP: usize = (ROW_THREADS * ROW_LOADS) as usize;
        let slice_rows = SLICE_ROWS as usize;
        self.slice_starts.clear();
        memory::reserve(&mut self.slice_starts, rows.len().div_ceil(slice_rows))?;

        let mut entries = 0;
        for first_row in rows.clone().step_by(slice_rows) {
            let slice = first_row..rows.end.min(first_row + slice_rows);
            let longest_row = slice.map(|row| data.value_range(row).len()).max().unwrap_or(0);
            self.slice_starts.push(entries as u64);
            entries += longest_row.next_multiple_of(ENTRIES_PER_STEP) * slice_rows;
        }
        Ok(entries)
    }
}

/// Kernels do not check the rows that they are given.
pub(super) fn assert_rows_exist(rows: &[u32], matrix_rows: usize) {
    assert!(rows.iter().max().is_none_or(|&row| (row as usize) < matrix_rows), "a row outside the matrix");
}

fn precision_of(data: &PackedRows) -> Precision {
    if data.is_f64() { Precision::F64 } else { Precision::F32 }
}

/// Where the values of `rows` lie. The range must not be empty.
fn value_range(data: &PackedRows, rows: &Range<usize>) -> Range<usize> {
    data.value_range(rows.start).start..data.value_range(rows.end - 1).end
}
