//! A linear model's support vectors with consecutive columns, and the weights that they add up to.

use crate::{
    Result,
    runtime::{Polled, memory},
    svm::{
        functions::Functions,
        linear::{LinearAlgebra, Term},
        model::ModelParts,
        multiclass::BinaryProblem,
        packing::{Columns, DataStatistics, FeatureLayout, PackedRows, RowsView, is_dense_enough},
        rows::{SparseRows, Values},
    },
};

/// Wider queries stay sparse, since a few full support vectors do not show that they are full too.
const MAX_DENSE_COLUMNS: usize = 1 << 14;

pub(super) struct SupportVectors<'a> {
    pub layout: FeatureLayout,
    /// The model's own rows, as dense ones if they are full. They serve unless there is a `copy`.
    in_place: RowsView<'a>,
    copy: Option<PackedRows>,
}

impl<'a> SupportVectors<'a> {
    pub fn of(parts: &'a ModelParts, workers: Polled) -> Result<Self> {
        let vectors = &parts.vectors;
        let matrix = vectors.matrix()?;
        let statistics = statistics_of(vectors, workers)?;
        let DataStatistics { first_feature, last_feature, non_zeros, .. } = statistics;
        let feature_end = last_feature as usize + 1;
        let features = feature_end.saturating_sub(first_feature as usize);
        let suits_dense = |columns| columns <= MAX_DENSE_COLUMNS && is_dense_enough(matrix, columns, &statistics);

        let mut in_place = RowsView::of(matrix, last_feature);
        if non_zeros == features * vectors.rows() {
            let values = Values::F64(&vectors.values[vectors.offsets[0] as usize..]);
            in_place = RowsView { columns: features, values, sparse_arrays: None, ..in_place };
            let columns = Columns::Range { first: first_feature, count: features as u32 };
            return Ok(Self {
                layout: FeatureLayout::exact(columns, suits_dense(features), matrix),
                in_place,
                copy: None,
            });
        }
        if !suits_dense(features) && feature_end <= non_zeros {
            let columns = Columns::Range { first: 0, count: feature_end as u32 };
            return Ok(Self { layout: FeatureLayout::exact(columns, false, matrix), in_place, copy: None });
        }

        let columns = Columns::of(matrix, &statistics, workers)?;
        let is_dense = suits_dense(columns.count());
        let layout = FeatureLayout::exact(columns, is_dense, matrix);
        Ok(Self { copy: Some(layout.pack_all(matrix, &statistics, workers)?), layout, in_place })
    }

    pub fn view(&self) -> RowsView<'_> {
        self.copy.as_ref().map_or(self.in_place, PackedRows::view)
    }
}

/// A model's rows are checked and sorted, so their ends tell all that a layout needs.
fn statistics_of(vectors: &SparseRows, workers: Polled) -> Result<DataStatistics> {
    const ROWS_PER_TASK: usize = 2048;

    let ends = workers.map(vectors.rows().div_ceil(ROWS_PER_TASK), |task| {
        let rows = (task * ROWS_PER_TASK..vectors.rows()).take(ROWS_PER_TASK).map(|row| vectors.row(row).0);
        Ok((rows.clone().filter_map(<[u32]>::first).min(), rows.filter_map(<[u32]>::last).max()))
    })?;
    Ok(DataStatistics {
        first_feature: ends.iter().filter_map(|(first, _)| first.copied()).min().unwrap_or(u32::MAX),
        last_feature: ends.iter().filter_map(|(_, last)| last.copied()).max().unwrap_or(0),
        non_zeros: (vectors.offsets[vectors.rows()] - vectors.offsets[0]) as usize,
        binary: false,
        largest_norm: 0.0,
    })
}

/// A function's weight for each column of `vectors`.
pub(super) fn weights_of(
    functions: &Functions,
    problem: BinaryProblem,
    vectors: RowsView,
    workers: Polled,
) -> Result<Vec<f64>> {
    let terms = functions.terms(problem).filter(|&(_, coefficient)| coefficient != 0.0);
    let terms = memory::collect(terms.map(|(vector, factor)| Term { row: vector as u32, factor }))?;
    let algebra = LinearAlgebra::new(vectors, 0.0, workers);
    let mut weights = algebra.zeros()?;
    algebra.add(&terms, &mut weights)?;
    weights.truncate(vectors.columns);
    Ok(weights)
}

/// The columns in which a function's weight is not 0, with those weights.
pub(super) fn non_zero_weights_of(
    functions: &Functions,
    problem: BinaryProblem,
    vectors: RowsView,
    workers: Polled,
) -> Result<Vec<(usize, f64)>> {
    /// Sorting a value takes about as long as a pass over this many columns.
    const COLUMNS_PER_SORTED_VALUE: usize = 32;

    let is_non_zero = |(_, weight): &(usize, f64)| *weight != 0.0;
    let values: usize = functions.terms(problem).map(|(vector, _)| vectors.value_range(vector as u32).len()).sum();
    if values * COLUMNS_PER_SORTED_VALUE >= vectors.columns {
        let weights = weights_of(functions, problem, vectors, workers)?;
        return memory::collect(weights.into_iter().enumerate().filter(is_non_zero));
    }

    let mut products = memory::with_capacity(values)?;
    for (vector, coefficient) in functions.terms(problem) {
        vectors.for_each_non_zero(vector as u32, |column, value| products.push((column, coefficient * value)));
    }
    products.sort_unstable_by_key(|&(column, _)| column);
    let by_column = products.chunk_by(|left, right| left.0 == right.0);
    let weights = by_column.map(|products| (products[0].0, products.iter().map(|(_, product)| product).sum()));
    memory::collect(weights.filter(is_non_zero))
}
