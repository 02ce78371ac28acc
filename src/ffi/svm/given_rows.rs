//! Checks the pointers of a `kw_svm_rows`, and brings rows in device memory to the host for the jobs that need that.

use std::borrow::Cow;

use bytemuck::Pod;

use super::rows::{ensure_one_precision, index_base, kw_svm_rows};
use crate::{
    Result,
    error::ensure,
    ffi::{
        arguments,
        device_memory::{Location, device_array},
    },
    runtime::memory,
    svm::{CallerRows, CallerValues, IndexBase, Matrix, Problem, Values},
};

enum HostValues<'a> {
    F32(Cow<'a, [f32]>),
    F64(Cow<'a, [f64]>),
}

enum Shape<'a> {
    Dense { columns: usize },
    Sparse { offsets: Cow<'a, [u64]>, indices: Cow<'a, [u32]>, base: IndexBase },
}

/// The caller's arrays, or copies of those in device memory. Labels and weights are empty if they were left out.
pub(super) struct Rows<'a> {
    pub count: usize,
    shape: Shape<'a>,
    values: HostValues<'a>,
    pub labels: Cow<'a, [f64]>,
    weights: Cow<'a, [f64]>,
    pub location: Location,
}

/// One of the arrays that make up the rows themselves. `location` takes where it was.
unsafe fn read_array<'a, T: Pod>(
    rows: &kw_svm_rows,
    pointer: *const T,
    len: usize,
    name: &'static str,
    location: &mut Location,
) -> Result<Cow<'a, [T]>> {
    // SAFETY: the header's rules for pointers and for device memory hold.
    unsafe {
        if rows.on_device == 0 || len == 0 {
            return arguments::slice(pointer, len, name).map(Cow::Borrowed);
        }
        let array = device_array(pointer, len, rows.stream, name)?;
        match *location {
            Location::Host => *location = Location::after_waiting_for(array)?,
            Location::Device { card, .. } => array.ensure_on(card)?,
        }
        array.download().map(Cow::Owned)
    }
}

impl Rows<'_> {
    /// # Safety
    /// `rows` is null or a `kw_svm_rows` whose arrays have the lengths that it states, and outlive the result.
    pub unsafe fn read(rows: *const kw_svm_rows, name: &str) -> Result<Self> {
        // SAFETY: the requirements are the same. A length that overflows becomes one that is refused.
        unsafe {
            let rows = &arguments::required(rows, name)?;
            let count = rows.count;
            let mut location = Location::Host;
            let (shape, len) = if rows.offsets.is_null() {
                ensure!(rows.indices.is_null(), InvalidArgument, "{name} has indices but no offsets");
                (Shape::Dense { columns: rows.columns }, memory::area(count, rows.columns)?)
            } else {
                let offsets = read_array(rows, rows.offsets, count.saturating_add(1), "offsets", &mut location)?;
                let entries = usize::try_from(offsets[count]).unwrap_or(usize::MAX);
                let indices = read_array(rows, rows.indices, entries, "indices", &mut location)?;
                (Shape::Sparse { offsets, indices, base: index_base(rows.index_base)? }, entries)
            };

            ensure_one_precision(rows.values_f32, rows.values_f64, len)?;
            let values = if rows.values_f32.is_null() {
                HostValues::F64(read_array(rows, rows.values_f64, len, "values_f64", &mut location)?)
            } else {
                HostValues::F32(read_array(rows, rows.values_f32, len, "values_f32", &mut location)?)
            };
            let labels = location.optional_input(rows.labels, count, "labels")?.unwrap_or_default();
            let weights = location.optional_input(rows.weights, count, "weights")?.unwrap_or_default();
            Ok(Self { count, shape, values, labels, weights, location })
        }
    }

    pub fn matrix(&self) -> Result<Matrix<'_>> {
        let values = match &self.values {
            HostValues::F32(values) => Values::F32(values),
            HostValues::F64(values) => Values::F64(values),
        };
        match &self.shape {
            Shape::Dense { columns } => Matrix::dense(values, self.count, *columns),
            Shape::Sparse { offsets, indices, base } => Matrix::sparse(offsets, indices, values, *base),
        }
    }

    pub fn problem(&self) -> Result<Problem<'_>> {
        let problem = Problem::new(self.matrix()?, &self.labels);
        Ok(if self.weights.is_empty() { problem } else { problem.weights(&self.weights) })
    }
}

/// The rows where they are, if they are dense and in device memory.
///
/// # Safety
/// As for [`Rows::read`].
pub(super) unsafe fn dense_on_device(rows: *const kw_svm_rows, name: &str) -> Result<Option<(CallerRows, Location)>> {
    // SAFETY: the requirements are the same.
    unsafe {
        let rows = arguments::required(rows, name)?;
        if rows.on_device == 0 || !rows.offsets.is_null() || !rows.indices.is_null() {
            return Ok(None);
        }
        let len = memory::area(rows.count, rows.columns)?;
        if len == 0 {
            return Ok(None);
        }

        ensure_one_precision(rows.values_f32, rows.values_f64, len)?;
        let (values, location) = if rows.values_f32.is_null() {
            let array = device_array(rows.values_f64, len, rows.stream, "values_f64")?;
            (CallerValues::F64(array), Location::after_waiting_for(array)?)
        } else {
            let array = device_array(rows.values_f32, len, rows.stream, "values_f32")?;
            (CallerValues::F32(array), Location::after_waiting_for(array)?)
        };
        Ok(Some((CallerRows { values, rows: rows.count, columns: rows.columns }, location)))
    }
}
