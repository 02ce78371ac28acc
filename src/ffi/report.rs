//! The report on a model's predictions.

use std::ffi::c_char;

use super::{
    arguments::{self, Growable},
    status::{guard, kw_status},
};
use crate::{
    Result,
    io::text::nul_terminated,
    report::{ClassScores, Metric, Report},
    runtime::memory,
};

/// Metric: the share of rows that got their class.
pub const KW_METRIC_ACCURACY: i32 = 0;
/// Metric: the mean recall of the classes that occur.
pub const KW_METRIC_BALANCED_ACCURACY: i32 = 1;
/// Metric: the mean precision of the classes.
pub const KW_METRIC_PRECISION: i32 = 2;
/// Metric: their mean recall.
pub const KW_METRIC_RECALL: i32 = 3;
/// Metric: their mean F1.
pub const KW_METRIC_F1: i32 = 4;
/// Metric: the mean area under the ROC curve of each class against the rest.
pub const KW_METRIC_AUC: i32 = 5;
/// Metric: the root of the mean squared error.
pub const KW_METRIC_RMSE: i32 = 6;
/// Metric: the mean absolute error.
pub const KW_METRIC_MAE: i32 = 7;
/// Metric: the share of the variance that the predictions explain.
pub const KW_METRIC_R2: i32 = 8;

/// How well predictions match the truth. It never changes.
pub struct kw_report {
    report: Report,
    values: Vec<f64>,
    precision: Vec<f64>,
    recall: Vec<f64>,
    f1: Vec<f64>,
    auc: Vec<f64>,
    class_names: Vec<u8>,
    text: Vec<u8>,
    json: Vec<u8>,
}

impl kw_report {
    pub(super) fn new(report: Report) -> Result<Self> {
        let of_classes = |figure: fn(&ClassScores) -> f64| memory::collect(report.classes().iter().map(figure));
        Ok(Self {
            values: Metric::ALL.iter().map(|&metric| report.value(metric)).collect(),
            precision: of_classes(|class| class.precision)?,
            recall: of_classes(|class| class.recall)?,
            f1: of_classes(|class| class.f1)?,
            auc: of_classes(|class| class.auc)?,
            class_names: nul_terminated(report.classes().iter().map(|class| &class.name))?,
            text: nul_terminated([report.to_string()])?,
            json: nul_terminated([report.to_json()?])?,
            report,
        })
    }
}

/// A report's contents. The arrays live as long as the report.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct kw_report_info {
    /// sizeof(kw_report_info), set by the caller.
    pub size: usize,
    /// The number of rows that were judged.
    pub rows: usize,
    /// The length of `values`.
    pub value_count: usize,
    /// The value of each KW_METRIC, or NaN if it does not apply or is not defined for these rows.
    pub values: *const f64,
    /// The number of classes that some row has or got; 0 for a regression.
    pub class_count: usize,
    /// Their names, each ended by a NUL.
    pub class_names: *const c_char,
    /// The bytes of those names, with their NULs.
    pub class_names_length: usize,
    /// Each class's precision.
    pub precision: *const f64,
    /// Each class's recall.
    pub recall: *const f64,
    /// Each class's F1.
    pub f1: *const f64,
    /// Each class's AUC, or NaN.
    pub auc: *const f64,
    /// For each class, how many of its rows got each class.
    pub confusion: *const u64,
    /// The report as the command line prints it.
    pub text: *const c_char,
    /// The report as JSON.
    pub json: *const c_char,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only integers and nullable pointers.
unsafe impl Growable for kw_report_info {
    const FIRST_SIZE: usize = arguments::end_of!(json);
}

/// Describes a report.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_report_describe(report: *const kw_report, info: *mut kw_report_info) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        let given = arguments::reference(report, "report")?;
        arguments::growable_output(info, "info")?.write(kw_report_info {
            size: 0,
            rows: given.report.rows(),
            value_count: given.values.len(),
            values: given.values.as_ptr(),
            class_count: given.report.classes().len(),
            class_names: given.class_names.as_ptr().cast(),
            class_names_length: given.class_names.len(),
            precision: given.precision.as_ptr(),
            recall: given.recall.as_ptr(),
            f1: given.f1.as_ptr(),
            auc: given.auc.as_ptr(),
            confusion: given.report.confusion().as_ptr(),
            text: given.text.as_ptr().cast(),
            json: given.json.as_ptr().cast(),
        });
        Ok(())
    })
}

/// Releases a report.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_report_free(report: *mut kw_report) {
    // SAFETY: the header's rules for handles hold.
    unsafe { arguments::free(report) }
}
