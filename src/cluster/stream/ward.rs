//! Shrinking a set of cells by joining the pairs that add the least scatter.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::cell::Cell;
use crate::{Result, runtime::Polled};

/// A cell's cheapest partner when it last looked.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Offer {
    /// The bits of a cost that is not negative order as the cost does.
    cost: u64,
    cell: u32,
    partner: u32,
}

/// Joins cells one pair at a time, cheapest first, and only within parts.
pub(super) struct Joining {
    cells: Vec<Option<Cell>>,
    parts: Vec<Vec<u32>>,
    part_of: Vec<u32>,
    offers: BinaryHeap<Reverse<Offer>>,
}

impl Joining {
    /// `parts` lists every cell once. The work grows with the square of their sizes.
    pub fn new(cells: Vec<Cell>, parts: Vec<Vec<u32>>, workers: Polled) -> Result<Self> {
        let mut part_of = vec![0; cells.len()];
        for (part, index) in parts.iter().zip(0..) {
            part.iter().for_each(|&cell| part_of[cell as usize] = index);
        }
        let cells = cells.into_iter().map(Some).collect();
        let mut joining = Self { cells, parts, part_of, offers: BinaryHeap::new() };
        let mut offers = vec![None; joining.cells.len()];
        workers.for_each_chunk(&mut offers, 64, |first, offers| {
            for (offer, cell) in offers.iter_mut().zip(first as u32..) {
                *offer = joining.best_offer(cell);
            }
        })?;
        joining.offers = offers.into_iter().flatten().map(Reverse).collect();
        Ok(joining)
    }

    /// Joins the cheapest pair and returns the scatter that it added, if any part has two cells.
    pub fn step(&mut self) -> Option<f64> {
        // No join makes another cheaper than it was, so a stale offer is a lower bound, and
        // need not be renewed until it comes to the top.
        let offer = loop {
            let Reverse(offer) = self.offers.pop()?;
            if self.cost(offer.cell, offer.partner) == Some(offer.cost) {
                break offer;
            }
            match self.best_offer(offer.cell) {
                Some(renewed) if self.offers.peek().is_none_or(|next| renewed.cost <= next.0.cost) => break renewed,
                renewed => self.offers.extend(renewed.map(Reverse)),
            }
        };
        let gone = self.cells[offer.cell as usize].take()?;
        self.cells[offer.partner as usize].as_mut()?.absorb(&gone);
        self.parts[self.part_of[offer.cell as usize] as usize].retain(|&cell| cell != offer.cell);
        Some(f64::from_bits(offer.cost))
    }

    pub fn into_cells(self) -> Vec<Cell> {
        self.cells.into_iter().flatten().collect()
    }

    fn cost(&self, cell: u32, partner: u32) -> Option<u64> {
        let (cell, partner) = (self.cells[cell as usize].as_ref()?, self.cells[partner as usize].as_ref()?);
        Some(cell.cost_of_joining(partner).to_bits())
    }

    fn best_offer(&self, cell: u32) -> Option<Offer> {
        let others = self.parts[self.part_of[cell as usize] as usize].iter().filter(|&&other| other != cell);
        let (cost, partner) = others.filter_map(|&other| Some((self.cost(cell, other)?, other))).min()?;
        Some(Offer { cost, cell, partner })
    }
}
