//! The files of k-means and of streamcluster.

pub mod centres;
pub mod input;
pub mod jobs;
pub mod output;
pub mod plot;
pub mod points;
pub mod profile;
pub mod saved;
mod streamcluster;
pub(super) mod summary;
