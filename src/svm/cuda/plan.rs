//! Shares out the device's memory for a solve: the size of the working sets and the kernel cache, and the batches.

use std::ops::Range;

use super::{batch::problem_bytes, kernel_cache::KernelCache, kernels};
use crate::svm::backend::ProblemShape;

const MAX_WORKING_SET_SIZE: usize = kernels::MAX_WORKING_SET_SIZE as usize;
const MIN_WORKING_SET_SIZE: usize = 16;
/// A smaller working set wastes SMO's only warp. So a smaller limit on the cache is raised to this, if memory allows.
const MIN_EFFICIENT_WORKING_SET_SIZE: usize = (kernels::WARP * kernels::THREAD_SLOTS) as usize;
/// However many problems there are, a large one gets a slot for about this many of its variables.
const VARIABLES_PER_SLOT: usize = 32;

const MAX_BATCH_PROBLEMS: usize = 4096;
/// Keeps an outer iteration short enough to cancel.
const MAX_BATCH_VARIABLES: usize = 1 << 24;

// Costs, in units of the time that the tensor cores take for one chunk of one dot product.

/// Reading a kernel value from the cache.
const CACHE_READ_COST: usize = 4;
/// Turning a dot product into a kernel value, times its coefficient.
const APPLY_KERNEL_COST: usize = 2;
/// The steps of SMO in one outer iteration, for each kernel row that its gradient update reads.
const SUBPROBLEM_COST: usize = 1 << 19;
/// If all problems together spend less on a kernel value, a cache saves less than allocating and filling it takes.
const MIN_COST_WORTH_CACHING: f64 = 12.0;

// The inner tolerance ratios for when the gradient update takes less time than SMO, and for when it takes more.
const LOOSE_INNER_TOLERANCE_RATIO: f64 = 0.45;
const TIGHT_INNER_TOLERANCE_RATIO: f64 = 0.2;
/// With the cache, each outer iteration also waits for the host.
const LOOSE_INNER_TOLERANCE_RATIO_WITH_CACHE: f64 = 0.3;

/// What a solve has to work with.
pub(super) struct Resources {
    pub matrix_rows: usize,
    /// The number of chunks in a row, if the matrix is in the tensor cores' format. Any other format needs the cache.
    pub tensor_chunks: Option<usize>,
    pub available_bytes: usize,
    /// The caller's limit on the kernel cache.
    pub max_cache_bytes: Option<u64>,
}

pub(super) struct Plan {
    pub working_set_size: usize,
    /// The capacity of the kernel cache, or `None` if kernel values are recomputed wherever they are needed.
    pub cache_rows: Option<usize>,
    /// The problems of each batch.
    pub batches: Vec<Range<usize>>,
}

impl Plan {
    /// A plan that exceeds the available memory only if the smallest one that can work does.
    pub fn new(shapes: &[ProblemShape], resources: &Resources) -> Self {
        // A batch may take a quarter of the memory, or what its one problem needs.
        let batch_budget = resources.available_bytes / 4;
        let largest_problem_bytes = |size| shapes.iter().map(|shape| problem_bytes(shape, size)).max().unwrap_or(0);
        let mut working_set_size = preferred_working_set_size(shapes);
        while working_set_size > MIN_EFFICIENT_WORKING_SET_SIZE
            && largest_problem_bytes(working_set_size) > batch_budget
        {
            working_set_size = working_set_size.next_power_of_two() / 2;
        }
        let all_problems_bytes = shapes.iter().map(|shape| problem_bytes(shape, working_set_size)).sum();
        let batch_bytes = batch_budget.min(all_problems_bytes).max(largest_problem_bytes(working_set_size));

        let possible_rows = possible_cache_rows(resources, batch_bytes);
        let cache_rows = caching_pays(shapes, resources, possible_rows).then_some(possible_rows);

        // The rows of all of a batch's working sets must be in the cache together.
        let max_slots = match cache_rows {
            Some(rows) if rows < resources.matrix_rows => rows,
            _ => usize::MAX,
        };
        let working_set_size = working_set_size.min(max_slots);
        let max_problems = MAX_BATCH_PROBLEMS.min(max_slots / working_set_size);

        let batches = split_into_batches(shapes, working_set_size, max_problems, batch_bytes);
        Self { working_set_size, cache_rows, batches }
    }
}

/// A working set's kernel matrix costs the square of its size, so many small problems take smaller ones.
fn preferred_working_set_size(shapes: &[ProblemShape]) -> usize {
    let max_variables = shapes.iter().map(|shape| shape.variables).max().unwrap_or(0);
    let by_problem_count = match shapes.len() {
        0..=32 => MAX_WORKING_SET_SIZE,
        33..=128 => MAX_WORKING_SET_SIZE / 2,
        _ => MAX_WORKING_SET_SIZE / 4,
    };
    let by_problem_size = (max_variables / VARIABLES_PER_SLOT).next_power_of_two();
    by_problem_count.max(by_problem_size).min(max_variables).clamp(MIN_WORKING_SET_SIZE, MAX_WORKING_SET_SIZE)
}

/// The capacity that a kernel cache could have beside a batch of `batch_bytes`.
fn possible_cache_rows(resources: &Resources, batch_bytes: usize) -> usize {
    let row_bytes = KernelCache::row_bytes(resources.matrix_rows);
    // The cache's table of pointers is as large as two of its rows.
    let free_bytes = resources.available_bytes.saturating_sub(batch_bytes + 2 * row_bytes);
    // An eighth is left for small buffers, the driver's rounding and the card's other users.
    let fitting_rows = free_bytes / 8 * 7 / row_bytes;

    let allowed_rows = match resources.max_cache_bytes {
        Some(bytes) => (bytes / row_bytes as u64) as usize,
        None => usize::MAX,
    };
    let wanted_rows = allowed_rows.max(MIN_EFFICIENT_WORKING_SET_SIZE);
    wanted_rows.min(fitting_rows).max(MIN_WORKING_SET_SIZE).min(resources.matrix_rows)
}

fn caching_pays(shapes: &[ProblemShape], resources: &Resources, cache_rows: usize) -> bool {
    let Some(chunks) = resources.tensor_chunks else { return true };
    let share_of_rows = |shape: &ProblemShape| shape.rows as f64 / resources.matrix_rows as f64;
    let problems_per_kernel_value: f64 = shapes.iter().map(|shape| share_of_rows(shape).powi(2)).sum();

    let reading_is_quicker = chunks > CACHE_READ_COST;
    let repays_filling = chunks as f64 * problems_per_kernel_value > MIN_COST_WORTH_CACHING;
    let holds_enough_rows = cache_rows >= resources.matrix_rows.div_ceil(4);
    reading_is_quicker && repays_filling && holds_enough_rows
}

/// Cuts `shapes` into runs that keep to the limits. Each has at least one problem.
fn split_into_batches(
    shapes: &[ProblemShape],
    working_set_size: usize,
    max_problems: usize,
    max_bytes: usize,
) -> Vec<Range<usize>> {
    let mut batches = Vec::new();
    let mut start = 0;
    let mut bytes = 0;
    let mut variables = 0;
    for (index, shape) in shapes.iter().enumerate() {
        let own_bytes = problem_bytes(shape, working_set_size);
        let own_variables = shape.variables;
        let fits = index - start < max_problems
            && bytes + own_bytes <= max_bytes
            && variables + own_variables <= MAX_BATCH_VARIABLES;
        if index > start && !fits {
            batches.push(start..index);
            start = index;
            bytes = 0;
            variables = 0;
        }
        bytes += own_bytes;
        variables += own_variables;
    }
    batches.push(start..shapes.len());
    batches
}

/// The share of a problem's gap that an outer iteration leaves, in a batch of so many `variables`.
///
/// A looser subproblem takes fewer steps of SMO and more outer iterations, so it pays while updating the gradient is
/// the quicker part. The update recomputes rows of `recomputed_chunks` or, if that is `None`, reads the cache.
pub(super) fn inner_tolerance_ratio(variables: usize, recomputed_chunks: Option<usize>) -> f64 {
    let (kernel_value_cost, loose_ratio) = match recomputed_chunks {
        Some(chunks) => (chunks + APPLY_KERNEL_COST, LOOSE_INNER_TOLERANCE_RATIO),
        None => (CACHE_READ_COST, LOOSE_INNER_TOLERANCE_RATIO_WITH_CACHE),
    };
    let update_cost = variables.saturating_mul(kernel_value_cost);
    if update_cost < SUBPROBLEM_COST { loose_ratio } else { TIGHT_INNER_TOLERANCE_RATIO }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shapes(count: usize, rows: usize) -> Vec<ProblemShape> {
        vec![ProblemShape { variables: rows, rows, ..ProblemShape::default() }; count]
    }

    #[test]
    fn batches_and_cache_fit_the_memory_and_cover_every_problem() {
        for (count, rows, available_bytes) in [(1, 1_000_000, 1 << 30), (300, 5000, 16 << 20), (7, 100, 1 << 20)] {
            let shapes = shapes(count, rows);
            let resources =
                Resources { matrix_rows: rows, tensor_chunks: None, available_bytes, max_cache_bytes: None };
            let plan = Plan::new(&shapes, &resources);

            let cache_rows = plan.cache_rows.unwrap();
            assert!(plan.batches.iter().cloned().flatten().eq(0..count));
            for problems in plan.batches {
                let batch_bytes = problems.len() * problem_bytes(&shapes[0], plan.working_set_size);
                assert!(batch_bytes + cache_rows * KernelCache::row_bytes(rows) <= available_bytes);
                assert!(cache_rows == rows || problems.len() * plan.working_set_size <= cache_rows);
            }
        }
    }

    #[test]
    fn the_cache_keeps_to_its_limit_and_short_dense_rows_need_none() {
        let resources = |tensor_chunks| Resources {
            matrix_rows: 32_000,
            tensor_chunks,
            available_bytes: 1 << 36,
            max_cache_bytes: Some(64_000_000),
        };
        assert_eq!(Plan::new(&shapes(1, 32_000), &resources(None)).cache_rows, Some(500));
        assert_eq!(Plan::new(&shapes(1, 32_000), &resources(Some(2))).cache_rows, None);
    }
}
