//! Lazy associative classification (Veloso, Meira and Zaki, ICDM 2006). There is no model: for each test row, it mines
//! the rules "itemset → class" whose items are all in that row, and lets them vote with their confidences.
//!
//! An itemset is counted once, however many test rows contain it. Each is a *prefix* extended by one item that has a
//! lower number than those of the prefix. One pass over the training rows that contain a prefix therefore gives the
//! support of all its extensions, and their rules then vote in the test rows that contain it.
//!
//! 1. `rows` numbers the items. They come from the caller, from a file (`io`), or from a table through `binning`, with
//!    classes by name (`labelled`). `params` says what counts as a rule.
//! 2. `itemsets` refuses a request that has too many itemsets to count.
//! 3. `batch` takes as many test rows as fit in memory, and projects the training rows onto their items. It keeps both
//!    as `transactions`.
//! 4. A `backend` mines the batch and adds up the votes. `cpu` searches the prefixes depth first, with `tid_lists` or
//!    bitsets. `cuda` lists them on the host, and gives each to a thread block.
//! 5. `predictions` turns the votes into scores and classes.
//!
//! `explain` finds the strongest rules of each row, perhaps without those that `subrules` make needless. `tuning` chooses
//! the parameters by cross-validation, and `judging` reports on predictions.
//!
//! ```
//! use kernwerk::{Run, lac::{Classifier, Params, Rows}};
//!
//! let mut training = Rows::new();
//! training.push(["sky=sun", "wind=calm"])?;
//! training.push(["sky=rain", "wind=calm"])?;
//! let mut classifier = Classifier::new();
//! classifier.add(training, &[1, 0])?;
//!
//! let mut tests = Rows::new();
//! tests.push(["sky=sun", "wind=strong"])?;
//! assert_eq!(classifier.predict(&tests, &Params::default(), &Run::new())?.classes, [1]);
//! # Ok::<(), kernwerk::Error>(())
//! ```

mod backend;
mod batch;
mod binning;
mod cpu;
mod cuda;
mod explain;
// Serves the command line and the companion libraries. It is outside the compatibility promise.
#[doc(hidden)]
#[allow(missing_docs)]
pub mod io;
mod itemsets;
mod judging;
mod labelled;
mod params;
mod predictions;
mod rows;
mod subrules;
mod tid_lists;
mod transactions;
mod tuning;

use backend::{Backend, Problem, Vote};
use batch::Batch;
use binning::Binning;
use bytemuck::Zeroable;
use cpu::CpuBackend;
use cuda::CudaBackend;
pub use explain::Rule;
#[doc(hidden)]
pub use explain::WantedRules;
pub use labelled::Labelled;
pub use params::{Params, Score};
pub use predictions::Predictions;
pub use rows::Rows;

use crate::{Result, Run, error::ensure, runtime::memory};

const MAX_CLASSES: usize = 1 << 20;
const MAX_TRAINING_ROWS: usize = (1 << 31) - 1;

/// Training rows. There is no model: rows may be added between predictions.
#[derive(Clone, Debug, Default)]
pub struct Classifier {
    rows: Rows,
    /// The class of each row.
    row_classes: Vec<u32>,
    /// The number of rows in each class.
    class_sizes: Vec<u32>,
    /// Those of the first classes, if they came with names.
    class_names: Vec<String>,
    /// How a table becomes items, if the rows came from one.
    binning: Option<Binning>,
}

impl Classifier {
    /// A classifier with no training rows.
    pub fn new() -> Self {
        Self::default()
    }

    /// One more than the highest class so far.
    pub fn class_count(&self) -> usize {
        self.class_sizes.len()
    }

    /// Adds training rows, each with a class from 0.
    pub fn add(&mut self, rows: Rows, classes: &[u32]) -> Result<()> {
        ensure!(
            classes.len() == rows.len(),
            InvalidArgument,
            "there are {} classes for {} rows",
            classes.len(),
            rows.len()
        );
        let class_count = classes.iter().max().map_or(0, |&highest| highest as usize + 1);
        // The class is shown with a sign, since the bindings pass a negative one on as it is.
        ensure!(
            class_count <= MAX_CLASSES,
            InvalidArgument,
            "a class is {}, but must be 0 to {}",
            (class_count - 1) as i32,
            MAX_CLASSES - 1
        );
        ensure!(self.rows.len() + rows.len() <= MAX_TRAINING_ROWS, Limit, "there would be 2^31 training rows or more");

        // All that can fail comes first, so that a failure adds nothing.
        memory::reserve(&mut self.row_classes, classes.len())?;
        memory::reserve(&mut self.class_sizes, class_count)?;
        self.rows.append(rows)?;

        self.row_classes.extend(classes);
        self.class_sizes.resize(self.class_count().max(class_count), 0);
        for &class in classes {
            self.class_sizes[class as usize] += 1;
        }
        Ok(())
    }

    /// Classifies `rows`. The CPU and the GPU give the same bits.
    pub fn predict(&self, rows: &Rows, params: &Params, run: &Run) -> Result<Predictions> {
        let votes = self.votes(&self.known_items(rows, run)?, params, run)?;
        let predictions = Predictions::from_votes(&votes, params.score, &self.class_sizes)?;
        run.report(1.0)?;
        Ok(predictions)
    }

    /// Each row's items by their numbers in the training rows, ascending. Other items form no rule, and are dropped.
    fn known_items(&self, rows: &Rows, run: &Run) -> Result<Vec<Vec<u32>>> {
        const ROWS_PER_TASK: usize = 1024;

        let training_numbers = memory::collect(rows.item_names().map(|name| self.rows.find_item(name)))?;
        let mut known = memory::filled(rows.len(), Vec::new())?;
        run.polled()?.try_for_each_chunk(&mut known, ROWS_PER_TASK, |first_row, known| {
            for (row, items) in (first_row..).zip(known) {
                *items = memory::with_capacity(rows.row(row).len())?;
                items.extend(rows.row(row).iter().filter_map(|&item| training_numbers[item as usize]));
                items.sort_unstable();
            }
            Ok(())
        })?;
        Ok(known)
    }

    fn check_request(&self, tests: &[Vec<u32>], params: &Params) -> Result<()> {
        params.check()?;
        ensure!(!self.rows.is_empty(), InvalidArgument, "there are no training rows");
        itemsets::check_limits(tests, params.max_items)
    }

    /// For each test row, the vote for each class.
    fn votes(&self, tests: &[Vec<u32>], params: &Params, run: &Run) -> Result<Vec<Vote>> {
        self.check_request(tests, params)?;
        let cpu = CpuBackend::new(run)?;
        let mut votes = memory::zeroed::<Vote>(memory::area(tests.len(), self.class_count())?)?;
        run.execute(self.is_worth_gpu(tests, params, run), |gpu| match gpu {
            Some(gpu) => self.vote_in_batches(&CudaBackend::new(gpu), tests, params, &mut votes, run),
            None => self.vote_in_batches(&cpu, tests, params, &mut votes, run),
        })?;
        Ok(votes)
    }

    fn is_worth_gpu(&self, tests: &[Vec<u32>], params: &Params, run: &Run) -> bool {
        /// What one core takes for one itemset and one training row or class.
        const SECONDS_PER_STEP: f64 = 2e-9;
        /// The test rows share the cost of counting an itemset, and are taken to be at least this many.
        const MIN_SHARING_ROWS: usize = 1000;

        // In a large vocabulary most items are rare, which leaves a thread block little to do.
        let is_dense = self.rows.item_count() * self.class_count() <= cuda::MAX_ENTRIES;
        let counting_steps = self.rows.len() as f64 / tests.len().max(MIN_SHARING_ROWS) as f64;
        let voting_steps = self.class_count() as f64;
        let steps = itemsets::count_in_rows(tests, params.max_items) * (counting_steps + voting_steps);
        is_dense && run.repays_gpu(SECONDS_PER_STEP * steps)
    }

    fn vote_in_batches(
        &self,
        backend: &dyn Backend,
        tests: &[Vec<u32>],
        params: &Params,
        votes: &mut [Vote],
        run: &Run,
    ) -> Result<()> {
        let workers = run.polled()?;
        let votes_per_row = votes.len() / tests.len().max(1);
        // A little more than all rows, since a progress of 1 is kept for the end.
        let progress_total = tests.len() as f64 + 0.1;
        // A GPU that failed may have left the votes of its first batches.
        votes.fill(Vote::zeroed());

        let mut done = 0;
        while done < tests.len() {
            let remaining = &tests[done..];
            let budget = backend.budget(&Problem::new(self, remaining, params))?;
            let count = batch::rows_that_fit(self, remaining, params, &budget)?;
            let batch = Batch::new(self, &remaining[..count], params, workers)?;
            let progress = |fraction: f64| run.report((done as f64 + fraction * count as f64) / progress_total);
            backend.vote(&batch, &mut votes[done * votes_per_row..][..count * votes_per_row], &progress)?;
            done += count;
        }
        Ok(())
    }
}
