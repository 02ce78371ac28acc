//! K-means: in one call (`fit.rs`) and on a stream (`stream.rs`), with the arguments that they share.

mod fit;
mod given_rows;
mod stream;

use std::ffi::c_void;

use super::arguments::{self, Growable};
use crate::{Result, cluster::Distance, error::error};

/// Distance: the squared Euclidean distance.
pub const KW_CLUSTER_EUCLIDEAN: i64 = 0;
/// Distance: 1 less the cosine of the angle, as in spherical k-means. Centres have length 1, and a row of zeros is an
/// error.
pub const KW_CLUSTER_COSINE: i64 = 1;

/// Points or centres, one row after another. Set one of the two arrays.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct kw_cluster_rows {
    /// sizeof(kw_cluster_rows).
    pub size: usize,
    /// The number of rows.
    pub rows: usize,
    /// The number of values in a row.
    pub dim: usize,
    /// The values, or NULL.
    pub values: *const f32,
    /// The bits of the values in IEEE 754's half precision, or NULL. Results are those for the same values as floats.
    pub values_f16: *const u16,
    /// Not 0 if the rows are in device memory.
    pub on_device: u64,
    /// For rows in device memory: the stream on which the caller has written them.
    pub stream: *mut c_void,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only integers and pointers.
unsafe impl Growable for kw_cluster_rows {
    const FIRST_SIZE: usize = arguments::end_of!(stream);
}

fn read_distance(number: i64) -> Result<Distance> {
    Distance::from_number(number as u64).ok_or_else(|| error!(InvalidArgument, "there is no distance {number}"))
}
