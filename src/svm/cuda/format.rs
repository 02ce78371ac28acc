//! How a matrix lies on the device, which decides the kernel that multiplies it. See `kernels/svm/matrix.cuh`.

use super::{
    budget::MAX_UNCHECKED_BYTES,
    kernels::{CHUNK_BYTES, Halves},
};
use crate::{
    Result,
    runtime::Gpu,
    svm::{
        kernel::KernelKind,
        packing::{PackedRows, Storage},
    },
};

/// The oldest architecture that `tensor_products` runs on.
const MIN_TENSOR_ARCHITECTURE: u32 = 80;
/// The size of an `f16`.
const HALF_BYTES: usize = 2;

// The number of dense columns that take about as long to multiply as one sparse entry.
const TENSOR_COLUMNS_PER_ENTRY: f64 = 40.0;
const DENSE_COLUMNS_PER_ENTRY: f64 = 10.0;
const CHI_SQUARE_COLUMNS_PER_ENTRY: f64 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    /// Dense rows for the tensor cores, with one or two `f16` for each value.
    Tensor(Halves),
    Dense,
    /// Sparse rows in sliced ERTILP.
    Sliced,
    /// Dense rows that hold the kernel values themselves.
    Precomputed,
}

impl Format {
    /// The fastest format for `data` that fits in half of the available memory, or else the one closest to its storage.
    pub fn choose(gpu: &Gpu, data: &PackedRows, kind: KernelKind, halves: Halves) -> Result<Self> {
        if kind == KernelKind::Precomputed {
            return Ok(Self::Precomputed);
        }

        let is_sparse = matches!(data.storage, Storage::Sparse { .. });
        // No dense format takes more than this, and a small matrix need not ask for the free memory.
        let dense_bytes = data.rows.saturating_mul(data.columns * size_of::<f64>() + CHUNK_BYTES as usize);
        let max_bytes = if dense_bytes <= MAX_UNCHECKED_BYTES { dense_bytes } else { gpu.available_bytes()? / 2 };
        let pays = |format: Self, columns_per_entry: f64| {
            let dense_enough = !is_sparse || data.columns as f64 <= columns_per_entry * data.mean_row_length().max(1.0);
            let fits = format.row_bytes(data).saturating_mul(data.rows) <= max_bytes;
            dense_enough && fits
        };

        let tensor_cores_apply =
            !data.is_f64() && !kind.is_chi_square() && gpu.architecture() >= MIN_TENSOR_ARCHITECTURE;
        if tensor_cores_apply && data.columns > 0 && pays(Self::Tensor(halves), TENSOR_COLUMNS_PER_ENTRY) {
            return Ok(Self::Tensor(halves));
        }

        let columns_per_entry =
            if kind.is_chi_square() { CHI_SQUARE_COLUMNS_PER_ENTRY } else { DENSE_COLUMNS_PER_ENTRY };
        if !is_sparse || pays(Self::Dense, columns_per_entry) {
            return Ok(Self::Dense);
        }
        Ok(Self::Sliced)
    }

    pub fn is_tensor(self) -> bool {
        matches!(self, Self::Tensor(_))
    }

    /// The length of a row of so many `columns`: in chunks for the tensor cores, and otherwise in columns.
    pub fn pitch(self, columns: usize) -> usize {
        match self {
            Self::Tensor(halves) => {
                let column_bytes = if halves == Halves::ONE { HALF_BYTES } else { 2 * HALF_BYTES };
                columns.div_ceil(CHUNK_BYTES as usize / column_bytes)
            }
            Self::Dense | Self::Sliced | Self::Precomputed => columns,
        }
    }

    /// The size of a row of `data`. For sliced rows it is the mean size, without padding.
    pub fn row_bytes(self, data: &PackedRows) -> usize {
        match self {
            Self::Tensor(_) => self.pitch(data.columns) * CHUNK_BYTES as usize,
            Self::Dense | Self::Precomputed => data.columns * data.value_bytes(),
            Self::Sliced => data.mean_row_length().ceil() as usize * sparse_entry_bytes(data),
        }
    }
}

/// The size of a value with its column.
pub(super) fn sparse_entry_bytes(data: &PackedRows) -> usize {
    data.value_bytes() + size_of::<u32>()
}
