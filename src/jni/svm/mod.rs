//! The natives of the classes `io.kernwerk.Svm*`.

mod builder;
mod evaluator;
mod generator;
mod kernel;
mod kernel_matrix;
mod model;
mod params;
mod pipeline;
mod row;
mod rows;
mod scaling;
mod training;
