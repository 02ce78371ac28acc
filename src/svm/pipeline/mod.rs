//! From a table to a model, and from a model's predictions to a report.
//!
//! 1. `training_table.rs` chooses a table's features and reads its labels. `columns.rs` holds the features' values.
//! 2. `preparation.rs` fits a step to each column, which fills and scales its numbers or encodes its categories.
//! 3. A [`Pipeline`] trains on the rows that the steps give, and the model keeps them. `tuning.rs` fits both on each
//!    fold, and judges them on the rest.
//! 4. `new_rows.rs` applies a model's steps to another table.
//!
//! ```
//! use kernwerk::{Run, svm::{Evaluator, Params, Pipeline}, table::{Table, TableOptions}};
//!
//! let (run, params) = (Run::new(), Params::default());
//! let mut options = TableOptions::default();
//! options.label = Some("size".into());
//! let table = Table::from_bytes(b"height,size\n1,small\n2,small\n8,large\n9,large\n", &options, &run)?;
//! let model = Pipeline::for_table(&table, params.task, &run)?.train(&params, &run)?.model;
//!
//! let new = model.encode(&Table::from_bytes(b"height\n7\n", &TableOptions::default(), &run)?, &run)?;
//! let labels = Evaluator::new(&model, &run)?.predict(new.data.rows.matrix()?, &run)?;
//! assert_eq!(model.class_names()[labels[0] as usize], "large");
//! # Ok::<(), kernwerk::Error>(())
//! ```

mod columns;
mod new_rows;
mod preparation;
mod training_table;
mod tuning;

use std::{borrow::Cow, collections::BTreeMap};

pub use new_rows::Encoded;
pub(super) use preparation::Preparation;
pub use preparation::Scale;
use training_table::TrainingTable;
pub use tuning::Tuning;

use super::{KernelKind, Matrix, Params, Problem, SparseRows, Task, Trained, train};
use crate::{
    Result, Run,
    error::ensure,
    runtime::{Polled, memory},
    table::Table,
};

/// Rows to train on, with the steps that are fitted to them before the model is.
pub struct Pipeline<'a> {
    features: Features<'a>,
    task: Task,
    labels: Cow<'a, [f64]>,
    weights: Option<Cow<'a, [f64]>>,
    scale: Option<Scale>,
    is_balanced: bool,
}

enum Features<'a> {
    Rows(Matrix<'a>),
    Table(Box<TrainingTable>),
}

/// All rows as a model takes them, by steps that were fitted to some.
struct Prepared<'a> {
    rows: PreparedRows<'a>,
    /// With the class weights and the gamma that suit those.
    params: Params,
}

enum PreparedRows<'a> {
    Given(Matrix<'a>),
    Encoded(SparseRows, Preparation),
}

impl<'a> Pipeline<'a> {
    /// Learns the [label](crate::table::TableOptions::label) of `table` from its other columns. A class has its position
    /// in [`class_names`](Self::class_names) as its label.
    pub fn for_table(table: &Table, task: Task, run: &Run) -> Result<Self> {
        let (table, labels) = TrainingTable::new(table, task, run.polled()?)?;
        Ok(Self::new(Features::Table(Box::new(table)), task, labels.into()))
    }

    /// For rows that need no preparation.
    pub fn for_rows(problem: Problem<'a>, task: Task) -> Self {
        Self {
            weights: problem.weights.map(Cow::Borrowed),
            ..Self::new(Features::Rows(problem.matrix), task, problem.labels.into())
        }
    }

    /// As the bindings give it: `scale` is 0 for the default, and otherwise counts the variants from 1.
    pub(crate) fn from_codes(table: &Table, task: Task, scale: i32, is_balanced: bool, run: &Run) -> Result<Self> {
        let scale = (scale != 0).then(|| Scale::try_from(scale.saturating_sub(1))).transpose()?;
        Ok(Self { scale, is_balanced, ..Self::for_table(table, task, run)? })
    }

    fn new(features: Features<'a>, task: Task, labels: Cow<'a, [f64]>) -> Self {
        Self { features, task, labels, weights: None, scale: None, is_balanced: false }
    }

    /// How a table's numbers are scaled. The default is [`Scale::Standard`], or [`Scale::Range`] for a chi-square kernel.
    pub fn scale(self, scale: Scale) -> Self {
        Self { scale: Some(scale), ..self }
    }

    /// Weights each class by the inverse of its size, so that all count alike.
    pub fn balanced(self) -> Self {
        Self { is_balanced: true, ..self }
    }

    /// Gives each row of the table a weight, as [`Problem::weights`] does.
    pub fn weights(self, weights: &'a [f64]) -> Result<Self> {
        let weights = match &self.features {
            Features::Rows(_) => weights.into(),
            Features::Table(table) => table.of_used_rows(weights)?.into(),
        };
        Ok(Self { weights: Some(weights), ..self })
    }

    /// The classes of a table, in the order of their labels.
    pub fn class_names(&self) -> &[String] {
        self.table().map_or(&[], |table| &table.classes)
    }

    /// The label of the class with this `name`.
    #[doc(hidden)]
    pub fn label_of(&self, name: &str) -> Option<i32> {
        self.table()?.label_of(name)
    }

    /// How the columns of a table are used, and what was left out, for the user to check.
    pub fn notes(&self) -> &[String] {
        self.table().map_or(&[], |table| &table.notes)
    }

    /// The standard deviation of the numbers that a regression learns from a table, and otherwise 1.
    #[doc(hidden)]
    pub fn label_scale(&self) -> f64 {
        let (_, deviation) = preparation::mean_and_deviation(self.labels.iter().copied());
        if self.table().is_some() && self.task.is_regression() && deviation.is_normal() { deviation } else { 1.0 }
    }

    fn table(&self) -> Option<&TrainingTable> {
        match &self.features {
            Features::Rows(_) => None,
            Features::Table(table) => Some(table),
        }
    }

    /// Trains on all rows. For a table, the default gamma is 1 / (the features times the variance of their values).
    pub fn train(&self, params: &Params, run: &Run) -> Result<Trained> {
        self.check(params)?;
        let count = self.table().map_or(self.labels.len(), TrainingTable::len);
        let prepared = self.prepare(&memory::collect(0..count as u32)?, params, run.polled()?)?;
        let mut trained = train(&self.problem(&prepared)?, &prepared.params, run)?;
        if let PreparedRows::Encoded(_, preparation) = prepared.rows {
            trained.model = trained.model.with_preparation(Some(preparation));
        }
        Ok(trained)
    }

    fn check(&self, params: &Params) -> Result<()> {
        params.check()?;
        let kind_of = |task: Task| (task.is_classification(), task.is_regression());
        ensure!(kind_of(params.task) == kind_of(self.task), InvalidArgument, "the pipeline was made for another task");
        ensure!(
            !self.is_balanced || params.task == Task::CSvc,
            InvalidArgument,
            "only C-SVC has class weights to balance"
        );
        match self.features {
            Features::Rows(matrix) => {
                Problem { matrix, labels: &self.labels, weights: self.weights.as_deref() }.check(params.task)
            }
            Features::Table(_) => {
                ensure!(
                    params.kernel != KernelKind::Precomputed,
                    InvalidArgument,
                    "a table holds no precomputed kernel"
                );
                Ok(())
            }
        }
    }

    /// Fits all that comes before the model to the `training` rows.
    fn prepare(&self, training: &[u32], params: &Params, workers: Polled) -> Result<Prepared<'a>> {
        let mut params = params.clone();
        if self.is_balanced {
            params.class_weights = self.balanced_weights(training, &params.class_weights)?;
        }
        let rows = match &self.features {
            Features::Rows(matrix) => PreparedRows::Given(*matrix),
            Features::Table(table) => {
                let is_chi_square = params.kernel.is_chi_square();
                let scale = self.scale.unwrap_or(if is_chi_square { Scale::Range } else { Scale::Standard });
                let preparation = Preparation::fit(table, training, scale, is_chi_square, workers)?;
                let (rows, _) = preparation.apply(&table.columns, workers)?;
                params.gamma.get_or_insert_with(|| preparation.default_gamma(&rows, training));
                PreparedRows::Encoded(rows, preparation)
            }
        };
        Ok(Prepared { rows, params })
    }

    fn problem<'b>(&'b self, prepared: &'b Prepared) -> Result<Problem<'b>> {
        let matrix = match &prepared.rows {
            PreparedRows::Given(matrix) => *matrix,
            PreparedRows::Encoded(rows, _) => rows.matrix()?,
        };
        Ok(Problem { matrix, labels: &self.labels, weights: self.weights.as_deref() })
    }

    /// The mean size of a class over each one's own, times the weight that was `given` for it.
    fn balanced_weights(&self, training: &[u32], given: &[(i32, f64)]) -> Result<Vec<(i32, f64)>> {
        let mut sizes = BTreeMap::<i32, f64>::new();
        for &row in training {
            memory::count_small(0)?;
            let weight = self.weights.as_ref().map_or(1.0, |weights| weights[row as usize]);
            *sizes.entry(self.labels[row as usize] as i32).or_default() += weight;
        }
        sizes.retain(|_, size| *size > 0.0);
        let mean_size = sizes.values().sum::<f64>() / sizes.len() as f64;
        let given_for =
            |label: i32| given.iter().filter(|(other, _)| *other == label).map(|(_, weight)| weight).product::<f64>();
        memory::collect(sizes.iter().map(|(&label, size)| (label, given_for(label) * mean_size / size)))
    }
}
