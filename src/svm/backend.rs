//! What the CPU and GPU back ends do for the engine: solve dual problems ([`Trainer`]), evaluate decision functions
//! ([`Predictor`]), and give rows of the kernel matrix ([`KernelRows`]).

use std::{borrow::Cow, ops::Range};

use super::{
    cuda::PackedQueries,
    functions::Functions,
    kernel::Kernel,
    packing::{PackedRows, RowsView},
    progress::Progress,
};
use crate::{Result, error::ensure, runtime::cuda::CallerArray};

/// The quadratic programme that all five tasks come down to, in the notation of LIBSVM's paper:
///
/// ```text
/// minimise    alpha' Q alpha / 2 + p' alpha,  where Q[i][j] = y[i] y[j] K(rows[i], rows[j])
/// subject to  0 <= alpha[i] <= C[i],  and y' alpha keeps its initial value
/// ```
///
/// Each vector has an element for each variable.
#[derive(Clone, Debug, Default)]
pub(super) struct DualProblem {
    /// The training row of each variable. Regression lists its rows twice.
    pub rows: Vec<u32>,
    /// y: 1 or -1.
    pub signs: Vec<i8>,
    /// p.
    pub linear_term: Vec<f64>,
    /// C.
    pub upper_bounds: Vec<f64>,
    /// A feasible point to start from.
    pub initial_alpha: Vec<f64>,
    /// Whether the sum of alpha for each sign keeps its initial value too, as in nu-SVC and nu-SVR.
    pub is_nu: bool,
    /// Set if this is the problem before it with the bounds times this factor, so that its solution is a good start.
    pub warm_start_factor: Option<f64>,
}

impl DualProblem {
    /// The rows without regression's repeats, whose kernel values are computed only once.
    pub fn distinct_rows(&self) -> &[u32] {
        let (first_half, second_half) = self.rows.split_at(self.rows.len() / 2);
        if first_half == second_half { first_half } else { &self.rows }
    }
}

/// What a back end must know of a [`DualProblem`] to plan for it.
#[derive(Clone, Copy, Default)]
pub(super) struct ProblemShape {
    pub variables: usize,
    /// The number of its distinct rows.
    pub rows: usize,
    pub is_nu: bool,
    pub starts_at_zero: bool,
    /// Whether it has a `warm_start_factor`.
    pub follows_previous: bool,
}

impl ProblemShape {
    pub fn of(dual: &DualProblem) -> Self {
        Self {
            variables: dual.rows.len(),
            rows: dual.distinct_rows().len(),
            is_nu: dual.is_nu,
            starts_at_zero: dual.initial_alpha.iter().all(|&alpha| alpha == 0.0),
            follows_previous: dual.warm_start_factor.is_some(),
        }
    }
}

/// Problems that any thread can state, and whose solutions any thread can take. Many classes have millions of small
/// ones, and keeping them all would take longer than solving them.
pub(super) trait Problems: Sync {
    fn shapes(&self) -> &[ProblemShape];

    fn state(&self, index: usize) -> Result<Cow<'_, DualProblem>>;

    fn receive(&self, index: usize, dual: &DualProblem, solution: Solution) -> Result<()>;
}

/// How many of these `problems` make a task, in a step that takes a moment for each of their `variables`.
pub(super) fn problems_per_task(problems: usize, variables: usize) -> usize {
    const VARIABLES_PER_TASK: usize = 1 << 13;
    /// A problem takes as long as this many more.
    const PROBLEM_OVERHEAD: usize = 64;

    (VARIABLES_PER_TASK / (variables / problems.max(1) + PROBLEM_OVERHEAD)).max(1)
}

#[derive(Clone, Copy, Debug)]
pub(super) struct SolverSettings {
    /// A problem is solved when the largest violation of its optimality conditions is below this.
    pub tolerance: f64,
    /// Maximum number of SMO iterations for each problem.
    pub max_iterations: u64,
    /// Maximum size of the GPU's kernel cache, or `None` to go by the free memory.
    pub cache_bytes: Option<u64>,
    /// Whether the CPU's solver may shrink the active set.
    pub shrinking: bool,
}

/// Where the solver of a [`DualProblem`] ended.
pub(super) struct Solution {
    pub alpha: Vec<f64>,
    /// `Q alpha + p`
    pub gradient: Vec<f64>,
    pub iterations: u64,
    /// Whether it stopped before it met the tolerance.
    pub reached_limit: bool,
}

/// Asks for each target's sum of its kernel values with `rows`, times their `coefficients`. Both are training rows.
pub(super) struct KernelExpansion {
    pub rows: Vec<u32>,
    pub coefficients: Vec<f64>,
    pub targets: Vec<u32>,
}

/// Training rows on a device.
pub(super) trait Trainer: Send {
    /// Gives each of `problems` its solution.
    fn solve(
        &mut self,
        kernel: &Kernel,
        problems: &dyn Problems,
        settings: &SolverSettings,
        progress: Progress,
    ) -> Result<()>;

    /// For each of `expansions`, its value at each of its targets.
    fn evaluate(
        &mut self,
        kernel: &Kernel,
        expansions: &[KernelExpansion],
        progress: Progress,
    ) -> Result<Vec<Vec<f64>>>;
}

/// A model's decision functions with its packed support vectors.
pub(super) struct DecisionFunctions {
    pub kernel: Kernel,
    pub vectors: PackedRows,
    pub functions: Functions,
}

/// Stands for the winner of a query whose sums are not finite.
pub(super) const NO_WINNER: u32 = u32::MAX;

/// What a back end is to find for some queries.
pub(super) enum Answers<'a> {
    /// Every function's value without its constant term, query after query.
    Sums(&'a mut [f64]),
    /// For each query, the first class with the most votes. The sums of many classes are far too many to keep.
    Winners(&'a mut [u32]),
}

impl Answers<'_> {
    /// Those of these queries, for a model with so many `functions`.
    pub fn part(&mut self, queries: Range<usize>, functions: usize) -> Answers<'_> {
        match self {
            Self::Sums(sums) => Answers::Sums(&mut sums[queries.start * functions..queries.end * functions]),
            Self::Winners(winners) => Answers::Winners(&mut winners[queries]),
        }
    }
}

/// Rows to predict, in a model's layout.
#[derive(Clone, Copy)]
pub(super) enum Queries<'a> {
    Packed(&'a PackedRows),
    /// The caller's own, which only weights can take.
    InPlace(RowsView<'a>),
    /// Those that a caller has on a GPU, for a predictor there that [takes them](Predictor::takes_dense_queries).
    OnDevice(&'a PackedQueries),
}

impl<'a> Queries<'a> {
    pub fn view(self) -> RowsView<'a> {
        match self {
            Self::Packed(packed) => packed.view(),
            Self::InPlace(view) => view,
            Self::OnDevice(_) => unreachable!("the host cannot read rows on a GPU"),
        }
    }

    pub fn packed(self) -> &'a PackedRows {
        let Self::Packed(packed) = self else { unreachable!("kernel values need packed rows") };
        packed
    }
}

/// A model on a GPU.
pub(super) trait Predictor: Send + Sync {
    /// Whether it takes dense queries, whatever the storage of its layout.
    fn takes_dense_queries(&self) -> bool;

    fn evaluate(&self, queries: Queries, answers: Answers) -> Result<()>;
}

/// The order that a caller's solver has put the rows in. Each vector goes by position.
pub(super) struct RowOrder {
    /// The original number of the row.
    pub rows: Vec<u32>,
    pub labels: Vec<f32>,
    /// Its kernel value with itself.
    pub diagonal: Vec<f32>,
}

/// Maximum number of rows of the kernel matrix that a back end is asked for at once.
pub(super) const MAX_QUERIES: usize = 8;

/// Takes the number of a query, a position, and the query's products from that position on.
pub(super) type Deliver<'a> = &'a mut dyn FnMut(usize, usize, &[f32]) -> Result<()>;

/// Rows on a device that give whole rows of their kernel matrix.
pub(super) trait KernelRows: Send {
    /// Is told that two positions of the [`RowOrder`] were exchanged.
    fn swap(&mut self, i: usize, j: usize);

    /// Delivers, for the query at each of `positions`, its kernel values with the first `length` rows, times both
    /// labels. `length` is not 0.
    fn compute(&mut self, order: &RowOrder, positions: &[usize], length: usize, deliver: Deliver) -> Result<()>;

    /// The same with all rows, written to `out` one query after another.
    fn compute_into(&mut self, order: &RowOrder, positions: &[usize], out: CallerArray<f32>) -> Result<()> {
        let length = order.rows.len();
        self.compute(order, positions, length, &mut |query, start, products| {
            let start = query * length + start;
            out.slice(start..start + products.len()).upload(products)
        })
    }
}

/// Fails unless this `sum` over a solution is finite.
pub(super) fn ensure_no_overflow(sum: f64) -> Result<()> {
    ensure!(sum.is_finite(), InvalidArgument, "the solution overflows; scale the data or lower C");
    Ok(())
}
