//! Chooses parameters by a grid search with stratified cross-validation.

use std::ops::ControlFlow;

use super::{
    Classifier, Params, Score,
    backend::Vote,
    batch::MAX_ITEMS,
    cpu::{CpuBackend, GradedBackend},
    cuda::CudaBackend,
    itemsets,
    predictions::{predicted_class, probabilities},
};
use crate::{Result, Run, error::ensure, runtime::memory};

const FOLDS: usize = 5;
/// A larger fold is sampled.
const MAX_TESTS_PER_FOLD: usize = 1000;
const MIN_CONFIDENCES: [f64; 8] = [0.0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99, 1.0];
const SCORES: [Score; 2] = [Score::Average, Score::Sum];
/// Longer rules are not tried if the training rows would have more itemsets than this.
const MAX_TRAINING_ITEMSETS: f64 = 2e8;

/// The log loss takes a lower probability as this one.
const MIN_PROBABILITY: f64 = 1e-6;

/// How some parameters did on the rows that were held out.
#[derive(Clone, Copy, Default)]
struct Tally {
    correct: usize,
    log_loss: f64,
}

/// For each of [`MIN_CONFIDENCES`] and each of [`SCORES`].
type Tallies = [[Tally; SCORES.len()]; MIN_CONFIDENCES.len()];

/// Rows that are held out, and a classifier that has the others.
struct Fold {
    classifier: Classifier,
    tests: Vec<Vec<u32>>,
    true_classes: Vec<u32>,
}

impl Classifier {
    /// Tries rule lengths, confidences and both scores on five folds of the training rows. Returns `start` with the
    /// most accurate of those, and its accuracy from 0 to 1. Of equals, the best probabilities by log loss win. Longer
    /// rules are not tried once every row is right.
    pub fn tune(&self, start: &Params, run: &Run) -> Result<(Params, f64)> {
        start.check()?;
        ensure!(self.rows.len() >= 2, InvalidArgument, "tuning takes at least 2 training rows");

        let order = self.shuffled_within_classes()?;
        let workers = run.polled()?;
        let mut folds = Vec::new();
        for index in 0..FOLDS.min(order.len()) {
            workers.poll()?;
            folds.push(self.fold(&order, index)?);
        }
        let test_count: usize = folds.iter().map(|fold| fold.tests.len()).sum();

        // A fold's own progress means nothing to the caller, but a cancel must reach it.
        let poll = |_| if workers.poll().is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
        let fold_run = run.without_progress().progress(&poll);

        let longest = self.longest_rule_to_try(&order);
        let mut best = (*start, Tally { correct: 0, log_loss: f64::INFINITY });
        for max_items in 1..=longest {
            run.report((max_items - 1) as f64 / longest as f64)?;
            let params = Params { max_items, min_conf: 0.0, ..*start };
            let mut tallies = Tallies::default();
            folds.iter().try_for_each(|fold| fold.judge(&params, &mut tallies, &fold_run))?;

            for (min_conf, by_score) in MIN_CONFIDENCES.into_iter().zip(tallies) {
                for (score, tally) in SCORES.into_iter().zip(by_score) {
                    if (tally.correct, -tally.log_loss) > (best.1.correct, -best.1.log_loss) {
                        best = (Params { min_conf, score, ..params }, tally);
                    }
                }
            }
            if best.1.correct == test_count {
                break;
            }
        }
        run.report(1.0)?;
        Ok((best.0, best.1.correct as f64 / test_count as f64))
    }

    /// For each test row and class, the vote at each of [`MIN_CONFIDENCES`].
    fn graded_votes(&self, tests: &[Vec<u32>], params: &Params, run: &Run) -> Result<Vec<Vote>> {
        let grades = MIN_CONFIDENCES.len();
        self.check_request(tests, params)?;
        let cpu = CpuBackend::new(run)?;
        let count = memory::area(tests.len(), self.class_count())?;
        let mut votes = memory::zeroed(memory::area(count, grades)?)?;
        run.execute(self.is_worth_gpu(tests, params, run), |gpu| {
            let Some(gpu) = gpu else {
                let backend = GradedBackend { cpu: &cpu, min_confidences: &MIN_CONFIDENCES };
                return self.vote_in_batches(&backend, tests, params, &mut votes, run);
            };
            let mut of_grade = memory::zeroed(count)?;
            for (grade, min_conf) in MIN_CONFIDENCES.into_iter().enumerate() {
                self.vote_in_batches(
                    &CudaBackend::new(gpu),
                    tests,
                    &Params { min_conf, ..*params },
                    &mut of_grade,
                    run,
                )?;
                votes.iter_mut().skip(grade).step_by(grades).zip(&of_grade).for_each(|(vote, found)| *vote = *found);
            }
            Ok(())
        })?;
        Ok(votes)
    }

    /// A classifier with some of the training rows, and the same numbers for their items.
    pub(super) fn with_only(&self, rows: impl Iterator<Item = usize> + Clone) -> Result<Self> {
        let mut classifier = Self::new();
        classifier.add(self.rows.select(rows.clone())?, &memory::collect(rows.map(|row| self.row_classes[row]))?)?;
        Ok(classifier)
    }

    /// The rows sorted by class, and within a class by a hash. Dealt out in this order, they give stratified folds.
    pub(super) fn shuffled_within_classes(&self) -> Result<Vec<usize>> {
        const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;

        let hash = |row: usize| (row as u64).wrapping_mul(GOLDEN_RATIO).rotate_left(17);
        let mut order = memory::collect(0..self.rows.len())?;
        order.sort_unstable_by_key(|&row| (self.row_classes[row], hash(row)));
        Ok(order)
    }

    /// Holds out every fifth row of `order`, from `index` on.
    fn fold(&self, order: &[usize], index: usize) -> Result<Fold> {
        let kept = (0..order.len()).filter(|position| position % FOLDS != index).map(|position| order[position]);
        let classifier = self.with_only(kept)?;

        let sample_step = order.len().div_ceil(FOLDS * MAX_TESTS_PER_FOLD);
        let held_out = order.iter().skip(index).step_by(FOLDS * sample_step);
        let tests = memory::try_collect(held_out.clone().map(|&row| memory::copied(self.rows.row(row))))?;
        let true_classes = held_out.map(|&row| self.row_classes[row]).collect();
        Ok(Fold { classifier, tests, true_classes })
    }

    /// Rules grow while that gives more itemsets, but not too many.
    fn longest_rule_to_try(&self, rows: &[usize]) -> usize {
        let itemsets_up_to = |max_items: usize| -> f64 {
            rows.iter().map(|&row| itemsets::count(self.rows.row(row).len(), max_items)).sum()
        };
        let mut longest = 1;
        while longest < MAX_ITEMS {
            let with_longer = itemsets_up_to(longest + 1);
            if with_longer > MAX_TRAINING_ITEMSETS || with_longer <= itemsets_up_to(longest) {
                break;
            }
            longest += 1;
        }
        longest
    }
}

impl Fold {
    /// Adds its rows to the tallies for rules as long as `params` allow.
    fn judge(&self, params: &Params, tallies: &mut Tallies, run: &Run) -> Result<()> {
        let class_sizes = &self.classifier.class_sizes;
        let votes = self.classifier.graded_votes(&self.tests, params, run)?;
        let mut of_grade = memory::with_capacity(class_sizes.len())?;
        for (of_row, &true_class) in votes.chunks(class_sizes.len() * tallies.len()).zip(&self.true_classes) {
            for (grade, by_score) in tallies.iter_mut().enumerate() {
                of_grade.clear();
                of_grade.extend(of_row[grade..].iter().step_by(MIN_CONFIDENCES.len()));
                for (tally, score) in by_score.iter_mut().zip(SCORES) {
                    tally.correct += usize::from(predicted_class(&of_grade, score, class_sizes) == true_class);
                    let probability = probabilities(&of_grade, score, class_sizes).nth(true_class as usize);
                    tally.log_loss -= probability.unwrap_or(0.0).max(MIN_PROBABILITY).ln();
                }
            }
        }
        Ok(())
    }
}
