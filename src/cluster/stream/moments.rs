//! From a block's labels to the weight, mean and scatter of each label's rows.
//!
//! The distances are known already, so the rows are read just once more, for their sums.

use super::block::{Block, Selected};
use crate::{
    Result,
    cluster::{
        backend::SummaryBackend,
        cell::{Cell, cells_per_task, squared_distance},
        kmeans::Totals,
        lists::Lists,
    },
    runtime::{Polled, memory},
};

/// Maximum number of rows that one warp or task adds up, so that a huge cell does not keep the others waiting.
const MAX_SEGMENT_ROWS: usize = 512;

/// What the rows of a block that have each label add up to.
pub(super) struct Moments<'a> {
    block: Block<'a>,
    totals: Vec<Totals>,
    /// The nearest row of each label.
    representatives: Selected<'a>,
    /// A row for each segment of a label's members.
    segment_sums: &'a [f64],
    /// Label `l` has the segments from `label_starts[l]` to `label_starts[l + 1]`.
    label_starts: Vec<usize>,
}

impl<'a> Moments<'a> {
    /// Those of the labels that the back end has given.
    pub fn of(
        backend: &'a mut dyn SummaryBackend,
        block: Block<'a>,
        label_count: usize,
        workers: Polled,
    ) -> Result<Self> {
        let assigned = backend.assignments()?;
        let totals = Totals::by_label(assigned.labels, assigned.distances, block.weights, label_count, workers)?;
        let nearest_rows = memory::collect(totals.iter().map(|totals| totals.nearest_row as u32))?;
        let representatives = block.select(nearest_rows, workers)?;
        let members = Lists::by_label_in_parallel(assigned.labels, label_count, workers)?;

        let mut label_starts = vec![0];
        let mut starts = Vec::new();
        for bounds in members.starts.windows(2) {
            starts.extend((bounds[0]..bounds[1]).step_by(MAX_SEGMENT_ROWS));
            label_starts.push(starts.len());
        }
        starts.push(members.items.len() as u32);

        let segment_sums = backend.sum_segments(block.rows, block.weights, &Lists { items: members.items, starts })?;
        Ok(Self { block, totals, representatives, segment_sums, label_starts })
    }

    /// Multiplies the weights in each of `cells` by `earlier_share`, and adds the rows with its index as their label.
    /// `write_centre` gives the point that their distances were measured from.
    pub fn add_to(
        &self,
        cells: &mut [Cell],
        earlier_share: f64,
        write_centre: impl Fn(&Cell, usize, &mut [f32]) + Sync,
        workers: Polled,
    ) -> Result<()> {
        let dim = self.block.rows.dim();
        workers.for_each_chunk(cells, cells_per_task(dim), |first, cells| {
            let mut addition = self.representatives.cell(first);
            let mut centre = vec![0.0; dim];
            for (cell, label) in cells.iter_mut().zip(first..) {
                cell.fade(earlier_share);
                if self.totals[label].weight > 0.0 {
                    write_centre(cell, label, &mut centre);
                    self.write_cell(label, &centre, &mut addition);
                    cell.merge(&addition);
                }
            }
        })
    }

    fn write_cell(&self, label: usize, centre: &[f32], cell: &mut Cell) {
        let Totals { weight, cost, nearest_row, .. } = self.totals[label];
        cell.weight = weight;
        cell.representative_row = self.block.first_row + nearest_row as u64;
        cell.representative.copy_from_slice(self.representatives.coordinates(label));

        // Rows that all lie on the centre have it as their mean, whatever rounding does to their sum.
        if cost == 0.0 {
            cell.mean.iter_mut().zip(&cell.representative).for_each(|(mean, &value)| *mean = value.into());
            cell.scatter = 0.0;
            return;
        }

        let dim = centre.len();
        cell.mean.fill(0.0);
        for sums in self.segment_sums[self.label_starts[label] * dim..self.label_starts[label + 1] * dim].chunks(dim) {
            cell.mean.iter_mut().zip(sums).for_each(|(mean, sum)| *mean += sum);
        }
        cell.mean.iter_mut().for_each(|mean| *mean /= weight);
        // The parallel axis theorem moves the cost from the centre to the mean.
        cell.scatter = (cost - weight * squared_distance(&cell.mean, centre)).max(0.0);
    }
}
