//! Clustering under the k-means objective: the weighted sum of squared distances to the nearest centre.
//!
//! There are three algorithms. All give the same bits on every device and at any number of threads.
//!
//! # K-means on rows that can be read again
//!
//! [`fit`] (`fit/`) gives centres, labels and the cost in one call, and [`nearest`] (`nearest.rs`) assigns other rows
//! to them. `rows.rs` checks and converts the rows, by the rules of `validation.rs` and `distance.rs`. The search is in
//! `kmeans/`, and `range.rs` chooses k from a range. Nearly all the time goes into finding each row's nearest centre:
//! `screen.rs` explains how the back ends do that in 16 bits and still get the exact answer.
//!
//! # Streaming k-means
//!
//! [`Clusterer`] takes batches of points and gives centres at any time. It keeps a summary of bounded size, made of
//! *cells* (`cell.rs`): the clustering features of BIRCH, or micro-clusters. In `stream/`:
//!
//! 1. `feed.rs` cuts the batches into blocks, and `pending.rs` holds the rows that do not yet fill one.
//! 2. `pipeline.rs` uploads each block (`block.rs`) while the one before is worked on.
//! 3. `summary.rs` takes the block in, with the weights of `decay.rs`. `assignment.rs` gives each point a cell, and
//!    starts new cells on points that fit badly. `moments.rs` sums the points of each cell.
//! 4. `reduction.rs` shrinks a summary that has grown too large, by Ward's method (`../ward.rs`).
//! 5. `clusters.rs` finds the centres by weighted k-means on the cells (`solving.rs`).
//! 6. `refinement.rs` improves them by Lloyd's iteration, if the stream can be read again.
//!
//! # streamcluster
//!
//! [`original`] is PARSEC's and Rodinia's program: the STREAM algorithm of O'Callaghan and others, which clusters each
//! chunk by local search for facility location, and then the chunks' centres. In `original/`:
//!
//! 1. `input.rs` reads or generates a chunk, and `chunks.rs` loops over them.
//! 2. `search.rs` bisects on the facility cost until the number of facilities is in range. `pivot.rs` bounds the costs,
//!    `speedy.rs` makes the first solution, and `moves.rs` improves it by opening and closing facilities, as the
//!    original's `pgain` does, with sums from a back end's `search.rs`. The random numbers come from `lrand48.rs`.
//! 3. `means.rs` moves each facility to the mean of its members.
//!
//! For callers that keep the points and the solution themselves, `clients.rs` runs one search and `pgain.rs` a single
//! move, whose sums are taken on the host. `global.rs` holds the state of the original's entry points.
//!
//! # What they share
//!
//! `backend.rs` has a trait for each algorithm's steps over all points, which `cpu/` and `cuda/` implement. `io/` has
//! the saved summary and the commands' files. Coordinates are rows (`points.rs`) or, for centres that many points are
//! compared with, transposed panels (`panels.rs`). `lists.rs` sorts points by label, `overlap.rs` reads ahead on a
//! second thread, `progress.rs` counts work, and `reuse.rs` has what a handle keeps between calls.

mod backend;
mod cell;
mod clustering;
mod cpu;
mod cuda;
mod distance;
mod fit;
// Serves the command line and the companion libraries. It is outside the compatibility promise.
#[doc(hidden)]
#[allow(missing_docs)]
pub mod io;
mod kmeans;
mod lists;
mod nearest;
pub mod original;
mod overlap;
mod panels;
mod points;
mod progress;
mod range;
mod reuse;
mod rows;
mod screen;
mod stream;
mod validation;
mod ward;

pub use clustering::Clustering;
pub(crate) use cuda::{CallerRows, CallerValues};
pub use distance::Distance;
pub use fit::{Fit, FitOptions, fit};
pub use nearest::{Neighbours, nearest};
pub use rows::Rows;
pub use stream::{Clusterer, Options};
