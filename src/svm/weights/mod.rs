//! The weights of a linear model: for each function, the sum of its support vectors times their coefficients.
//!
//! `vectors.rs` computes them. Prediction holds those of a few functions one function after another, and those of many
//! by feature (`by_feature.rs`).

mod by_feature;
mod vectors;

pub(super) use by_feature::FeatureWeights;
use vectors::SupportVectors;

use super::{
    functions::Functions,
    kernel::KernelKind,
    model::Model,
    packing::{FeatureLayout, RowsView},
    rows::{Entry, SparseRows},
};
use crate::{
    Result, Run,
    error::ensure,
    runtime::{Polled, memory, simd::with_best},
};

/// Up to this many functions, a dot product for each is quicker than a pass over the features.
const MAX_FUNCTIONS_BY_FUNCTION: usize = 8;
/// The multiplications that one task takes.
const WORK_PER_TASK: usize = 1 << 16;

pub(super) enum WeightTable {
    /// For each function, a weight for each column.
    ByFunction(Vec<f64>),
    ByFeature(FeatureWeights),
}

/// A linear model as prediction takes it.
pub(super) struct Weights {
    pub functions: Functions,
    pub table: WeightTable,
    /// The layout of queries. It keeps their values exactly.
    pub layout: FeatureLayout,
}

impl Weights {
    /// `None` if the support vectors themselves are quicker, as they are for many small classes of dense rows.
    pub fn new(model: &Model, workers: Polled) -> Result<Option<Self>> {
        let functions = Functions::of(model)?;
        let vectors = SupportVectors::of(model.parts(), workers)?;
        let table = if functions.count() <= MAX_FUNCTIONS_BY_FUNCTION {
            let mut table = Vec::new();
            for problem in functions.problems_from(0) {
                memory::extend(&mut table, vectors::weights_of(&functions, problem, vectors.view(), workers)?)?;
            }
            WeightTable::ByFunction(table)
        } else {
            let Some(table) = FeatureWeights::new(&functions, vectors.view(), workers)? else { return Ok(None) };
            WeightTable::ByFeature(table)
        };
        Ok(Some(Self { functions, table, layout: vectors.layout }))
    }

    /// Fills `sums` with every function's value, query after query.
    pub fn evaluate(&self, queries: RowsView, sums: &mut [f64], workers: Polled) -> Result<()> {
        let count = self.functions.count();
        let task_rows = (WORK_PER_TASK / count / (queries.mean_row_length() + 1)).max(1);
        workers.for_each_chunk(sums, task_rows * count, |start, sums| self.evaluate_from(queries, start / count, sums))
    }

    /// Like [`evaluate`](Self::evaluate) on this thread, for as many queries from `first` on as `sums` has room for.
    pub fn evaluate_from(&self, queries: RowsView, first: usize, sums: &mut [f64]) {
        with_best(
            #[inline(always)]
            |fused| {
                for (query, sums) in (first as u32..).zip(sums.chunks_mut(self.functions.count())) {
                    match &self.table {
                        WeightTable::ByFunction(weights) => {
                            for (function, sum) in sums.iter_mut().enumerate() {
                                *sum = queries.dot(query, &weights[function * queries.columns..], fused);
                            }
                        }
                        WeightTable::ByFeature(weights) => weights.evaluate(queries, query, sums, fused),
                    }
                }
            },
        );
    }
}

impl Model {
    /// The weights of a model with the linear kernel: a row for each decision function, without its zeros. A decision
    /// value is the dot product with that row, less the function's `rho`.
    pub fn weights(&self, run: &Run) -> Result<SparseRows> {
        ensure!(self.parts().kernel.kind == KernelKind::Linear, InvalidArgument, "only the linear kernel has weights");
        let workers = run.polled()?;
        let functions = Functions::of(self)?;
        let vectors = SupportVectors::of(self.parts(), workers)?;
        let features = vectors.layout.columns.features()?;

        let mut rows = SparseRows::default();
        for problem in functions.problems_from(0) {
            workers.poll()?;
            let weights = vectors::non_zero_weights_of(&functions, problem, vectors.view(), workers)?;
            let entries = weights.into_iter().map(|(column, value)| Entry { index: features[column], value });
            rows.push(&memory::collect(entries)?)?;
        }
        Ok(rows)
    }
}
