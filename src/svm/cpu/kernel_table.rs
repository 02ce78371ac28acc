//! The kernel values of a few queries with all support vectors, which every function of a model then sums.
//!
//! The sums have the bits that `weighted_sum` gives for one query. Its whole blocks vectorise within a query. The terms
//! after them, which are all that a small class has, vectorise across the queries.

use super::{
    column_store::ColumnStore,
    kernel_function::{LANES, Lanes},
};
use crate::{
    Result,
    runtime::{memory, simd::with_best},
    svm::{
        backend::NO_WINNER,
        functions::{Functions, VectorRange},
        multiclass::{BinaryProblem, best_class},
        packing::{PARTIAL_SUMS, PackedRows, Real, weighted_sum},
    },
};

/// The maximum number of queries in a table.
pub(super) const TABLE_QUERIES: usize = 16;

type ByQuery<T> = [T; TABLE_QUERIES];

pub(super) struct KernelTable<T> {
    query_count: usize,
    /// A kernel row of whole groups for each query.
    by_query: Vec<Lanes<T>>,
    /// The same values by support vector.
    by_vector: Vec<ByQuery<T>>,
}

impl<T: Real> KernelTable<T> {
    pub fn new(store: &ColumnStore<T>, data: &PackedRows, queries: &[u32]) -> Result<Self> {
        let groups = store.groups();
        let mut by_query = memory::filled(queries.len() * groups, [T::ZERO; LANES])?;
        let mut by_vector = memory::filled(groups * LANES, [T::ZERO; TABLE_QUERIES])?;
        with_best(
            #[inline(always)]
            |fused| {
                store.for_each_group(data, queries, fused, |query, group, values| {
                    by_query[query * groups + group] = *values;
                    for (of_vector, &value) in by_vector[group * LANES..].iter_mut().zip(values) {
                        of_vector[query] = value;
                    }
                })
            },
        )?;
        Ok(Self { query_count: queries.len(), by_query, by_vector })
    }

    /// Fills `out` with every function's value, query after query.
    pub fn write_sums(&self, functions: &Functions, out: &mut [f64]) {
        self.for_each_function(
            functions,
            #[inline(always)]
            |function, _, sums| {
                for (out, &sum) in out[function..].iter_mut().step_by(functions.count()).zip(sums) {
                    *out = sum;
                }
            },
        );
    }

    /// Finds the class with the most votes for each query.
    pub fn count_votes(&self, functions: &Functions, winners: &mut [u32]) -> Result<()> {
        let parts = functions.parts();
        let mut votes = memory::zeroed::<ByQuery<u32>>(parts.labels.len())?;
        // It becomes NaN with the first sum that is not finite.
        let mut overflow = [0.0; TABLE_QUERIES];
        self.for_each_function(
            functions,
            #[inline(always)]
            |function, problem, sums| {
                let BinaryProblem::Pair { positive, negative } = problem else { return };
                let rho = parts.rho[function];
                let mut wins = [0; TABLE_QUERIES];
                for query in 0..TABLE_QUERIES {
                    wins[query] = u32::from(sums[query] > rho);
                    overflow[query] += sums[query] * 0.0;
                }
                votes[positive].iter_mut().zip(wins).for_each(|(votes, wins)| *votes += wins);
                votes[negative].iter_mut().zip(wins).for_each(|(votes, wins)| *votes += 1 - wins);
            },
        );

        for (query, winner) in winners.iter_mut().enumerate() {
            let of_query = memory::collect(votes.iter().map(|votes| votes[query]))?;
            *winner = if overflow[query].is_nan() { NO_WINNER } else { best_class(&of_query) as u32 };
        }
        Ok(())
    }

    /// Calls `visit` with each function's index, its binary problem and its sums.
    #[inline(always)]
    fn for_each_function(&self, functions: &Functions, mut visit: impl FnMut(usize, BinaryProblem, &ByQuery<f64>)) {
        let coefficients = &functions.parts().coefficients;
        with_best(
            #[inline(always)]
            |fused| {
                for (function, problem) in functions.problems_from(0).enumerate() {
                    let mut sums = [0.0; TABLE_QUERIES];
                    for range in functions.ranges_of(problem) {
                        let of_range = self.sum_range(range, range.coefficients(coefficients), fused);
                        sums.iter_mut().zip(of_range).for_each(|(sum, more)| *sum += more);
                    }
                    visit(function, problem, &sums);
                }
            },
        );
    }

    #[inline(always)]
    fn sum_range(&self, range: VectorRange, coefficients: &[f64], fused: bool) -> ByQuery<f64> {
        let in_blocks = coefficients.len() / PARTIAL_SUMS * PARTIAL_SUMS;
        let mut block_sums = [0.0; TABLE_QUERIES];
        if in_blocks > 0 {
            let kernel_rows = self.by_query.chunks(self.by_query.len() / self.query_count);
            for (sum, kernel_row) in block_sums.iter_mut().zip(kernel_rows) {
                let values = range.select(kernel_row.as_flattened());
                *sum = weighted_sum(&values[..in_blocks], &coefficients[..in_blocks], fused);
            }
        }

        let mut sums = block_sums;
        for (values, coefficient) in range.select(&self.by_vector).iter().zip(coefficients).skip(in_blocks) {
            for query in 0..TABLE_QUERIES {
                sums[query] += values[query].to_f64() * coefficient;
            }
        }
        sums
    }
}
