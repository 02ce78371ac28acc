//! Rows in the caller's memory, and rows read from a file.

use std::{
    ffi::{c_char, c_void},
    ptr,
};

use crate::{
    Result,
    error::{ensure, error},
    ffi::{
        arguments::{self, Growable},
        run::{kw_run, with_run},
        status::{guard, kw_status},
    },
    svm::{IndexBase, Row, SparseRows, Values, io::Data},
};

/// Rows of features, dense or sparse (CSR), in f32 or f64. Zero the fields that do not apply.
///
/// Models number features as LIBSVM's files do: dense column j is feature j + 1.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct kw_svm_rows {
    /// sizeof(kw_svm_rows).
    pub size: usize,
    /// The number of rows.
    pub count: usize,
    /// Dense rows: the number of values in each. They are stored row after row.
    pub columns: usize,
    /// Sparse rows: `count + 1` positions. Row i has the indices and values from offsets[i] up to offsets[i + 1].
    /// NULL means dense rows.
    pub offsets: *const u64,
    /// Sparse rows: each value's index, at most INT32_MAX. Within a row they may be in any order, but may not repeat.
    pub indices: *const u32,
    /// Sparse rows: the index of the first dense column. It is 1 for the indices of LIBSVM's files, 0 for SciPy's.
    pub index_base: usize,
    /// The values, if they are floats.
    pub values_f32: *const f32,
    /// The values, if they are doubles.
    pub values_f64: *const f64,
    /// Each row's class, which is a whole number, or its regression target. Prediction and one-class need none.
    pub labels: *const f64,
    /// NULL, or for each row a weight of 0 or more that multiplies its C in training.
    pub weights: *const f64,
    /// Not 0 if the rows are in device memory.
    pub on_device: u64,
    /// For rows in device memory: the stream on which the caller has written them.
    pub stream: *mut c_void,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only integers and nullable pointers.
unsafe impl Growable for kw_svm_rows {
    const FIRST_SIZE: usize = arguments::end_of!(weights);
}

/// One row of features, by the rules of kw_svm_rows.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct kw_svm_row {
    /// sizeof(kw_svm_row).
    pub size: usize,
    /// The number of values.
    pub count: usize,
    /// Each value's index. NULL means a dense row.
    pub indices: *const u32,
    /// The index of the first dense column: 0 or 1.
    pub index_base: usize,
    /// The values, if they are floats.
    pub values_f32: *const f32,
    /// The values, if they are doubles.
    pub values_f64: *const f64,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only integers and nullable pointers.
unsafe impl Growable for kw_svm_row {
    const FIRST_SIZE: usize = arguments::end_of!(values_f64);
}

/// Rows and labels that the library owns: those of a data file, of a table, or scaled ones.
pub struct kw_svm_data(pub(super) Data);

pub(super) fn index_base(base: usize) -> Result<IndexBase> {
    match base {
        0 => Ok(IndexBase::Zero),
        1 => Ok(IndexBase::One),
        _ => Err(error!(InvalidArgument, "index_base is {base}, but must be 0 or 1")),
    }
}

pub(super) fn ensure_one_precision(floats: *const f32, doubles: *const f64, len: usize) -> Result<()> {
    let one_is_set = floats.is_null() != doubles.is_null();
    ensure!(one_is_set || len == 0, InvalidArgument, "exactly one of values_f32 and values_f64 must be set");
    Ok(())
}

/// # Safety
/// Each pointer is null or points to `len` values that live for `'a`.
unsafe fn read_values<'a>(floats: *const f32, doubles: *const f64, len: usize) -> Result<Values<'a>> {
    ensure_one_precision(floats, doubles, len)?;
    // SAFETY: the requirements are the same.
    unsafe {
        if floats.is_null() {
            arguments::slice(doubles, len, "values_f64").map(Values::F64)
        } else {
            arguments::slice(floats, len, "values_f32").map(Values::F32)
        }
    }
}

/// # Safety
/// `row` is null or a `kw_svm_row` whose arrays live for `'a`.
pub(super) unsafe fn read_row<'a>(row: *const kw_svm_row, name: &str) -> Result<Row<'a>> {
    // SAFETY: the caller guarantees that each array has the length that the struct states.
    unsafe {
        let row = arguments::required(row, name)?;
        let values = read_values(row.values_f32, row.values_f64, row.count)?;
        match arguments::optional_slice(row.indices, row.count, "indices")? {
            Some(indices) => Row::sparse(indices, values, index_base(row.index_base)?),
            None => Ok(Row::dense(values)),
        }
    }
}

/// The start of an array that a handle owns, or null if it is empty.
pub(super) fn start_of<T>(values: &[T]) -> *const T {
    if values.is_empty() { ptr::null() } else { values.as_ptr() }
}

/// Points the caller at rows that a handle owns.
pub(super) fn view_of(rows: &SparseRows, labels: &[f64]) -> kw_svm_rows {
    kw_svm_rows {
        count: rows.rows(),
        offsets: rows.offsets.as_ptr(),
        indices: start_of(&rows.indices),
        index_base: 1,
        values_f64: start_of(&rows.values),
        labels: start_of(labels),
        ..kw_svm_rows::default()
    }
}

/// Reads a data file in LIBSVM's format, on all of the run's threads.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_data_read(
    path: *const c_char,
    run: *const kw_run,
    data: *mut *mut kw_svm_data,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        arguments::create(data, "data", || {
            let data = with_run(run, |run| Data::read(arguments::path(path, "path")?, run))?;
            Ok(kw_svm_data(data))
        })
    })
}

/// Points `rows`, whose size the caller has set, at the sparse f64 rows and labels. They live as long as `data`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_data_rows(data: *const kw_svm_data, rows: *mut kw_svm_rows) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        let data = &arguments::reference(data, "data")?.0;
        let rows = arguments::growable_output(rows, "rows")?;
        rows.write(view_of(&data.rows, &data.labels));
        Ok(())
    })
}

/// Releases rows that the library owns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_data_free(data: *mut kw_svm_data) {
    // SAFETY: the header's rules for handles hold.
    unsafe { arguments::free(data) }
}
