//! Support vector machines.

mod evaluator;
mod given_rows;
mod kernel;
mod model;
mod params;
mod pipeline;
mod rows;
mod scaling;
mod training;
