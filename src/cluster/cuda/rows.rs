//! Rows on a GPU, with their operands for the screen. The kernels are in `kernels/cluster/pack.cu`.

use super::{
    WARP_SIZE,
    kernels::{
        FindOriginArguments, Operands, PACK_THREADS, PackOperandsArguments, SCREEN_TILE, Scale,
        pack::{FIND_ORIGIN, PACK_OPERANDS},
    },
};
use crate::{
    Result,
    cluster::rows::{MagnitudeBound, Rows},
    runtime::{
        Gpu, Polled,
        cuda::{DevicePointer, Launch, Scratch},
        memory,
    },
};

/// With no more dimensions than this, exact distances take less time than the screen.
const MAX_UNSCREENED_DIM: usize = 4;

/// Whether a search for the `wanted` nearest centres uses the screen.
pub(super) fn is_screened(dim: usize, wanted: usize) -> bool {
    wanted > 1 || dim > MAX_UNSCREENED_DIM
}

/// The `f16` values of a vector, which fill whole sectors of 32 bytes.
pub(super) fn operand_stride(dim: usize) -> usize {
    dim.next_multiple_of(16)
}

/// Vectors in `f32`.
#[derive(Clone, Copy, Default)]
pub(super) struct DeviceVectors {
    pub values: DevicePointer<f32>,
    pub len: usize,
    pub dim: usize,
}

/// Vectors in `f16`.
#[derive(Default)]
pub(super) struct PackedVectors {
    halves: Scratch<u16>,
    scales: Scratch<Scale>,
}

impl PackedVectors {
    pub fn reserve(&mut self, gpu: &Gpu, len: usize, dim: usize) -> Result<()> {
        self.halves.resize(gpu, memory::area(len, operand_stride(dim))?)?;
        self.scales.resize(gpu, len.next_multiple_of(SCREEN_TILE as usize)).map(drop)
    }

    /// Queues the packing of `vectors` relative to `origin`.
    pub fn pack(&mut self, gpu: &Gpu, vectors: DeviceVectors, origin: DevicePointer<f32>) -> Result<()> {
        self.reserve(gpu, vectors.len, vectors.dim)?;
        let arguments = PackOperandsArguments {
            vectors: vectors.values,
            count: vectors.len as u32,
            padded_count: self.scales.len() as u32,
            dim: vectors.dim as u32,
            stride: operand_stride(vectors.dim) as u32,
            origin,
            packed: self.operands(),
        };
        let shape = Launch::covering(self.scales.len() * WARP_SIZE, PACK_THREADS as usize);
        // SAFETY: the arrays have just been sized for these vectors, and the origin has their dimension.
        unsafe { PACK_OPERANDS.launch(gpu, shape, &arguments) }
    }

    pub fn operands(&self) -> Operands {
        Operands { halves: self.halves.pointer(), scales: self.scales.pointer() }
    }
}

#[derive(Default)]
pub(super) struct DeviceRows {
    vectors: DeviceVectors,
    /// Holds them, unless they were on the card already and need no conversion.
    copy: Scratch<f32>,
    origin: Scratch<f32>,
    packed: PackedVectors,
    is_packed: bool,
}

/// The operands of packed rows, and the origin that they are relative to.
#[derive(Clone, Copy)]
pub(super) struct RowOperands {
    pub operands: Operands,
    pub origin: DevicePointer<f32>,
}

impl DeviceRows {
    /// The memory that a row takes when it is packed.
    pub fn bytes_per_row(dim: usize) -> usize {
        dim * size_of::<f32>() + operand_stride(dim) * size_of::<u16>() + size_of::<Scale>()
    }

    /// Where a caller has `rows`, if they can be worked on there.
    pub fn in_place(gpu: &Gpu, rows: Rows<'_>) -> Result<Option<DevicePointer<f32>>> {
        rows.card().map_or(Ok(None), |card| card.in_place(gpu, rows))
    }

    /// Converts, checks and uploads one or more `rows`. Returns a bound on their magnitudes.
    ///
    /// It keeps pointing at rows that are [in place](Self::in_place), so those must outlast the work on them.
    pub fn upload(&mut self, gpu: &Gpu, rows: Rows<'_>, workers: Polled) -> Result<f32> {
        let rows_at = |values| DeviceVectors { values, len: rows.len(), dim: rows.dim() };
        if let Some(values) = Self::in_place(gpu, rows)? {
            self.point_at(rows_at(values));
            return rows.check(workers);
        }

        let len = rows.len() * rows.dim();
        self.is_packed = false;
        let copy = self.copy.resize(gpu, len)?;
        self.vectors = rows_at(copy.pointer());
        if let Some(card) = rows.card() {
            gpu.synchronize()?;
            // SAFETY: the copy has just been sized, it is on the rows' card, and the work on it has ended.
            return unsafe { card.convert(rows, copy.pointer()) };
        }

        let bound = MagnitudeBound::default();
        let fill = |start: usize, target: &mut [f32]| {
            bound.raise(rows.write(start / rows.dim(), target)?);
            Ok(())
        };
        gpu.write_generated(copy, len, rows.dim(), &fill, workers)?;
        Ok(bound.get())
    }

    /// Takes checked `vectors` where they are. They must outlast the work on them.
    pub fn point_at(&mut self, vectors: DeviceVectors) {
        self.vectors = vectors;
        self.is_packed = false;
    }

    /// Queues the packing of the rows, if a search for the `wanted` nearest centres uses the screen.
    pub fn pack_for(&mut self, gpu: &Gpu, wanted: usize) -> Result<()> {
        let vectors = self.vectors;
        if !is_screened(vectors.dim, wanted) {
            return Ok(());
        }
        let origin = self.origin.resize(gpu, vectors.dim)?.pointer();
        let arguments =
            FindOriginArguments { points: vectors.values, rows: vectors.len as u32, dim: vectors.dim as u32, origin };
        let shape = Launch::covering(vectors.dim * WARP_SIZE, PACK_THREADS as usize);
        // SAFETY: there is at least one row, and the origin has their dimension.
        unsafe { FIND_ORIGIN.launch(gpu, shape, &arguments) }?;

        self.packed.pack(gpu, vectors, origin)?;
        self.is_packed = true;
        Ok(())
    }

    pub fn vectors(&self) -> DeviceVectors {
        self.vectors
    }

    pub fn operands(&self) -> Option<RowOperands> {
        self.is_packed.then(|| RowOperands { operands: self.packed.operands(), origin: self.origin.pointer() })
    }

    /// The rows of `dim` values that it can take without growing.
    pub fn capacity(&self, dim: usize) -> usize {
        self.copy.capacity() / dim
    }
}
