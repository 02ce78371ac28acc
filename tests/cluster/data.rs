//! Generated points, and plain arithmetic to check results with.

use crate::support::Random;

/// Unit normals around `k` centres that lie about `spread` apart on each axis.
pub struct Blobs {
    pub points: Vec<f32>,
    /// The cost of the centres that the points were drawn around.
    pub true_cost: f64,
}

pub fn blobs(rows: usize, dim: usize, k: usize, spread: f64, seed: u64) -> Blobs {
    let mut random = Random(seed);
    let centres: Vec<_> = (0..k * dim).map(|_| spread * random.normal()).collect();

    let mut points = Vec::new();
    let mut true_cost = 0.0;
    for _ in 0..rows {
        let centre = &centres[random.below(k) * dim..][..dim];
        for coordinate in centre {
            let noise = random.normal();
            true_cost += noise * noise;
            points.push((coordinate + noise) as f32);
        }
    }
    Blobs { points, true_cost }
}

pub fn squared_distance(left: &[f32], right: &[f32]) -> f64 {
    left.iter().zip(right).map(|(x, y)| f64::from(x - y).powi(2)).sum()
}

/// 1 less the cosine of the angle.
pub fn cosine_distance(left: &[f32], right: &[f32]) -> f64 {
    let product = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(&x, &y)| f64::from(x) * f64::from(y)).sum::<f64>();
    1.0 - product(left, right) / (product(left, left) * product(right, right)).sqrt()
}

/// Every centre with its squared distance as the library defines it, nearest first.
pub fn ranked(point: &[f32], centres: &[f32]) -> Vec<(f32, u32)> {
    let distance = |centre: &[f32]| point.iter().zip(centre).fold(0.0_f32, |sum, (x, c)| (x - c).mul_add(x - c, sum));
    let mut ranked: Vec<_> = centres.chunks(point.len()).map(distance).zip(0..).collect();
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    ranked
}

/// The bits of `points` in half precision, and the values that those stand for.
pub fn in_half_precision(points: &[f32]) -> (Vec<u16>, Vec<f32>) {
    points.iter().map(|&value| half::f16::from_f32(value)).map(|half| (half.to_bits(), half.to_f32())).unzip()
}

/// Multiplies each row by a length from 0.01 to 100.
pub fn stretch(points: &mut [f32], dim: usize, seed: u64) {
    let mut random = Random(seed);
    for point in points.chunks_mut(dim) {
        let length = 10_f32.powf(4.0 * random.unit() as f32 - 2.0);
        point.iter_mut().for_each(|value| *value *= length);
    }
}
