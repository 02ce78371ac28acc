//! Groups rows by class, in LIBSVM's order, and checks that the classes can be trained.

use std::collections::HashMap;

use super::{context::TrainingContext, dual::TrainingSet};
use crate::{
    Result,
    error::ensure,
    runtime::memory,
    svm::{
        multiclass::BinaryProblem,
        params::{Params, Task},
        problem::Problem,
    },
};

/// This many classes have millions of pairs already.
const MAX_CLASSES: usize = 4096;
/// Looking through the labels of this many classes is quicker than hashing.
const SEARCHED_CLASSES: usize = 16;

pub(super) struct Classes {
    pub labels: Vec<i32>,
    /// The rows of each class.
    pub rows: Vec<Vec<u32>>,
}

impl Classes {
    /// Groups `rows`. Classes come in the order of their first rows, but the pair -1 and +1 has +1 first.
    pub fn of(rows: &[u32], labels: &[f64]) -> Result<Self> {
        let mut classes = Self { labels: Vec::new(), rows: Vec::new() };
        let mut class_of_label = HashMap::new();
        for &row in rows {
            let label = labels[row as usize] as i32;
            let next_class = classes.labels.len();
            let class = match classes.labels.iter().take(SEARCHED_CLASSES).position(|&known| known == label) {
                Some(class) => class,
                None => *class_of_label.entry(label).or_insert(next_class),
            };
            if class == next_class {
                ensure!(
                    class < MAX_CLASSES,
                    Limit,
                    "there are over {MAX_CLASSES} classes; to predict numbers, use regression"
                );
                classes.labels.push(label);
                classes.rows.push(Vec::new());
            }
            memory::extend(&mut classes.rows[class], [row])?;
        }

        if classes.labels == [-1, 1] {
            classes.labels.swap(0, 1);
            classes.rows.swap(0, 1);
        }
        Ok(classes)
    }

    /// The classes of all rows that have a weight, after the errors and warnings that they call for.
    pub fn checked(context: &mut TrainingContext) -> Result<Self> {
        let params = context.params;
        let mut classes = Self::of(&context.rows_with_weight()?, context.problem.labels)?;
        if params.sort_classes {
            classes = classes.sorted();
        }
        if let [only] = classes.labels[..] {
            context.warn(format!("all rows are in one class, so the model always predicts {only}"));
        }
        for (label, _) in &params.class_weights {
            if !classes.labels.contains(label) {
                context.warn(format!("class {label} has a weight, but no rows"));
            }
        }
        classes.check_nu(&context.problem, params)?;
        Ok(classes)
    }

    /// In the order of their labels.
    fn sorted(self) -> Self {
        let mut classes: Vec<_> = self.labels.into_iter().zip(self.rows).collect();
        classes.sort_unstable_by_key(|&(label, _)| label);
        let (labels, rows) = classes.into_iter().unzip();
        Self { labels, rows }
    }

    pub fn count(&self) -> usize {
        self.labels.len()
    }

    /// The rows on the two sides of a binary problem.
    pub fn training_set(&self, problem: BinaryProblem) -> Result<TrainingSet> {
        let negative = match problem {
            BinaryProblem::Pair { negative, .. } => memory::copied(&self.rows[negative])?,
            BinaryProblem::AgainstRest { positive } => concatenate_except(&self.rows, positive)?,
        };
        Ok(TrainingSet { positive: memory::copied(&self.rows[problem.positive()])?, negative })
    }

    /// The number of those.
    pub fn row_count(&self, problem: BinaryProblem) -> usize {
        match problem {
            BinaryProblem::Pair { positive, negative } => self.rows[positive].len() + self.rows[negative].len(),
            BinaryProblem::AgainstRest { .. } => self.rows.iter().map(Vec::len).sum(),
        }
    }

    /// Nu-SVC is feasible only if the smaller side of every binary problem has at least `nu / 2` of its rows.
    fn check_nu(&self, problem: &Problem, params: &Params) -> Result<()> {
        if params.task != Task::NuSvc || self.count() <= 1 {
            return Ok(());
        }
        let weighted_size = |rows: &Vec<u32>| rows.iter().map(|&row| problem.weight(row)).sum::<f64>();
        let sizes: Vec<f64> = self.rows.iter().map(weighted_size).collect();
        let total_size: f64 = sizes.iter().sum();

        for binary_problem in params.multiclass.binary_problems(self.count()) {
            let positive_size = sizes[binary_problem.positive()];
            let negative_size = match binary_problem {
                BinaryProblem::Pair { negative, .. } => sizes[negative],
                BinaryProblem::AgainstRest { .. } => total_size - positive_size,
            };
            let smaller_size = positive_size.min(negative_size);
            let both_sizes = positive_size + negative_size;

            let label = self.labels[binary_problem.positive()];
            let max_nu = 2.0 * smaller_size / both_sizes;
            ensure!(
                params.nu * both_sizes / 2.0 <= smaller_size,
                InvalidArgument,
                "nu is infeasible: the size of class {label} allows at most {max_nu:.4}"
            );
        }
        Ok(())
    }
}

/// Refuses the labels and parameters that [`train`](super::train()) would, without a look at the features.
pub fn check_labels(problem: &Problem, params: &Params) -> Result<()> {
    params.check()?;
    problem.check(params.task)?;
    if !params.task.is_classification() {
        return Ok(());
    }
    let rows = memory::collect(0..problem.matrix.rows() as u32)?;
    Classes::of(&rows, problem.labels)?.check_nu(problem, params)
}

/// The rows of all `groups` but one, in order.
pub(super) fn concatenate_except(groups: &[Vec<u32>], left_out: usize) -> Result<Vec<u32>> {
    let others = groups[..left_out].iter().chain(&groups[left_out + 1..]);
    let mut rows = memory::with_capacity(others.clone().map(Vec::len).sum())?;
    for group in others {
        rows.extend_from_slice(group);
    }
    Ok(rows)
}
