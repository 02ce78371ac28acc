//! The Hessian of a Newton step as a matrix, and its Cholesky factorisation. It is not troubled by unscaled features.

use std::ops::Range;

use super::algebra::{LinearAlgebra, Term, add_multiple, dot};
use crate::{
    Result,
    runtime::{Polled, memory, simd::with_best},
    svm::{
        packing::{Real, RowsView},
        rows::Values,
    },
};

/// The matrix of this many columns takes 32 MiB.
const MAX_COLUMNS: usize = 2048;
/// The part of the matrix whose sums stay in registers.
const TILE_ROWS: usize = 4;
const TILE_COLUMNS: usize = 16;
/// Number of vectors whose outer products are added to a tile at a time.
const PANEL_ROWS: usize = 2 * TILE_COLUMNS;
/// A vectorised multiplication takes this share of the time of a sparse one.
const DENSE_SPEED_UP: usize = 16;
const SECONDS_PER_SPARSE_MULTIPLICATION: f64 = 1e-9;
const SECONDS_PER_FACTORISING_MULTIPLICATION: f64 = 1e-10;

pub(super) struct Hessian {
    /// The lower triangle, row after row.
    cells: Vec<f64>,
    size: usize,
    stride: usize,
}

impl Hessian {
    /// Estimates the time that a core needs for the direction with this many free points. It is infinite for too many
    /// columns.
    pub fn seconds(rows: RowsView, free_count: usize) -> f64 {
        if rows.columns > MAX_COLUMNS {
            return f64::INFINITY;
        }
        let summing = free_count as f64 * term_cost(rows) as f64 * SECONDS_PER_SPARSE_MULTIPLICATION;
        summing + (rows.columns as f64).powi(3) / 6.0 * SECONDS_PER_FACTORISING_MULTIPLICATION
    }

    /// The identity, but with `bias_curvature` as its last element, plus `factor x x'` for each term.
    pub fn new(algebra: LinearAlgebra, terms: &[Term], bias_curvature: f64) -> Result<Self> {
        let LinearAlgebra { rows, bias_feature, .. } = algebra;
        let size = algebra.vector_length();
        let stride = size.next_multiple_of(TILE_COLUMNS);
        let mut cells = memory::zeroed::<f64>(stride * stride)?;
        let outer_products = OuterProducts { rows, bias_feature, stride };
        algebra.sum_in_parts(terms, term_cost(rows), &mut cells, &|terms, cells| outer_products.add(terms, cells))?;

        for column in 0..size {
            cells[column * stride + column] += if column < rows.columns { 1.0 } else { bias_curvature };
        }
        Ok(Self { cells, size, stride })
    }

    /// The direction d with `H d = -gradient`.
    pub fn direction(mut self, gradient: &[f64], workers: Polled) -> Result<Vec<f64>> {
        self.factorise(workers)?;
        let mut direction = memory::zeroed::<f64>(self.size)?;
        for (position, row) in self.rows().enumerate() {
            direction[position] = (-gradient[position] - dot(&row[..position], &direction[..position])) / row[position];
        }
        for (position, row) in self.rows().enumerate().rev() {
            direction[position] /= row[position];
            add_multiple(&row[..position], -direction[position], &mut direction);
        }
        Ok(direction)
    }

    fn rows(&self) -> impl DoubleEndedIterator<Item = &[f64]> + ExactSizeIterator {
        self.cells.chunks(self.stride).take(self.size)
    }

    /// Replaces the matrix by the L with `H = L L'`, a panel of columns at a time.
    fn factorise(&mut self, workers: Polled) -> Result<()> {
        let Self { size, stride, .. } = *self;
        let diagonal = memory::collect(self.rows().enumerate().map(|(position, row)| row[position]))?;
        let mut panel = memory::zeroed::<f64>(PANEL_ROWS.min(size) * stride)?;
        for first in (0..size).step_by(PANEL_ROWS) {
            workers.poll()?;
            let end = size.min(first + PANEL_ROWS);
            for column in first..end {
                // The panel holds each column of L as a row.
                let (earlier_columns, rest) = panel.split_at_mut((column - first) * stride);
                let own = &mut rest[column..size];
                let cells = &mut self.cells[column * stride + column..];
                with_best(
                    #[inline(always)]
                    |_| {
                        own.iter_mut().zip(cells.iter().step_by(stride)).for_each(|(value, cell)| *value = *cell);
                        for earlier in earlier_columns.chunks(stride) {
                            add_multiple(&earlier[column..], -earlier[column], own);
                        }
                        divide_by_pivot(own, diagonal[column]);
                        cells.iter_mut().step_by(stride).zip(&*own).for_each(|(cell, value)| *cell = *value);
                    },
                );
            }
            add_panel(&panel, -1.0, end..size, &mut self.cells, stride);
        }
        Ok(())
    }
}

/// Turns what is left of a column, from the diagonal down, into that of L. `diagonal` is the matrix's own element there.
#[inline(always)]
fn divide_by_pivot(column: &mut [f64], diagonal: f64) {
    /// A pivot below this share of its diagonal element is mere rounding.
    const MIN_PIVOT_SHARE: f64 = 16.0 * f64::EPSILON;

    let root = column[0].max(MIN_PIVOT_SHARE * diagonal).max(f64::MIN_POSITIVE).sqrt();
    let inverse = 1.0 / root;
    column.iter_mut().for_each(|value| *value *= inverse);
    column[0] = root;
}

/// Adds `sign x x'` for each row of `panel` to the lower triangle of these rows and columns, which start at a tile.
fn add_panel(panel: &[f64], sign: f64, range: Range<usize>, cells: &mut [f64], stride: usize) {
    with_best(
        #[inline(always)]
        |fused| {
            for first_row in range.clone().step_by(TILE_ROWS) {
                for tile_column in range.start / TILE_COLUMNS..first_row / TILE_COLUMNS + 1 {
                    let mut tile = [[0.0; TILE_COLUMNS]; TILE_ROWS];
                    for x in panel.chunks_exact(stride) {
                        let down = x.as_chunks::<TILE_ROWS>().0[first_row / TILE_ROWS];
                        let across = x.as_chunks::<TILE_COLUMNS>().0[tile_column];
                        for (sums, factor) in tile.iter_mut().zip(down) {
                            for (sum, value) in sums.iter_mut().zip(across) {
                                *sum = value.multiply_add(factor, *sum, fused);
                            }
                        }
                    }
                    for (row, sums) in (first_row..).zip(tile) {
                        let cells = &mut cells[row * stride..].as_chunks_mut::<TILE_COLUMNS>().0[tile_column];
                        for (cell, sum) in cells.iter_mut().zip(sums) {
                            *cell += sign * sum;
                        }
                    }
                }
            }
        },
    );
}

/// The time that a term takes, in sparse multiplications.
fn term_cost(rows: RowsView) -> usize {
    let length = rows.mean_row_length() + 1;
    let products = length * length / 2;
    length + if rows.is_dense() { products / DENSE_SPEED_UP } else { products }
}

/// Adds `factor x x'` to the lower triangle of a matrix with this stride.
struct OuterProducts<'a> {
    rows: RowsView<'a>,
    bias_feature: f64,
    stride: usize,
}

impl OuterProducts<'_> {
    fn add(&self, terms: &[Term], cells: &mut [f64]) -> Result<()> {
        if self.rows.is_dense() {
            return self.add_dense(terms, cells);
        }
        for term in terms {
            match self.rows.row(term.row) {
                (indices, Values::F32(values)) => self.add_sparse(indices.unwrap_or_default(), values, term, cells),
                (indices, Values::F64(values)) => self.add_sparse(indices.unwrap_or_default(), values, term, cells),
            }
        }
        Ok(())
    }

    fn add_sparse<T: Real>(&self, indices: &[u32], values: &[T], term: &Term, cells: &mut [f64]) {
        let bias_row = self.rows.columns * self.stride;
        cells[bias_row + self.rows.columns] += term.factor * self.bias_feature * self.bias_feature;
        for (position, (&index, value)) in indices.iter().zip(values).enumerate() {
            let factor = term.factor * value.to_f64();
            cells[bias_row + index as usize] += factor * self.bias_feature;
            for (&other, value) in indices[..=position].iter().zip(values) {
                cells[index.max(other) as usize * self.stride + index.min(other) as usize] += factor * value.to_f64();
            }
        }
    }

    fn add_dense(&self, terms: &[Term], cells: &mut [f64]) -> Result<()> {
        let mut panel = memory::zeroed::<f64>(PANEL_ROWS.min(terms.len()) * self.stride)?;
        for terms in terms.chunks(PANEL_ROWS) {
            for (term, scaled) in terms.iter().zip(panel.chunks_mut(self.stride)) {
                let root = term.factor.sqrt();
                self.rows.update(term.row, scaled, |scaled, value| *scaled = root * value);
                scaled[self.rows.columns] = root * self.bias_feature;
            }
            add_panel(&panel[..terms.len() * self.stride], 1.0, 0..self.rows.columns + 1, cells, self.stride);
        }
        Ok(())
    }
}
