//! Copies of the rows of one problem.

use foldhash::HashMap;

use super::problem::Point;
use crate::{
    Result,
    runtime::memory,
    svm::{
        packing::{PackedRows, PackedValues, RowsView, Storage},
        rows::Values,
    },
};

/// The row of each point, in the same storage and precision. It has no norms.
pub(super) fn copy_rows(rows: RowsView, points: &[Point]) -> Result<PackedRows> {
    let values = match rows.values {
        Values::F32(values) => PackedValues::F32(gather(rows, points, values)?),
        Values::F64(values) => PackedValues::F64(gather(rows, points, values)?),
    };
    let storage = match rows.sparse_arrays {
        None => Storage::Dense,
        Some((_, indices)) => {
            let mut offsets = memory::zeroed::<u64>(points.len() + 1)?;
            for (position, point) in points.iter().enumerate() {
                offsets[position + 1] = offsets[position] + rows.value_range(point.row).len() as u64;
            }
            Storage::Sparse { offsets, indices: gather(rows, points, indices)? }
        }
    };
    Ok(PackedRows { rows: points.len(), columns: rows.columns, storage, values, ..PackedRows::default() })
}

/// The parts of an array by value that belong to the rows of `points`.
fn gather<T: Copy>(rows: RowsView, points: &[Point], by_value: &[T]) -> Result<Vec<T>> {
    let ranges = points.iter().map(|point| rows.value_range(point.row));
    let mut gathered = memory::with_capacity(ranges.clone().map(|range| range.len()).sum())?;
    for range in ranges {
        gathered.extend_from_slice(&by_value[range]);
    }
    Ok(gathered)
}

/// Renumbers the columns of sparse rows, so that none is empty.
pub(super) fn remove_empty_columns(rows: &mut PackedRows) -> Result<()> {
    let Storage::Sparse { indices, .. } = &mut rows.storage else { return Ok(()) };
    let mut new_columns = HashMap::default();
    for index in indices {
        memory::reserve_entry(&mut new_columns)?;
        let next_column = new_columns.len() as u32;
        *index = *new_columns.entry(*index).or_insert(next_column);
    }
    rows.columns = new_columns.len();
    Ok(())
}
