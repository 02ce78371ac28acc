//! Lazy classifiers that are made from a table, and applied to one.

use std::ffi::c_char;

use super::{kw_lac, kw_lac_params, read_params, with_classifier};
use crate::{
    ffi::{
        arguments,
        memory::give_texts,
        report::kw_report,
        run::{kw_run, with_run},
        status::{guard, kw_status},
        table::kw_table,
    },
    lac::Classifier,
    runtime::{Exclusive, memory},
};

/// Makes a classifier with the rows of `table`, whose numbers it cuts into bins. The class is the table's label column,
/// or else its last. With `skip_missing`, a missing value gives no item.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_lac_from_table(
    table: *const kw_table,
    skip_missing: bool,
    run: *const kw_run,
    classifier: *mut *mut kw_lac,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        arguments::create(classifier, "classifier", || {
            let table = &arguments::reference(table, "table")?.0;
            let (classifier, _) = with_run(run, |run| Classifier::from_table(table, skip_missing, run))?;
            Ok(kw_lac(Exclusive::new(classifier)))
        })
    })
}

/// Turns the rows of `table` into the items of a classifier from kw_lac_from_table. It gives them as a list like that of
/// kw_table_names, with an empty text after those of each row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_lac_bin(
    classifier: *mut kw_lac,
    table: *const kw_table,
    run: *const kw_run,
    text: *mut *mut c_char,
    length: *mut usize,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    unsafe {
        with_classifier(classifier, |classifier| {
            arguments::owned_output(text, "text")?;
            let table = &arguments::reference(table, "table")?.0;
            let binned = with_run(run, |run| classifier.bin(table, run))?;
            give_texts(text, length, || Ok(binned.rows.all_items()))
        })
    }
}

/// Judges the predictions of a classifier from kw_lac_from_table for the rows of `table` that have a class.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_lac_report(
    classifier: *mut kw_lac,
    table: *const kw_table,
    params: *const kw_lac_params,
    run: *const kw_run,
    report: *mut *mut kw_report,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        arguments::create(report, "report", || {
            let (table, params) = (&arguments::reference(table, "table")?.0, read_params(params)?);
            let judge =
                |classifier: &mut Classifier| with_run(run, |run| classifier.report_on_table(table, &params, run));
            kw_report::new(arguments::reference(classifier, "classifier")?.0.with(judge)?)
        })
    })
}

/// Gives the name of each class, as a list like that of kw_table_names. A class that came with none has its number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_lac_class_names(
    classifier: *mut kw_lac,
    text: *mut *mut c_char,
    length: *mut usize,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        give_texts(text, length, || {
            let mut names = Vec::new();
            let handle = arguments::reference(classifier, "classifier")?;
            handle.0.with(|classifier| classifier.class_names().try_for_each(|name| memory::push(&mut names, name)))?;
            Ok(names)
        })
    })
}
