//! Points in two dimensions, by principal component analysis.

use crate::cluster::points::Points;

const POWER_ITERATIONS: usize = 40;
/// In radians. Its multiples spread evenly around the circle.
pub(super) const GOLDEN_ANGLE: f64 = 2.4;

/// A map to the plane.
pub(super) struct Projection {
    origin: Vec<f64>,
    axes: [Vec<f64>; 2],
    /// The share of the variance that lies along each axis.
    pub shares: [f64; 2],
}

impl Projection {
    pub fn fit(points: Points<'_>) -> Self {
        let dim = points.dim;
        let column_sum = |column: usize| points.rows().map(|row| f64::from(row[column])).sum::<f64>();
        let origin: Vec<f64> = (0..dim).map(|column| column_sum(column) / points.len().max(1) as f64).collect();
        let rows: Vec<_> = points.rows().map(|row| centred(row, &origin)).collect();

        let first_axis = principal_axis(&rows, &vec![0.0; dim]);
        let second_axis = principal_axis(&rows, &first_axis);
        let axes = [first_axis, second_axis];

        let total: f64 = rows.iter().map(|row| dot(row, row)).sum();
        let share_along =
            |axis| rows.iter().map(|row| dot(row, axis).powi(2)).sum::<f64>() / total.max(f64::MIN_POSITIVE);
        Self { shares: [share_along(&axes[0]), share_along(&axes[1])], origin, axes }
    }

    /// The columns that count most along an `axis`, each with its weight there.
    pub fn main_columns(&self, axis: usize) -> Vec<(usize, f64)> {
        const MAX_COLUMNS: usize = 3;
        const MIN_WEIGHT: f64 = 0.2;

        let weights = self.axes[axis].iter().copied().enumerate();
        let mut columns: Vec<_> = weights.filter(|(_, weight)| weight.abs() >= MIN_WEIGHT).collect();
        columns.sort_by(|left, right| right.1.abs().total_cmp(&left.1.abs()));
        columns.truncate(MAX_COLUMNS);
        columns
    }

    pub fn apply(&self, point: &[f32]) -> [f64; 2] {
        let point = centred(point, &self.origin);
        [dot(&point, &self.axes[0]), dot(&point, &self.axes[1])]
    }
}

/// The direction in which the centred `rows` vary most, at right angles to `other_axis`, by power iteration.
fn principal_axis(rows: &[Vec<f64>], other_axis: &[f64]) -> Vec<f64> {
    // Any start will do that has no pattern, and is not the same for both axes.
    let start = |column: usize| (column as f64 * GOLDEN_ANGLE + 1.0 + other_axis[0]).sin();
    let mut axis: Vec<f64> = (0..other_axis.len()).map(start).collect();

    for _ in 0..POWER_ITERATIONS {
        // The product of the covariance matrix and the axis.
        let mut next = vec![0.0; axis.len()];
        for row in rows {
            let along_axis = dot(row, &axis);
            for (sum, value) in next.iter_mut().zip(row) {
                *sum += along_axis * value;
            }
        }

        let along_other_axis = dot(&next, other_axis);
        for (value, other) in next.iter_mut().zip(other_axis) {
            *value -= along_other_axis * other;
        }

        let length = dot(&next, &next).sqrt().max(f64::MIN_POSITIVE);
        axis = next.iter().map(|value| value / length).collect();
    }

    // It points the way in which its main column grows.
    let main_weight = axis.iter().copied().max_by(|left, right| left.abs().total_cmp(&right.abs())).unwrap_or(1.0);
    axis.iter().map(|weight| weight * main_weight.signum()).collect()
}

fn centred(point: &[f32], origin: &[f64]) -> Vec<f64> {
    point.iter().zip(origin).map(|(&value, origin)| f64::from(value) - origin).collect()
}

/// Over as many coordinates as the shorter has.
fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(x, y)| x * y).sum()
}
