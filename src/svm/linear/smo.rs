//! Hands a problem to the CPU's SMO. That is quickest where the free coefficients fit in its working set, since an
//! iteration then costs the same however long the rows are. It is slow on unscaled rows, so it gets a budget.

use super::{
    assessment::{Assessment, Solving, balance},
    descent::WarmStart,
    own_rows::copy_rows,
    problem::{LinearProblem, LinearSolution},
};
use crate::{
    Result,
    runtime::memory,
    svm::{
        backend::{DualProblem, SolverSettings},
        cpu,
        kernel::{Kernel, KernelKind},
        params::Bias,
        progress::Progress,
    },
};

/// SMO gives up after this many iterations for each point, or in all.
const MAX_ITERATIONS_PER_POINT: u64 = 30;
const MAX_ITERATIONS: u64 = 1 << 20;
/// How often it may go on with a lower tolerance, for the sake of the duality gap.
const MAX_ROUNDS: usize = 3;

/// Whether SMO can solve the problem, within its limit on the passes after these `iterations`.
pub(super) fn applies(solving: Solving, iterations: u64) -> bool {
    solving.settings.bias == Bias::Free
        && solving.problem.points.iter().all(|point| point.diagonal == 0.0 && point.cost() > 0.0)
        && solving.settings.max_iterations - iterations > MAX_ITERATIONS_PER_POINT
}

/// The solution, unless SMO gives up.
pub(super) fn try_smo(
    solving: Solving,
    norms: &[f64],
    start: Option<WarmStart>,
    progress: Progress,
) -> Result<Option<LinearSolution>> {
    let (coefficients, earlier_passes) = match start {
        Some(start) => (start.coefficients, start.iterations),
        None => (memory::zeroed(norms.len())?, 0),
    };
    let (assessment, passes) = run(solving, norms, coefficients, progress)?;
    assessment.is_optimal().then(|| solving.conclude(assessment, earlier_passes + passes)).transpose()
}

/// Where SMO ends if it starts from 0, even if it gives up.
pub(super) fn best_by_smo(
    solving: Solving,
    norms: &[f64],
    earlier_passes: u64,
    progress: Progress,
) -> Result<LinearSolution> {
    let (assessment, passes) = run(solving, norms, memory::zeroed(norms.len())?, progress)?;
    solving.conclude(assessment, earlier_passes + passes)
}

/// Also returns the passes. As many of SMO's iterations as there are points count as one.
fn run(solving: Solving, norms: &[f64], mut coefficients: Vec<f64>, progress: Progress) -> Result<(Assessment, u64)> {
    let Solving { problem, settings, .. } = solving;
    let point_count = problem.points.len() as u64;
    balance(&problem.points, &mut coefficients);

    let mut rows = copy_rows(solving.rows, &problem.points)?;
    rows.norms = memory::copied(norms)?;
    let kernel = Kernel::new(KernelKind::Linear, 0.0, 0, 0.0);

    let budget = (MAX_ITERATIONS_PER_POINT * point_count).min(MAX_ITERATIONS);
    let mut iterations = 0;
    let mut tolerance = settings.tolerance / 2.0;
    let mut round = 1;
    loop {
        let dual = dual_problem(problem, &coefficients)?;
        let max_iterations = budget - iterations;
        let smo_settings =
            SolverSettings { tolerance, max_iterations, cache_bytes: None, shrinking: settings.shrinking };
        let solution = cpu::solve(&rows, &kernel, &dual, &smo_settings, solving.workers, progress)?;
        iterations += solution.iterations;

        coefficients.fill(0.0);
        for ((&point, &sign), alpha) in dual.rows.iter().zip(&dual.signs).zip(solution.alpha) {
            coefficients[point as usize] += f64::from(sign) * alpha;
        }
        let assessment = solving.assess(coefficients)?;
        let gives_up = solution.reached_limit || iterations >= budget || round == MAX_ROUNDS;
        if gives_up || assessment.is_optimal() {
            return Ok((assessment, iterations.div_ceil(point_count)));
        }
        tolerance /= 2.0 * assessment.shortfall();
        coefficients = assessment.into_coefficients();
        round += 1;
    }
}

/// The same problem as SMO takes it: with a variable for each sign that a coefficient may have.
fn dual_problem(problem: &LinearProblem, coefficients: &[f64]) -> Result<DualProblem> {
    let points = &problem.points;
    let rising = (0..points.len()).filter(|&point| points[point].upper > 0.0).map(|point| (point, 1.0));
    let falling = (0..points.len()).filter(|&point| points[point].lower < 0.0).map(|point| (point, -1.0));
    let variables: Vec<(usize, f64)> = memory::collect(rising.chain(falling))?;
    let for_each =
        |value: &dyn Fn(usize, f64) -> f64| memory::collect(variables.iter().map(|&(point, sign)| value(point, sign)));
    Ok(DualProblem {
        rows: memory::collect(variables.iter().map(|&(point, _)| point as u32))?,
        signs: memory::collect(variables.iter().map(|&(_, sign)| sign as i8))?,
        linear_term: for_each(&|point, sign| problem.epsilon - sign * points[point].target)?,
        upper_bounds: for_each(&|point, _| points[point].cost())?,
        initial_alpha: for_each(&|point, sign| (sign * coefficients[point]).max(0.0))?,
        is_nu: false,
        warm_start_factor: None,
    })
}
