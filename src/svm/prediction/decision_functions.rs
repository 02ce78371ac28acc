//! Packs a model's support vectors for a back end.

use crate::{
    Result,
    runtime::{Polled, memory},
    svm::{
        backend::DecisionFunctions,
        functions::Functions,
        kernel::KernelKind,
        model::{Model, ModelParts},
        packing::{Accuracy, DataStatistics, FeatureLayout, PackedRows, PackedValues, Precision, Real},
        rounding::RoundingBound,
    },
};

/// Number of coefficients that one task looks at.
const TERMS_PER_TASK: usize = 1 << 16;

/// A model's support vectors as the back ends take them.
pub(super) struct PackedModel {
    pub functions: DecisionFunctions,
    /// The layout of its vectors, in which queries must be packed too.
    pub layout: FeatureLayout,
}

impl PackedModel {
    /// Chooses the precision by a rule of thumb, so the result may yet [need `f64`](Self::needs_f64).
    pub fn new(model: &Model, workers: Polled) -> Result<Self> {
        let parts = model.parts();
        let kernel = parts.kernel;
        let (vectors, layout) = if kernel.kind == KernelKind::Precomputed {
            precomputed_vectors(parts)?
        } else {
            let matrix = parts.vectors.matrix()?;
            let statistics = DataStatistics::of(matrix, kernel.kind, workers)?;
            let accuracy = Accuracy::for_sums(largest_magnitude(&parts.coefficients, workers)?);
            let layout = FeatureLayout::new(matrix, &statistics, &kernel, accuracy, workers)?;
            (layout.pack_all(matrix, &statistics, workers)?, layout)
        };
        Ok(Self { functions: DecisionFunctions { kernel, vectors, functions: Functions::of(model)? }, layout })
    }

    /// Whether the vectors are in `f32`, and that is too coarse for some function.
    pub fn needs_f64(&self, workers: Polled) -> Result<bool> {
        let DecisionFunctions { kernel, vectors, functions } = &self.functions;
        if vectors.is_f64() {
            return Ok(false);
        }
        let bound = RoundingBound::new(vectors, kernel, workers)?;
        let per_task = (TERMS_PER_TASK * functions.count() / functions.parts().coefficients.len().max(1)).max(1);
        let of_tasks = workers.map(functions.count().div_ceil(per_task), |task| {
            let mut problems = functions.problems_from(task * per_task).take(per_task);
            Ok(problems.any(|problem| bound.needs_f64(functions.terms(problem))))
        })?;
        Ok(of_tasks.contains(&true))
    }

    /// Packs the support vectors again, in `f64`.
    pub fn repack_in_f64(&mut self, workers: Polled) -> Result<()> {
        self.layout.precision = Precision::F64;
        let DecisionFunctions { vectors, functions, .. } = &mut self.functions;
        *vectors = self.layout.repack(functions.parts().vectors.matrix()?, vectors, workers)?;
        Ok(())
    }
}

fn largest_magnitude(coefficients: &[f64], workers: Polled) -> Result<f64> {
    let of_tasks = workers.map(coefficients.len().div_ceil(TERMS_PER_TASK), |task| {
        let own = coefficients[task * TERMS_PER_TASK..].iter().take(TERMS_PER_TASK);
        Ok(own.fold(0.0, |largest: f64, coefficient| largest.at_least(coefficient.abs())))
    })?;
    Ok(of_tasks.into_iter().fold(0.0, f64::max))
}

/// With a precomputed kernel the vectors have no values. Their serial numbers tell which of a query's values to read.
fn precomputed_vectors(parts: &ModelParts) -> Result<(PackedRows, FeatureLayout)> {
    let rows = parts.vectors.rows();
    let serial_numbers = memory::collect((0..rows).map(|row| {
        let (_, values) = parts.vectors.row(row);
        values[0] as u32
    }))?;
    let values = PackedValues::F64(Vec::new());
    let vectors = PackedRows { rows, values, norms: memory::zeroed(rows)?, ..PackedRows::default() };
    Ok((vectors, FeatureLayout::precomputed(serial_numbers)))
}
