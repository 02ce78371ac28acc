//! The back ends for the CPU.
//!
//! `distances.rs` compares points with centres exactly. `nearest.rs` is the quicker search of k-means, which screens
//! centres by the 16-bit integers of `quantised.rs` and `products.rs`, and keeps each row's candidates in
//! `shortlist.rs`.

pub(super) mod distances;
mod kmeans;
mod nearest;
mod products;
mod quantised;
mod search;
mod shortlist;
mod summary;
mod sums;

pub(super) use kmeans::CpuKmeans;
pub(super) use search::CpuSearch;
pub(super) use summary::CpuSummary;
