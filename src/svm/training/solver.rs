//! What fits a batch of decision functions: SMO, or the linear solver.

use std::borrow::Cow;

use super::{dual::TrainingSet, function::DecisionFunction};
use crate::{
    Result,
    svm::{backend::KernelExpansion, kernel::Kernel, progress::Progress},
};

/// Keeps every thread busy, and takes little memory.
pub(super) const MAX_BATCH_FUNCTIONS_ON_CPU: usize = 4096;
/// A batch has about this many variables and held-out rows at most.
pub(super) const MAX_BATCH_SIZE: usize = 1 << 24;
/// Each function counts as this many more, which bounds the memory of a batch of tiny problems.
pub(super) const SIZE_PER_FUNCTION: usize = 64;

/// Decision functions to fit, by their indices. Any thread may ask for one, and deliver it.
pub(super) trait FunctionSpecs: Sync {
    fn count(&self) -> usize;

    fn training_set(&self, index: usize) -> Result<Cow<'_, TrainingSet>>;

    /// The number of rows in that.
    fn row_count(&self, index: usize) -> usize;

    fn c(&self, index: usize) -> f64;

    /// Whether it has the training set of the one before, and no smaller C.
    fn follows_previous(&self, index: usize) -> bool;

    fn receive(&self, index: usize, function: DecisionFunction);
}

/// A job's rows on its device.
pub(super) trait FunctionSolver {
    /// Gives each of `specs` its function.
    fn fit(&mut self, kernel: &Kernel, specs: &dyn FunctionSpecs, progress: Progress) -> Result<()>;

    /// For each of `expansions`, its value at each of its targets, as precisely as a prediction would give it.
    /// `cs` has the C that each was fitted with.
    fn evaluate(
        &mut self,
        kernel: &Kernel,
        expansions: Vec<KernelExpansion>,
        cs: &[f64],
        progress: Progress,
    ) -> Result<Vec<Vec<f64>>>;

    /// More functions than this in a batch would take memory and save no time.
    fn max_batch_functions(&self) -> usize;
}
