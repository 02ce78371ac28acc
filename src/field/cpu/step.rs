//! One step, in place: the shares of three rows are kept aside while the middle one is overwritten.

use std::{array::from_fn, hint::black_box};

use super::flushing::{flush, flushing};
use crate::{
    Result,
    field::rules::{AROUND, Edges, Grid, Rates},
    runtime::{Workers, memory, simd::with_best},
};

const FEWEST_CELLS_IN_A_BAND: usize = 1 << 15;
/// The rows of shares that a band keeps: those of the rows above and below it, and two more.
const BAND_ROWS: usize = 4;
/// Cells whose shares are taken before the row above goes on, so that loads from memory overlap the arithmetic.
const STRETCH: usize = 256;
const LANES: usize = 8;

#[inline(always)]
fn zip<const N: usize>(mut left: [f32; N], right: [f32; N], join: impl Fn(f32, f32) -> f32) -> [f32; N] {
    for at in 0..N {
        left[at] = join(left[at], right[at]);
    }
    left
}

#[derive(Clone, Copy)]
struct Rule {
    grid: Grid,
    rates: Rates,
}

impl Rule {
    #[inline(always)]
    fn given(&self, value: f32) -> f32 {
        flush(flush(value) * flush(self.rates.diffusion))
    }

    #[inline(always)]
    fn shares(&self, values: &[f32], shares: &mut [f32]) {
        for (share, &value) in shares.iter_mut().zip(values) {
            *share = if value == self.grid.wall { 0.0 } else { flush(self.given(value) * self.grid.share) };
        }
    }

    /// Each operation is a loop of its own over the cells, which makes it one vector instruction.
    #[inline(always)]
    fn next<const N: usize>(&self, values: [f32; N], around: [[f32; N]; 8]) -> [f32; N] {
        let (mut received, evaporation) = (around[0], flush(self.rates.evaporation));
        for corner in [1, 3, 5, 7] {
            received = zip(received, around[corner], |sum, share| flush(share.mul_add(self.grid.corners, sum)));
            if corner < 7 {
                received = zip(received, around[corner + 1], |sum, share| flush(sum + share));
            }
        }
        let totals = zip(values, received, |value, received| flush(flush(flush(value) - self.given(value)) + received));
        // Giving a wall its own value back would become a masked store, which is slow on AMD's processors.
        zip(values, totals, |value, total| {
            if value == self.grid.wall { self.grid.wall } else { flush((-total).mul_add(evaporation, total)) }
        })
    }

    /// For `cells` that have a neighbour on each side, where the rows of shares start one cell before them.
    #[inline(always)]
    fn inner_cells(&self, cells: &mut [f32], rows: [&[f32]; 3]) {
        // Seeing that the neighbours overlap, the compiler would shuffle values instead of loading them.
        let shifted = black_box(AROUND.map(|(dx, dy)| &rows[(dy + 1) as usize][(dx + 1) as usize..]));
        let (groups, rest) = cells.as_chunks_mut::<LANES>();
        let mut sides: [&[[f32; LANES]]; 8] = [&[]; 8];
        sides.iter_mut().zip(shifted).for_each(|(side, shares)| *side = &shares.as_chunks().0[..groups.len()]);
        for (at, group) in groups.iter_mut().enumerate() {
            *group = self.next(*group, from_fn(|side| sides[side][at]));
        }
        for (x, cell) in (groups.len() * LANES..).zip(rest) {
            [*cell] = self.next([*cell], from_fn(|side| [shifted[side][x]]));
        }
    }

    #[inline(always)]
    fn edge_cell(&self, (x, y): (usize, usize), cell: &mut f32, rows: [&[f32]; 3]) {
        let mut around = [0.0; 8];
        for (share, step) in around.iter_mut().zip(AROUND) {
            let row = |to_y: usize| rows[if to_y == y { 1 } else { (step.1 + 1) as usize }];
            *share = self.grid.stand_in((x, y), step).map_or(0.0, |(to_x, to_y)| row(to_y)[to_x]);
        }
        [*cell] = self.next([*cell], from_fn(|side| [around[side]]));
    }

    #[inline(always)]
    fn band(&self, first_row: usize, cells: &mut [f32], kept: &mut [f32]) {
        let (width, height) = (self.grid.width as usize, self.grid.height as usize);
        let mut rows = kept.chunks_exact_mut(width);
        let [mut above, beneath, mut level, mut below] = std::array::from_fn(|_| rows.next().unwrap_or_default());
        self.shares(&cells[..width], level);
        let mut rest = cells;
        for y in first_row..first_row + rest.len() / width {
            let row = rest.split_off_mut(..width).unwrap_or_default();
            if rest.is_empty() {
                below.copy_from_slice(beneath);
            }
            let is_edge = self.grid.has(Edges::Keep) && (y == 0 || y + 1 == height);
            let mut done = 1;
            for start in (0..width).step_by(STRETCH) {
                let end = width.min(start + STRETCH);
                self.shares(rest.get(start..end).unwrap_or_default(), &mut below[start..end]);
                // A stretch behind, since loads that straddle fresh stores are slow.
                let ready = if end == width { width - 1 } else { start.saturating_sub(STRETCH - 1) };
                if ready > done && !is_edge {
                    self.inner_cells(
                        &mut row[done..ready],
                        [&above[done - 1..], &level[done - 1..], &below[done - 1..]],
                    );
                    done = ready;
                }
            }
            for x in [0].into_iter().chain(done..width) {
                self.edge_cell((x, y), &mut row[x], [above, level, below]);
            }
            (above, level, below) = (level, below, above);
        }
    }
}

pub(in crate::field) fn step(grid: &Grid, rates: Rates, cells: &mut [f32], count: u64, workers: Workers) -> Result<()> {
    let (rule, width, height) = (Rule { grid: *grid, rates }, grid.width as usize, grid.height as usize);
    let rows = height.div_ceil(2 * workers.count()).max(FEWEST_CELLS_IN_A_BAND.div_ceil(width)).max(8);
    let mut kept = memory::zeroed::<f32>(height.div_ceil(rows) * BAND_ROWS * width)?;
    for _ in 0..count {
        flushing(&mut || {
            for (first, kept) in (0..).step_by(rows).zip(kept.chunks_mut(BAND_ROWS * width)) {
                for ((y, dy), shares) in
                    [(first, -1), (height.min(first + rows) - 1, 1)].into_iter().zip(kept.chunks_mut(width))
                {
                    match grid.stand_in((0, y), (0, dy)) {
                        Some((_, y)) => rule.shares(&cells[y * width..][..width], shares),
                        None => shares.fill(0.0),
                    }
                }
            }
        });
        workers.for_each_item(
            cells.chunks_mut(rows * width).zip(kept.chunks_mut(BAND_ROWS * width)),
            |band, (cells, kept)| {
                flushing(&mut || {
                    with_best(
                        #[inline(always)]
                        |_| { rule }.band(band * rows, cells, kept),
                    );
                });
            },
        );
    }
    Ok(())
}
