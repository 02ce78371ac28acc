//! Training, cross-validation and grid search.
//!
//! Every job starts in `context`, which packs the rows and puts them on a device. `train`, `cross_validation`,
//! `grid_search` and `held_out` then say which functions to fit, on which `classes` and `folds` (shuffled by `random`). `batch` fits
//! them with a `solver`: SMO (`by_kernel`) or the linear one (`by_weights`). `dual` states each problem, and `function`
//! reads the decision function off its solution. The solver also gives decision values for rows that were held out.
//! From those, `calibration` fits probability estimates, and `score` measures predictions. A classifier's own functions
//! are fitted by `pairs`, and `layout` makes the model.

mod batch;
mod by_kernel;
mod by_weights;
mod calibration;
mod classes;
mod context;
mod cross_validation;
mod dual;
mod folds;
mod function;
mod grid_search;
mod held_out;
mod kernel_problems;
mod layout;
mod pairs;
mod random;
mod score;
mod solver;
mod train;

pub use classes::check_labels;
pub use context::training_wants_gpu;
pub use cross_validation::{Validation, cross_validate};
pub(super) use folds::Folds;
pub use function::Fit;
pub(super) use grid_search::check_axes;
pub use grid_search::{GridPoint, GridResult, grid_search};
pub(super) use held_out::{HeldOut, predict_held_out};
pub use random::Generator;
pub use score::Score;
pub use train::{Trained, train};
