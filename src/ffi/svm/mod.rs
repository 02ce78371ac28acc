//! Support vector machines.

mod evaluator;
mod kernel;
mod model;
mod params;
mod rows;
mod training;
