//! Cuts batches of any size into blocks whose bounds depend only on their place in the stream.

use super::{block::Block, pending::PendingRows, pipeline::Pipeline};
use crate::{
    Result, Run,
    cluster::{
        backend::SummaryBackend, cell::expect_memory, progress::Tracked, rows::Dataset, validation::check_weights,
    },
    error::ensure,
    runtime::Polled,
};

/// What takes the blocks: the summary, or a pass of Lloyd's iteration.
pub(super) trait Sink: Sized {
    /// The rows taken so far.
    fn rows(&self) -> u64;

    /// The rows in the block that starts at `first_row`.
    fn block_rows(&self, first_row: u64) -> usize;

    /// About the work of taking `rows` more rows.
    fn work(&self, rows: usize) -> f64;

    /// About the maximum number of cells that it has while it takes a block.
    fn peak_cells(&self) -> usize;

    fn duplicate(&self, workers: Polled) -> Result<Self>;

    /// Takes a block that the back end has loaded. If the back end fails, the call can be made again.
    fn add_block(&mut self, backend: &mut dyn SummaryBackend, block: Block<'_>, tracked: Tracked<'_>) -> Result<()>;
}

/// A sink, and the rows that do not yet fill its next block.
pub(super) struct Feed<S> {
    pub sink: S,
    pending: PendingRows,
}

impl<S: Sink> Feed<S> {
    pub fn new(sink: S, dim: usize) -> Self {
        Self { sink, pending: PendingRows::new(dim) }
    }

    /// All the rows pushed.
    pub fn rows(&self) -> u64 {
        self.sink.rows() + self.pending.len() as u64
    }

    pub fn pending(&self) -> Block<'_> {
        self.pending.as_block(self.sink.rows())
    }

    /// Takes the whole batch, or none of it.
    pub fn push(&mut self, pipeline: &mut Pipeline, batch: Dataset<'_>, run: &Run<'_>) -> Result<()> {
        let dim = self.pending.dim();
        let batch_dim = batch.rows.dim();
        ensure!(batch_dim == dim, InvalidArgument, "the rows have {batch_dim} columns, but the stream has {dim}");
        if let Some(weights) = batch.weights {
            check_weights(weights, batch.len())?;
        }
        let batch = Dataset { rows: batch.rows.after(self.rows()), ..batch };
        if let Some(rows) = batch.rows.card() {
            pipeline.expect_rows_on(rows.gpu_index())?;
        }
        pipeline.record_placement();

        let pending_before = self.pending.len();
        let block_rows = self.sink.block_rows(self.sink.rows());
        if pending_before + batch.len() < block_rows {
            self.pending.reserve(pending_before + batch.len(), block_rows, batch)?;
            return self.pending.append(batch, Polled::never(pipeline.workers));
        }

        self.push_blocks(pipeline, batch, run).inspect_err(|_| self.pending.truncate(pending_before))
    }

    /// Takes a batch that completes at least one block. After an error, the caller must undo the pending rows.
    fn push_blocks(&mut self, pipeline: &mut Pipeline, batch: Dataset<'_>, run: &Run<'_>) -> Result<()> {
        let workers = Polled::never(pipeline.workers);
        let batch_start = self.rows();

        // The head of the batch completes the pending block.
        let mut used = 0;
        if !self.pending.is_empty() {
            let block_rows = self.sink.block_rows(self.sink.rows());
            used = block_rows - self.pending.len();
            self.pending.reserve(block_rows, block_rows, batch)?;
            self.pending.append(batch.slice(0, used), workers)?;
        }

        // Whole blocks are read where they are.
        let mut blocks = Vec::new();
        let mut block_rows = self.sink.block_rows(batch_start + used as u64);
        while used + block_rows <= batch.len() {
            blocks.push(batch.slice(used, block_rows));
            used += block_rows;
            block_rows = self.sink.block_rows(batch_start + used as u64);
        }

        // The tail will be pending. It gets its room and is checked first, so that nothing fails after the change.
        let tail = batch.slice(used, batch.len() - used);
        self.pending.reserve(tail.len(), block_rows, batch)?;
        if !self.pending.is_empty() {
            blocks.insert(0, self.pending_rows());
        }

        let sink = self.sink_after(pipeline, &blocks, run)?;
        tail.rows.check(workers)?;
        run.report(1.0)?;

        self.sink = sink;
        self.pending.truncate(0);
        self.pending.append(tail, workers)
    }

    /// What the sink would be if the stream ended here.
    pub fn flushed(&self, pipeline: &mut Pipeline, run: &Run<'_>) -> Result<S> {
        let blocks: &[Dataset<'_>] = if self.pending.is_empty() { &[] } else { &[self.pending_rows()] };
        self.sink_after(pipeline, blocks, run)
    }

    fn pending_rows(&self) -> Dataset<'_> {
        let Block { rows, weights, .. } = self.pending();
        Dataset { rows, weights }
    }

    /// A copy of the sink that has taken `blocks`.
    fn sink_after(&self, pipeline: &mut Pipeline, blocks: &[Dataset<'_>], run: &Run<'_>) -> Result<S> {
        let dim = self.pending.dim();
        let mut sink = self.sink.duplicate(Polled::new(pipeline.workers, run))?;
        let work = sink.work(blocks.iter().map(|block| block.len()).sum());
        pipeline.for_each_block(blocks, sink.rows(), work, run, |backend, block, tracked| {
            expect_memory(sink.peak_cells(), dim)?;
            sink.add_block(backend, block, tracked)
        })?;
        Ok(sink)
    }
}
