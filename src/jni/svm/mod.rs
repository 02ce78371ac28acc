//! The natives of the classes `io.kernwerk.Svm*`.

mod evaluator;
mod fields;
mod kernel;
mod model;
mod rows;
mod training;
