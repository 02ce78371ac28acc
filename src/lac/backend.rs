//! What the classifier asks of a device.

use super::{Classifier, Params, batch::Batch};
// The kernels' source defines these for both back ends, so that they give the same bits.
pub(super) use super::cuda::kernels::{FIXED_POINT_ONE, Vote};
use crate::Result;

/// Memory for the tables of one batch, unless the run or the device allows less or more.
pub(super) const DEFAULT_BUDGET_BYTES: usize = 1 << 30;

/// Takes the fraction of a batch that is done, and fails if the caller cancels.
pub(super) type Progress<'a> = &'a dyn Fn(f64) -> Result<()>;

pub(super) trait Backend {
    /// The memory that the next batch of `problem` may take, and what its parts cost on this device.
    fn budget(&self, problem: &Problem) -> Result<Budget>;

    /// Mines the batch's rules. `votes` has the same number for each test row and class, and starts as zeros.
    fn vote(&self, batch: &Batch, votes: &mut [Vote], progress: Progress) -> Result<()>;
}

/// The sizes that a back end's tables depend on.
pub(super) struct Problem {
    pub training_rows: usize,
    /// The test rows that are still to be classified.
    pub test_rows: usize,
    /// The number of classes, rounded up to a power of two.
    pub entries_per_item: usize,
    pub max_items: usize,
}

impl Problem {
    pub fn new(classifier: &Classifier, tests: &[Vec<u32>], params: &Params) -> Self {
        Self {
            training_rows: classifier.rows.len(),
            test_rows: tests.len(),
            entries_per_item: classifier.class_count().next_power_of_two(),
            max_items: params.max_items,
        }
    }
}

/// Limits on a batch, and what counts against them.
pub(super) struct Budget {
    pub max_bytes: usize,
    /// A batch has fewer distinct items than this.
    pub item_limit: usize,
    pub bytes_per_item: usize,
    pub bytes_per_test_row: usize,
    pub bytes_per_prefix: usize,
}
