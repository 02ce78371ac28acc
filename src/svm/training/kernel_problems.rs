//! The dual problems of a batch of functions, as SMO's back ends take them.

use std::borrow::Cow;

use super::{
    dual::{Formulated, Formulation},
    function::DecisionFunction,
    solver::FunctionSpecs,
};
use crate::{
    Result,
    runtime::{Polled, memory},
    svm::{
        backend::{DualProblem, ProblemShape, Problems, Solution, SolverSettings, problems_per_task},
        params::Params,
    },
};

/// The default iteration limit is this many for each variable of the largest problem.
const DEFAULT_ITERATIONS_PER_VARIABLE: u64 = 200;
/// For that limit, a problem counts as having at least this many variables.
const MIN_COUNTED_VARIABLES: u64 = 100_000;
/// A smaller problem is stated anew whenever it is needed. That is quicker than fetching and freeing a kept one.
const MIN_KEPT_VARIABLES: usize = 1024;

struct Stated {
    /// That of its function.
    index: usize,
    previous_c: Option<f64>,
    kept: Option<Box<DualProblem>>,
}

pub(super) struct KernelProblems<'a> {
    specs: &'a dyn FunctionSpecs,
    params: &'a Params,
    formulation: &'a Formulation<'a>,
    stated: Vec<Stated>,
    shapes: Vec<ProblemShape>,
    /// The lowest that any problem needs.
    tolerance: f64,
}

impl<'a> KernelProblems<'a> {
    /// The problems of the functions with these ascending `indices`. Functions that are constant are delivered at once.
    pub fn new(
        specs: &'a dyn FunctionSpecs,
        indices: &[usize],
        params: &'a Params,
        formulation: &'a Formulation<'a>,
        workers: Polled,
    ) -> Result<Self> {
        let empty =
            || Self { specs, params, formulation, stated: Vec::new(), shapes: Vec::new(), tolerance: params.tolerance };
        let per_task = problems_per_task(1, indices.first().map_or(0, |&index| specs.row_count(index)));
        let of_tasks = workers.map(indices.len().div_ceil(per_task), |task| {
            let mut own = empty();
            for position in (task * per_task..indices.len()).take(per_task) {
                let index = indices[position];
                let follows = position > 0 && indices[position - 1] + 1 == index && specs.follows_previous(index);
                own.add(index, follows.then(|| specs.c(index - 1)))?;
            }
            Ok(own)
        })?;

        let mut all = empty();
        for of_task in of_tasks {
            memory::extend(&mut all.stated, of_task.stated)?;
            memory::extend(&mut all.shapes, of_task.shapes)?;
            all.tolerance = all.tolerance.min(of_task.tolerance);
        }
        Ok(all)
    }

    fn formulate(&self, index: usize, previous_c: Option<f64>) -> Result<Formulated<DualProblem>> {
        self.formulation.formulate(&*self.specs.training_set(index)?, self.specs.c(index), previous_c)
    }

    fn add(&mut self, index: usize, previous_c: Option<f64>) -> Result<()> {
        match self.formulate(index, previous_c)? {
            Formulated::Constant(value) => self.specs.receive(index, DecisionFunction::constant(value)),
            Formulated::Problem(dual) => {
                self.tolerance = self.tolerance.min(self.formulation.tolerance(&dual));
                memory::extend(&mut self.shapes, [ProblemShape::of(&dual)])?;
                let kept = (dual.rows.len() >= MIN_KEPT_VARIABLES).then(|| Box::new(dual));
                memory::extend(&mut self.stated, [Stated { index, previous_c, kept }])?;
            }
        }
        Ok(())
    }

    /// A batch has one set of settings, which must suit its most demanding problem.
    pub fn settings(&self) -> SolverSettings {
        let Params { max_iterations, cache_bytes, shrinking, .. } = *self.params;
        let max_variables =
            self.shapes.iter().map(|shape| shape.variables as u64).fold(MIN_COUNTED_VARIABLES, u64::max);
        let max_iterations = max_iterations.unwrap_or(DEFAULT_ITERATIONS_PER_VARIABLE * max_variables);
        SolverSettings { tolerance: self.tolerance, max_iterations, cache_bytes, shrinking }
    }
}

impl Problems for KernelProblems<'_> {
    fn shapes(&self) -> &[ProblemShape] {
        &self.shapes
    }

    fn state(&self, problem: usize) -> Result<Cow<'_, DualProblem>> {
        let Stated { index, previous_c, kept } = &self.stated[problem];
        if let Some(dual) = kept {
            return Ok(Cow::Borrowed(dual));
        }
        match self.formulate(*index, *previous_c)? {
            Formulated::Problem(dual) => Ok(Cow::Owned(dual)),
            Formulated::Constant(_) => unreachable!("it was a problem before"),
        }
    }

    fn receive(&self, problem: usize, dual: &DualProblem, solution: Solution) -> Result<()> {
        let tolerance = self.formulation.tolerance(dual);
        let function = DecisionFunction::from_solution(self.params.task, dual, &solution, tolerance)?;
        self.specs.receive(self.stated[problem].index, function);
        Ok(())
    }
}
