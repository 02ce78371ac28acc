//! What `svm-scale` does.

use std::ffi::c_char;

use super::{
    given_rows::Rows,
    rows::{kw_svm_data, kw_svm_rows},
};
use crate::{
    Result,
    ffi::{
        arguments,
        status::{guard, kw_status},
    },
    io::AtomicFile,
    svm::io::{Data, Scaling},
};

/// The range of each feature, and what it is stretched over, as in LIBSVM's svm-scale. It never changes.
pub struct kw_svm_scaling(Scaling);

unsafe fn copy_rows(rows: *const kw_svm_rows) -> Result<Data> {
    // SAFETY: the header's rules for pointers hold.
    let rows = unsafe { Rows::read(rows, "rows") }?;
    Data::copy_of(rows.matrix()?, &rows.labels)
}

/// Finds the scaling that stretches each feature of `rows` from `lower` to `upper`. It also stretches their labels,
/// unless the two limits for those are equal.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_scaling_fit(
    rows: *const kw_svm_rows,
    lower: f64,
    upper: f64,
    label_lower: f64,
    label_upper: f64,
    scaling: *mut *mut kw_svm_scaling,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        arguments::create(scaling, "scaling", || {
            Scaling::from_limits(&copy_rows(rows)?, [lower, upper], [label_lower, label_upper]).map(kw_svm_scaling)
        })
    })
}

/// Gives a scaled copy of `rows`. A feature that had one value, or none, in the fitted rows is dropped.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_scaling_apply(
    scaling: *const kw_svm_scaling,
    rows: *const kw_svm_rows,
    data: *mut *mut kw_svm_data,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        arguments::create(data, "data", || {
            arguments::reference(scaling, "scaling")?.0.apply(&copy_rows(rows)?)?.to_data().map(kw_svm_data)
        })
    })
}

/// Reads a range file of svm-scale.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_scaling_load(path: *const c_char, scaling: *mut *mut kw_svm_scaling) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        arguments::create(scaling, "scaling", || Scaling::read(arguments::path(path, "path")?).map(kw_svm_scaling))
    })
}

/// Writes a range file, whole or not at all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_scaling_save(scaling: *const kw_svm_scaling, path: *const c_char) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        let scaling = &arguments::reference(scaling, "scaling")?.0;
        AtomicFile::create(arguments::path(path, "path")?)?.write_and_commit(|out| scaling.write(out))
    })
}

/// Releases a scaling.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_scaling_free(scaling: *mut kw_svm_scaling) {
    // SAFETY: the header's rules for handles hold.
    unsafe { arguments::free(scaling) }
}
