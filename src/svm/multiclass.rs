//! Tells several classes apart with binary problems: one against one, or one against the rest.

use super::{model::Model, params::Multiclass};
use crate::{Result, Run, error::ensure, runtime::memory};

/// What one decision function tells apart. Classes are numbered from 0, in the model's order.
#[derive(Clone, Copy)]
pub(super) enum BinaryProblem {
    /// Two classes, of which the positive one comes first.
    Pair { positive: usize, negative: usize },
    /// A class against all others.
    AgainstRest { positive: usize },
}

impl BinaryProblem {
    /// The class that a positive decision value speaks for.
    pub fn positive(self) -> usize {
        match self {
            Self::Pair { positive, .. } | Self::AgainstRest { positive } => positive,
        }
    }

    /// The row of a model's coefficients in which the support vectors of `class` have theirs for this problem.
    pub fn coefficient_row(self, class: usize) -> usize {
        match self {
            Self::Pair { positive, negative } if class == positive => negative - 1,
            _ => self.positive(),
        }
    }

    /// The one after it in a model with this many classes.
    #[inline(always)]
    fn next(self, classes: usize) -> Option<Self> {
        match self {
            Self::Pair { positive, negative } if negative + 1 < classes => {
                Some(Self::Pair { positive, negative: negative + 1 })
            }
            Self::Pair { positive, .. } => {
                (positive + 2 < classes).then_some(Self::Pair { positive: positive + 1, negative: positive + 2 })
            }
            Self::AgainstRest { positive } => {
                (positive + 1 < classes).then_some(Self::AgainstRest { positive: positive + 1 })
            }
        }
    }

    /// Counts a decision value towards the score of each class: its votes, or its own decision value.
    pub fn vote(self, decision: f64, class_scores: &mut [f64]) {
        match self {
            Self::Pair { positive, negative } => class_scores[if decision > 0.0 { positive } else { negative }] += 1.0,
            Self::AgainstRest { positive } => class_scores[positive] = decision,
        }
    }
}

/// How strongly the decision values of one row speak for a class.
#[derive(Clone, Copy, Default, bytemuck::Zeroable)]
pub(super) struct Support {
    /// As [`BinaryProblem::vote`] counts them.
    pub votes: f64,
    /// The sum of the decision values of its pairs, each with the sign that favours it.
    margin: f64,
}

impl Support {
    pub fn add(of_classes: &mut [Self], problem: BinaryProblem, decision: f64) {
        match problem {
            BinaryProblem::Pair { positive, negative } => {
                of_classes[if decision > 0.0 { positive } else { negative }].votes += 1.0;
                of_classes[positive].margin += decision;
                of_classes[negative].margin -= decision;
            }
            BinaryProblem::AgainstRest { positive } => of_classes[positive].votes = decision,
        }
    }

    /// What ranks rows for the AUC. As in scikit-learn, the margin adds less than a third of a vote.
    pub fn score(self) -> f64 {
        let squashed = if self.margin.is_finite() { self.margin / (self.margin.abs() + 1.0) } else { 0.0 };
        self.votes + squashed / 3.0
    }
}

impl Model {
    /// Turns a classifier's decision values into a score for each class, row after row: scikit-learn's shape "ovr".
    ///
    /// A score is the class's votes, plus less than a third of a vote for its margins. With one-against-the-rest it is
    /// the class's decision value.
    pub fn class_scores(&self, decisions: &[f64], scores: &mut [f64], run: &Run) -> Result<()> {
        const DECISIONS_PER_TASK: usize = 1 << 14;

        let classes = self.parts().labels.len();
        let functions = self.decision_count();
        ensure!(classes > 0, InvalidArgument, "the model has no classes");
        let rows = scores.len() / classes;
        ensure!(
            scores.len() == rows * classes && decisions.len() == memory::area(rows, functions)?,
            InvalidArgument,
            "each row needs {functions} decision values, and room for {classes} scores"
        );

        let problems = self.parts().multiclass.binary_problems(classes);
        let task_rows = DECISIONS_PER_TASK.div_ceil(functions.max(1));
        run.polled()?.try_for_each_chunk(scores, task_rows * classes, |start, scores| {
            let mut supports = memory::zeroed(classes)?;
            for (row, scores) in (start / classes..).zip(scores.chunks_mut(classes)) {
                supports.fill(Support::default());
                for (problem, &decision) in problems.clone().zip(&decisions[row * functions..]) {
                    Support::add(&mut supports, problem, decision);
                }
                scores.iter_mut().zip(&supports).for_each(|(score, support)| *score = support.score());
            }
            Ok(())
        })
    }
}

/// The first class with the highest score.
pub(super) fn best_class<T: Copy + PartialOrd>(class_scores: &[T]) -> usize {
    let mut best = 0;
    for (class, &score) in class_scores.iter().enumerate() {
        if score > class_scores[best] {
            best = class;
        }
    }
    best
}

impl Multiclass {
    /// The number of decision functions for this many classes.
    pub(super) fn function_count(self, classes: usize) -> usize {
        match self {
            Self::OneAgainstOne => classes.saturating_mul(classes.saturating_sub(1)) / 2,
            Self::OneAgainstRest => classes,
        }
    }

    /// The number of functions that a class takes part in, and so of the coefficients that each support vector has.
    pub(super) fn coefficient_rows(self, classes: usize) -> usize {
        match self {
            Self::OneAgainstOne => classes.saturating_sub(1),
            Self::OneAgainstRest => classes,
        }
    }

    /// The binary problems, in the order of a model's functions.
    pub(super) fn binary_problems(self, classes: usize) -> impl Iterator<Item = BinaryProblem> + Clone {
        self.binary_problems_from(0, classes)
    }

    /// Those from the function with this index on.
    pub(super) fn binary_problems_from(
        self,
        first: usize,
        classes: usize,
    ) -> impl Iterator<Item = BinaryProblem> + Clone {
        let first_problem = match self {
            Self::OneAgainstOne => {
                let positive = positive_of_pair(first, classes);
                let negative = positive + 1 + first - first_pair_of(positive, classes);
                (negative < classes).then_some(BinaryProblem::Pair { positive, negative })
            }
            Self::OneAgainstRest => (first < classes).then_some(BinaryProblem::AgainstRest { positive: first }),
        };
        std::iter::successors(first_problem, move |problem| problem.next(classes))
    }
}

/// The index of the first function that has this class as the positive one of a pair.
#[inline(always)]
pub(super) fn first_pair_of(class: usize, classes: usize) -> usize {
    class * (2 * classes - class).saturating_sub(1) / 2
}

/// The last class whose first pair is not after this one, by bisection.
fn positive_of_pair(pair: usize, classes: usize) -> usize {
    let mut candidates = 0..classes;
    while candidates.len() > 1 {
        let middle = candidates.start.midpoint(candidates.end);
        if first_pair_of(middle, classes) <= pair {
            candidates.start = middle;
        } else {
            candidates.end = middle;
        }
    }
    candidates.start
}
