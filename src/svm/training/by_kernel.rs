//! Fits functions by SMO, each in the precision that its own C and gamma call for.

use std::{cell::OnceCell, sync::Arc};

use super::{
    dual::Formulation,
    kernel_problems::KernelProblems,
    solver::{FunctionSolver, FunctionSpecs, MAX_BATCH_FUNCTIONS_ON_CPU},
};
use crate::{
    ErrorKind, Result,
    runtime::{Gpu, Polled, memory},
    svm::{
        backend::{KernelExpansion, Trainer},
        cpu, cuda,
        kernel::Kernel,
        packing::{Accuracy, DataStatistics, FeatureLayout, PackedRows, Precision},
        params::Params,
        progress::Progress,
        rounding::RoundingBound,
        rows::Matrix,
    },
};

/// A GPU takes expansions one at a time. The host's threads are quicker for so many with so few multiplications each.
const MIN_EXPANSIONS_FOR_HOST: usize = 256;
const MAX_EXPANSION_WORK_FOR_HOST: f64 = 4e6;

/// A job's rows, which are packed in each precision when a problem first needs it.
pub(super) struct TrainingRows<'a> {
    matrix: Matrix<'a>,
    statistics: &'a DataStatistics,
    pub layout: FeatureLayout,
    by_precision: [OnceCell<Arc<PackedRows>>; 2],
}

impl<'a> TrainingRows<'a> {
    pub fn new(matrix: Matrix<'a>, statistics: &'a DataStatistics, layout: FeatureLayout) -> Self {
        Self { matrix, statistics, layout, by_precision: Default::default() }
    }

    pub fn packed(&self, precision: Precision, workers: Polled) -> Result<&Arc<PackedRows>> {
        let cell = &self.by_precision[precision as usize];
        if let Some(packed) = cell.get() {
            return Ok(packed);
        }
        let packed = self.layout.in_precision(precision)?.pack_all(self.matrix, self.statistics, workers)?;
        Ok(cell.get_or_init(|| Arc::new(packed)))
    }
}

pub(super) struct KernelSolver<'a> {
    pub rows: &'a TrainingRows<'a>,
    pub params: &'a Params,
    pub formulation: &'a Formulation<'a>,
    pub gpu: Option<&'a Gpu>,
    pub workers: Polled<'a>,
    /// The rows on their device. It holds one precision at a time, so that a grid takes no more memory than one problem.
    pub current: Option<(Precision, Box<dyn Trainer>)>,
}

impl KernelSolver<'_> {
    fn precision_for(&self, kernel: &Kernel, c: f64) -> Precision {
        self.rows.layout.precision_for(kernel, Accuracy::for_sums(self.formulation.largest_bound(c)))
    }

    fn trainer(&mut self, kernel: &Kernel, precision: Precision) -> Result<&mut dyn Trainer> {
        let reusable = self.current.take().filter(|(current, _)| *current == precision);
        let trainer = match reusable {
            Some((_, trainer)) => trainer,
            None => {
                let packed = self.rows.packed(precision, self.workers)?;
                match self.gpu {
                    Some(gpu) => cuda::trainer(gpu, packed, kernel.kind)?,
                    None => cpu::trainer(packed.clone(), self.workers.workers),
                }
            }
        };
        let (_, trainer) = self.current.insert((precision, trainer));
        Ok(trainer.as_mut())
    }

    /// The precision of each expansion: that of its training, unless its coefficients turned out too large for `f32`.
    fn precisions_of(&self, kernel: &Kernel, expansions: &[KernelExpansion], cs: &[f64]) -> Result<Vec<Precision>> {
        let of_training = memory::collect(cs.iter().map(|&c| self.precision_for(kernel, c)))?;
        if !of_training.contains(&Precision::F32) {
            return Ok(of_training);
        }
        let bound = RoundingBound::new(self.rows.packed(Precision::F32, self.workers)?, kernel, self.workers)?;
        self.workers.map(expansions.len(), |index| {
            let KernelExpansion { rows, coefficients, .. } = &expansions[index];
            let terms = rows.iter().map(|&row| row as usize).zip(coefficients.iter().copied());
            let needs_f64 = of_training[index] == Precision::F64 || bound.needs_f64(terms);
            Ok(if needs_f64 { Precision::F64 } else { Precision::F32 })
        })
    }
}

impl FunctionSolver for KernelSolver<'_> {
    fn fit(&mut self, kernel: &Kernel, specs: &dyn FunctionSpecs, progress: Progress) -> Result<()> {
        let Self { params, formulation, workers, .. } = *self;
        let precisions = memory::collect((0..specs.count()).map(|index| self.precision_for(kernel, specs.c(index))))?;
        by_precision(0..specs.count(), &precisions, progress, |precision, indices, progress| {
            let problems = KernelProblems::new(specs, indices, params, formulation, workers)?;
            self.trainer(kernel, precision)?.solve(kernel, &problems, &problems.settings(), progress)?;
            Ok(vec![(); indices.len()])
        })?;
        Ok(())
    }

    fn evaluate(
        &mut self,
        kernel: &Kernel,
        expansions: Vec<KernelExpansion>,
        cs: &[f64],
        progress: Progress,
    ) -> Result<Vec<Vec<f64>>> {
        let precisions = self.precisions_of(kernel, &expansions, cs)?;
        by_precision(expansions.into_iter(), &precisions, progress, |precision, expansions, progress| {
            let packed = self.rows.packed(precision, self.workers)?;
            let mut on_host = cpu::trainer(packed.clone(), self.workers.workers);
            let values: usize = expansions.iter().map(|expansion| expansion.rows.len() * expansion.targets.len()).sum();
            let mean_work = values as f64 * packed.mean_row_length() / expansions.len() as f64;
            if expansions.len() >= MIN_EXPANSIONS_FOR_HOST && mean_work <= MAX_EXPANSION_WORK_FOR_HOST {
                return on_host.evaluate(kernel, expansions, progress);
            }
            match self.trainer(kernel, precision) {
                // A job that the GPU could train must not fail because its rows in `f64` do not fit there.
                Err(error) if error.kind() == ErrorKind::OutOfMemory => on_host.evaluate(kernel, expansions, progress),
                trainer => trainer?.evaluate(kernel, expansions, progress),
            }
        })
    }

    fn max_batch_functions(&self) -> usize {
        // The problems of a batch share the GPU's kernel cache.
        if self.gpu.is_some() { usize::MAX } else { MAX_BATCH_FUNCTIONS_ON_CPU }
    }
}

/// Has `work` take all items of one precision together, and returns its results in the order of the items.
fn by_precision<T, R>(
    items: impl Iterator<Item = T>,
    precisions: &[Precision],
    progress: Progress,
    mut work: impl FnMut(Precision, &[T], Progress) -> Result<Vec<R>>,
) -> Result<Vec<R>> {
    let mut groups = [Vec::new(), Vec::new()];
    for (item, &precision) in items.zip(precisions) {
        memory::extend(&mut groups[precision as usize], [item])?;
    }

    let mut results = [Vec::new().into_iter(), Vec::new().into_iter()];
    let mut done = 0;
    for precision in [Precision::F32, Precision::F64] {
        let group = &groups[precision as usize];
        if !group.is_empty() {
            let report =
                |fraction: f64| progress((done as f64 + fraction * group.len() as f64) / precisions.len() as f64);
            results[precision as usize] = work(precision, group, &report)?.into_iter();
            done += group.len();
        }
    }
    memory::collect(precisions.iter().filter_map(|&precision| results[precision as usize].next()))
}
