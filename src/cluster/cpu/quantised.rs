//! The operands of the CPU's screen: vectors less an origin, each scaled to the same length and rounded to integers.

use super::{
    products::{PANEL_CENTRES, Pair, PanelLine},
    shortlist::{LANES, lesser},
};
use crate::{
    Result,
    cluster::{cuda::ScoreBounds, points::Points, screen::UNDERFLOW},
    runtime::{
        Polled,
        memory::{self, Aligned},
        simd::vectorized,
    },
};

/// The length of a scaled vector. Its coordinates fit 16 bits, and its products 32, with room for rounding.
const LENGTH: f32 = 32_000.0;

/// A vector, less the origin, is `factor` times its integers.
#[derive(Clone, Copy, Default)]
pub(super) struct Scale {
    pub factor: f32,
    pub squared_norm: f32,
}

/// Writes the integers of `vector` to the start of `pairs`.
#[inline(always)]
pub(super) fn quantise(vector: &[f32], origin: &[f32], pairs: &mut [Pair]) -> Scale {
    /// Adding this rounds a value to an integer, which is then in the last bits.
    const ROUNDER: f32 = (3 << 22) as f32;

    let (chunks, rest) = vector.as_chunks::<LANES>();
    let (origin_chunks, origin_rest) = origin.as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for (chunk, origin) in chunks.iter().zip(origin_chunks) {
        for lane in 0..LANES {
            sums[lane] += (chunk[lane] - origin[lane]) * (chunk[lane] - origin[lane]);
        }
    }
    let rest: f32 = rest.iter().zip(origin_rest).map(|(value, origin)| (value - origin) * (value - origin)).sum();
    let squared_norm = sums.iter().sum::<f32>() + rest;

    let norm = (squared_norm + UNDERFLOW).sqrt();
    let inverse_factor = LENGTH / norm;
    for ((integer, value), origin) in pairs.as_flattened_mut().iter_mut().zip(vector).zip(origin) {
        *integer = ((value - origin) * inverse_factor + ROUNDER).to_bits() as i16;
    }
    Scale { factor: norm / LENGTH, squared_norm }
}

pub(super) struct QuantisedCentres {
    pub len: usize,
    pub origin: Vec<f32>,
    pub bounds: ScoreBounds,
    /// The pairs in a vector.
    pub pairs: usize,
    pub panels: Aligned<PanelLine>,
    /// These have an entry for each lane of each panel. An unused lane has an infinite norm.
    pub squared_norms: Vec<f32>,
    factors: Aligned<f32>,
    /// The part of a score that does not depend on the row.
    biases: Aligned<f32>,
}

impl QuantisedCentres {
    pub fn new(centres: Points<'_>, workers: Polled) -> Result<Self> {
        const MIN_VALUES_PER_THREAD: usize = 1 << 15;

        let origin = median_of_some(centres);
        let pairs = centres.dim.div_ceil(2);
        let lanes = centres.len().next_multiple_of(PANEL_CENTRES);
        let mut panels = Aligned::zeroed(memory::area(lanes / PANEL_CENTRES, pairs)?)?;
        let mut factors = Aligned::zeroed(lanes)?;
        let mut squared_norms = memory::filled(lanes, f32::INFINITY)?;

        let scales = factors.chunks_mut(PANEL_CENTRES).zip(squared_norms.chunks_mut(PANEL_CENTRES));
        let workers = workers.at_most(centres.values.len() / MIN_VALUES_PER_THREAD);
        workers.for_each_item(panels.chunks_mut(pairs).zip(scales), |index, (panel, (factors, squared_norms))| {
            pack_panel(centres.slice(index * PANEL_CENTRES, PANEL_CENTRES), &origin, panel, factors, squared_norms);
        })?;

        // Each coordinate is off by at most a half, and by the rounding of its scaling.
        let operand_error = 0.51 * (centres.dim as f32).sqrt() / LENGTH;
        let bounds = ScoreBounds::new(operand_error, centres.dim);
        let mut biases = Aligned::zeroed(lanes)?;
        biases.iter_mut().zip(&squared_norms).for_each(|(bias, norm)| *bias = norm * bounds.norm_share());
        Ok(Self { len: centres.len(), origin, bounds, pairs, panels, squared_norms, factors, biases })
    }

    /// Turns a row's `products` with the centres from `first` on into `scores`, and returns the least in each lane.
    #[inline(always)]
    pub fn score(
        &self,
        products: &[i32],
        row_factor: f32,
        first: usize,
        scores: &mut [[f32; LANES]],
        has_fma: bool,
    ) -> [f32; LANES] {
        let products = products.as_chunks::<LANES>().0;
        let factors = self.factors[first..].as_chunks::<LANES>().0;
        let biases = self.biases[first..].as_chunks::<LANES>().0;

        let mut minima = [f32::INFINITY; LANES];
        for (((scores, products), factors), biases) in scores.iter_mut().zip(products).zip(factors).zip(biases) {
            for lane in 0..LANES {
                let product = products[lane] as f32 * factors[lane];
                scores[lane] = if has_fma {
                    product.mul_add(row_factor, biases[lane])
                } else {
                    product * row_factor + biases[lane]
                };
                minima[lane] = lesser(minima[lane], scores[lane]);
            }
        }
        minima
    }
}

vectorized! {
    fn pack_panel(
        centres: Points<'_>,
        origin: &[f32],
        panel: &mut [PanelLine],
        factors: &mut [f32],
        squared_norms: &mut [f32],
    ) {
        let mut pairs = vec![[0; 2]; panel.len()];
        for (lane, centre) in centres.rows().enumerate() {
            let scale = quantise(centre, origin, &mut pairs);
            factors[lane] = scale.factor;
            squared_norms[lane] = scale.squared_norm;
            panel.iter_mut().zip(&pairs).for_each(|(line, &pair)| line[lane] = pair);
        }
    }
}

/// The median of a few of `centres`, which lies among the data even if some centres are far from it.
fn median_of_some(centres: Points<'_>) -> Vec<f32> {
    const COUNT: usize = 9;
    let median_of = |column| {
        let mut values: [f32; COUNT] = std::array::from_fn(|index| centres.row(centres.len() * index / COUNT)[column]);
        values.sort_unstable_by(f32::total_cmp);
        values[COUNT / 2]
    };
    (0..centres.dim).map(median_of).collect()
}
