//! The GPU back end. `kernels/nqueens/count.cu` has the kernels.
//!
//! For each piece, `fill_tables` lists the placements of the quarters, and `count_units` counts the units. `layout.rs`
//! says where the tables and the blocks' lists lie in the one buffer that they share.

mod kernels;
mod layout;

use std::time::Instant;

use bytemuck::Zeroable;

use self::{
    kernels::{
        CountUnitsArguments, Counters, FillTablesArguments, MAX_COUNT_THREADS, QuarterTables, RESIDENT_COUNT_THREADS,
        WARP, Work,
        count::{COUNT_UNITS, FILL_TABLES},
    },
    layout::{ListLayout, TableLayout, conflict_table_bytes},
};
use super::{
    backend::{Backend, MAX_BATCH_PIECES},
    board::Board,
    halves::{Halves, QUARTERS},
    plan::Piece,
};
use crate::{
    Result,
    runtime::{
        Gpu,
        cuda::{Buffer, DevicePointer, Launch, Scratch, next_launch_size},
    },
};

/// A batch is this large unless that takes too long. With less than the minimum, blocks would be idle.
const MAX_BATCH_COST_PER_MULTIPROCESSOR: f64 = 1024.0;
const MIN_BATCH_COST_PER_MULTIPROCESSOR: f64 = 16.0;
const FILL_THREADS: usize = 256;
const MIN_COUNT_THREADS: usize = 256;
/// The blocks of `count_units` have an even number of warps.
const COUNT_THREADS_STEP: usize = 2 * WARP as usize;

pub(super) struct CudaBackend {
    gpu: Gpu,
    /// One for each piece of a batch.
    counters: Buffer<Counters>,
    /// The quarter tables, and then each block's lists.
    memory: Scratch<u64>,
    /// The subproblem whose tables are in `memory`.
    tabled_board: Option<Board>,
    batch_cost_per_multiprocessor: f64,
}

impl CudaBackend {
    pub fn new(gpu: Gpu) -> Result<Self> {
        FILL_TABLES.load(&gpu)?;
        COUNT_UNITS.load(&gpu)?;
        Ok(Self {
            counters: gpu.allocate(MAX_BATCH_PIECES)?,
            memory: Scratch::default(),
            tabled_board: None,
            batch_cost_per_multiprocessor: MAX_BATCH_COST_PER_MULTIPROCESSOR,
            gpu,
        })
    }

    /// Queues the kernels that add the solutions of `piece` to `counters`.
    fn launch_piece(&mut self, piece: &Piece, counters: DevicePointer<Counters>) -> Result<()> {
        let halves = Halves::new(&piece.board, piece.cut);
        let shared_bytes = conflict_table_bytes(halves.shared_bits);
        let threads = self.choose_block_size(shared_bytes)?;
        let resident_blocks = COUNT_UNITS.resident_blocks(&self.gpu, threads, shared_bytes)?;

        let table_layout = TableLayout::new(&halves);
        let table_words = table_layout.words();
        let smallest_lists = ListLayout::smallest(&halves);
        let ideal_lists = ListLayout::ideal(&halves, resident_blocks.min(piece.unit_count as usize));
        self.reserve(table_words + smallest_lists.words(), table_words + ideal_lists.words())?;
        let lists = ideal_lists.shrink_to(self.memory.capacity() - table_words, smallest_lists);

        let tables = table_layout.at(self.memory.pointer());
        if self.tabled_board != Some(piece.board) {
            self.tabled_board = Some(piece.board);
            // SAFETY: the tables are laid out for these halves, and lie within the memory.
            unsafe { self.fill_tables(&halves, tables) }?;
        }

        let work = Work {
            lists: self.memory.pointer().add(table_words),
            counters,
            list_capacity: lists.capacity as u32,
            first_unit: piece.first_unit,
            unit_stride: piece.unit_stride,
            unit_count: piece.unit_count,
        };
        let arguments = CountUnitsArguments { halves: (&halves).into(), tables, work };
        // SAFETY: the memory holds the tables and each block's lists, which have room for any one split.
        unsafe { COUNT_UNITS.launch(&self.gpu, Launch::new(lists.blocks, threads).shared(shared_bytes), &arguments) }
    }

    /// Small blocks wait less at their barriers, but each needs a conflict table. So this takes as many blocks as the
    /// shared memory allows, and divides the threads of a multiprocessor between them.
    fn choose_block_size(&self, shared_bytes: usize) -> Result<usize> {
        let resident_blocks = COUNT_UNITS.resident_blocks(&self.gpu, MIN_COUNT_THREADS, shared_bytes)?;
        let blocks_per_multiprocessor = (resident_blocks / self.gpu.info().multiprocessors as usize).max(1);
        let threads = RESIDENT_COUNT_THREADS as usize / blocks_per_multiprocessor;
        let rounded_down = threads / COUNT_THREADS_STEP * COUNT_THREADS_STEP;
        Ok(rounded_down.clamp(MIN_COUNT_THREADS, MAX_COUNT_THREADS as usize))
    }

    /// Makes the memory at least `needed_words` long. It grows towards `wanted_words`, but takes no more than half of
    /// the card's free memory for that.
    fn reserve(&mut self, needed_words: usize, wanted_words: usize) -> Result<()> {
        let held_words = self.memory.capacity();
        if held_words >= wanted_words {
            return Ok(());
        }
        let free_words = self.gpu.available_bytes()? / size_of::<u64>();
        let new_words = (held_words + free_words / 2).min(wanted_words).max(needed_words);

        // Growing waits for the queued kernels and loses the tables, so it must be needed or double the memory.
        if held_words < needed_words || held_words < new_words / 2 {
            self.tabled_board = None;
            self.memory.resize(&self.gpu, new_words)?;
        }
        Ok(())
    }

    /// # Safety
    /// `tables` has room for the lists of `halves`.
    unsafe fn fill_tables(&self, halves: &Halves, tables: QuarterTables) -> Result<()> {
        let arguments = FillTablesArguments {
            squares: kernels::Squares {
                keys: halves.keys,
                allowed: halves.allowed,
                board_row: halves.board_row,
                board_column: halves.board_column,
            },
            dimensions: kernels::Dimensions { columns: halves.columns, quarter_rows: halves.quarter_rows },
            tables,
        };
        // A warp for each subset, and a row of blocks for each quarter.
        let max_subsets = (0..QUARTERS).map(|quarter| halves.quarter_subsets(quarter)).max().unwrap_or(0);
        let warps_per_block = FILL_THREADS / WARP as usize;
        let shape = Launch::tiled([max_subsets.div_ceil(warps_per_block), QUARTERS], FILL_THREADS);
        // SAFETY: the caller's promise.
        unsafe { FILL_TABLES.launch(&self.gpu, shape, &arguments) }
    }
}

impl Backend for CudaBackend {
    fn batch_cost(&self) -> f64 {
        self.batch_cost_per_multiprocessor * f64::from(self.gpu.info().multiprocessors)
    }

    fn count(&mut self, pieces: &[Piece], host_work: &mut dyn FnMut()) -> Result<Vec<u64>> {
        let clock = Instant::now();
        self.gpu.fill_bytes(&self.counters, 0, pieces.len(), 0)?;
        for (index, piece) in pieces.iter().enumerate() {
            self.launch_piece(piece, self.counters.pointer_at(index))?;
        }
        self.gpu.flush()?;
        host_work();

        let mut counters = vec![Counters::zeroed(); pieces.len()];
        self.gpu.read(&self.counters, 0, &mut counters)?;
        self.batch_cost_per_multiprocessor = next_launch_size(self.batch_cost_per_multiprocessor, clock.elapsed())
            .clamp(MIN_BATCH_COST_PER_MULTIPROCESSOR, MAX_BATCH_COST_PER_MULTIPROCESSOR);
        Ok(counters.iter().map(|counters| counters.solutions).collect())
    }
}

impl From<&Halves> for kernels::Halves {
    fn from(halves: &Halves) -> Self {
        Self {
            columns: halves.columns,
            shared_bits: halves.shared_bits,
            quarter_rows: halves.quarter_rows,
            open_columns: halves.open_columns,
            diagonal_columns: halves.diagonal_columns,
        }
    }
}
