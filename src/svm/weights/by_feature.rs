//! The weights of many functions, stored by feature.
//!
//! A *common* feature has a row with a weight for every function. Most weights of a *rare* feature are 0, and the
//! others are the coefficients of the few support vectors that have it, times their values. So it only lists those.

use super::vectors::weights_of;
use crate::{
    Result,
    runtime::{Polled, Workers, memory},
    svm::{
        functions::Functions,
        multiclass::first_pair_of,
        packing::{PackedRows, PackedValues, Real, RowsView, Storage},
    },
};

/// The row of a rare feature. `kernels/svm/linear_rows.cu` has the same value.
const NO_ROW: u32 = u32::MAX;

/// The rows may have this many weights for each value and coefficient of the model, and always a fixed number.
const MAX_WEIGHTS_PER_MODEL_VALUE: usize = 4;
const ALWAYS_ALLOWED_WEIGHTS: usize = 1 << 24;
/// The rows are filled with this many weights at a time.
const WEIGHTS_PER_SLAB: usize = 1 << 19;
const MIN_FUNCTIONS_PER_SLAB: usize = 16;
const COEFFICIENTS_PER_TASK: usize = 1 << 16;

/// A support vector that has a rare feature.
#[derive(Clone, Copy, Default)]
pub(in crate::svm) struct Posting {
    pub vector: u32,
    pub class: u32,
    pub value: f64,
}

pub(in crate::svm) struct FeatureWeights {
    /// For each column, its row of `weights`, or [`NO_ROW`].
    pub row_of_column: Vec<u32>,
    pub weights: Vec<f64>,
    /// Those of column c are `postings[posting_starts[c]..posting_starts[c + 1]]`.
    pub posting_starts: Vec<u64>,
    pub postings: Vec<Posting>,
    /// The coefficients of each support vector side by side. It is empty if there are no postings.
    pub coefficients: Vec<f64>,
    pub coefficients_per_vector: usize,
    /// As [`Functions::voting_classes`].
    pub voting_classes: Option<usize>,
}

impl FeatureWeights {
    /// `None` if a query would take longer with them than with the support vectors themselves.
    pub(super) fn new(functions: &Functions, vectors: RowsView, workers: Polled) -> Result<Option<Self>> {
        let parts = functions.parts();
        let mut counts = memory::zeroed::<usize>(vectors.columns)?;
        for vector in 0..vectors.rows as u32 {
            vectors.update(vector, &mut counts, |count, value| *count += usize::from(value != 0.0));
        }
        let row_of_column = choose_common_features(functions, &counts)?;

        // The multiplications for as many queries as there are vectors, if the queries are like those.
        let coefficients_per_vector = parts.coefficient_rows();
        let mut by_weights = 0.0;
        let mut by_vectors = parts.coefficients.len() as f64 * vectors.rows as f64;
        for (&count, &row) in counts.iter().zip(&row_of_column) {
            let weight_count = if row == NO_ROW { count * coefficients_per_vector } else { functions.count() };
            by_weights += count as f64 * weight_count as f64;
            by_vectors += count as f64 * count as f64;
        }
        if by_weights > by_vectors {
            return Ok(None);
        }

        let mut posting_starts = memory::zeroed::<u64>(vectors.columns + 1)?;
        for (column, (&count, &row)) in counts.iter().zip(&row_of_column).enumerate() {
            posting_starts[column + 1] = posting_starts[column] + if row == NO_ROW { count as u64 } else { 0 };
        }
        let mut table = Self {
            row_of_column,
            weights: Vec::new(),
            postings: memory::filled(posting_starts[vectors.columns] as usize, Posting::default())?,
            posting_starts,
            coefficients: Vec::new(),
            coefficients_per_vector,
            voting_classes: functions.voting_classes(),
        };
        if table.row_of_column.contains(&NO_ROW) {
            let common_values = table.split_off_rare_values(functions, vectors, workers)?;
            table.fill_rows(functions, common_values.view(), workers)?;
        } else {
            table.fill_rows(functions, vectors, workers)?;
        }
        if !table.postings.is_empty() {
            table.coefficients = transposed(&parts.coefficients, coefficients_per_vector, workers)?;
        }
        Ok(Some(table))
    }

    /// Lists the values of rare features as postings. Returns the others, with their rows of weights as their columns.
    fn split_off_rare_values(
        &mut self,
        functions: &Functions,
        vectors: RowsView,
        workers: Polled,
    ) -> Result<PackedRows> {
        // For each column, its row, and where its next posting goes.
        let mut places = memory::collect(self.row_of_column.iter().copied().zip(self.posting_starts.iter().copied()))?;
        let mut offsets = memory::filled(1, 0)?;
        let mut indices = Vec::new();
        let mut values = Vec::new();
        for vector in 0..vectors.rows as u32 {
            workers.poll()?;
            let class = functions.class_of(vector) as u32;
            memory::reserve(&mut indices, vectors.value_range(vector).len())?;
            memory::reserve(&mut values, vectors.value_range(vector).len())?;
            vectors.update(vector, &mut places, |(row, next_posting), value| match *row {
                _ if value == 0.0 => {}
                NO_ROW => {
                    self.postings[*next_posting as usize] = Posting { vector, class, value };
                    *next_posting += 1;
                }
                row => {
                    indices.push(row);
                    values.push(value);
                }
            });
            memory::extend(&mut offsets, [values.len() as u64])?;
        }
        Ok(PackedRows {
            rows: vectors.rows,
            columns: self.row_of_column.iter().filter(|&&row| row != NO_ROW).count(),
            storage: Storage::Sparse { offsets, indices },
            values: PackedValues::F64(values),
            ..PackedRows::default()
        })
    }

    /// Gives each column of `vectors` a row of weights.
    fn fill_rows(&mut self, functions: &Functions, vectors: RowsView, workers: Polled) -> Result<()> {
        let count = functions.count();
        self.weights = workers.zeroed(memory::area(vectors.columns, count)?)?;
        let slab_size = (WEIGHTS_PER_SLAB / vectors.columns.max(1)).max(MIN_FUNCTIONS_PER_SLAB);
        for first in (0..count).step_by(slab_size) {
            let problems = memory::collect(functions.problems_from(first).take(slab_size))?;
            let slab = workers.map(problems.len(), |index| {
                weights_of(functions, problems[index], vectors, Polled::never(Workers::ONE))
            })?;
            let task_rows = (COEFFICIENTS_PER_TASK / slab.len()).max(1);
            workers.for_each_chunk(&mut self.weights, task_rows * count, |start, rows| {
                for (column, row) in (start / count..).zip(rows.chunks_mut(count)) {
                    for (weight, of_function) in row[first..].iter_mut().zip(&slab) {
                        *weight = of_function[column];
                    }
                }
            })?;
        }
        Ok(())
    }

    /// Fills `sums` with every function's value for one query.
    #[inline(always)]
    pub(super) fn evaluate(&self, queries: RowsView, query: u32, sums: &mut [f64], fused: bool) {
        sums.fill(0.0);
        queries.for_each_non_zero(
            query,
            #[inline(always)]
            |column, value| match self.row_of_column[column] {
                NO_ROW => {
                    let range = self.posting_starts[column] as usize..self.posting_starts[column + 1] as usize;
                    for posting in &self.postings[range] {
                        self.add_vector(posting, value * posting.value, sums, fused);
                    }
                }
                row => add_multiple(&self.weights[row as usize * sums.len()..], value, sums, fused),
            },
        );
    }

    /// Adds the coefficients of a support vector, times `factor`, to the sums of its functions.
    #[inline(always)]
    fn add_vector(&self, posting: &Posting, factor: f64, sums: &mut [f64], fused: bool) {
        let width = self.coefficients_per_vector;
        let coefficients = &self.coefficients[posting.vector as usize * width..][..width];
        let Some(classes) = self.voting_classes else { return add_multiple(coefficients, factor, sums, fused) };

        // Its pairs with earlier classes lie apart, and those with later ones side by side.
        let class = posting.class as usize;
        let (with_earlier, with_later) = coefficients.split_at(class);
        for (earlier, coefficient) in with_earlier.iter().enumerate() {
            let sum = &mut sums[first_pair_of(earlier, classes) + class - earlier - 1];
            *sum = coefficient.multiply_add(factor, *sum, fused);
        }
        add_multiple(with_later, factor, &mut sums[first_pair_of(class, classes)..], fused);
    }
}

#[inline(always)]
fn add_multiple(values: &[f64], factor: f64, sums: &mut [f64], fused: bool) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum = value.multiply_add(factor, *sum, fused);
    }
}

/// For each column, its row of weights or [`NO_ROW`]. `counts` has the number of support vectors with a value there.
fn choose_common_features(functions: &Functions, counts: &[usize]) -> Result<Vec<u32>> {
    let parts = functions.parts();
    let model_values = parts.vectors.values.len() + parts.coefficients.len();
    let max_rows = (MAX_WEIGHTS_PER_MODEL_VALUE * model_values).max(ALWAYS_ALLOWED_WEIGHTS) / functions.count();

    let is_quicker_as_row = |&column: &usize| counts[column] * parts.coefficient_rows() > functions.count();
    let mut common = memory::collect((0..counts.len()).filter(is_quicker_as_row))?;
    if common.len() > max_rows {
        common.select_nth_unstable_by_key(max_rows, |&column| (std::cmp::Reverse(counts[column]), column));
        common.truncate(max_rows);
        common.sort_unstable();
    }

    let mut row_of_column = memory::filled(counts.len(), NO_ROW)?;
    for (row, column) in (0..).zip(common) {
        row_of_column[column] = row;
    }
    Ok(row_of_column)
}

/// The columns of a matrix with this many `rows`, one after another.
fn transposed(values: &[f64], rows: usize, workers: Polled) -> Result<Vec<f64>> {
    let columns = values.len() / rows;
    let mut by_column = workers.zeroed(values.len())?;
    workers.for_each_chunk(&mut by_column, COEFFICIENTS_PER_TASK.next_multiple_of(rows), |start, part| {
        for (column, of_column) in (start / rows..).zip(part.chunks_mut(rows)) {
            for (row, value) in of_column.iter_mut().enumerate() {
                *value = values[row * columns + column];
            }
        }
    })?;
    Ok(by_column)
}
