//! A step's arithmetic on any processor, with subnormal numbers flushed to zero by hand, as the GPU flushes them.

use super::step::Rule;

/// Flushes an operand or a sum. A sum that is subnormal is exact, so rounding plays no part.
#[inline(always)]
pub(super) fn flush(value: f32) -> f32 {
    if value.abs() < f32::MIN_POSITIVE { 0.0_f32.copysign(value) } else { value }
}

/// Flushes a product, given the product of twice the operand.
///
/// Hardware rounds to 24 bits before it flushes. `product` has only 23 just below the normal range, and may have been
/// rounded up into it, so `doubled` decides.
#[inline(always)]
fn flush_product(product: f32, doubled: f32) -> f32 {
    if doubled.abs() < 2.0 * f32::MIN_POSITIVE { 0.0_f32.copysign(product) } else { product }
}

#[inline(always)]
fn multiply(value: f32, factor: f32) -> f32 {
    flush_product(value * factor, (value + value) * factor)
}

/// `total - total * rate`, rounded once.
#[inline(always)]
fn evaporate(total: f32, rate: f32) -> f32 {
    let doubled = total + total;
    flush_product((-total).mul_add(rate, total), (-doubled).mul_add(rate, doubled))
}

/// Writes what each of `values` offers to one neighbour.
pub(super) fn shares(rule: &Rule, values: &[f32], shares: &mut [f32]) {
    let diffusion = flush(rule.rates.diffusion);
    for (share, &value) in shares.iter_mut().zip(values) {
        let given = multiply(flush(value), diffusion);
        *share = if value == rule.grid.wall { 0.0 } else { multiply(given, rule.grid.share) };
    }
}

/// Gives `cells` their next values. `around` has their neighbours' shares, in the order of the angles.
pub(super) fn advance(rule: &Rule, cells: &mut [f32], around: [&[f32]; 8]) {
    let diffusion = flush(rule.rates.diffusion);
    let evaporation = flush(rule.rates.evaporation);
    let around = around.map(|shares| &shares[..cells.len()]);
    for (x, cell) in cells.iter_mut().enumerate() {
        let mut received = around[0][x];
        for (angle, shares) in around.iter().enumerate().skip(1) {
            let is_corner = angle % 2 == 1;
            received = flush(received + if is_corner { shares[x] * rule.grid.corners } else { shares[x] });
        }
        let value = flush(*cell);
        let kept = flush(value - multiply(value, diffusion));
        let next = evaporate(flush(kept + received), evaporation);
        *cell = if value == rule.grid.wall { value } else { next };
    }
}
