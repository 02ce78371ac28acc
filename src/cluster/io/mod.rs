//! The files of k-means and of streamcluster.

pub mod input;
pub mod jobs;
pub mod output;
mod projection;
pub mod scatter;
mod streamcluster;
pub(super) mod summary;
