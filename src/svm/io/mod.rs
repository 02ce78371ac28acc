//! LIBSVM's files, the text that its tools print, and the picture of a grid search.
//!
//! A data file (`data.rs`) is read whole (`source.rs`), and a model file (`model/`) in slabs. The text is cut into
//! chunks for the threads (`rows.rs`), and parsed line by line (`line.rs`) with numbers as C reads them (`number/`). Models, predictions
//! (`predictions.rs`, `prediction_files.rs`) and scaled data (`scaling.rs`, `range_file.rs`) are formatted on all threads (`output.rs`).
//! `report.rs` has the messages of LIBSVM's tools, and `info.rs` describes a model.
//! A search has its axes in `grid.rs` and its picture in `heat_map.rs`.

mod data;
mod grid;
mod heat_map;
mod info;
mod line;
mod model;
mod number;
mod output;
mod prediction_files;
mod predictions;
mod range_file;
mod report;
mod rows;
mod scaling;
mod source;

pub use data::{Data, EstimatedSize, estimate_size, read_weights};
pub use grid::{Grid, PowersOfTwo};
pub use heat_map::{expect_heat_map, heat_map};
pub use info::{model_info, model_summary};
pub use model::write_model;
pub use number::{parse_number, parse_whole};
pub use predictions::{Predictions, WantedOutputs};
pub use report::{grid_point_report, prediction_report, training_report, validation_report};
pub use scaling::{Interval, Scaled, Scaling};
