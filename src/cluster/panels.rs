//! Centres transposed into panels, so that each vector lane or GPU thread sums one distance in coordinate order.

use bytemuck::{Pod, Zeroable};

use super::points::Points;
use crate::{
    Result,
    runtime::{
        Polled,
        memory::{self, Aligned},
    },
};

/// Centres in a panel.
pub(crate) const LANES: usize = 16;
const VALUES_PER_TASK: usize = 1 << 16;

/// One coordinate of each centre in a panel.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Lanes(pub [f32; LANES]);

/// Centres, [`LANES`] to a panel. Unused lanes are infinitely far from everything.
pub(crate) struct Panels {
    /// Coordinate `c` of panel `p` is at `p * dim + c`.
    pub lanes: Aligned<Lanes>,
    dim: usize,
}

impl Panels {
    pub fn pack(centres: Points<'_>) -> Result<Self> {
        let mut panels = Self::zeroed(centres.len().div_ceil(LANES), centres.dim)?;
        let centre_at = |index: usize| (index < centres.len()).then(|| centres.row(index).iter().copied());
        fill_panels(&mut panels.lanes, 0, centres.dim, &centre_at);
        Ok(panels)
    }

    /// `centre_at` gives the coordinates for each lane of each panel, or `None` for one that is unused.
    pub fn pack_in_parallel<Coordinates: Iterator<Item = f32>>(
        panel_count: usize,
        dim: usize,
        workers: Polled,
        centre_at: impl Fn(usize) -> Option<Coordinates> + Sync,
    ) -> Result<Self> {
        let mut panels = Self::zeroed(panel_count, dim)?;
        let task_len = VALUES_PER_TASK.div_ceil(LANES * dim) * dim;
        workers.for_each_chunk(&mut panels.lanes, task_len, |start, lanes| {
            fill_panels(lanes, start / dim, dim, &centre_at);
        })?;
        Ok(panels)
    }

    fn zeroed(panel_count: usize, dim: usize) -> Result<Self> {
        Ok(Self { lanes: Aligned::zeroed(memory::area(panel_count, dim)?)?, dim })
    }

    /// The number of panels.
    pub fn len(&self) -> usize {
        self.lanes.len() / self.dim
    }

    #[inline(always)]
    pub fn panel(&self, index: usize) -> &[Lanes] {
        &self.lanes[index * self.dim..][..self.dim]
    }
}

fn fill_panels<Coordinates: Iterator<Item = f32>>(
    lanes: &mut [Lanes],
    first_panel: usize,
    dim: usize,
    centre_at: &impl Fn(usize) -> Option<Coordinates>,
) {
    for (panel, index) in lanes.chunks_exact_mut(dim).zip(first_panel..) {
        panel.fill(Lanes([f32::INFINITY; LANES]));
        for lane in 0..LANES {
            let Some(coordinates) = centre_at(index * LANES + lane) else { continue };
            panel.iter_mut().zip(coordinates).for_each(|(lanes, value)| lanes.0[lane] = value);
        }
    }
}
