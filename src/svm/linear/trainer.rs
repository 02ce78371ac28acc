//! Prepares a job's rows for the linear solver, and chooses the device and the method of each problem.

use super::{
    algebra::LinearAlgebra,
    assessment::Solving,
    descent::Descent,
    newton::{Newton, Scales},
    own_rows::{copy_rows, remove_empty_columns},
    problem::{LinearProblem, LinearSettings, LinearSolution, Point, typical_norm},
    smo::{self, best_by_smo, try_smo},
};
use crate::{
    Result,
    runtime::{Gpu, Polled, memory, simd::with_best},
    svm::{
        cpu::CpuLagrangian,
        cuda::{CudaLagrangian, DeviceRows},
        kernel::KernelKind,
        packing::{Columns, DataStatistics, FeatureLayout, PackedRows, RowsView, is_dense_enough},
        params::Params,
        progress::Progress,
        rows::{Matrix, Values},
    },
};

/// With more columns, or with fewer points for each column, coordinate descent is mostly quicker than Newton's method.
const MAX_COLUMNS_WITHOUT_DESCENT: usize = 512;
const MIN_POINTS_PER_COLUMN_WITHOUT_DESCENT: usize = 2;
/// Descent first makes about as many passes as SMO's kernel matrix would cost.
const POINTS_PER_FIRST_PASS: usize = 32;
const MIN_FIRST_PASSES: usize = 12;
const MAX_FIRST_PASSES: usize = 30;
/// It gives up after this many more. Newton's method takes about as long.
const MORE_PASSES: usize = 120;
/// With more free coefficients, SMO's working sets would keep undoing each other's work.
const MAX_FREE_FOR_SMO: usize = 1536;

/// A GPU's launches take longer than a core needs for a problem with fewer values.
const MIN_VALUES_FOR_GPU: usize = 1 << 18;
/// The host solves about this many problems side by side, and the GPU one.
const PROBLEMS_SIDE_BY_SIDE: usize = 16;
/// With fewer values for each column, copying vectors to and from the GPU outweighs its products.
const MIN_VALUES_PER_COLUMN_FOR_GPU: usize = 128;

/// A job's rows: the caller's own if they are stored as they should be, and otherwise an exact copy.
pub(in crate::svm) struct LinearRows<'a> {
    callers: RowsView<'a>,
    copy: Option<PackedRows>,
    /// The squared length of each row.
    norms: Vec<f64>,
}

impl<'a> LinearRows<'a> {
    pub fn new(matrix: Matrix<'a>, statistics: &DataStatistics, workers: Polled) -> Result<Self> {
        let callers = RowsView::of(matrix, statistics.last_feature);
        let features = (statistics.last_feature as usize + 1).saturating_sub(statistics.first_feature as usize);
        let is_stored_well = callers.is_dense() == is_dense_enough(matrix, features, statistics);
        if is_stored_well && callers.columns <= statistics.non_zeros {
            return Ok(Self { callers, copy: None, norms: norms_of(callers, workers)? });
        }

        let columns = Columns::of(matrix, statistics, workers)?;
        let is_dense = is_dense_enough(matrix, columns.count(), statistics);
        let mut copy = FeatureLayout::exact(columns, is_dense, matrix).pack_all(matrix, statistics, workers)?;
        Ok(Self { callers, norms: std::mem::take(&mut copy.norms), copy: Some(copy) })
    }

    pub fn view(&self) -> RowsView<'_> {
        self.copy.as_ref().map_or(self.callers, PackedRows::view)
    }
}

fn norms_of(rows: RowsView, workers: Polled) -> Result<Vec<f64>> {
    let mut norms = memory::zeroed(rows.rows)?;
    let task_rows = LinearAlgebra::new(rows, 0.0, workers).rows_per_task();
    workers.for_each_chunk(&mut norms, task_rows, |first, norms| {
        with_best(
            #[inline(always)]
            |_| {
                for (row, norm) in (first as u32..).zip(norms) {
                    *norm = match rows.row(row) {
                        (_, Values::F32(values)) => KernelKind::Linear.norm_of(values),
                        (_, Values::F64(values)) => KernelKind::Linear.norm_of(values),
                    };
                }
            },
        );
    })?;
    Ok(norms)
}

pub(in crate::svm) struct LinearTrainer<'a> {
    rows: &'a LinearRows<'a>,
    settings: LinearSettings,
    gpu: Option<&'a Gpu>,
    /// Are uploaded for the first problem that goes to the GPU.
    device_rows: Option<DeviceRows>,
}

impl<'a> LinearTrainer<'a> {
    pub fn new(rows: &'a LinearRows<'a>, params: &Params, gpu: Option<&'a Gpu>) -> Self {
        Self { rows, settings: LinearSettings::of(params), gpu, device_rows: None }
    }

    pub fn rows(&self) -> RowsView<'a> {
        self.rows.view()
    }

    /// The GPU, if it is the place for a problem with this many points in a batch of so many `problems`.
    pub fn gpu_for(&self, points: usize, problems: usize) -> Option<&'a Gpu> {
        let rows = self.rows();
        let values = points * rows.mean_row_length();
        let is_large = values >= MIN_VALUES_FOR_GPU * problems.min(PROBLEMS_SIDE_BY_SIDE);
        self.gpu.filter(|_| is_large && values >= MIN_VALUES_PER_COLUMN_FOR_GPU * rows.columns)
    }

    pub fn solve_on_gpu(
        &mut self,
        gpu: &Gpu,
        problem: &LinearProblem,
        workers: Polled,
        progress: Progress,
    ) -> Result<LinearSolution> {
        let solving = Solving { problem, rows: self.rows(), settings: &self.settings, workers };
        let norms = self.norms_of_points(problem)?;
        let scales = Scales::new(solving, typical_norm(&norms));
        let largest_norm = norms.into_iter().fold(0.0, f64::max);

        let device_rows = match &mut self.device_rows {
            Some(uploaded) => uploaded,
            absent => absent.insert(DeviceRows::new(gpu, solving.rows)?),
        };
        let mut lagrangian = CudaLagrangian::new(gpu, device_rows, problem, scales, largest_norm)?;
        let solution = Newton::new(solving, &mut lagrangian, scales, None)?.solve(progress)?;
        if solution.is_stuck(&self.settings) {
            // The GPU adds rows in fixed point, which is too coarse beside a few huge values.
            return self.solve_on_host(problem, workers, &|_| progress(1.0));
        }
        Ok(solution)
    }

    pub fn solve_on_host(
        &self,
        problem: &LinearProblem,
        workers: Polled,
        progress: Progress,
    ) -> Result<LinearSolution> {
        let rows = self.rows();
        let norms = self.norms_of_points(problem)?;
        let solving = Solving { problem, rows, settings: &self.settings, workers };
        if problem.points.len() * rows.mean_row_length() >= rows.columns {
            return solve_with_threads(solving, &norms, progress);
        }

        // Most columns are empty in these rows, and would yet take time in every step.
        let mut own_rows = copy_rows(rows, &problem.points)?;
        remove_empty_columns(&mut own_rows)?;
        let points = memory::collect((0..).zip(&problem.points).map(|(row, point)| Point { row, ..*point }))?;
        let problem = &LinearProblem { points, ..*problem };
        solve_with_threads(Solving { problem, rows: own_rows.view(), ..solving }, &norms, progress)
    }

    fn norms_of_points(&self, problem: &LinearProblem) -> Result<Vec<f64>> {
        memory::collect(problem.points.iter().map(|point| self.rows.norms[point.row as usize]))
    }
}

/// Tries the methods in the order in which they are likely to be quickest. Newton's always ends.
fn solve_with_threads(solving: Solving, norms: &[f64], progress: Progress) -> Result<LinearSolution> {
    let columns = solving.rows.columns;
    let point_count = norms.len();
    let mut start = None;
    if columns > MAX_COLUMNS_WITHOUT_DESCENT || point_count < MIN_POINTS_PER_COLUMN_WITHOUT_DESCENT * columns {
        let mut descent = Descent::new(solving, norms)?;
        let mut may_try_smo = true;
        let first_passes = (point_count / POINTS_PER_FIRST_PASS).clamp(MIN_FIRST_PASSES, MAX_FIRST_PASSES);
        for passes in [first_passes, MORE_PASSES] {
            if let Some(solution) = descent.run(passes, progress)? {
                return Ok(solution);
            }
            let reached = descent.warm_start()?;
            if may_try_smo && descent.free_count() <= MAX_FREE_FOR_SMO && smo::applies(solving, reached.iterations) {
                may_try_smo = false;
                if let Some(solution) = try_smo(solving, norms, Some(reached), progress)? {
                    return Ok(solution);
                }
            }
        }
        start = Some(descent.warm_start()?);
    } else if point_count <= MAX_FREE_FOR_SMO
        && smo::applies(solving, 0)
        && let Some(solution) = try_smo(solving, norms, None, progress)?
    {
        return Ok(solution);
    }

    let scales = Scales::new(solving, typical_norm(norms));
    let algebra = LinearAlgebra::new(solving.rows, scales.bias_feature, solving.workers);
    let centres = start.as_ref().map_or(&[][..], |start| &start.coefficients);
    let mut lagrangian = CpuLagrangian::new(algebra, solving.problem, centres, scales.first_penalty)?;
    let solution = Newton::new(solving, &mut lagrangian, scales, start)?.solve(progress)?;
    if solution.is_stuck(solving.settings) && smo::applies(solving, solution.iterations) {
        // SMO scales each step to its own two rows, so a few huge ones do not hinder it.
        let by_smo = best_by_smo(solving, norms, solution.iterations, &|_| progress(1.0))?;
        if by_smo.objective < solution.objective {
            return Ok(by_smo);
        }
    }
    Ok(solution)
}
