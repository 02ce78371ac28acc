//! One step, in place: the shares of three rows are kept aside while the middle one is overwritten.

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

    #[inline(always)]
    fn next(&self, value: f32, around: [f32; 8]) -> f32 {
        let mut received = around[0];
        for (at, share) in around.into_iter().enumerate().skip(1) {
            received = flush(if at % 2 == 0 { received + share } else { share.mul_add(self.grid.corners, received) });
        }
        let total = flush(flush(flush(value) - self.given(value)) + received);
        // By masks, since a branch would keep the loop from being vectorised.
        let (left, is_wall) = (
            flush((-total).mul_add(flush(self.rates.evaporation), total)),
            u32::from(value == self.grid.wall).wrapping_neg(),
        );
        f32::from_bits(left.to_bits() ^ ((left.to_bits() ^ self.grid.wall.to_bits()) & is_wall))
    }

    /// For `cells` that have a neighbour on each side, where the rows of shares start one cell before them.
    #[inline(always)]
    fn inner_cells(&self, cells: &mut [f32], rows: [&[f32]; 3]) {
        let [above, level, below] = rows;
        for (cell, ((above, level), below)) in
            cells.iter_mut().zip(above.windows(3).zip(level.windows(3)).zip(below.windows(3)))
        {
            *cell = self.next(*cell, [level[2], below[2], below[1], below[0], level[0], above[0], above[1], above[2]]);
        }
    }

    #[inline(always)]
    fn edge_cell(&self, (x, y): (usize, usize), cell: &mut f32, rows: [&[f32]; 3]) {
        let mut around = [0.0; 8];
        for (share, step) in around.iter_mut().zip(AROUND) {
            let row = |to_y: usize| rows[if to_y == y { 1 } else { (step.1 + 1) as usize }];
            *share = self.grid.stand_in((x, y), step).map_or(0.0, |(to_x, to_y)| row(to_y)[to_x]);
        }
        *cell = self.next(*cell, around);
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
