//! Prediction.
//!
//! A model's `method` goes by its weights or by its support vectors, which `decision_functions` packs. The `evaluator`
//! packs queries in the same layout, and has a back end find their sums. `postprocess` turns those into decision
//! values, probabilities and labels.

mod decision_functions;
mod evaluator;
mod method;
mod postprocess;

pub use evaluator::{Evaluator, prediction_wants_gpu};
pub use postprocess::Outputs;
