//! Takes centres away by Ward's method, which may merge a cluster only with one of its nearest few.

use std::{cmp::Reverse, collections::BinaryHeap};

use crate::{
    Result,
    cluster::{
        backend::{KmeansBackend, Nearest},
        cell::squared_distance,
        points::Points,
        progress::Tracked,
    },
    runtime::memory,
};

/// A centre itself, and three others. That always allows as many merges as a cycle needs.
const NEIGHBOURS: usize = 4;

/// Two clusters, and what merging them added to the cost when it was last worked out. They order by that cost.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Edge {
    /// The bits of a cost that is not negative order as the cost does.
    cost_bits: u64,
    ends: [u32; 2],
    /// The number of merges before the cost was worked out.
    time: u32,
}

/// The means of at most `k` clusters, made by merging those of the back end's last update step, which have these
/// `means` and `weights`.
pub(super) fn merge_down(
    backend: &mut dyn KmeansBackend,
    means: Vec<f32>,
    weights: Vec<f64>,
    k: usize,
    tracked: Tracked<'_>,
) -> Result<Vec<f32>> {
    let mut clusters = Clusters::new(means, weights)?;
    let means = Points::new(&clusters.means, clusters.dim);
    let count = means.len();
    let wanted = NEIGHBOURS.min(count);
    let mut labels = memory::zeroed(count * wanted)?;
    let mut distances = memory::zeroed(count * wanted)?;
    let found = Nearest { wanted, labels: &mut labels, distances: &mut distances };
    backend.find_neighbours(means, found, tracked)?;

    let pairs = labels.iter().zip(&distances).enumerate();
    let edges =
        pairs.map(|(index, (&other, &distance))| clusters.edge([(index / wanted) as u32, other], distance.into()));
    let mut edges = BinaryHeap::from(memory::collect(edges.filter(|edge| edge.ends[0] != edge.ends[1]).map(Reverse))?);

    while count - clusters.merges as usize > k
        && let Some(Reverse(edge)) = edges.pop()
    {
        let ends = edge.ends.map(|end| clusters.survivor_of(end));
        if ends[0] == ends[1] {
            continue;
        }
        if ends.iter().all(|&end| clusters.changed_at[end as usize] <= edge.time) {
            clusters.merge(ends);
        } else {
            tracked.workers.poll()?;
            edges.push(Reverse(clusters.edge(ends, clusters.squared_distance(ends))));
        }
    }
    Ok(clusters.into_means(k))
}

struct Clusters {
    means: Vec<f32>,
    dim: usize,
    weights: Vec<f64>,
    /// Each cluster itself, or one that it was merged into.
    parents: Vec<u32>,
    /// The number of merges up to the last that each was in.
    changed_at: Vec<u32>,
    merges: u32,
}

impl Clusters {
    fn new(means: Vec<f32>, weights: Vec<f64>) -> Result<Self> {
        let count = weights.len();
        let parents = memory::collect(0..count as u32)?;
        Ok(Self { dim: means.len() / count, means, weights, parents, changed_at: memory::zeroed(count)?, merges: 0 })
    }

    fn survivor_of(&self, mut cluster: u32) -> u32 {
        while self.parents[cluster as usize] != cluster {
            cluster = self.parents[cluster as usize];
        }
        cluster
    }

    fn squared_distance(&self, ends: [u32; 2]) -> f64 {
        let [a, b] = ends.map(|end| Points::new(&self.means, self.dim).row(end as usize));
        squared_distance(a, b)
    }

    fn edge(&self, ends: [u32; 2], squared_distance: f64) -> Edge {
        let [a, b] = ends.map(|end| self.weights[end as usize]);
        let cost = a * (b / (a + b).max(f64::MIN_POSITIVE)) * squared_distance;
        Edge { cost_bits: cost.to_bits(), ends, time: self.merges }
    }

    /// The lighter cluster joins the heavier.
    fn merge(&mut self, ends: [u32; 2]) {
        let [a, b] = ends.map(|end| end as usize);
        let [light, heavy] = if self.weights[a] < self.weights[b] { [a, b] } else { [b, a] };
        self.weights[heavy] += self.weights[light];
        let share = (self.weights[light] / self.weights[heavy].max(f64::MIN_POSITIVE)) as f32;
        for column in 0..self.dim {
            let way = self.means[light * self.dim + column] - self.means[heavy * self.dim + column];
            self.means[heavy * self.dim + column] += way * share;
        }

        self.merges += 1;
        self.parents[light] = heavy as u32;
        self.changed_at[heavy] = self.merges;
    }

    /// The means of the first `k` survivors.
    fn into_means(mut self, k: usize) -> Vec<f32> {
        let survivors = (0..self.parents.len()).filter(|&cluster| self.parents[cluster] as usize == cluster);
        let mut end = 0;
        for cluster in survivors.take(k) {
            self.means.copy_within(cluster * self.dim..(cluster + 1) * self.dim, end);
            end += self.dim;
        }
        self.means.truncate(end);
        self.means
    }
}
