//! The GPU back end. Its kernels are in `kernels/svm`, and `kernels.rs` is generated from them.
//!
//! The rows go to the device first. `format.rs` chooses how they lie there, and `matrix.rs` uploads them. `job.rs`
//! describes a part of their kernel matrix, and `products.rs` computes it with the kernel that suits the format.
//!
//! Training (`trainer.rs`) is a decomposition method, as in LIBSVM but with a large working set and no shrinking:
//! 1. `plan.rs` shares out the memory: it sizes the working sets and the kernel cache, and groups the dual problems
//!    into batches.
//! 2. `batch.rs` holds a batch's alphas, gradients and working sets on the device, and `host_variables.rs` takes
//!    them there and back.
//! 3. `solver.rs` queues the outer iterations. Each updates the gradient, selects a working set and runs SMO on it.
//!    Those kernels are in `gradient.cuh`, `working_set.cuh` and `smo.cuh`.
//! 4. `kernel_cache.rs` keeps whole kernel rows for them, unless the tensor cores recompute a value as quickly.
//!
//! Prediction (`predictor.rs`) uploads the queries part by part, and `decision_values.rs` sums their kernel values
//! with the support vectors, times the coefficients. `votes.rs` picks a class, and `budget.rs` limits the working memory.
//! `query_packer.rs` packs queries that the caller has on the card.
//!
//! The linear solver (`lagrangian.rs`) and linear models (`weights.rs`) take rows as the host has them (`rows_view.rs`).
//! The solver adds those up with `row_sums.rs`.
//!
//! A caller's own solver gets whole kernel rows from `kernel_rows.rs`. They reach the host through `pinned_rows.rs`.
//!
//! No sum depends on the order in which threads run, so results are repeatable.

mod batch;
mod budget;
mod decision_values;
mod format;
mod host_variables;
mod job;
mod kernel_cache;
mod kernel_rows;
mod kernels;
mod lagrangian;
mod matrix;
mod pinned_rows;
mod plan;
mod predictor;
mod products;
mod query_packer;
mod row_sums;
mod rows_view;
mod solver;
mod trainer;
mod votes;
mod weights;

use std::sync::Arc;

pub(super) use lagrangian::CudaLagrangian;
pub(super) use query_packer::{PackedQueries, QueryPacker};
pub(super) use rows_view::DeviceRows;

use super::{
    backend::{DecisionFunctions, KernelRows, Predictor, Trainer},
    kernel::{Kernel, KernelKind},
    packing::PackedRows,
    weights::Weights,
};
use crate::{Result, runtime::Gpu};

/// Puts `data` on the GPU in the format that suits kernels of this `kind`.
pub(super) fn trainer(gpu: &Gpu, data: &PackedRows, kind: KernelKind) -> Result<Box<dyn Trainer>> {
    Ok(Box::new(trainer::CudaTrainer::new(gpu, data, kind)?))
}

/// Puts `functions` on the GPU.
pub(super) fn predictor(gpu: &Gpu, functions: &DecisionFunctions) -> Result<Arc<dyn Predictor>> {
    Ok(Arc::new(predictor::CudaPredictor::new(gpu, functions)?))
}

/// Puts a linear model on the GPU.
pub(super) fn weight_predictor(gpu: &Gpu, weights: &Weights) -> Result<Arc<dyn Predictor>> {
    Ok(Arc::new(weights::WeightPredictor::new(gpu, weights)?))
}

/// Puts `data` on the GPU as it is, to give whole rows of its kernel matrix.
pub(super) fn kernel_rows(gpu: &Gpu, data: Arc<PackedRows>, kernel: Kernel) -> Result<Box<dyn KernelRows>> {
    Ok(Box::new(kernel_rows::CudaKernelRows::new(gpu, data, kernel)?))
}
