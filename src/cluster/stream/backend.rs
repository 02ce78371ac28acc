//! The steps of the clusterer that touch every point of a block.

use super::{cpu::Cpu, cuda::Cuda};
use crate::{
    Result, Run,
    cluster::{
        lists::Lists,
        machine::{self, Placed},
        panels::{LANES, Panels},
        points::Points,
    },
    runtime::{Gpu, Polled, Workers, simd::vectorized},
};

/// The largest size of a coordinate. Squared distances then fit an `f32` in every allowed dimension.
pub(super) const LARGEST_VALUE: f32 = 1e15;

/// Holds a group, a label and a distance for each point of a block. Every back end gives the same bits.
pub(super) trait Backend: Send {
    /// Takes the points that the other calls are then given, and returns the first row that [`first_bad_row`] would.
    fn load(&mut self, points: Points<'_>) -> Result<Option<usize>>;

    /// Labels each point with the first of the nearest `centres`.
    fn label_nearest(&mut self, points: Points<'_>, centres: Points<'_>, workers: Polled) -> Result<()>;

    /// Puts each point in the group of its nearest anchor, and labels it with that group's best choice.
    fn label_by_group(
        &mut self,
        points: Points<'_>,
        anchors: Points<'_>,
        choices: &Choices,
        workers: Polled,
    ) -> Result<()>;

    /// Relabels the points for which their group has a better one among these `choices`.
    fn offer(&mut self, points: Points<'_>, choices: &Choices, workers: Polled) -> Result<()>;

    /// Each point's label, and its squared distance to what that names.
    fn matches(&mut self) -> Result<(&[u32], &[f32])>;

    /// The weighted sum of the rows in each of `runs`, added in order.
    fn sum_runs(&mut self, points: Points<'_>, weights: Option<&[f64]>, runs: &Lists<u32>) -> Result<&[f64]>;
}

pub(super) type Machine = machine::Machine<dyn Backend>;

impl Placed for dyn Backend {
    fn on_gpu(gpu: Gpu) -> Result<Box<Self>> {
        Ok(Box::new(Cuda::new(gpu)?))
    }

    fn on_cpu(run: &Run<'_>) -> Result<Box<Self>> {
        Ok(Box::new(Cpu::new(run.workers()?)))
    }
}

/// Positions that the points of each group may choose from. The best has the least distance plus handicap.
pub(super) struct Choices {
    pub panels: Panels,
    /// Group `g` has the panels from `group_starts[g]` to `group_starts[g + 1]`.
    pub group_starts: Vec<u32>,
    /// For each lane of each panel.
    pub handicaps: Vec<f32>,
    pub labels: Vec<u32>,
}

impl Choices {
    /// Position `i` is in `groups[i]`, and has the label `first_label + i`.
    pub fn new(
        positions: Points<'_>,
        groups: &[u32],
        group_count: usize,
        handicap: impl Fn(usize) -> f32,
        first_label: u32,
    ) -> Result<Self> {
        let mut choices = Self {
            panels: Panels::new(positions.dim),
            group_starts: vec![0],
            handicaps: Vec::new(),
            labels: Vec::new(),
        };
        let members = Lists::by_label(groups, group_count)?;
        for members in (0..group_count).map(|group| members.list(group)) {
            choices.panels.append(members.iter().map(|&member| positions.row(member as usize)))?;
            choices.group_starts.push(choices.panels.len() as u32);
            choices.handicaps.extend(members.iter().map(|&member| handicap(member as usize)));
            choices.handicaps.resize(choices.panels.len() * LANES, f32::INFINITY);
            choices.labels.extend(members.iter().map(|member| first_label + member));
            choices.labels.resize(choices.handicaps.len(), 0);
        }
        Ok(choices)
    }
}

pub(super) fn is_allowed(value: f32) -> bool {
    value.abs() <= LARGEST_VALUE
}

/// The first row with a value that is NaN or too large.
pub(super) fn first_bad_row(points: Points<'_>, workers: Workers) -> Option<usize> {
    const TASK_VALUES: usize = 1 << 17;
    let found = workers.map(points.values.len().div_ceil(TASK_VALUES), |task| {
        let values = &points.values[task * TASK_VALUES..points.values.len().min((task + 1) * TASK_VALUES)];
        let first = || values.iter().position(|&value| !is_allowed(value));
        (!all_allowed(values)).then(first).flatten().map(|index| (task * TASK_VALUES + index) / points.dim)
    });
    found.into_iter().flatten().next()
}

vectorized! {
    fn all_allowed(values: &[f32]) -> bool {
        // Without its sign, a float's bits order as its size does, with NaN above all.
        values.iter().fold(0, |largest, value| largest.max(value.abs().to_bits())) <= LARGEST_VALUE.to_bits()
    }
}
