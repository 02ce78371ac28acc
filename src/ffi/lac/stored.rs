//! A lazy classifier as bytes.

use super::{kw_lac, kw_lac_params, read_params, to_c};
use crate::{
    ffi::{
        arguments,
        memory::copy_for_caller,
        status::{guard, kw_status},
    },
    lac::Classifier,
    runtime::Exclusive,
};

/// Gives the bytes, for kw_free, of a file with the training rows, the bins, the classes' names and `params`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_lac_save(
    classifier: *mut kw_lac,
    params: *const kw_lac_params,
    bytes: *mut *mut u8,
    length: *mut usize,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        let (bytes, length) = (arguments::owned_output(bytes, "bytes")?, arguments::output(length, "length")?);
        let params = read_params(params)?;
        let saved = arguments::reference(classifier, "classifier")?.0.with(|classifier| classifier.save(&params))?;
        *bytes = copy_for_caller(&saved)?;
        length.write(saved.len());
        Ok(())
    })
}

/// Makes a classifier from those bytes. `saved_params`, whose size the caller has set, takes its parameters.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_lac_load(
    bytes: *const u8,
    length: usize,
    saved_params: *mut kw_lac_params,
    classifier: *mut *mut kw_lac,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        arguments::create(classifier, "classifier", || {
            let saved_params = arguments::growable_output(saved_params, "saved_params")?;
            let (classifier, params) = Classifier::load(arguments::slice(bytes, length, "bytes")?)?;
            saved_params.write(to_c(&params));
            Ok(kw_lac(Exclusive::new(classifier)))
        })
    })
}
