//! A trained model, laid out as in LIBSVM.

use std::{ffi::CStr, sync::Arc};

use super::{
    kernel::{Kernel, KernelKind},
    params::{Multiclass, Task},
    pipeline::Preparation,
    probability::DENSITY_MARKS,
    rows::{Entry, Matrix, SparseRows, in_row},
};
use crate::{Result, error::ensure, runtime::memory};

/// Everything that a model holds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelParts {
    /// What it predicts.
    pub task: Task,
    /// Its kernel.
    pub kernel: Kernel,
    /// How its classes are told apart.
    pub multiclass: Multiclass,
    /// Its classes. One-class and regression models have none.
    pub labels: Vec<i32>,
    /// The support vectors of each class, which come one class after another.
    pub class_sizes: Vec<usize>,
    /// What each decision function subtracts from its sum. Pairs of classes come as (0, 1), (0, 2), .., (1, 2), ..
    pub rho: Vec<f64>,
    /// Empty, or each function's sigmoid slope. For regression, the scale of the errors' Laplace distribution.
    pub prob_a: Vec<f64>,
    /// Empty, or each function's sigmoid offset.
    pub prob_b: Vec<f64>,
    /// Empty, or the ten decision values that give a one-class model's probabilities.
    pub density_marks: Vec<f64>,
    /// Rows with a coefficient for each support vector. For the pair of classes i < j, the vectors of i have theirs in
    /// row j - 1 and those of j in row i. Otherwise each function has a row.
    pub coefficients: Vec<f64>,
    /// The support vectors. For a precomputed kernel each is only feature 0, its serial number.
    pub vectors: SparseRows,
    /// Which training row each support vector was, from 0. Model files do not keep this.
    pub training_rows: Vec<usize>,
}

impl ModelParts {
    /// Parts whose arrays are still empty.
    pub fn new(task: Task, kernel: Kernel) -> Self {
        Self {
            task,
            kernel,
            multiclass: Multiclass::OneAgainstOne,
            labels: Vec::new(),
            class_sizes: Vec::new(),
            rho: Vec::new(),
            prob_a: Vec::new(),
            prob_b: Vec::new(),
            density_marks: Vec::new(),
            coefficients: Vec::new(),
            vectors: SparseRows::default(),
            training_rows: Vec::new(),
        }
    }

    /// The number of coefficients that each support vector has.
    pub(crate) fn coefficient_rows(&self) -> usize {
        if self.task.is_classification() { self.multiclass.coefficient_rows(self.labels.len()) } else { 1 }
    }

    /// The number of decision functions that the task and the classes call for.
    pub(crate) fn functions(&self) -> usize {
        if self.task.is_classification() { self.multiclass.function_count(self.labels.len()) } else { 1 }
    }

    fn check(&self) -> Result<()> {
        self.kernel.check()?;
        let matrix = self.vectors.matrix()?;
        let vector_count = matrix.rows();
        if self.task.is_classification() {
            self.check_classes(vector_count)?;
        }
        ensure!(vector_count < 1 << 31, Limit, "the model has 2^31 support vectors or more");
        self.check_arrays(vector_count)?;
        self.check_support_vectors(matrix)
    }

    fn check_classes(&self, vector_count: usize) -> Result<()> {
        ensure!(!self.labels.is_empty(), InvalidArgument, "the model has no classes");
        let total_size = self.class_sizes.iter().try_fold(0usize, |total, &size| total.checked_add(size));
        ensure!(
            self.class_sizes.len() == self.labels.len() && total_size == Some(vector_count),
            InvalidArgument,
            "the classes' sizes do not add up to the {vector_count} support vectors"
        );
        ensure!(self.prob_a.len() == self.prob_b.len(), InvalidArgument, "the model has only one of probA and probB");
        Ok(())
    }

    fn check_arrays(&self, vector_count: usize) -> Result<()> {
        let functions = self.functions();
        // LIBSVM writes an infinite rho for a function that has one answer for every row.
        check_array("rho", &self.rho, functions, |value| !value.is_nan())?;
        let coefficient_count = self.coefficient_rows().saturating_mul(vector_count);
        check_array("coefficients", &self.coefficients, coefficient_count, f64::is_finite)?;
        check_optional_array("probA", &self.prob_a, functions)?;
        check_optional_array("probB", &self.prob_b, functions)?;
        check_optional_array("density marks", &self.density_marks, DENSITY_MARKS)?;
        ensure!(
            self.training_rows.is_empty() || self.training_rows.len() == vector_count,
            InvalidArgument,
            "the model must name a training row for each support vector, or none"
        );
        Ok(())
    }

    fn check_support_vectors(&self, matrix: Matrix) -> Result<()> {
        let kind = self.kernel.kind;
        let mut entries = Vec::new();
        for row in 0..matrix.rows() {
            let number = row + 1;
            kind.read_row(matrix.row(row), &mut entries)
                .map_err(|error| error.at(format_args!("support vector {number}")))?;
            let (indices, _) = self.vectors.row(row);
            ensure!(indices.is_sorted(), InvalidArgument, "support vector {number}: its indices must ascend");
            ensure!(
                kind != KernelKind::Precomputed || starts_with_serial_number(&entries),
                InvalidArgument,
                "support vector {number}: a precomputed kernel needs its serial number as feature 0"
            );
        }
        Ok(())
    }
}

fn check_array(name: &str, values: &[f64], length: usize, is_valid: impl Fn(f64) -> bool) -> Result<()> {
    let found = values.len();
    ensure!(found == length, InvalidArgument, "the model's {name} must be {length} numbers, not {found}");
    ensure!(values.iter().copied().all(is_valid), InvalidArgument, "the model's {name} must be finite");
    Ok(())
}

fn check_optional_array(name: &str, values: &[f64], length: usize) -> Result<()> {
    if values.is_empty() { Ok(()) } else { check_array(name, values, length, f64::is_finite) }
}

/// Whether feature 0 is there, and is a positive `int`.
fn starts_with_serial_number(entries: &[Entry]) -> bool {
    match entries.first() {
        Some(&Entry { index: 0, value }) => value >= 1.0 && f64::from(value as i32) == value,
        _ => false,
    }
}

/// A model. Its clones share their memory.
#[derive(Clone, Debug)]
pub struct Model {
    parts: Arc<ModelParts>,
    /// How a table becomes its rows, if it was trained on one.
    pub(super) preparation: Option<Arc<Preparation>>,
    load_warning: Option<&'static CStr>,
}

impl PartialEq for Model {
    fn eq(&self, other: &Self) -> bool {
        self.parts == other.parts && self.preparation == other.preparation
    }
}

impl Model {
    /// Checks that the parts belong together.
    pub fn from_parts(parts: ModelParts) -> Result<Self> {
        parts.check()?;
        Ok(Self::unchecked(parts))
    }

    /// For parts that training has made.
    pub(super) fn unchecked(parts: ModelParts) -> Self {
        let kernel = parts.kernel.without_unused_fields();
        Self { parts: Arc::new(ModelParts { kernel, ..parts }), preparation: None, load_warning: None }
    }

    pub(super) fn with_preparation(self, preparation: Option<Preparation>) -> Self {
        Self { preparation: preparation.map(Arc::new), ..self }
    }

    pub(crate) fn with_load_warning(self, load_warning: Option<&'static CStr>) -> Self {
        Self { load_warning, ..self }
    }

    /// What was doubtful about the file that it was read from, if anything.
    pub fn load_warning(&self) -> Option<&str> {
        self.load_warning?.to_str().ok()
    }

    pub(crate) fn load_warning_for_c(&self) -> &'static CStr {
        self.load_warning.unwrap_or_default()
    }

    /// A model of the classes +1 and -1, whose decision value is the sum of each coefficient times the kernel value
    /// with its vector, less `bias`. A coefficient is the vector's multiplier times its label.
    pub fn from_support_vectors(vectors: Matrix, coefficients: &[f64], bias: f64, kernel: Kernel) -> Result<Self> {
        kernel.check_as_given()?;
        ensure!(bias.is_finite(), InvalidArgument, "the bias is {bias}, but must be finite");
        let count = coefficients.len();
        ensure!(
            count == vectors.rows(),
            InvalidArgument,
            "there are {count} coefficients for {} vectors",
            vectors.rows()
        );

        // A model keeps the vectors of each class together.
        let is_positive = |row: &usize| coefficients[*row] > 0.0;
        let positives = (0..count).filter(is_positive);
        let negatives = (0..count).filter(|row| !is_positive(row));
        let mut parts = ModelParts::new(Task::CSvc, kernel);
        parts.labels = vec![1, -1];
        parts.class_sizes = vec![positives.clone().count(), negatives.clone().count()];
        parts.rho = vec![bias];
        parts.training_rows = memory::collect(positives.chain(negatives))?;
        parts.coefficients = memory::collect(parts.training_rows.iter().map(|&row| coefficients[row]))?;
        parts.vectors = support_vectors(vectors, parts.training_rows.iter().copied(), kernel.kind)?;
        Self::from_parts(parts)
    }

    /// What it holds.
    pub fn parts(&self) -> &ModelParts {
        &self.parts
    }

    /// The number of decision values that it gives for a row.
    pub fn decision_count(&self) -> usize {
        self.parts.rho.len()
    }

    /// The number of probabilities that it gives for a row: one for each class, two (+1 and -1) for one-class, or none.
    pub fn probability_count(&self) -> usize {
        match self.parts.task {
            Task::OneClass if !self.parts.density_marks.is_empty() => 2,
            Task::CSvc | Task::NuSvc if self.parts.prob_a.len() == self.decision_count() => self.parts.labels.len(),
            _ => 0,
        }
    }
}

/// These `rows` of a matrix as a model keeps them: sparse, sorted and without zeros.
pub(crate) fn support_vectors(
    matrix: Matrix,
    rows: impl Iterator<Item = usize>,
    kind: KernelKind,
) -> Result<SparseRows> {
    let mut vectors = SparseRows::default();
    let mut entries = Vec::new();
    for row in rows {
        kind.read_row(matrix.row(row), &mut entries).map_err(in_row(row))?;
        vectors.push(&entries)?;
    }
    Ok(vectors)
}
