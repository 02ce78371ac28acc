//! Predicts batches and single rows, on the device that a run calls for.

use std::{
    cell::RefCell,
    ops::Range,
    sync::{Arc, Mutex},
};

use super::{
    method::Method,
    postprocess::{Outputs, label_winners, postprocess_batch, postprocess_row},
};
use crate::{
    ErrorKind, Placement, Result, Run,
    runtime::{Gpu, Polled, lock, memory},
    svm::{
        backend::{Answers, Predictor, Queries},
        caller_rows::CallerRows,
        cuda::QueryPacker,
        kernel::KernelKind,
        model::Model,
        packing::{FeatureLayout, PackedRows, PackedValues, Precision},
        rows::{Entry, Matrix, Row, in_row},
    },
};

/// Maximum memory for the packed rows and the sums of a batch.
const MAX_BATCH_BYTES: usize = 128 << 20;
/// Weights take so little time that a batch should stay in the processor's caches: this much for each core.
const WEIGHT_BATCH_BYTES_PER_CORE: usize = 1 << 20;
/// Progress is reported after each batch, so a batch should take about this long.
const BATCH_SECONDS: f64 = 0.1;
const MIN_BATCH_ROWS_PER_CORE: usize = 16;
/// A GPU predicts about as fast as this many cores.
const CORES_PER_GPU: usize = 500;

/// Estimates the time that a core needs to predict one row.
fn seconds_per_row(model: &Model) -> f64 {
    const SECONDS_PER_MULTIPLICATION: f64 = 5e-11;
    // These costs are in multiplications.
    const COST_PER_ROW: usize = 1000;
    const COST_PER_KERNEL_VALUE: usize = 20;
    const COST_PER_COEFFICIENT: usize = 4;
    const COST_PER_WEIGHT_VECTOR: usize = 100;

    let parts = model.parts();
    let cost_of_vectors = parts.vectors.values.len()
        + COST_PER_KERNEL_VALUE * parts.vectors.rows()
        + COST_PER_COEFFICIENT * parts.coefficients.len();
    let cost = match parts.kernel.kind {
        KernelKind::Linear => cost_of_vectors.min(COST_PER_WEIGHT_VECTOR * model.decision_count()),
        _ => cost_of_vectors,
    };
    SECONDS_PER_MULTIPLICATION * (cost + COST_PER_ROW) as f64
}

/// Whether `auto` is likely to predict this many rows on a GPU.
pub fn prediction_wants_gpu(model: &Model, rows: usize) -> bool {
    Run::new().repays_gpu(seconds_per_row(model) * rows as f64)
}

/// The memory that one-row prediction reuses on a thread.
#[derive(Default)]
struct RowScratch {
    entries: Vec<Entry>,
    /// One for each format of packed rows, so that alternating between models allocates nothing either.
    by_format: [FormatScratch; FeatureLayout::FORMATS],
    sums: Vec<f64>,
    postprocessing: Vec<f64>,
}

#[derive(Default)]
struct FormatScratch {
    query: PackedRows,
    kernel_row: PackedValues,
}

thread_local! {
    static ROW_SCRATCH: RefCell<RowScratch> = RefCell::default();
}

/// A model's copy on a GPU.
struct GpuCopy {
    gpu: Gpu,
    predictor: Arc<dyn Predictor>,
}

/// What computes the sums.
enum Backend {
    Cpu,
    Gpu(Arc<dyn Predictor>),
}

/// A model that is packed for prediction. Threads may share it.
pub struct Evaluator {
    model: Model,
    method: Method,
    /// One for each GPU that has been used.
    gpu_copies: Mutex<Vec<GpuCopy>>,
    /// Where single rows are predicted: on the device that the evaluator was made for.
    row_backend: Backend,
    row_placement: Placement,
}

impl Evaluator {
    /// Packs `model`. With a CUDA device its vectors go to the GPU now; with `auto`, at the first batch that repays it.
    pub fn new(model: &Model, run: &Run) -> Result<Self> {
        let workers = run.polled()?;
        let mut method = Method::new(model, workers)?;
        let (gpu, row_placement) = run.locate(false)?;
        let predictor = method.settle_precision(gpu.as_ref(), workers)?;

        let row_backend = predictor.clone().map_or(Backend::Cpu, Backend::Gpu);
        let gpu_copies = gpu.into_iter().zip(predictor).map(|(gpu, predictor)| GpuCopy { gpu, predictor }).collect();
        Ok(Self { model: model.clone(), method, gpu_copies: Mutex::new(gpu_copies), row_backend, row_placement })
    }

    /// Its model.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The class or the number of each row.
    pub fn predict(&self, matrix: Matrix, run: &Run) -> Result<Vec<f64>> {
        let mut labels = memory::zeroed(matrix.rows())?;
        self.predict_into(matrix, Outputs { labels: Some(&mut labels), ..Outputs::default() }, run)?;
        Ok(labels)
    }

    /// Fills those `outputs` that are given.
    pub fn predict_into(&self, matrix: Matrix, mut outputs: Outputs, run: &Run) -> Result<()> {
        let rows = matrix.rows();
        outputs.check_lengths(&self.model, rows)?;
        let worth_gpu = run.repays_gpu(seconds_per_row(&self.model) * rows as f64);
        run.execute(worth_gpu, |gpu| self.predict_from_host(matrix, &mut outputs, &self.backend(gpu)?, run))?;
        run.report(1.0)
    }

    /// The same for rows on a GPU. They stay there, unless the job runs on the CPU or the model needs sparse queries.
    pub(crate) fn predict_from_device(&self, given: CallerRows, mut outputs: Outputs, run: &Run) -> Result<()> {
        outputs.check_lengths(&self.model, given.rows)?;
        let smaller_layout = self.method.smaller_layout(given.precision())?;
        let layout = smaller_layout.as_ref().unwrap_or(self.method.layout());
        // The rows of a much wider model would be mostly zeros.
        let suits_dense_rows = layout.columns.count() <= 2 * given.columns && given.columns <= i32::MAX as usize;

        run.execute(true, |gpu| match (gpu, &self.backend(gpu)?) {
            (Some(gpu), backend @ Backend::Gpu(predictor)) if suits_dense_rows && predictor.takes_dense_queries() => {
                let mut packer = QueryPacker::new(gpu, given, layout)?;
                self.predict_batches(given.rows, packer.row_bytes(), &mut outputs, backend, run, |batch, predict| {
                    predict(Queries::OnDevice(packer.pack(batch)?))
                })
            }
            (_, backend) => given.with_host_copy(|matrix| self.predict_from_host(matrix, &mut outputs, backend, run)),
        })?;
        run.report(1.0)
    }

    fn predict_from_host(&self, matrix: Matrix, outputs: &mut Outputs, backend: &Backend, run: &Run) -> Result<()> {
        let workers = run.polled()?;
        let smaller_layout = self.method.smaller_layout(Precision::of(matrix.values()))?;
        let layout = smaller_layout.as_ref().unwrap_or(self.method.layout());
        self.predict_batches(matrix.rows(), layout.row_bytes(matrix), outputs, backend, run, |batch, predict| {
            let pack = || layout.pack(matrix, batch.clone(), workers);
            match self.method.in_place(matrix, batch.clone()) {
                Some(view) => predict(Queries::InPlace(view)).map_err(|error| match error.kind() {
                    // Packing names the value that is to blame, if one is.
                    ErrorKind::InvalidArgument => pack().err().unwrap_or(error),
                    _ => error,
                }),
                None => predict(Queries::Packed(&pack()?)),
            }
        })
    }

    /// Cuts `rows` rows into batches. `supply` packs each, at `row_bytes` for a row, and has it predicted.
    fn predict_batches(
        &self,
        rows: usize,
        row_bytes: usize,
        outputs: &mut Outputs,
        backend: &Backend,
        run: &Run,
        mut supply: impl FnMut(Range<usize>, &mut dyn FnMut(Queries) -> Result<()>) -> Result<()>,
    ) -> Result<()> {
        let workers = run.polled()?;
        let evaluate = |queries: Queries, answers: Answers| match backend {
            Backend::Gpu(predictor) => predictor.evaluate(queries, answers),
            Backend::Cpu => self.method.evaluate_on_cpu(queries, answers, workers),
        };

        let wants_only_labels = outputs.decisions.is_none() && outputs.probabilities.is_none();
        let counts_votes = wants_only_labels
            && self.method.functions().voting_classes().is_some()
            && (matches!(backend, Backend::Gpu(_)) || self.method.cpu_counts_votes());
        let sums_per_row = if counts_votes { 0 } else { self.model.decision_count() };
        let batch_rows = self.batch_rows(row_bytes + size_of::<f64>() * sums_per_row, backend, workers);

        let mut sums = Vec::new();
        let mut predict = |queries: Queries, batch: Range<usize>| {
            if counts_votes {
                let mut winners = memory::zeroed(batch.len())?;
                evaluate(queries, Answers::Winners(&mut winners))?;
                return label_winners(&self.model, batch.start, &winners, outputs);
            }
            memory::resize(&mut sums, batch.len() * sums_per_row)?;
            // A model of one class has no function.
            if !sums.is_empty() {
                evaluate(queries, Answers::Sums(&mut sums))?;
            }
            postprocess_batch(&self.model, batch, &mut sums, outputs, workers)
        };

        for start in (0..rows).step_by(batch_rows) {
            run.report(start as f64 / rows as f64)?;
            let batch = start..rows.min(start + batch_rows);
            supply(batch.clone(), &mut |queries| predict(queries, batch.clone()))?;
        }
        Ok(())
    }

    /// The class or the number of one row. It runs on this thread, unless the evaluator was made for a CUDA device, and
    /// allocates nothing after the thread's first calls.
    pub fn predict_row(
        &self,
        row: Row,
        decisions: Option<&mut [f64]>,
        probabilities: Option<&mut [f64]>,
    ) -> Result<f64> {
        let mut outputs = Outputs { labels: None, decisions, probabilities };
        outputs.check_lengths(&self.model, 1)?;
        self.row_placement.record();

        let outcome = ROW_SCRATCH
            .try_with(|scratch| self.predict_row_with(row, &mut outputs, &mut scratch.borrow_mut()))
            // A thread that is exiting may have dropped its scratch already.
            .unwrap_or_else(|_| self.predict_row_with(row, &mut outputs, &mut RowScratch::default()));
        outcome.map_err(in_row(0))
    }

    fn predict_row_with(&self, row: Row, outputs: &mut Outputs, scratch: &mut RowScratch) -> Result<f64> {
        let RowScratch { entries, by_format, sums, postprocessing } = scratch;
        let FormatScratch { query, kernel_row } = &mut by_format[self.method.layout().format_index()];
        self.model.parts().kernel.kind.read_row(row, entries)?;
        self.method.layout().pack_row(entries, query)?;

        memory::resize(sums, self.model.decision_count())?;
        if !sums.is_empty() {
            match &self.row_backend {
                Backend::Gpu(predictor) => predictor.evaluate(Queries::Packed(query), Answers::Sums(sums))?,
                Backend::Cpu => self.method.evaluate_row(query, sums, kernel_row)?,
            }
        }

        let probabilities = outputs.probabilities.as_deref_mut().unwrap_or_default();
        let label = postprocess_row(self.model.parts(), sums, probabilities, postprocessing)?;
        if let Some(decisions) = &mut outputs.decisions {
            decisions.copy_from_slice(sums);
        }
        Ok(label)
    }

    /// The number of rows in a batch, which both memory and time limit.
    fn batch_rows(&self, row_bytes: usize, backend: &Backend, workers: Polled) -> usize {
        let rows_by_memory = match (&self.method, backend) {
            (Method::Weights(_), Backend::Cpu) => (WEIGHT_BATCH_BYTES_PER_CORE / row_bytes).max(1) * workers.count(),
            _ => MAX_BATCH_BYTES / row_bytes,
        };

        let cores = match backend {
            Backend::Cpu => workers.count(),
            Backend::Gpu(_) => CORES_PER_GPU,
        };
        let rows_per_core = ((BATCH_SECONDS / seconds_per_row(&self.model)) as usize).max(MIN_BATCH_ROWS_PER_CORE);
        let rows_by_time = rows_per_core.saturating_mul(cores);
        rows_by_memory.min(rows_by_time).max(1)
    }

    fn backend(&self, gpu: Option<&Gpu>) -> Result<Backend> {
        gpu.map_or(Ok(Backend::Cpu), |gpu| self.gpu_predictor(gpu).map(Backend::Gpu))
    }

    /// The model's copy on `gpu`, which is uploaded if there is none yet.
    fn gpu_predictor(&self, gpu: &Gpu) -> Result<Arc<dyn Predictor>> {
        let mut copies = lock(&self.gpu_copies);
        copies.retain(|copy| !copy.gpu.was_reset());
        if let Some(copy) = copies.iter().find(|copy| copy.gpu.info().index == gpu.info().index) {
            return Ok(copy.predictor.clone());
        }
        let predictor = self.method.upload(gpu)?;
        copies.push(GpuCopy { gpu: gpu.clone(), predictor: predictor.clone() });
        Ok(predictor)
    }
}
