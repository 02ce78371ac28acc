//! K-means: in one call (`fit.rs`) and on a stream (`stream.rs`), with the arguments that they share.

mod fit;
mod stream;

use super::arguments::{self, Growable};
use crate::{
    Result,
    cluster::{Distance, Rows},
    error::{ensure, error},
    runtime::memory::area,
};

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
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only integers and pointers.
unsafe impl Growable for kw_cluster_rows {
    const FIRST_SIZE: usize = arguments::end_of!(values_f16);
}

unsafe fn read_rows<'a>(rows: *const kw_cluster_rows, name: &str) -> Result<Rows<'a>> {
    // SAFETY: the header's rules for pointers hold.
    unsafe {
        let given = arguments::required(rows, name)?;
        let len = area(given.rows, given.dim)?;
        if given.values_f16.is_null() {
            return Rows::new(arguments::slice(given.values, len, &format!("{name}->values"))?, given.dim);
        }
        ensure!(given.values.is_null(), InvalidArgument, "{name} has both values and values_f16");
        Rows::from_f16(arguments::slice(given.values_f16, len, &format!("{name}->values_f16"))?, given.dim)
    }
}

fn read_distance(number: i64) -> Result<Distance> {
    Distance::from_number(number as u64).ok_or_else(|| error!(InvalidArgument, "there is no distance {number}"))
}
