//! Products of rows and vectors on the host's threads.
//!
//! A vector has an element for each column, and a last one for the bias feature.

use crate::{
    Result,
    runtime::{Polled, memory, simd::with_best},
    svm::packing::{RowsView, weighted_sum},
};

/// The values that one task multiplies. Even an empty row takes as long as a few.
const VALUES_PER_TASK: usize = 1 << 16;
const ROW_OVERHEAD: usize = 8;
/// A sum is split into at most this many parts, each with a vector of its own.
const MAX_PARTS: usize = 16;
/// A part has at least this many values for each element of its vector.
const MIN_VALUES_PER_ELEMENT: usize = 4;
/// A part takes this many tasks' values between two chances to cancel.
const TASKS_PER_POLL: usize = 256;
/// How many rows ahead of the current one are prefetched.
const PREFETCH_DISTANCE: usize = 4;

/// A row times a factor.
#[derive(Clone, Copy)]
pub(in crate::svm) struct Term {
    pub row: u32,
    pub factor: f64,
}

#[derive(Clone, Copy)]
pub(in crate::svm) struct LinearAlgebra<'a> {
    pub rows: RowsView<'a>,
    /// The value that every row has after its last column.
    pub bias_feature: f64,
    pub workers: Polled<'a>,
}

impl<'a> LinearAlgebra<'a> {
    pub fn new(rows: RowsView<'a>, bias_feature: f64, workers: Polled<'a>) -> Self {
        Self { rows, bias_feature, workers }
    }

    pub fn vector_length(&self) -> usize {
        self.rows.columns + 1
    }

    pub fn zeros(&self) -> Result<Vec<f64>> {
        memory::zeroed(self.vector_length())
    }

    pub fn rows_per_task(&self) -> usize {
        (VALUES_PER_TASK / (self.rows.mean_row_length() + ROW_OVERHEAD)).max(1)
    }

    /// Calls `store` with each of `items` and the dot product of its row with `vector`.
    pub fn multiply<T: Send>(
        &self,
        items: &mut [T],
        row_of: impl Fn(&T) -> u32 + Sync,
        vector: &[f64],
        store: impl Fn(&mut T, f64) + Sync,
    ) -> Result<()> {
        let rows = self.rows;
        let bias = self.bias_feature * vector[rows.columns];
        self.workers.for_each_chunk(items, self.rows_per_task(), |_, items| {
            with_best(
                #[inline(always)]
                |fused| {
                    for position in 0..items.len() {
                        if let Some(ahead) = items.get(position + PREFETCH_DISTANCE) {
                            rows.prefetch(row_of(ahead));
                        }
                        let product = rows.dot(row_of(&items[position]), vector, fused) + bias;
                        store(&mut items[position], product);
                    }
                },
            );
        })
    }

    /// The dot product of `vector` with each of `rows`.
    pub fn products(&self, rows: impl Iterator<Item = u32>, vector: &[f64]) -> Result<Vec<f64>> {
        let mut terms = memory::collect(rows.map(|row| Term { row, factor: 0.0 }))?;
        self.multiply(&mut terms, |term| term.row, vector, |term, product| term.factor = product)?;
        memory::collect(terms.iter().map(|term| term.factor))
    }

    /// Adds the terms to `sums`.
    pub fn add(&self, terms: &[Term], sums: &mut [f64]) -> Result<()> {
        let Self { rows, bias_feature, .. } = *self;
        self.accumulate(
            terms,
            sums,
            #[inline(always)]
            |term, sums, fused| {
                rows.add_to(term.row, term.factor, sums, fused);
                sums[rows.columns] += term.factor * bias_feature;
            },
        )
    }

    /// Adds each term, times the dot product of its row with `vector`, to `sums`.
    pub fn add_projected(&self, terms: &[Term], vector: &[f64], sums: &mut [f64]) -> Result<()> {
        let Self { rows, bias_feature, .. } = *self;
        let bias = bias_feature * vector[rows.columns];
        self.accumulate(
            terms,
            sums,
            #[inline(always)]
            |term, sums, fused| {
                let factor = term.factor * (rows.dot(term.row, vector, fused) + bias);
                rows.add_to(term.row, factor, sums, fused);
                sums[rows.columns] += factor * bias_feature;
            },
        )
    }

    /// Adds the terms, with each value squared, to `sums`.
    pub fn add_squares(&self, terms: &[Term], sums: &mut [f64]) -> Result<()> {
        let Self { rows, bias_feature, .. } = *self;
        self.accumulate(
            terms,
            sums,
            #[inline(always)]
            |term, sums, _| {
                rows.update(term.row, sums, |sum, value| *sum += term.factor * value * value);
                sums[rows.columns] += term.factor * bias_feature * bias_feature;
            },
        )
    }

    /// The sum of `rows` times their `coefficients`.
    pub fn weights(&self, rows: impl Iterator<Item = u32>, coefficients: &[f64]) -> Result<Vec<f64>> {
        let terms = rows.zip(coefficients).map(|(row, &factor)| Term { row, factor });
        let mut weights = self.zeros()?;
        self.add(&memory::collect(terms.filter(|term| term.factor != 0.0))?, &mut weights)?;
        Ok(weights)
    }

    /// For each target, the sum of its dot products with `rows` times their `coefficients`.
    pub fn kernel_sums(&self, rows: &[u32], coefficients: &[f64], targets: &[u32]) -> Result<Vec<f64>> {
        self.products(targets.iter().copied(), &self.weights(rows.iter().copied(), coefficients)?)
    }

    #[inline(always)]
    fn accumulate(
        &self,
        terms: &[Term],
        sums: &mut [f64],
        add_term: impl Fn(Term, &mut [f64], bool) + Sync,
    ) -> Result<()> {
        let rows = self.rows;
        self.sum_in_parts(terms, rows.mean_row_length() + ROW_OVERHEAD, sums, &|terms, sums| {
            with_best(
                #[inline(always)]
                |fused| {
                    for (position, &term) in terms.iter().enumerate() {
                        if let Some(ahead) = terms.get(position + PREFETCH_DISTANCE) {
                            rows.prefetch(ahead.row);
                        }
                        add_term(term, sums, fused);
                    }
                },
            );
            Ok(())
        })
    }

    /// Has `add` add all `terms` to `sums`, in parts that depend on their size alone. A term costs `term_values`.
    pub fn sum_in_parts(&self, terms: &[Term], term_values: usize, sums: &mut [f64], add: AddTerms) -> Result<()> {
        /// The parts' own vectors have at most this many elements together.
        const MAX_PART_ELEMENTS: usize = 1 << 23;

        let values_per_part = VALUES_PER_TASK.max(MIN_VALUES_PER_ELEMENT * sums.len());
        let parts =
            (terms.len() * term_values / values_per_part).min(MAX_PART_ELEMENTS / sums.len()).clamp(1, MAX_PARTS);
        let mut other_sums = memory::zeroed((parts - 1) * sums.len())?;

        let terms_per_poll = (TASKS_PER_POLL * VALUES_PER_TASK / term_values).max(1) * parts;
        for terms in terms.chunks(terms_per_poll) {
            let vectors = other_sums.chunks_mut(sums.len()).chain([&mut *sums]);
            let shares = terms.chunks(terms.len().div_ceil(parts));
            self.workers.try_for_each_item(shares.zip(vectors), |_, (terms, sums)| add(terms, sums))?;
        }
        for other in other_sums.chunks(sums.len()) {
            add_multiple(other, 1.0, sums);
        }
        Ok(())
    }
}

/// Adds some terms to a vector.
type AddTerms<'a> = &'a (dyn Fn(&[Term], &mut [f64]) -> Result<()> + Sync);

pub(super) fn dot(left: &[f64], right: &[f64]) -> f64 {
    with_best(
        #[inline(always)]
        |fused| weighted_sum(left, right, fused),
    )
}

/// Adds `vector` times `factor` to `sums`.
#[inline(always)]
pub(super) fn add_multiple(vector: &[f64], factor: f64, sums: &mut [f64]) {
    for (sum, value) in sums.iter_mut().zip(vector) {
        *sum += factor * value;
    }
}
