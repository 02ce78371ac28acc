//! Checks the caller's rows, and packs them in the form that the back ends take.
//!
//! One pass gathers `statistics`. From them `feature_layout` chooses the `columns`, dense or sparse storage, a centre
//! and the `precision`. `pack` writes rows in that layout, as `packed` rows, whose values are either kind of `real`.
//! Work with weight vectors takes a `view` of packed rows, or of the caller's own if they suit it as they are.

mod columns;
mod feature_layout;
mod pack;
mod packed;
mod precision;
mod real;
mod statistics;
mod view;

pub(super) use columns::Columns;
pub(super) use feature_layout::{FeatureLayout, is_dense_enough};
pub(super) use packed::{PackedRows, PackedValues, Storage};
pub(super) use precision::{Accuracy, Precision};
pub(super) use real::{PARTIAL_SUMS, Real, weighted_sum};
pub(super) use statistics::DataStatistics;
pub(super) use view::RowsView;
