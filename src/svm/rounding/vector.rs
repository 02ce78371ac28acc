//! What rounding does to the kernel values of one support vector, and which other vectors share those errors.

use std::hash::{BuildHasher, Hash};

use bytemuck::Zeroable;
use foldhash::quality::FixedState;

use crate::{
    runtime::simd::vectorized,
    svm::{
        kernel::{Kernel, KernelKind},
        packed::{Layout, Packed},
        real::Real,
    },
};

const UNIT_ROUNDOFF: f64 = f32::EPSILON as f64 / 2.0;
/// A GPU interpolates the exponential function in a table, so its error is about the same over this range of arguments.
const SMOOTH_RANGE: f64 = 1.0 / 512.0;

#[derive(Clone, Copy, Zeroable)]
pub(super) struct Vector {
    /// The typical error of its kernel value with a query close to it.
    pub error: f32,
    /// Equal vectors have equal hashes.
    pub hash: u32,
    /// A hash of the grid cell that it lies in, which close vectors share.
    pub cell: u32,
}

impl Vector {
    pub fn of(data: &Packed, row: usize, kernel: &Kernel, largest_norm: f64) -> Self {
        let (columns, values) = (columns_of(data, row), &f32::slice(&data.values)[data.span(row)]);
        let roundings = roundings_in_a_value(kernel, values.len(), data.norms[row], largest_norm);
        let hash = hash_of((columns, data.bytes_of(data.span(row))));
        let cell =
            cell_width(kernel, largest_norm).map_or(hash, |width| hash_of(cell_of(columns, values, width as f32)));
        Self { error: (UNIT_ROUNDOFF * roundings) as f32, hash, cell }
    }
}

/// The error of a kernel value, in roundings of 1, for a vector with this `norm` and so many stored values.
fn roundings_in_a_value(kernel: &Kernel, length: usize, norm: f64, largest_norm: f64) -> f64 {
    // A sum is rounded once for each of its terms.
    let growth = 1.0 + (length as f64).sqrt() / 4.0;
    let largest_sum = (norm * largest_norm).sqrt();
    match kernel.kind {
        // The value is near 0 unless the query is near the vector, and so has about its norm.
        KernelKind::Rbf | KernelKind::ExpChi2 => 1.0 + kernel.gamma * norm * growth,
        KernelKind::Sigmoid => 1.0 + kernel.gamma * largest_sum * growth,
        KernelKind::Polynomial => f64::from(kernel.degree) * kernel.bound(largest_sum) * growth,
        KernelKind::Chi2 => 1.0 + (norm + largest_norm) * growth,
        KernelKind::Linear | KernelKind::NChi2 | KernelKind::Precomputed => largest_sum * growth,
    }
}

/// The change of a vector that moves the exponential function's argument by about [`SMOOTH_RANGE`], if there is one.
fn cell_width(kernel: &Kernel, largest_norm: f64) -> Option<f64> {
    let slope = match kernel.kind {
        KernelKind::Rbf => kernel.gamma.sqrt(),
        KernelKind::ExpChi2 => kernel.gamma,
        KernelKind::Sigmoid => kernel.gamma * largest_norm.sqrt(),
        _ => return None,
    };
    Some(SMOOTH_RANGE / slope)
}

/// Empty for a dense row.
fn columns_of(data: &Packed, row: usize) -> &[u32] {
    match &data.layout {
        Layout::Dense => &[],
        Layout::Sparse { indices, .. } => &indices[data.span(row)],
    }
}

fn hash_of(value: impl Hash) -> u32 {
    FixedState::default().hash_one(value) as u32
}

vectorized! {
    /// A checksum of the values in whole multiples of `width`. Those that round to 0 add nothing, as if they were absent.
    fn cell_of(columns: &[u32], values: &[f32], width: f32) -> u32 {
        // Adding this leaves the nearest whole number in the last bits.
        const ROUNDER: f32 = 1.5 / f32::EPSILON;
        let scale = width.recip();
        let add = |sum: u32, (column, value): (u32, &f32)| {
            let multiple = (value * scale + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits());
            let mixed = (column + 1).wrapping_mul(0x9E37_79B9);
            sum.wrapping_add(multiple.wrapping_mul((mixed ^ mixed >> 15).wrapping_mul(0x85EB_CA6B) | 1))
        };
        if columns.is_empty() {
            (0..values.len() as u32).zip(values).fold(0, add)
        } else {
            columns.iter().copied().zip(values).fold(0, add)
        }
    }
}
