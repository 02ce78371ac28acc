//! Lazy associative classification.

mod stored;
mod tables;

use std::{
    ffi::{CString, c_char, c_void},
    ptr,
};

use super::{
    arguments::{self, Growable},
    run::{kw_run, with_run},
    status::{guard, kw_status},
};
use crate::{
    Result,
    error::ensure,
    lac::{Classifier, Params, Rows},
    runtime::{Exclusive, memory},
};

/// Score: the sum of a class's confidences, divided by one more than their number.
pub const KW_LAC_AVERAGE: i32 = 0;
/// Score: the sum of its confidences.
pub const KW_LAC_SUM: i32 = 1;

/// What counts as a rule, and how rules vote. Zero is the default of every field but `size`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct kw_lac_params {
    /// sizeof(kw_lac_params).
    pub size: usize,
    // [[[cog rust.c_fields(LAC) ]]]
    /// Maximum number of items per rule. It must be 1 to 6. 0 stands for 3.
    pub max_items: usize,
    /// Minimum number of training rows that have a rule's items and class. It must be at least 1. 0 stands for
    /// 1.
    pub min_count: u32,
    /// How a class's rules make its score. It is KW_LAC_AVERAGE or KW_LAC_SUM.
    pub score: i32,
    /// Raises the minimum count to this share, rounded down, of the training rows that share an item with the
    /// test row. It must be from 0 to 1.
    pub min_support: f64,
    /// Minimum confidence of a rule. It must be from 0 to 1.
    pub min_conf: f64,
    // [[[end]]]
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers.
unsafe impl Growable for kw_lac_params {
    const FIRST_SIZE: usize = arguments::end_of!(min_conf);
}

/// Receives a rule's items, the number of training rows that have them and the class, and its confidence.
pub type kw_rule_fn = Option<
    unsafe extern "C" fn(user: *mut c_void, items: *const *const c_char, item_count: usize, rows: u32, confidence: f64),
>;

/// Training rows. A row is a set of items, and an item is any text, so one from a table should name its column. The
/// functions take rows as an array of all their items, and the number of items in each row.
pub struct kw_lac(Exclusive<Classifier>);

unsafe fn with_classifier(handle: *mut kw_lac, job: impl FnOnce(&mut Classifier) -> Result<()>) -> kw_status {
    guard(|| {
        // SAFETY: the header's rules for pointers hold.
        let handle = unsafe { arguments::reference(handle, "classifier") }?;
        handle.0.with(job)
    })
}

unsafe fn read_params(params: *const kw_lac_params) -> Result<Params> {
    // SAFETY: the header's rules for pointers hold.
    let given = unsafe { arguments::options(params, "params") }?;
    Ok(Params {
        // [[[cog rust.from_c(LAC) ]]]
        max_items: if given.max_items == 0 { 3 } else { given.max_items },
        min_count: if given.min_count == 0 { 1 } else { given.min_count },
        score: given.score.try_into()?,
        min_support: given.min_support,
        min_conf: given.min_conf,
        // [[[end]]]
    })
}

fn to_c(params: &Params) -> kw_lac_params {
    kw_lac_params {
        size: size_of::<kw_lac_params>(),
        // [[[cog rust.to_c(LAC) ]]]
        max_items: params.max_items,
        min_count: params.min_count,
        score: params.score as i32,
        min_support: params.min_support,
        min_conf: params.min_conf,
        // [[[end]]]
    }
}

unsafe fn read_items<'a>(items: *const *const c_char, count: usize) -> Result<Vec<&'a str>> {
    // SAFETY: the header's rules for pointers hold.
    let items = unsafe { arguments::slice(items, count, "items") }?;
    let mut texts = memory::with_capacity(count)?;
    for &item in items {
        // SAFETY: each item is null or a C string.
        texts.push(unsafe { arguments::text(item, "an item") }?);
    }
    Ok(texts)
}

/// Cuts the array of all items into `count` rows of the given lengths.
unsafe fn read_rows(items: *const *const c_char, lengths: *const usize, count: usize) -> Result<Rows> {
    // SAFETY: the header's rules for pointers hold.
    let lengths = unsafe { arguments::slice(lengths, count, "lengths") }?;
    let mut rows = Rows::new();
    let mut row_start = items;
    for &length in lengths {
        // SAFETY: `items` holds as many items as all lengths together.
        rows.push(unsafe { read_items(row_start, length) }?)?;
        row_start = row_start.wrapping_add(length);
    }
    Ok(rows)
}

/// Makes a classifier with no training rows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_lac_create(classifier: *mut *mut kw_lac) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe { arguments::create(classifier, "classifier", || Ok(kw_lac(Exclusive::new(Classifier::new())))) })
}

/// Adds training rows, each with a class from 0, at any time. `class_count` is NULL or takes one more than the highest
/// class so far.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_lac_add(
    classifier: *mut kw_lac,
    items: *const *const c_char,
    lengths: *const usize,
    rows: usize,
    classes: *const u32,
    class_count: *mut usize,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    unsafe {
        with_classifier(classifier, |classifier| {
            let new_rows = read_rows(items, lengths, rows)?;
            let classes = arguments::slice(classes, rows, "classes")?;
            classifier.add(new_rows, classes)?;
            arguments::write_out(classifier.class_count(), class_count, "class_count")
        })
    }
}

/// Classifies rows. Each output may be NULL. `classes` takes a value for each row, and the others take `class_count` for
/// each, which must be what kw_lac_add last gave: the probability, the sum of the rules' confidences, and their number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_lac_predict(
    classifier: *mut kw_lac,
    items: *const *const c_char,
    lengths: *const usize,
    rows: usize,
    params: *const kw_lac_params,
    run: *const kw_run,
    class_count: usize,
    classes: *mut u32,
    probabilities: *mut f64,
    points: *mut f64,
    rules: *mut u64,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    unsafe {
        with_classifier(classifier, |classifier| {
            let known = classifier.class_count();
            let wants_only_classes = probabilities.is_null() && points.is_null() && rules.is_null();
            ensure!(
                wants_only_classes || class_count == known,
                InvalidArgument,
                "class_count is {class_count}, but there are {known} classes"
            );

            let predictions = with_run(run, |run| {
                let rows = read_rows(items, lengths, rows)?;
                classifier.predict(&rows, &read_params(params)?, run)
            })?;

            arguments::copy_out(&predictions.classes, classes, "classes")?;
            arguments::copy_out(&predictions.probabilities, probabilities, "probabilities")?;
            arguments::copy_out(&predictions.points, points, "points")?;
            arguments::copy_out(&predictions.rules, rules, "rules")
        })
    }
}

/// Gives `visit` up to `most` rules that one row has for a class: the most confident first, then the most frequent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_lac_explain(
    classifier: *mut kw_lac,
    items: *const *const c_char,
    item_count: usize,
    class_number: u32,
    most: usize,
    params: *const kw_lac_params,
    run: *const kw_run,
    visit: kw_rule_fn,
    user: *mut c_void,
) -> kw_status {
    // SAFETY: the header's rules for pointers and callbacks hold.
    unsafe {
        with_classifier(classifier, |classifier| {
            let visit = arguments::callback(visit, "visit")?;
            let params = read_params(params)?;

            let rules = with_run(run, |run| {
                let row = read_items(items, item_count)?;
                classifier.explain(row, class_number, most, &params, run)
            })?;

            for rule in rules {
                // The items came from C strings, so none holds a NUL.
                let texts: Vec<_> = rule.items.into_iter().filter_map(|item| CString::new(item).ok()).collect();
                let pointers: Vec<_> = texts.iter().map(|text| text.as_ptr()).chain([ptr::null()]).collect();
                visit(user, pointers.as_ptr(), texts.len(), rule.count, rule.confidence);
            }
            Ok(())
        })
    }
}

/// Sets `max_items`, `min_conf` and `score` to the best in a cross-validation on the training rows. `accuracy` is NULL or
/// takes their accuracy there, from 0 to 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_lac_tune(
    classifier: *mut kw_lac,
    params: *mut kw_lac_params,
    run: *const kw_run,
    accuracy: *mut f64,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    unsafe {
        with_classifier(classifier, |classifier| {
            let start = read_params(params)?;
            let params = arguments::growable_output(params, "params")?;

            let (best, best_accuracy) = with_run(run, |run| classifier.tune(&start, run))?;

            params.write(to_c(&best));
            arguments::write_out(best_accuracy, accuracy, "accuracy")
        })
    }
}

/// Releases a classifier.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_lac_free(classifier: *mut kw_lac) {
    // SAFETY: the header's rules for handles hold.
    unsafe { arguments::free(classifier) }
}
