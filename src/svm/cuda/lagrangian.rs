//! The points of the linear solver's Newton method, on a GPU. The host keeps only vectors as long as a row.

use bytemuck::Pod;

use super::{
    kernels::{
        FindSlopeArguments, Move, POINT_THREADS, PointsView, Power, RowList, SlopeTotals, TermList, TrialPoint,
        UpdatePointsArguments, UpdateTotals,
        lagrangian::{FIND_SLOPE, UPDATE_POINTS},
    },
    row_sums::{RowSums, Terms},
    rows_view::{DeviceRows, ProductOutput},
};
use crate::{
    Result,
    runtime::{
        Gpu, Polled,
        cuda::{Buffer, DevicePointer, Launch},
        memory,
    },
    svm::{
        kernel::KernelKind,
        linear::{Lagrangian, LinearProblem, Movement, Point, Scales, Slope, Term},
    },
};

/// It is the same on every card, so that the sums are too.
const MAX_BLOCKS: usize = 512;

/// Rows with their factors, which a kernel lists.
struct DeviceTerms {
    rows: Buffer<u32>,
    factors: Buffer<f64>,
    count: usize,
    /// The sum of the factors' absolute values.
    magnitude: f64,
}

impl DeviceTerms {
    fn new(gpu: &Gpu, capacity: usize) -> Result<Self> {
        Ok(Self { rows: gpu.allocate(capacity)?, factors: gpu.allocate(capacity)?, count: 0, magnitude: 0.0 })
    }

    fn to_fill(&self, length: DevicePointer<u32>) -> TermList {
        TermList { rows: self.rows.pointer(), factors: self.factors.pointer(), length }
    }

    fn terms(&self) -> Terms {
        let rows = RowList::listed_in(&self.rows, 0, self.count);
        Terms { rows, factors: self.factors.pointer(), magnitude: self.magnitude }
    }
}

pub(in crate::svm) struct CudaLagrangian<'a> {
    gpu: &'a Gpu,
    rows: &'a DeviceRows,
    /// What the kernels take. It points into the next three buffers.
    view: PointsView,
    _points: Buffer<TrialPoint>,
    point_rows: Buffer<u32>,
    /// The coefficients, the centres and the products.
    state: Buffer<f64>,
    /// Between updates, its factors are free for other use.
    changed: DeviceTerms,
    free: DeviceTerms,
    free_on_host: Vec<Term>,
    list_lengths: Buffer<u32>,
    slope_totals: Buffer<SlopeTotals>,
    update_totals: Buffer<UpdateTotals>,
    vector: Buffer<f64>,
    row_sums: RowSums,
    bias_feature: f64,
    /// The length of the longest row, with its bias feature.
    longest_row: f64,
}

impl<'a> CudaLagrangian<'a> {
    /// Its centres are 0. No row of `problem` has a squared length above `largest_norm`.
    pub fn new(
        gpu: &'a Gpu,
        rows: &'a DeviceRows,
        problem: &LinearProblem,
        scales: Scales,
        largest_norm: f64,
    ) -> Result<Self> {
        assert!(problem.points.iter().all(|point| (point.row as usize) < rows.count), "a row outside the matrix");
        let count = problem.points.len();
        let points = upload_each(gpu, &problem.points, |&Point { target, lower, upper, diagonal, .. }| TrialPoint {
            trial_value: scales.first_penalty * target,
            lower,
            upper,
            diagonal,
        })?;
        let point_rows = upload_each(gpu, &problem.points, |point| point.row)?;
        let state = gpu.zeroed(3 * count)?;
        let view = PointsView {
            points: points.pointer(),
            rows: point_rows.pointer(),
            coefficients: state.pointer(),
            centres: state.pointer_at(count),
            products: state.pointer_at(2 * count),
            penalty: scales.first_penalty,
            epsilon: problem.epsilon,
            count: count as u64,
        };

        let blocks = count.div_ceil(POINT_THREADS as usize).min(MAX_BLOCKS);
        let longest_row = (largest_norm + scales.bias_feature.powi(2)).sqrt();
        Ok(Self {
            gpu,
            rows,
            view,
            _points: points,
            point_rows,
            state,
            changed: DeviceTerms::new(gpu, count)?,
            free: DeviceTerms::new(gpu, count)?,
            free_on_host: Vec::new(),
            list_lengths: gpu.allocate(2)?,
            slope_totals: gpu.allocate(blocks)?,
            update_totals: gpu.allocate(blocks)?,
            vector: gpu.allocate(rows.columns)?,
            row_sums: RowSums::new(gpu, rows, scales.bias_feature, longest_row)?,
            bias_feature: scales.bias_feature,
            longest_row,
        })
    }

    fn shape(&self) -> Launch {
        Launch::new(self.slope_totals.len(), POINT_THREADS as usize)
    }

    /// Queues the dot products of the listed rows with `vector`, times `factors` unless that is null.
    ///
    /// # Safety
    /// The list names rows of points, and `out` has room for it.
    unsafe fn multiply(
        &self,
        list: RowList,
        vector: &[f64],
        factors: DevicePointer<f64>,
        out: DevicePointer<f64>,
    ) -> Result<()> {
        let columns = self.rows.columns;
        self.gpu.write(&self.vector, 0, &vector[..columns])?;
        let output = ProductOutput { bias: self.bias_feature * vector[columns], factors, out, stride: 1 };
        // SAFETY: the caller's promise, and the points' rows were checked.
        unsafe { self.rows.multiply(self.gpu, list, self.vector.pointer(), output) }
    }

    fn add(&mut self, terms: Terms, power: Power, sums: &mut [f64]) -> Result<()> {
        // SAFETY: all lists hold rows of points, which were checked.
        unsafe { self.row_sums.add(self.gpu, self.rows, terms, power, sums) }
    }

    fn update(&mut self, kind: Move, amount: f64, row_sum: &mut [f64]) -> Result<Movement> {
        self.gpu.fill_bytes(&self.list_lengths, 0, 2, 0)?;
        let arguments = UpdatePointsArguments {
            view: self.view,
            kind,
            amount,
            changed: self.changed.to_fill(self.list_lengths.pointer()),
            free: self.free.to_fill(self.list_lengths.pointer_at(1)),
            out: self.update_totals.pointer(),
        };
        // SAFETY: the lists have room for all points, and there are totals for each block.
        unsafe { UPDATE_POINTS.launch(self.gpu, self.shape(), &arguments) }?;

        let of_blocks = self.gpu.download(&self.update_totals)?;
        let total = |field: fn(&UpdateTotals) -> f64| of_blocks.iter().map(field).sum::<f64>();
        self.changed.count = total(|block| block.changed_count) as usize;
        self.changed.magnitude = total(|block| block.changed_magnitude);
        self.free.count = total(|block| block.free_count) as usize;
        self.free.magnitude = total(|block| block.rate_sum);
        self.add(self.changed.terms(), Power::VALUES, row_sum)?;
        Ok(Movement {
            sum_of_squares: total(|block| block.sum_of_squares),
            largest: of_blocks.iter().map(|block| block.largest).fold(0.0, f64::max),
            free_count: self.free.count,
        })
    }
}

fn upload_each<T: Pod + Send + Sync>(
    gpu: &Gpu,
    points: &[Point],
    value: impl Fn(&Point) -> T + Sync,
) -> Result<Buffer<T>> {
    let buffer = gpu.allocate(points.len())?;
    let fill = |first: usize, values: &mut [T]| {
        values.iter_mut().zip(&points[first..]).for_each(|(cell, point)| *cell = value(point));
        Ok(())
    };
    gpu.write_generated(&buffer, points.len(), 1, &fill, Polled::never(gpu.workers()))?;
    Ok(buffer)
}

impl Lagrangian for CudaLagrangian<'_> {
    fn set_direction(&mut self, direction: &[f64]) -> Result<()> {
        let list = RowList::listed_in(&self.point_rows, 0, self.point_rows.len());
        // SAFETY: there is a product for each point.
        unsafe { self.multiply(list, direction, DevicePointer::NULL, self.view.products) }
    }

    fn slope_at(&mut self, length: f64) -> Result<Slope> {
        let arguments = FindSlopeArguments { view: self.view, length, out: self.slope_totals.pointer() };
        // SAFETY: there are totals for each block.
        unsafe { FIND_SLOPE.launch(self.gpu, self.shape(), &arguments) }?;
        let of_blocks = self.gpu.download(&self.slope_totals)?.into_iter();
        Ok(of_blocks
            .map(|SlopeTotals { pull, curvature }| Slope { pull, curvature })
            .fold(Slope::default(), Slope::merged))
    }

    fn step(&mut self, length: f64, row_sum: &mut [f64]) -> Result<Movement> {
        self.update(Move::STEP, length, row_sum)
    }

    fn recentre(&mut self, growth: f64, row_sum: &mut [f64]) -> Result<Movement> {
        self.view.penalty *= growth;
        self.update(Move::RECENTRE, growth, row_sum)
    }

    fn free_terms(&mut self) -> Result<&[Term]> {
        let mut rows = memory::zeroed(self.free.count)?;
        let mut factors = memory::zeroed(self.free.count)?;
        self.gpu.read(&self.free.rows, 0, &mut rows)?;
        self.gpu.read(&self.free.factors, 0, &mut factors)?;
        self.free_on_host = memory::collect(rows.into_iter().zip(factors).map(|(row, factor)| Term { row, factor }))?;
        self.free_on_host.sort_unstable_by_key(|term| term.row);
        Ok(&self.free_on_host)
    }

    fn add_hessian_product(&mut self, vector: &[f64], sums: &mut [f64]) -> Result<()> {
        let free = self.free.terms();
        let factors = self.changed.factors.pointer();
        // SAFETY: those factors have room for all points.
        unsafe { self.multiply(free.rows, vector, free.factors, factors) }?;
        let largest_product = self.longest_row * KernelKind::Linear.norm_of(vector).sqrt();
        self.add(Terms { factors, magnitude: free.magnitude * largest_product, ..free }, Power::VALUES, sums)
    }

    fn add_hessian_diagonal(&mut self, sums: &mut [f64]) -> Result<()> {
        self.add(self.free.terms(), Power::SQUARES, sums)
    }

    fn product_seconds(&self, points: usize) -> f64 {
        const SECONDS_PER_CALL: f64 = 6e-5;
        const SECONDS_PER_VALUE: f64 = 2e-11;
        const SECONDS_PER_COLUMN: f64 = 5e-9;

        let values = points as f64 * self.rows.mean_row_length as f64;
        SECONDS_PER_CALL + SECONDS_PER_VALUE * values + SECONDS_PER_COLUMN * self.rows.columns as f64
    }

    fn coefficients(&mut self) -> Result<Vec<f64>> {
        let mut coefficients = memory::zeroed(self.point_rows.len())?;
        self.gpu.read(&self.state, 0, &mut coefficients)?;
        Ok(coefficients)
    }
}
