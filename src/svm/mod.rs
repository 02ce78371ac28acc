//! Support vector machines: LIBSVM's five tasks, and KMLib's kernel objects.
//!
//! # The algorithm
//!
//! The method and its terms are those of LIBSVM (Chang and Lin, 2011), with the large working sets of ThunderSVM.
//!
//! 1. The caller's rows come as a dense or sparse view (`rows.rs`) with their labels (`problem.rs`), the options in
//!    `params.rs` and a kernel function from `kernel.rs`. `variance.rs` suggests a gamma for them.
//! 2. `packing/` checks the rows, gathers their statistics, and chooses a feature layout: columns, dense or sparse
//!    storage, a centre, and `f32` or `f64`. It then packs the rows in that layout.
//! 3. `training/` splits the task into binary problems (`multiclass.rs`) and folds, and states a dual problem for each.
//!    They go to a back end in batches, through the traits in `backend.rs`.
//! 4. A back end (`cpu/` or `cuda/`) solves each dual problem by decomposition. It selects a working set of the
//!    variables that violate the optimality conditions most, optimises it by SMO with rows from a kernel cache, and
//!    updates the gradient. It repeats this until the largest violation is below the tolerance. Only the CPU shrinks.
//!    With the linear kernel, C-SVC and epsilon-SVR go to `linear/` instead, which keeps the weight vector.
//! 5. `training/` turns the solutions into decision functions, fits probability estimates to held-out decision values
//!    (`probability/`), and assembles the model (`model.rs`). `io/` reads and writes data and models in LIBSVM's
//!    formats.
//! 6. `prediction/` packs a model's support vectors, in `f64` if `rounding/` finds `f32` too coarse. A back end sums
//!    their kernel values with each query, and those sums become decision values, probabilities and labels. A linear
//!    model is turned into `weights/` first. Queries that are on a GPU already (`caller_rows.rs`) are packed there.
//!
//! `pipeline/` turns a table into rows before step 1, and reports on a model's predictions.
//! `kernel_matrix.rs` goes from step 2 straight to a back end, to give kernel values to a caller's own solver.
//!
//! # Example
//!
//! ```
//! use kernwerk::{Run, svm::{Evaluator, Matrix, Params, Problem, train}};
//!
//! let rows = Matrix::dense(&[0.0, 0.1, 0.9, 1.0][..], 4, 1)?;
//! let trained = train(&Problem::new(rows, &[-1.0, -1.0, 1.0, 1.0]), &Params::default(), &Run::new())?;
//! let evaluator = Evaluator::new(&trained.model, &Run::new())?;
//! assert_eq!(evaluator.predict(rows, &Run::new())?, [-1.0, -1.0, 1.0, 1.0]);
//! # Ok::<(), kernwerk::Error>(())
//! ```

mod backend;
mod caller_rows;
mod cpu;
mod cuda;
mod functions;
// Serves the command line and the companion libraries. It is outside the compatibility promise.
#[doc(hidden)]
#[allow(missing_docs)]
pub mod io;
mod kernel;
mod kernel_matrix;
mod linear;
mod model;
mod multiclass;
mod packing;
mod params;
mod pipeline;
mod prediction;
mod probability;
mod problem;
mod progress;
mod rounding;
mod rows;
mod training;
mod variance;
mod weights;

pub(crate) use caller_rows::{CallerRows, CallerValues};
pub use io::{Data, heat_map};
pub use kernel::{Kernel, KernelKind};
pub use kernel_matrix::KernelMatrix;
pub(crate) use model::support_vectors;
pub use model::{Model, ModelParts};
pub use params::{Bias, Loss, Multiclass, Params, Task};
pub use pipeline::{Encoded, Pipeline, Scale, Tuning};
#[doc(hidden)]
pub use prediction::prediction_wants_gpu;
pub use prediction::{Evaluator, Outputs};
pub use problem::Problem;
pub use rows::{IndexBase, Matrix, Row, SparseRows, Values};
pub use training::{Fit, GridPoint, GridResult, Score, Trained, Validation, cross_validate, grid_search, train};
#[doc(hidden)]
pub use training::{Generator, check_labels, training_wants_gpu};
pub use variance::scaled_gamma;

/// Implements `TryFrom<i32>` for an enum whose variants the C interface numbers from 0, in their order.
macro_rules! numbered {
    ($name:ident, $noun:literal: $($variant:ident),+) => {
        impl TryFrom<i32> for $name {
            type Error = $crate::Error;

            fn try_from(number: i32) -> $crate::Result<Self> {
                let all = [$(Self::$variant),+];
                let last = all.len() - 1;
                all.into_iter().find(|&variant| variant as i32 == number).ok_or_else(|| {
                    $crate::error::error!(InvalidArgument, "the {} is {number}, but must be 0 to {last}", $noun)
                })
            }
        }
    };
}

use numbered;
