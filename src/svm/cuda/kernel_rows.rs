//! Whole rows of the kernel matrix on a GPU, in one launch and with no copy engine. See `kernels/svm/kernel_rows.cuh`.

use std::sync::Arc;

use bytemuck::Zeroable;

use super::{
    format::sparse_entry_bytes,
    kernels::{self, DenseRowArguments, KernelFunction, Query, RowRequest, kernel_rows32, kernel_rows64},
    pinned_rows::{Destination, PinnedRows},
};
use crate::{
    Result,
    runtime::{
        Gpu,
        cuda::{Buffer, CallerArray, CudaKernel, DevicePointer, Launch},
        memory,
    },
    svm::{
        backend::{Deliver, KernelRows, MAX_QUERIES, RowOrder},
        kernel::{Kernel, KernelKind},
        packing::{PackedRows, Storage},
    },
};

const WARP: usize = kernels::WARP as usize;
const VECTOR_BYTES: usize = kernels::VECTOR_BYTES as usize;
const MAX_BLOCK_THREADS: usize = kernels::MAX_ROW_BLOCK_THREADS as usize;
const MIN_BLOCK_THREADS: usize = 256;
/// The number of threads that a multiprocessor holds at once, at most.
const RESIDENT_THREADS: usize = 2048;

/// The size of the dense rows that are to stay in the card's cache from one call to the next.
const CACHED_BYTES: usize = 20 << 20;
/// A warp probes until its last lane is done, so a sparse query's hash table is kept nearly empty.
const TABLE_SLOTS_PER_ENTRY: usize = 8;
/// The shared memory that `write_tile` declares, in `f64`.
const STATIC_SHARED_BYTES: usize = MAX_BLOCK_THREADS * size_of::<f64>();

pub(super) struct CudaKernelRows {
    gpu: Gpu,
    kernel: KernelFunction,
    data: Arc<PackedRows>,
    values: Buffer<u8>,
    indices: Buffer<u32>,
    offsets: Buffer<u64>,
    norms: Buffer<f64>,
    order: Buffer<u32>,
    labels: Buffer<f32>,
    /// Whether `order` and `labels` are yet to be uploaded. Shrinking swaps many rows between two calls.
    order_is_stale: bool,
    /// The number of threads that share a row.
    team_size: usize,
    block_threads: usize,
    output: PinnedRows,
}

impl CudaKernelRows {
    pub fn new(gpu: &Gpu, data: Arc<PackedRows>, kernel: Kernel) -> Result<Self> {
        let (offsets, indices): (&[u64], &[u32]) = match &data.storage {
            Storage::Dense => (&[], &[]),
            Storage::Sparse { offsets, indices } => (offsets, indices),
        };
        let team_size = choose_team_size(gpu, &data, kernel.kind);
        let block_threads = choose_block_threads(gpu, data.rows, team_size);
        Ok(Self {
            gpu: gpu.clone(),
            kernel: KernelFunction::new(&kernel),
            values: upload_values(gpu, &data)?,
            indices: gpu.upload(indices)?,
            offsets: gpu.upload(offsets)?,
            norms: gpu.upload(&data.norms)?,
            order: gpu.allocate(data.rows)?,
            labels: gpu.allocate(data.rows)?,
            order_is_stale: true,
            team_size,
            block_threads,
            output: PinnedRows::new(gpu, data.rows, block_threads / team_size)?,
            data,
        })
    }

    fn query_at(&self, order: &RowOrder, position: usize) -> Query {
        let row = order.rows[position] as usize;
        let entries = self.data.value_range(row);
        let start = match self.data.storage {
            Storage::Dense => row * padded_row_bytes(&self.data) / self.data.value_bytes(),
            Storage::Sparse { .. } => entries.start,
        };
        Query {
            start: start as u64,
            length: entries.len() as u32,
            position: position as u32,
            norm: self.data.norms[row],
            label: order.labels[position],
            diagonal: order.diagonal[position],
        }
    }

    /// The size of the hash table that sparse `queries` use in turn: a power of two that fits in shared memory.
    fn table_slots(&self, queries: &[Query]) -> usize {
        if matches!(self.data.storage, Storage::Dense) {
            return 0;
        }
        let longest_query = queries.iter().map(|query| query.length as usize).max().unwrap_or(0);
        let wanted = (TABLE_SLOTS_PER_ENTRY * longest_query.max(1)).next_power_of_two();
        let fitting = (self.gpu.max_shared_bytes() - STATIC_SHARED_BYTES) / sparse_entry_bytes(&self.data);
        wanted.min(1 << fitting.ilog2())
    }

    fn cuda_kernel(&self, query_count: usize) -> &'static CudaKernel<DenseRowArguments> {
        let (in_f32, in_f64) = match self.data.storage {
            Storage::Dense if query_count == 1 => (&kernel_rows32::DENSE_ROW, &kernel_rows64::DENSE_ROW),
            Storage::Dense => (&kernel_rows32::DENSE_ROWS, &kernel_rows64::DENSE_ROWS),
            Storage::Sparse { .. } => (&kernel_rows32::SPARSE_ROWS, &kernel_rows64::SPARSE_ROWS),
        };
        if self.data.is_f64() { in_f64 } else { in_f32 }
    }

    /// Queues the first `length` products of the queries at `positions`.
    ///
    /// # Safety
    /// The destination has a row for each query, until the kernel has ended.
    unsafe fn launch(
        &mut self,
        order: &RowOrder,
        positions: &[usize],
        length: usize,
        destination: Destination,
    ) -> Result<()> {
        assert!(positions.len() <= MAX_QUERIES && length <= self.data.rows);
        if self.order_is_stale {
            self.gpu.write(&self.order, 0, &order.rows)?;
            self.gpu.write(&self.labels, 0, &order.labels)?;
            self.order_is_stale = false;
        }

        let mut queries = [Query::zeroed(); MAX_QUERIES];
        for (query, &position) in queries.iter_mut().zip(positions) {
            *query = self.query_at(order, position);
        }
        let table_slots = self.table_slots(&queries);
        let row_bytes = padded_row_bytes(&self.data);
        let tile_bytes = row_bytes * self.block_threads / self.team_size;

        let request = RowRequest {
            values: self.values.pointer().cast(),
            indices: self.indices.pointer(),
            offsets: self.offsets.pointer(),
            norms: self.norms.pointer(),
            order: self.order.pointer(),
            labels: self.labels.pointer(),
            out: destination.rows,
            receipts: destination.receipts,
            out_stride: destination.stride as u32,
            vectors_per_row: (row_bytes / VECTOR_BYTES) as u32,
            cached_tiles: (CACHED_BYTES / tile_bytes.max(1)) as u32,
            length: length as u32,
            team_size: self.team_size as u32,
            table_slots: table_slots as u32,
            query_count: positions.len() as u64,
            kernel: self.kernel,
            queries,
        };

        let table_bytes = table_slots * sparse_entry_bytes(&self.data);
        let shape = Launch::covering(length * self.team_size, self.block_threads).shared(table_bytes);
        // SAFETY: the request's buffers hold all rows, and wait for the stream before they are freed. The caller
        // vouches for the destination.
        unsafe { self.cuda_kernel(positions.len()).launch(&self.gpu, shape, &DenseRowArguments { request }) }
    }
}

impl KernelRows for CudaKernelRows {
    fn swap(&mut self, _: usize, _: usize) {
        self.order_is_stale = true;
    }

    fn compute(&mut self, order: &RowOrder, positions: &[usize], length: usize, deliver: Deliver) -> Result<()> {
        let destination = self.output.reserve(positions.len())?;
        // SAFETY: the rows have just been reserved, and wait for the stream before they are freed.
        unsafe { self.launch(order, positions, length, destination) }?;
        self.output.deliver(length, deliver)
    }

    fn compute_into(&mut self, order: &RowOrder, positions: &[usize], out: CallerArray<f32>) -> Result<()> {
        let length = self.data.rows;
        assert_eq!(out.len(), positions.len() * length);
        out.in_stream_order(&self.gpu.clone(), |rows| {
            let destination = Destination { rows, stride: length, receipts: DevicePointer::NULL };
            // SAFETY: the array has a row for each query, and the caller's stream waits for the kernel.
            unsafe { self.launch(order, positions, length, destination) }
        })
    }
}

/// The number of threads that share a row: enough that none has a long chain of loads to wait for.
fn choose_team_size(gpu: &Gpu, data: &PackedRows, kind: KernelKind) -> usize {
    /// For a row of mean length.
    const ENTRIES_PER_THREAD: usize = 8;
    /// For the longest row, which holds up its tile.
    const MAX_ENTRIES_PER_THREAD: usize = 512;
    if kind == KernelKind::Precomputed {
        return 1;
    }

    let longest_row = (0..data.rows).map(|row| data.value_range(row).len()).max().unwrap_or(0);
    let for_mean_row = (data.mean_row_length() as usize).div_ceil(ENTRIES_PER_THREAD);
    let wanted = for_mean_row.max(longest_row / MAX_ENTRIES_PER_THREAD);

    // Larger teams make short tiles, each with its wait for the bus. They are for rows too few to fill the card.
    let usual_limit = match data.storage {
        Storage::Dense => WARP / 2,
        Storage::Sparse { .. } => WARP,
    };
    let to_fill_the_card = RESIDENT_THREADS * gpu.info().multiprocessors as usize / data.rows;
    let limit = to_fill_the_card.clamp(usual_limit, MAX_BLOCK_THREADS);
    wanted.min(limit).next_power_of_two()
}

/// The largest block size, a power of two, that still gives each multiprocessor a block.
fn choose_block_threads(gpu: &Gpu, rows: usize, team_size: usize) -> usize {
    let threads_per_multiprocessor = rows * team_size / gpu.info().multiprocessors as usize;
    let threads = threads_per_multiprocessor.clamp(MIN_BLOCK_THREADS, MAX_BLOCK_THREADS);
    team_size.max(1 << threads.ilog2())
}

/// The size of a dense row on the device.
fn padded_row_bytes(data: &PackedRows) -> usize {
    (data.columns * data.value_bytes()).next_multiple_of(VECTOR_BYTES)
}

/// Uploads all values, and pads dense rows to whole vectors on the way.
fn upload_values(gpu: &Gpu, data: &PackedRows) -> Result<Buffer<u8>> {
    /// The size of the host buffer in which rows are padded.
    const PART_BYTES: usize = 16 << 20;
    let values = data.bytes_of(0..data.value_range(data.rows - 1).end);
    let row_bytes = data.columns * data.value_bytes();
    let padded_bytes = padded_row_bytes(data);
    if matches!(data.storage, Storage::Sparse { .. }) || padded_bytes == row_bytes {
        return gpu.upload(values);
    }

    let buffer = gpu.allocate(memory::area(data.rows, padded_bytes)?)?;
    let rows_per_part = (PART_BYTES / padded_bytes).clamp(1, data.rows);
    let mut padded = memory::zeroed::<u8>(rows_per_part * padded_bytes)?;
    for (index, part) in values.chunks(rows_per_part * row_bytes).enumerate() {
        for (padded_row, row) in padded.chunks_mut(padded_bytes).zip(part.chunks(row_bytes)) {
            padded_row[..row_bytes].copy_from_slice(row);
        }
        let part_rows = part.len() / row_bytes;
        gpu.write(&buffer, index * padded.len(), &padded[..part_rows * padded_bytes])?;
    }
    Ok(buffer)
}
