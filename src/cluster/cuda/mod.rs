//! The back ends for NVIDIA GPUs. The kernels are in `kernels/cluster`.
//!
//! `nearest.rs` is the search that k-means and the summary share, on the rows of `rows.rs`. `parts.rs` takes rows
//! that the card cannot hold through it a part at a time. `caller_rows.rs` has rows that were never on the host.

mod caller_rows;
mod kernels;
mod kmeans;
mod nearest;
mod parts;
mod rows;
mod search;
mod summary;

use bytemuck::Pod;
pub(crate) use caller_rows::{CallerRows, CallerValues};
pub(crate) use kernels::{FixedPoint, LLOYD_THREADS, MAX_NEAREST, MeanUpdate, ScoreBounds, Shift};
pub(super) use kmeans::CudaKmeans;
pub(super) use search::CudaSearch;
pub(super) use summary::CudaSummary;

use super::reuse::resize_for_overwrite;
use crate::{
    Result,
    runtime::{
        Gpu,
        cuda::{Cuts, DevicePointer, Launch, Scratch},
    },
};

const WARP_SIZE: usize = kernels::WARP_SIZE as usize;

/// The shape of a kernel of `distances.cuh`, with `centre_tiles` blocks for each tile of points.
fn tiled_launch(rows: usize, centre_tiles: usize) -> Launch {
    let point_tiles = rows.div_ceil(kernels::TILE_POINTS as usize);
    Launch::tiled([point_tiles, centre_tiles], kernels::TILE_THREADS as usize)
}

/// How to cut the points that are compared exactly with centres of `centre_values` coordinates in all.
fn exact_cuts(centre_values: usize) -> Cuts {
    // Each coordinate takes a subtraction and a multiply-add.
    Cuts::new(2 * centre_values, kernels::TILE_POINTS as usize)
}

/// Uploads the weights if there are any. The kernels take a null pointer for weights that are all 1.
fn upload_weights<T: Pod>(gpu: &Gpu, array: &mut Scratch<T>, weights: Option<&[T]>) -> Result<DevicePointer<T>> {
    match weights {
        Some(weights) => Ok(array.upload(gpu, weights)?.pointer()),
        None => Ok(DevicePointer::NULL),
    }
}

/// A device array of results, and its copy on the host.
struct Output<T> {
    device: Scratch<T>,
    host: Vec<T>,
}

impl<T: Pod> Output<T> {
    fn new() -> Self {
        Self { device: Scratch::with_headroom(), host: Vec::new() }
    }

    /// Sets the length of the device array. Its contents are lost if it has to grow.
    fn resize(&mut self, gpu: &Gpu, len: usize) -> Result<DevicePointer<T>> {
        Ok(self.device.resize(gpu, len)?.pointer())
    }

    fn pointer(&self) -> DevicePointer<T> {
        self.device.pointer()
    }

    /// Waits for the queued work, and copies the array to the host.
    fn download(&mut self, gpu: &Gpu) -> Result<&[T]> {
        resize_for_overwrite(&mut self.host, self.device.len())?;
        self.device.read(gpu, &mut self.host)?;
        Ok(&self.host)
    }
}
