//! Splits rows into folds, as LIBSVM does.

use super::{
    batch::FitRequest,
    classes::{Classes, concatenate_except},
    dual::TrainingSet,
    random::Random,
};
use crate::{
    Result,
    report::Split,
    runtime::memory,
    svm::{Params, Task},
};

pub(in crate::svm) struct Folds {
    /// The rows of each fold.
    rows: Vec<Vec<u32>>,
}

impl Folds {
    /// The folds of a cross-validation of `rows`. There are at most as many as rows.
    pub(super) fn for_validation(
        rows: Vec<u32>,
        labels: &[f64],
        task: Task,
        count: usize,
        random: &mut Random,
    ) -> Result<Self> {
        let leaves_one_out = count == rows.len();
        if task.is_classification() && !leaves_one_out {
            Self::stratified(Classes::of(&rows, labels)?, count, random)
        } else {
            Self::random(rows, count, random)
        }
    }

    /// Those of a `split` of rows with these `labels`. A holdout is the first of two.
    pub fn of_split(split: Split, labels: &[f64], params: &Params) -> Result<Self> {
        split.check(labels.len())?;
        let rows = memory::collect(0..labels.len() as u32)?;
        let random = &mut Random::new(params.seed, None);
        match split {
            Split::Folds(count) => Self::for_validation(rows, labels, params.task, count.min(labels.len()), random),
            Split::Holdout(share) => {
                let order = Self::for_validation(rows, labels, params.task, 1, random)?.rows.remove(0);
                let part = |is_held_out: bool| {
                    let positions = (0..order.len())
                        .filter(|&position| Split::holds_out(share, position, order.len()) == is_held_out);
                    memory::collect(positions.map(|position| order[position]))
                };
                Ok(Self { rows: vec![part(true)?, part(false)?] })
            }
        }
    }

    /// `count` folds of about the same size.
    pub(super) fn random(rows: Vec<u32>, count: usize, random: &mut Random) -> Result<Self> {
        Self::from_groups(vec![rows], count, random)
    }

    /// Each fold gets its share of each class.
    pub(super) fn stratified(classes: Classes, count: usize, random: &mut Random) -> Result<Self> {
        Self::from_groups(classes.rows, count, random)
    }

    /// Shuffles each group, and divides it evenly among the folds.
    fn from_groups(groups: Vec<Vec<u32>>, count: usize, random: &mut Random) -> Result<Self> {
        let mut folds = memory::filled(count, Vec::new())?;
        for mut group in groups {
            random.shuffle(&mut group)?;
            for (index, fold) in folds.iter_mut().enumerate() {
                let share = &group[index * group.len() / count..(index + 1) * group.len() / count];
                memory::extend(fold, share.iter().copied())?;
            }
        }
        Ok(Self { rows: folds })
    }

    pub fn count(&self) -> usize {
        self.rows.len()
    }

    /// The rows of a fold.
    pub fn held_out(&self, fold: usize) -> &[u32] {
        &self.rows[fold]
    }

    /// The rows of all other folds.
    pub fn training_rows(&self, fold: usize) -> Result<Vec<u32>> {
        concatenate_except(&self.rows, fold)
    }

    /// The request to train a one-class or regression function without a fold, and to evaluate it on that fold.
    pub(super) fn request_without_classes<T>(&self, fold: usize, tag: T) -> Result<FitRequest<T>> {
        let training_set = TrainingSet::without_classes(self.training_rows(fold)?);
        Ok(FitRequest { tag, training_set, held_out: memory::copied(self.held_out(fold))? })
    }
}
