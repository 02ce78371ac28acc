//! Generated rows, and their kernel values by the book.

use kernwerk::svm::{Evaluator, Kernel, KernelKind, Matrix, Model, Outputs, Params, SparseRows};

use crate::support::{Backend, Random};

pub const FORMULAS: [KernelKind; 7] = {
    use KernelKind::*;
    [Linear, Polynomial, Rbf, Sigmoid, Chi2, NChi2, ExpChi2]
};

#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Dense(usize),
    Binary(usize),
    /// So many of so many features.
    Sparse(usize, usize),
}

/// Between them they reach every layout of both back ends.
pub const SHAPES: [Shape; 6] = [
    Shape::Dense(3),
    Shape::Dense(150),
    Shape::Binary(70),
    Shape::Sparse(12, 60),
    Shape::Sparse(5, 3000),
    Shape::Sparse(4, 1 << 30),
];

pub struct Rows {
    pub sparse: SparseRows,
    /// Classes from 0, which the features hint at.
    pub labels: Vec<f64>,
}

impl Rows {
    /// No value is negative, and a row's values add up to about 1, unless they are binary.
    pub fn new(shape: Shape, count: usize, classes: usize, random: &mut Random) -> Self {
        let mut rows = Self { sparse: SparseRows::default(), labels: Vec::new() };
        for row in 0..count {
            let class = if row < classes { row } else { random.below(classes) };
            let mut features: Vec<usize> = match shape {
                Shape::Dense(columns) => (0..columns).collect(),
                Shape::Binary(columns) => {
                    (0..columns).filter(|at| random.below(8) <= usize::from(at % classes == class)).collect()
                }
                Shape::Sparse(each, all) => (0..random.below(2 * each))
                    .map(|_| random.below(all.min(900)) * (all / 900).max(1))
                    .chain([class])
                    .collect(),
            };
            features.sort_unstable();
            features.dedup();
            for &feature in &features {
                let value = (random.unit() + 0.5 * f64::from(feature % classes == class)) / features.len() as f64;
                rows.sparse.indices.push(feature as u32 + 1);
                rows.sparse.values.push(if matches!(shape, Shape::Binary(_)) { 1.0 } else { value });
            }
            rows.sparse.offsets.push(rows.sparse.values.len() as u64);
            rows.labels
                .push(if row >= classes && random.below(10) == 0 { random.below(classes) } else { class } as f64);
        }
        rows
    }

    pub fn matrix(&self) -> Matrix<'_> {
        self.sparse.matrix().unwrap()
    }
}

pub fn exact(kernel: &Kernel, (x_at, x): (&[u32], &[f64]), (z_at, z): (&[u32], &[f64])) -> f64 {
    let shared = || x_at.iter().zip(x).filter_map(|(index, &x)| Some((x, z[z_at.binary_search(index).ok()?])));
    let dot: f64 = shared().map(|(x, z)| x * z).sum();
    let h = || shared().filter(|(x, z)| x + z > 0.0).map(|(x, z)| x * z / (x + z)).sum::<f64>();
    let chi2 = || x.iter().chain(z).sum::<f64>() - 4.0 * h();
    match kernel.kind {
        KernelKind::Linear => dot,
        KernelKind::Polynomial => (kernel.gamma * dot + kernel.coef0).powi(kernel.degree as i32),
        KernelKind::Rbf => {
            (-kernel.gamma * (x.iter().chain(z).map(|value| value * value).sum::<f64>() - 2.0 * dot)).exp()
        }
        KernelKind::Sigmoid => (kernel.gamma * dot + kernel.coef0).tanh(),
        KernelKind::Chi2 => 1.0 - chi2() / 2.0,
        KernelKind::NChi2 => h(),
        KernelKind::ExpChi2 => (-kernel.gamma * chi2()).exp(),
        other => panic!("{other:?} has no formula"),
    }
}

pub fn params(change: impl FnOnce(&mut Params)) -> Params {
    let mut params = Params::default();
    change(&mut params);
    params
}

pub fn decisions(model: &Model, rows: Matrix, backend: Backend) -> Vec<f64> {
    let mut values = vec![f64::NAN; rows.rows() * model.decision_count()];
    let mut outputs = Outputs::default();
    outputs.decisions = Some(&mut values);
    Evaluator::new(model, &backend.run()).unwrap().predict_into(rows, outputs, &backend.run()).unwrap();
    backend.assert_ran();
    values
}

#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], tolerance: f64, what: &dyn std::fmt::Debug) {
    assert_eq!(found.len(), expected.len(), "{what:?}");
    for (at, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!(
            (found - expected).abs() <= tolerance * expected.abs().max(1.0),
            "{what:?}: value {at} is {found}, not {expected}"
        );
    }
}
