//! The CPU back end.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod float_mode;
mod portable;
mod queries;
mod step;

use float_mode::in_default_mode;
use portable::flush;
pub(super) use queries::{directions, statistics, window};
pub(super) use step::step;

use super::rules::{Change, Grid};
use crate::runtime::simd::vectorized;

pub(super) fn apply(grid: &Grid, cells: &mut [f32], changes: &[Change]) {
    in_default_mode(&mut || {
        for &Change { cell, value } in changes {
            let held = &mut cells[(cell & !Change::SETS) as usize];
            if cell & Change::SETS != 0 {
                *held = value;
            } else if *held != grid.wall {
                *held = flush(flush(*held) + flush(value));
            }
        }
    });
}

vectorized! {
    /// Gives each cell's number, and says whether all are inside.
    pub(super) fn number_cells(width: u32, height: u32, xs: &[i32], ys: &[i32], numbers: &mut [u32]) -> bool {
        let (mut most_x, mut most_y) = (0, 0);
        for (number, (&x, &y)) in numbers.iter_mut().zip(xs.iter().zip(ys)) {
            (most_x, most_y) = (most_x.max(x as u32), most_y.max(y as u32));
            *number = (y as u32).wrapping_mul(width).wrapping_add(x as u32);
        }
        most_x < width && most_y < height
    }
}
