//! Shrinks a summary to the size that its options ask for, by merging the closest cells within each group.

use super::{solving::CellRows, summary::Summary};
use crate::{
    Result,
    cluster::{
        cell::{Cell, expect_memory},
        cpu::CpuKmeans,
        distance::Distance,
        kmeans::{Random, Start},
        lists::Lists,
        progress::{Meter, Tracked},
        ward::{Merge, after_merges, cheapest_merges},
    },
    runtime::{Polled, memory},
};

/// The time for Ward's method is quadratic in the cells, so a group with more cells than this is split into parts.
const MAX_WHOLE_GROUP_CELLS: usize = 192;
/// K-means makes parts of half [`MAX_WHOLE_GROUP_CELLS`] on average. A part with more cells than this is cut into runs.
const MAX_PART_CELLS: usize = 2 * MAX_WHOLE_GROUP_CELLS;

/// Merges the cells that exceed the options' number. [`Summary`] calls this each time that it regroups its cells.
pub(super) fn reduce(summary: &mut Summary, workers: Polled) -> Result<()> {
    let excess = summary.cells.len().saturating_sub(summary.options.cells());
    if excess == 0 {
        return Ok(());
    }
    let parts = split_into_parts(summary, workers)?;

    // Each part finds all its merges, and the cheapest of all parts are then made.
    expect_memory(workers.count() * MAX_PART_CELLS, summary.options.dim)?;
    let one_thread = workers.workers.at_most(1);
    let mut merges = workers.map(parts.len(), |part| {
        let cells = parts[part].iter().map(|&cell| summary.cells[cell as usize].clone()).collect();
        cheapest_merges(cells, excess, Polled::never(one_thread))
    })?;
    keep_cheapest(&mut merges, excess)?;

    let mut cells: Vec<Option<Cell>> = std::mem::take(&mut summary.cells).into_iter().map(Some).collect();
    let take = |part: &Vec<u32>| part.iter().filter_map(|&cell| cells[cell as usize].take()).collect::<Vec<_>>();
    let mut parts: Vec<_> = parts.iter().map(take).collect();
    workers.for_each_item(&mut parts, |index, part| *part = after_merges(std::mem::take(part), &merges[index]))?;
    summary.cells = parts.into_iter().flatten().collect();
    Ok(())
}

/// Shortens each part's `merges`, so that the cheapest `count` of all are left.
fn keep_cheapest(merges: &mut [Vec<Merge>], count: usize) -> Result<()> {
    let mut costs = Vec::new();
    for (part, merges) in merges.iter().enumerate() {
        memory::extend(&mut costs, merges.iter().map(|merge| (merge.cost.to_bits(), part)))?;
    }
    if count < costs.len() {
        costs.select_nth_unstable(count);
        for &(_, part) in &costs[count..] {
            merges[part].pop();
        }
    }
    Ok(())
}

/// The cells of each group, with the large groups split into parts of neighbours.
fn split_into_parts(summary: &Summary, workers: Polled) -> Result<Vec<Vec<u32>>> {
    let groups = Lists::by_label(&summary.groups(), summary.group_count())?;
    let mut random = summary.random();
    let mut parts = Vec::new();
    for group in groups.iter() {
        if group.len() <= MAX_WHOLE_GROUP_CELLS {
            parts.push(group.to_vec());
            continue;
        }
        for neighbours in split_group(summary, group, &mut random, workers)?.iter() {
            for part in neighbours.chunks(MAX_PART_CELLS) {
                parts.push(part.iter().map(|&member| group[member as usize]).collect());
            }
        }
    }
    Ok(parts)
}

/// Lists of neighbours among the members of `group`. A group is too small for a GPU.
fn split_group(summary: &Summary, group: &[u32], random: &mut Random, workers: Polled) -> Result<Lists<u32>> {
    let k = 2 * group.len() / MAX_WHOLE_GROUP_CELLS;
    let cell_at = |member: usize| &summary.cells[group[member] as usize];
    let cells = CellRows::new(group.len(), cell_at, Distance::Euclidean, workers)?;
    let plan = cells.plan(k, Start::Seeded).rough();
    let tracked = Tracked { workers, meter: &Meter::default() };
    Lists::by_label(&cells.labels(&mut CpuKmeans::new(None), &plan, random, tracked)?, k)
}
