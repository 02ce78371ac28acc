//! The two ways to a model's sums: by its support vectors, or by the weights of a linear model.

use std::{ops::Range, sync::Arc};

use once_cell::race::OnceBox;

use super::decision_functions::PackedModel;
use crate::{
    Result,
    runtime::{Gpu, Polled, Workers},
    svm::{
        backend::{Answers, Predictor, Queries},
        cpu::CpuPredictor,
        cuda,
        functions::Functions,
        kernel::KernelKind,
        model::Model,
        packing::{FeatureLayout, PackedRows, PackedValues, Precision, RowsView},
        rows::Matrix,
        weights::{WeightTable, Weights},
    },
};

pub(super) enum Method {
    /// The predictor is made when the CPU first predicts.
    Vectors(PackedModel, OnceBox<CpuPredictor>),
    Weights(Weights),
}

impl Method {
    /// It is not ready before [`settle_precision`](Self::settle_precision).
    pub fn new(model: &Model, workers: Polled) -> Result<Self> {
        if model.parts().kernel.kind == KernelKind::Linear
            && let Some(weights) = Weights::new(model, workers)?
        {
            return Ok(Self::Weights(weights));
        }
        Ok(Self::Vectors(PackedModel::new(model, workers)?, OnceBox::new()))
    }

    /// Packs the vectors again if they need `f64`. With a `gpu`, it also returns the model's copy there.
    pub fn settle_precision(&mut self, gpu: Option<&Gpu>, workers: Polled) -> Result<Option<Arc<dyn Predictor>>> {
        // Most models stay as they are, so the upload does not wait for the bound on their rounding.
        let (uploaded, needs_f64) = match gpu {
            Some(gpu) => {
                let threads = workers.workers;
                threads.join(|| self.upload(gpu).map(Some), || self.needs_f64(Polled::never(threads)))
            }
            None => (Ok(None), self.needs_f64(workers)),
        };
        let uploaded = uploaded?;
        match self {
            Self::Vectors(packed, _) if needs_f64? => {
                // The second copy may need the memory of the first.
                drop(uploaded);
                packed.repack_in_f64(workers)?;
                gpu.map(|gpu| self.upload(gpu)).transpose()
            }
            _ => Ok(uploaded),
        }
    }

    fn needs_f64(&self, workers: Polled) -> Result<bool> {
        match self {
            Self::Vectors(packed, _) => packed.needs_f64(workers),
            Self::Weights(_) => Ok(false),
        }
    }

    pub fn upload(&self, gpu: &Gpu) -> Result<Arc<dyn Predictor>> {
        match self {
            Self::Vectors(packed, _) => cuda::predictor(gpu, &packed.functions),
            Self::Weights(weights) => cuda::weight_predictor(gpu, weights),
        }
    }

    pub fn functions(&self) -> &Functions {
        match self {
            Self::Vectors(packed, _) => &packed.functions.functions,
            Self::Weights(weights) => &weights.functions,
        }
    }

    /// The layout in which queries are packed.
    pub fn layout(&self) -> &FeatureLayout {
        match self {
            Self::Vectors(packed, _) => &packed.layout,
            Self::Weights(weights) => &weights.layout,
        }
    }

    /// A layout that gives the same results for rows in this `precision` in less memory, if there is one.
    pub fn smaller_layout(&self, precision: Precision) -> Result<Option<FeatureLayout>> {
        match (self, precision) {
            (Self::Weights(weights), Precision::F32) => weights.layout.in_precision(Precision::F32).map(Some),
            _ => Ok(None),
        }
    }

    /// These `rows` of `matrix` as they are, if they need no packing. A value that is not finite then shows in the sums.
    pub fn in_place<'a>(&self, matrix: Matrix<'a>, rows: Range<usize>) -> Option<RowsView<'a>> {
        match self {
            Self::Weights(Weights { table: WeightTable::ByFunction(table), layout, .. }) if !table.is_empty() => {
                layout.in_place(matrix, rows)
            }
            _ => None,
        }
    }

    /// Whether the CPU can give [`Answers::Winners`]. With weights it takes no longer to keep the sums.
    pub fn cpu_counts_votes(&self) -> bool {
        matches!(self, Self::Vectors(..))
    }

    pub fn evaluate_on_cpu(&self, queries: Queries, answers: Answers, workers: Polled) -> Result<()> {
        match (self, answers) {
            (Self::Vectors(packed, cpu), answers) => {
                cpu_predictor(packed, cpu, workers)?.evaluate(queries.packed(), answers, workers)
            }
            (Self::Weights(weights), Answers::Sums(sums)) => weights.evaluate(queries.view(), sums, workers),
            (Self::Weights(_), Answers::Winners(_)) => unreachable!("the CPU counts no votes with weights"),
        }
    }

    /// The sums of one query, on this thread. It reuses the memory of `kernel_row`.
    pub fn evaluate_row(&self, query: &PackedRows, sums: &mut [f64], kernel_row: &mut PackedValues) -> Result<()> {
        match self {
            Self::Vectors(packed, cpu) => {
                cpu_predictor(packed, cpu, Polled::never(Workers::ONE))?.evaluate_row(query, sums, kernel_row)
            }
            Self::Weights(weights) => {
                weights.evaluate_from(query.view(), 0, sums);
                Ok(())
            }
        }
    }
}

fn cpu_predictor<'a>(
    packed: &PackedModel,
    cell: &'a OnceBox<CpuPredictor>,
    workers: Polled,
) -> Result<&'a CpuPredictor> {
    cell.get_or_try_init(|| CpuPredictor::new(&packed.functions, workers).map(Box::new))
}
