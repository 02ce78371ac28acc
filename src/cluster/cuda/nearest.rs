//! The search for each row's nearest centres, by the screen that `cluster/screen.rs` explains. The kernels are in
//! `kernels/cluster/screen.cu` and `nearest.cu`.
//!
//! 1. `find_leaders` gets each row's two best scores, and `judge_leaders` labels the rows where they are far apart.
//! 2. For the other, doubtful rows, `mark_candidates` makes a bit mask, and `rank_candidates` compares those exactly.
//! 3. Rows that are crowded with candidates go to `scan_centres`, which compares them exactly with every centre.

use super::{
    WARP_SIZE, exact_cuts,
    kernels::{
        Comparison, FindLeadersArguments, JudgeLeadersArguments, LANES_PER_ROW, Leaders, MarkCandidatesArguments,
        MeasureDistancesArguments, NEAREST_THREADS, Queue, RankCandidatesArguments, Results, SCREEN_THREADS,
        SCREEN_TILE, STAGE_BYTES, STAGES, STAGES_ON_TURING, ScanCentresArguments, ScoreBounds, Selection, Vectors,
        nearest::{JUDGE_LEADERS, MEASURE_DISTANCES, RANK_CANDIDATES, SCAN_CENTRES},
        screen::{FIND_LEADERS, MARK_CANDIDATES},
    },
    rows::{DeviceRows, DeviceVectors, PackedVectors, RowOperands, is_screened, operand_stride},
    tiled_launch,
};
use crate::{
    Result,
    cluster::progress::Tracked,
    runtime::{
        Gpu,
        cuda::{Cuts, DevicePointer, Launch, Scratch},
    },
};

const TILE: usize = SCREEN_TILE as usize;
/// The relative rounding error of `f16`, and a little for the values that underflow.
const OPERAND_ERROR: f32 = 1.001 / 2048.0;
/// The rows of a batch share their working memory, and a cancel waits for them.
const MAX_BATCH_ROWS: usize = 1 << 21;
const MAX_BATCH_WORK: usize = 1 << 42;
/// The room for masks. Doubtful rows take turns if theirs are larger together.
const MASK_BYTES_PER_ROW: usize = 64;
/// A row's slices run side by side. With this many, the rows of all running blocks fit in the L2 cache.
const DIMS_PER_SLICE: usize = 192;

/// Which rows to search for, and where the results go.
#[derive(Clone, Copy)]
pub(super) struct Query<'a> {
    pub rows: &'a DeviceRows,
    pub selection: Selection,
    pub centres: DeviceVectors,
    pub wanted: usize,
    pub results: Results,
}

impl Selection {
    /// The first `count` entries of `list`, or the first rows if that is null.
    pub(super) fn of(list: DevicePointer<u32>, count: usize) -> Self {
        Self { list, first: 0, count: count as u32 }
    }

    fn part(self, range: std::ops::Range<usize>) -> Self {
        Self { first: self.first + range.start as u32, count: range.len() as u32, ..self }
    }
}

impl Query<'_> {
    fn len(self) -> usize {
        self.selection.count as usize
    }

    fn part(self, range: std::ops::Range<usize>) -> Self {
        let Results { labels, distances } = self.results;
        let offset = range.start * self.wanted;
        let distances = if distances == DevicePointer::NULL { distances } else { distances.add(offset) };
        Self {
            selection: self.selection.part(range),
            results: Results { labels: labels.add(offset), distances },
            ..self
        }
    }

    fn vectors(self) -> Vectors {
        let DeviceVectors { values, len, dim } = self.centres;
        Vectors { points: self.rows.vectors().values, centres: values, centre_count: len as u32, dim: dim as u32 }
    }

    fn centre_tiles(self) -> usize {
        self.centres.len.div_ceil(TILE)
    }
}

/// The arrays of a batch of rows.
#[derive(Clone, Copy)]
struct Queues {
    doubtful: Queue,
    crowded: Queue,
    /// Counts the crowded rows, also those that are not queued.
    crowded_rows: DevicePointer<u32>,
}

/// The working memory of a search.
#[derive(Default)]
pub(super) struct Search {
    centres: PackedVectors,
    leaders: Scratch<Leaders>,
    /// The length of the doubtful queue comes first.
    counters: Scratch<u32>,
    queue_entries: Scratch<u32>,
    thresholds: Scratch<f32>,
    masks: Scratch<u32>,
}

impl Search {
    /// About the working memory for each row of a search.
    pub fn bytes_per_row(dim: usize, wanted: usize) -> usize {
        const QUEUE_BYTES: usize = 4 * size_of::<u32>() + size_of::<f32>();
        min_slices(dim, wanted) * leaders_per_slice(wanted) * size_of::<Leaders>() + QUEUE_BYTES + MASK_BYTES_PER_ROW
    }

    /// Takes the memory for searches of these sizes at once, since each allocation costs as much as a small search.
    pub fn reserve(&mut self, gpu: &Gpu, rows: usize, centre_count: usize, dim: usize) -> Result<()> {
        if is_screened(dim, 1) {
            let rows = rows.min(MAX_BATCH_ROWS);
            self.centres.reserve(gpu, centre_count, dim)?;
            self.leaders.resize(gpu, rows * min_slices(dim, 1))?;
            self.reset_queues(gpu, rows)?;
            self.reserve_masks(gpu, rows, centre_count.div_ceil(TILE))?;
        }
        Ok(())
    }

    /// Queues the search. Without packed rows it compares them all exactly, and then finds only one centre.
    pub fn run(&mut self, gpu: &Gpu, query: Query<'_>, tracked: Tracked<'_>) -> Result<()> {
        /// How many times faster a card screens than it compares exactly, at the least.
        const SCREEN_SPEED_UP: usize = 4;
        /// Ranking the candidates for one more wanted centre takes as long as screening about this many.
        const CENTRES_PER_WANTED: usize = 4096;

        let operands = query.rows.operands();
        if let Some(operands) = operands {
            self.centres.pack(gpu, query.centres, operands.origin)?;
        }

        let centre_equivalents = query.centre_tiles() * TILE + (query.wanted - 1) * CENTRES_PER_WANTED;
        let row_work = centre_equivalents * operand_stride(query.centres.dim);
        let batch_rows = (MAX_BATCH_WORK / row_work).next_multiple_of(TILE).clamp(TILE, MAX_BATCH_ROWS);
        gpu.launch_paced(query.len(), Cuts::new(row_work / SCREEN_SPEED_UP, TILE).at_most(batch_rows), |range| {
            if range.start > 0 {
                gpu.synchronize()?;
            }
            tracked.workers.poll()?;
            let batch = query.part(range);
            match operands {
                Some(operands) => self.screen(gpu, batch, operands)?,
                None => scan(gpu, batch, batch.selection, bytemuck::Zeroable::zeroed())?,
            }
            tracked.meter.add(batch.len(), query.centres.len, query.centres.dim);
            Ok(())
        })
    }

    fn screen(&mut self, gpu: &Gpu, query: Query<'_>, rows: RowOperands) -> Result<()> {
        let bounds = ScoreBounds::new(OPERAND_ERROR, query.centres.dim);
        let queues = self.reset_queues(gpu, query.len())?;
        let job = self.comparison(gpu, query, rows, query.selection, bounds);
        let slices = job.slices as usize * leaders_per_slice(query.wanted);
        let leaders = self.leaders.resize(gpu, query.len() * slices)?.pointer();
        let arguments = FindLeadersArguments { job, keeps_lanes_apart: u32::from(query.wanted > 1), leaders };
        // SAFETY: the rows and centres are packed, and there are leaders for each row in each slice.
        unsafe { FIND_LEADERS.launch(gpu, screen_launch(gpu, &job), &arguments) }?;

        let arguments = JudgeLeadersArguments {
            leaders,
            slices: slices as u32,
            selection: query.selection,
            row_scales: job.rows.scales,
            centre_scales: job.centres.scales,
            bounds,
            wanted: query.wanted as u32,
            labels: query.results.labels,
            doubtful: queues.doubtful,
            thresholds: self.thresholds.pointer(),
        };
        let row_threads = Launch::covering(query.len(), NEAREST_THREADS as usize);
        // SAFETY: the results, the queue and the thresholds have room for every row.
        unsafe { JUDGE_LEADERS.launch(gpu, row_threads, &arguments) }?;

        let mut doubtful_count = 0;
        self.counters.read(gpu, std::slice::from_mut(&mut doubtful_count))?;
        let doubtful_count = doubtful_count as usize;
        self.rank_doubtful(gpu, query, rows, bounds, queues, doubtful_count)?;
        if query.wanted > 1 {
            return Ok(());
        }

        // Only the card knows how many rows are crowded.
        scan(gpu, query, Selection::of(queues.crowded.rows, doubtful_count), queues.crowded)?;
        if query.results.distances == DevicePointer::NULL {
            return Ok(());
        }
        let arguments =
            MeasureDistancesArguments { vectors: query.vectors(), selection: query.selection, results: query.results };
        // SAFETY: every row now has the label of a centre, and room for its distance.
        unsafe { MEASURE_DISTANCES.launch(gpu, row_threads, &arguments) }
    }

    /// Marks and ranks the candidates of the first `count` doubtful rows.
    fn rank_doubtful(
        &mut self,
        gpu: &Gpu,
        query: Query<'_>,
        rows: RowOperands,
        bounds: ScoreBounds,
        queues: Queues,
        count: usize,
    ) -> Result<()> {
        let words_per_mask = query.centre_tiles() * LANES_PER_ROW as usize;
        let turn_rows = self.reserve_masks(gpu, query.len(), query.centre_tiles())?;
        let masks = self.masks.pointer();
        gpu.launch_in_parts(count, turn_rows, |range| {
            let first = range.start;
            let selection = Selection::of(queues.doubtful.rows, count).part(range);
            let job = self.comparison(gpu, query, rows, selection, bounds);
            let arguments = MarkCandidatesArguments { job, thresholds: self.thresholds.pointer().add(first), masks };
            // SAFETY: the queue lists packed rows, and there is room for the masks of one turn.
            unsafe { MARK_CANDIDATES.launch(gpu, screen_launch(gpu, &job), &arguments) }?;

            let arguments = RankCandidatesArguments {
                vectors: query.vectors(),
                rows: queues.doubtful.rows.add(first),
                positions: queues.doubtful.positions.add(first),
                count: selection.count,
                masks,
                words_per_mask: words_per_mask as u32,
                wanted: query.wanted as u32,
                results: query.results,
                crowded_rows: queues.crowded_rows,
                crowded: queues.crowded,
            };
            let shape = Launch::covering(selection.count as usize * WARP_SIZE, NEAREST_THREADS as usize);
            // SAFETY: as above, and the results and the crowded queue have room for every row.
            unsafe { RANK_CANDIDATES.launch(gpu, shape, &arguments) }
        })
    }

    /// Empty queues, with room for `rows`.
    fn reset_queues(&mut self, gpu: &Gpu, rows: usize) -> Result<Queues> {
        self.thresholds.resize(gpu, rows)?;
        let entries = self.queue_entries.resize(gpu, 4 * rows)?.pointer();
        let counters = self.counters.zeroed(gpu, 3)?.pointer();
        let queue = |index: usize| Queue {
            length: counters.add(index),
            rows: entries.add(2 * index * rows),
            positions: entries.add((2 * index + 1) * rows),
        };
        Ok(Queues { doubtful: queue(0), crowded: queue(1), crowded_rows: counters.add(2) })
    }

    /// Makes room for the masks of some of `rows`, and returns for how many.
    fn reserve_masks(&mut self, gpu: &Gpu, rows: usize, centre_tiles: usize) -> Result<usize> {
        let words_per_mask = centre_tiles * LANES_PER_ROW as usize;
        let words = (rows * MASK_BYTES_PER_ROW / size_of::<u32>()).max(TILE * words_per_mask);
        Ok(self.masks.resize(gpu, words.min(rows * words_per_mask))?.len() / words_per_mask)
    }

    fn comparison(
        &self,
        gpu: &Gpu,
        query: Query<'_>,
        rows: RowOperands,
        selection: Selection,
        bounds: ScoreBounds,
    ) -> Comparison {
        /// Enough for the last blocks not to leave the card idle for long.
        const MIN_BLOCKS_PER_MULTIPROCESSOR: usize = 8;

        let min_blocks = MIN_BLOCKS_PER_MULTIPROCESSOR * gpu.info().multiprocessors as usize;
        let slices_to_fill_card = min_blocks / (selection.count as usize).div_ceil(TILE);
        let slices = min_slices(query.centres.dim, query.wanted).max(slices_to_fill_card).min(query.centre_tiles());
        Comparison {
            rows: rows.operands,
            selection,
            centres: self.centres.operands(),
            centre_count: query.centres.len as u32,
            stride: operand_stride(query.centres.dim) as u32,
            slices: slices as u32,
            norm_share: bounds.norm_share(),
        }
    }
}

/// The pairs of leaders that a row gets from each slice.
fn leaders_per_slice(wanted: usize) -> usize {
    if wanted > 1 { LANES_PER_ROW as usize } else { 1 }
}

fn min_slices(dim: usize, wanted: usize) -> usize {
    const MAX_SLICES_FOR_CACHE: usize = 16;
    dim.div_ceil(DIMS_PER_SLICE).min(MAX_SLICES_FOR_CACHE).max(wanted.div_ceil(2 * leaders_per_slice(wanted)))
}

fn screen_launch(gpu: &Gpu, job: &Comparison) -> Launch {
    let stages = if gpu.architecture() >= 80 { STAGES } else { STAGES_ON_TURING };
    let blocks = (job.selection.count as usize).div_ceil(TILE) * job.slices as usize;
    Launch::new(blocks, SCREEN_THREADS as usize).shared((stages * STAGE_BYTES) as usize)
}

/// Queues the exact comparison of `selection` with every centre. `queue` is zero unless the selection is its rows.
fn scan(gpu: &Gpu, query: Query<'_>, selection: Selection, queue: Queue) -> Result<()> {
    gpu.launch_paced(selection.count as usize, exact_cuts(query.centres.len * query.centres.dim), |range| {
        let is_queued = queue.length != DevicePointer::NULL;
        let results = if is_queued { query.results } else { query.part(range.clone()).results };
        let shape = tiled_launch(range.len(), 1);
        let arguments =
            ScanCentresArguments { vectors: query.vectors(), selection: selection.part(range), queue, results };
        // SAFETY: the selection names loaded rows, whose results have room.
        unsafe { SCAN_CENTRES.launch(gpu, shape, &arguments) }
    })
}
