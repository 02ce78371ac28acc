//! A linear model's weights on a GPU.

use std::{ops::Range, sync::Mutex};

use super::{
    budget::affordable_bytes,
    kernels::{
        FeatureWeightsView, LINEAR_THREADS, Posting, RowList, WARP, WeighByFeatureArguments,
        linear_rows::WEIGH_BY_FEATURE,
    },
    rows_view::{DeviceRows, ProductOutput},
    votes::DeviceSums,
};
use crate::{
    Result,
    runtime::{
        Gpu,
        cuda::{Buffer, Cuts, DevicePointer, Launch},
        lock, memory,
    },
    svm::{
        backend::{Answers, Predictor, Queries},
        weights::{FeatureWeights, WeightTable, Weights},
    },
};

/// The maximum size of the queries and the sums that are on the device at a time.
const MAX_PASS_BYTES: usize = 256 << 20;
/// A weight takes as long as this many multiply-adds in `f32`, on a consumer card.
const WEIGHT_WORK: usize = 128;
/// The number of threads that share a sparse query.
const SPARSE_TEAM_SIZE: usize = 16;

enum DeviceTable {
    ByFunction(Buffer<f64>),
    ByFeature(DeviceFeatureWeights),
}

pub(super) struct WeightPredictor {
    gpu: Gpu,
    columns: usize,
    functions: usize,
    table: DeviceTable,
    /// Calls run one at a time, and reuse this memory.
    buffers: Mutex<Buffers>,
}

struct Buffers {
    queries: DeviceRows,
    results: DeviceSums,
    /// The most memory that a pass has been granted so far.
    granted_bytes: usize,
}

impl WeightPredictor {
    pub fn new(gpu: &Gpu, weights: &Weights) -> Result<Self> {
        let functions = weights.functions.count();
        let table = match &weights.table {
            WeightTable::ByFunction(table) => DeviceTable::ByFunction(gpu.upload(table)?),
            WeightTable::ByFeature(table) => DeviceTable::ByFeature(DeviceFeatureWeights::new(gpu, table, functions)?),
        };
        let results = DeviceSums::for_model(&weights.functions);
        let buffers = Mutex::new(Buffers { queries: DeviceRows::default(), results, granted_bytes: 0 });
        Ok(Self { gpu: gpu.clone(), columns: weights.layout.columns.count(), functions, table, buffers })
    }

    /// Queues writing every function's value for all `queries`.
    ///
    /// # Safety
    /// The queries have the model's columns, and `out` has room for their sums.
    unsafe fn queue(&self, queries: &DeviceRows, out: DevicePointer<f64>) -> Result<()> {
        let gpu = &self.gpu;
        match &self.table {
            DeviceTable::ByFunction(weights) => (0..self.functions).try_for_each(|function| {
                let output = ProductOutput {
                    bias: 0.0,
                    factors: DevicePointer::NULL,
                    out: out.add(function),
                    stride: self.functions,
                };
                let vector = weights.pointer_at(function * self.columns);
                // SAFETY: the caller's promise.
                unsafe { queries.multiply(gpu, RowList::all(queries.count), vector, output) }
            }),
            DeviceTable::ByFeature(table) => {
                let threads = self.functions.next_multiple_of(WARP as usize).min(LINEAR_THREADS as usize);
                let query_work = WEIGHT_WORK * self.functions * queries.mean_row_length;
                let cuts = Cuts::new(query_work, gpu.info().multiprocessors as usize);
                gpu.launch_paced(queries.count, cuts, |Range { start, end }| {
                    let out = out.add(start * self.functions);
                    let arguments = WeighByFeatureArguments {
                        queries: queries.view(),
                        first_query: start as u32,
                        table: table.view,
                        out,
                    };
                    // SAFETY: the caller's promise.
                    unsafe { WEIGH_BY_FEATURE.launch(gpu, Launch::new(end - start, threads), &arguments) }
                })
            }
        }
    }
}

impl Predictor for WeightPredictor {
    fn takes_dense_queries(&self) -> bool {
        true
    }

    fn evaluate(&self, given: Queries, mut answers: Answers) -> Result<()> {
        let gpu = &self.gpu;
        let (count, columns, row_length) = match given {
            Queries::OnDevice(packed) => (packed.rows, packed.columns, packed.columns),
            _ => (given.view().rows, given.view().columns, given.view().mean_row_length()),
        };
        assert_eq!(columns, self.columns);
        let Buffers { queries, results, granted_bytes } = &mut *lock(&self.buffers);

        let value_bytes = (size_of::<f64>() + size_of::<u32>()) * row_length;
        let row_bytes = value_bytes + size_of::<f64>() * (self.functions + 1);
        let wanted_bytes = MAX_PASS_BYTES.min(count * row_bytes);
        if wanted_bytes > *granted_bytes {
            *granted_bytes = affordable_bytes(gpu, wanted_bytes)?.max(*granted_bytes);
        }
        let pass_rows = (*granted_bytes / row_bytes).max(1);

        for start in (0..count).step_by(pass_rows) {
            let rows = start..count.min(start + pass_rows);
            match given {
                Queries::OnDevice(packed) => queries.load_packed(gpu, packed.slice(rows.clone()))?,
                _ => queries.load(gpu, given.view(), rows.clone())?,
            }
            if !queries.is_dense {
                // A query's sums then have the same bits in any batch.
                queries.team_size = SPARSE_TEAM_SIZE;
            }
            let out = results.sums.resize(gpu, rows.len() * self.functions)?.pointer();
            // SAFETY: the columns were checked, and the sums sized for these queries.
            unsafe { self.queue(queries, out) }?;
            results.read(gpu, answers.part(rows, self.functions))?;
        }
        Ok(())
    }
}

struct DeviceFeatureWeights {
    /// It points into the buffers below.
    view: FeatureWeightsView,
    _row_of_column: Buffer<u32>,
    _weights: Buffer<f64>,
    _posting_starts: Buffer<u64>,
    _postings: Buffer<Posting>,
    _coefficients: Buffer<f64>,
}

impl DeviceFeatureWeights {
    fn new(gpu: &Gpu, table: &FeatureWeights, functions: usize) -> Result<Self> {
        let postings = table.postings.iter();
        let postings =
            postings.map(|posting| Posting { vector: posting.vector, own_class: posting.class, value: posting.value });
        let postings = gpu.upload(&memory::collect(postings)?)?;
        let row_of_column = gpu.upload(&table.row_of_column)?;
        let weights = gpu.upload(&table.weights)?;
        let posting_starts = gpu.upload(&table.posting_starts)?;
        let coefficients = gpu.upload(&table.coefficients)?;
        Ok(Self {
            view: FeatureWeightsView {
                row_of_column: row_of_column.pointer(),
                weights: weights.pointer(),
                posting_starts: posting_starts.pointer(),
                postings: postings.pointer(),
                coefficients: coefficients.pointer(),
                functions: functions as u64,
                coefficients_per_vector: table.coefficients_per_vector as u32,
                voting_classes: table.voting_classes.unwrap_or(0) as u32,
            },
            _row_of_column: row_of_column,
            _weights: weights,
            _posting_starts: posting_starts,
            _postings: postings,
            _coefficients: coefficients,
        })
    }
}
