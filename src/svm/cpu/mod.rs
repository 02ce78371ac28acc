//! The CPU back end.
//!
//! All kernel values come from a `column_store`: a few hundred rows, stored by column, that stay in the processor's
//! cache while the other rows stream past. `kernel_function` turns its dot products into kernel values, and
//! `kernel_sums` adds those up with coefficients. That is about as fast as reading stored values from memory, so the
//! only kernel cache is that of the working set.
//!
//! Training (`trainer`) gives each dual problem to `solver`, a decomposition method. `dual_state` holds the multipliers
//! and the gradient. In each outer iteration:
//!
//! 1. `shrinking` takes variables that will stay at a bound out of the active set;
//! 2. `working_set` selects the variables that violate the optimality conditions most;
//! 3. `smo` optimises them, with kernel rows from `kernel_cache`;
//! 4. `dual_state` updates the gradient for the multipliers that changed.
//!
//! `lagrangian` has the linear solver's passes. `predictor` evaluates a model, with a `kernel_table` if it has several
//! functions, and `kernel_rows` gives whole rows of the kernel matrix to a caller's own solver.
//! No result depends on the number of threads.

mod column_store;
mod dual_state;
mod kernel_cache;
mod kernel_function;
mod kernel_rows;
mod kernel_sums;
mod kernel_table;
mod lagrangian;
mod predictor;
mod shrinking;
mod smo;
mod solver;
mod trainer;
mod working_set;

use std::sync::Arc;

use kernel_rows::CpuKernelRows;
use kernel_sums::KernelContext;
pub(super) use lagrangian::CpuLagrangian;
pub(super) use predictor::CpuPredictor;
use solver::Solver;
use trainer::CpuTrainer;

use super::{
    backend::{DualProblem, KernelRows, Solution, SolverSettings, Trainer},
    kernel::Kernel,
    packing::PackedRows,
    progress::Progress,
};
use crate::{
    Result,
    runtime::{Polled, Workers},
};

/// A trainer that computes in the precision of `data`.
pub(super) fn trainer(data: Arc<PackedRows>, workers: Workers) -> Box<dyn Trainer> {
    if data.is_f64() {
        Box::new(CpuTrainer::<f64>::new(data, workers))
    } else {
        Box::new(CpuTrainer::<f32>::new(data, workers))
    }
}

/// The solution of one problem, in the precision of `data`.
pub(super) fn solve(
    data: &PackedRows,
    kernel: &Kernel,
    dual: &DualProblem,
    settings: &SolverSettings,
    workers: Polled,
    progress: Progress,
) -> Result<Solution> {
    let context = KernelContext { data, kernel, workers };
    if data.is_f64() {
        Solver::<f64>::new(context, dual)?.solve(settings, progress)
    } else {
        Solver::<f32>::new(context, dual)?.solve(settings, progress)
    }
}

/// Prepares `data` to give whole rows of its kernel matrix.
pub(super) fn kernel_rows(data: Arc<PackedRows>, kernel: &Kernel, workers: Polled) -> Result<Box<dyn KernelRows>> {
    if data.is_f64() {
        Ok(Box::new(CpuKernelRows::<f64>::new(data, kernel, workers)?))
    } else {
        Ok(Box::new(CpuKernelRows::<f32>::new(data, kernel, workers)?))
    }
}
