//! The kernel functions, in `f64`.

use super::{
    numbered,
    rows::{Entry, Row},
};
use crate::{Result, error::ensure};

/// A kernel's formula. With h the sum of `x z / (x + z)`, chi2 is the sum of all x and z, less 4 h.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum KernelKind {
    /// `x.z`
    Linear,
    /// `(gamma x.z + coef0) ^ degree`
    Polynomial,
    /// `exp(-gamma |x - z|^2)`
    Rbf,
    /// `tanh(gamma x.z + coef0)`
    Sigmoid,
    /// Feature j of a row is its kernel value with the training row whose serial number is j. A training row's serial
    /// number is its feature 0 or, without one, its position from 1.
    Precomputed,
    /// `1 - chi2 / 2`
    Chi2,
    /// `h`
    NChi2,
    /// `exp(-gamma chi2)`
    ExpChi2,
}

numbered!(KernelKind, "kernel type": Linear, Polynomial, Rbf, Sigmoid, Precomputed, Chi2, NChi2, ExpChi2);

impl KernelKind {
    /// Whether it is one of the three kernels that take no negative values.
    pub(crate) fn is_chi_square(self) -> bool {
        matches!(self, Self::Chi2 | Self::NChi2 | Self::ExpChi2)
    }

    /// Whether gamma is in its formula.
    pub fn uses_gamma(self) -> bool {
        matches!(self, Self::Polynomial | Self::Rbf | Self::Sigmoid | Self::ExpChi2)
    }

    /// Whether it falls to 0 as two rows move apart.
    pub(super) fn decays(self) -> bool {
        matches!(self, Self::Rbf | Self::ExpChi2)
    }

    /// What a feature adds to the sum over two rows.
    fn term(self, x: f64, z: f64) -> f64 {
        if self.is_chi_square() && x != 0.0 { x * (z / (x + z)) } else { x * z }
    }

    /// What a feature adds to its row's norm.
    pub(super) fn norm_term(self, x: f64) -> f64 {
        if self.is_chi_square() { x } else { x * x }
    }

    /// Like [`Row::read`], and refuses the values that this kernel cannot take.
    pub(super) fn read(self, row: Row, entries: &mut Vec<Entry>) -> Result<()> {
        row.read(entries)?;
        let allowed = if self.is_chi_square() { 0.0 } else { f64::MIN }..=f64::MAX;
        if let Some(&(feature, value)) = entries.iter().find(|entry| !allowed.contains(&entry.1)) {
            let rule =
                if value.is_finite() { "a chi-square kernel takes no negative values" } else { "must be finite" };
            ensure!(false, InvalidArgument, "feature {feature} is {value}, but {rule}");
        }
        Ok(())
    }
}

/// A kernel function. It ignores the fields that its formula lacks.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Kernel {
    /// The formula.
    pub kind: KernelKind,
    /// The factor of the dot product or distance.
    pub gamma: f64,
    /// The polynomial's degree.
    pub degree: u32,
    /// The constant term.
    pub coef0: f64,
}

impl Kernel {
    /// The function with these fields.
    pub fn new(kind: KernelKind, gamma: f64, degree: u32, coef0: f64) -> Self {
        Self { kind, gamma, degree, coef0 }
    }

    /// The kernel value of two rows.
    pub fn product(&self, x: Row, z: Row) -> Result<f64> {
        self.check_as_given()?;
        ensure!(self.kind != KernelKind::Precomputed, InvalidArgument, "a precomputed kernel has no formula");
        let (mut left, mut right) = (Vec::new(), Vec::new());
        self.kind.read(x, &mut left).map_err(|error| error.at("the first row"))?;
        self.kind.read(z, &mut right).map_err(|error| error.at("the second row"))?;
        let value = self.between(left.into_iter(), right.into_iter());
        ensure!(value.is_finite(), InvalidArgument, "the kernel value overflows; scale the data");
        Ok(value)
    }

    /// The value for two sorted rows.
    pub(super) fn between(&self, left: impl Iterator<Item = Entry>, right: impl Iterator<Item = Entry>) -> f64 {
        let (mut sum, mut distance) = (0.0, 0.0);
        merge(left, right, |x, z| {
            sum += self.kind.term(x, z);
            distance += (x - z) * if self.kind.is_chi_square() && x != z { (x - z) / (x + z) } else { x - z };
        });
        self.of(sum, distance)
    }

    pub(super) fn check(&self) -> Result<()> {
        let Self { kind, gamma, degree, coef0 } = *self;
        let usable = !kind.uses_gamma() || (gamma.is_finite() && gamma >= 0.0);
        ensure!(usable, InvalidArgument, "gamma is {gamma}, but must be finite and not negative");
        ensure!(coef0.is_finite(), InvalidArgument, "coef0 is {coef0}, but must be finite");
        ensure!(degree <= i32::MAX as u32, InvalidArgument, "the degree is {degree}, but must be 0 to {}", i32::MAX);
        Ok(())
    }

    /// The bindings let a gamma of 0 stand for training's default. Taken as it is, it would make all values alike.
    pub(super) fn check_as_given(&self) -> Result<()> {
        ensure!(
            !self.kind.uses_gamma() || self.gamma != 0.0,
            InvalidArgument,
            "gamma is 0, but only training has a default"
        );
        self.check()
    }

    /// The same function with 0 in the fields that it ignores, as a model file gives it.
    pub(super) fn essential(self) -> Self {
        let Self { kind, gamma, degree, coef0 } = self;
        Self {
            kind,
            gamma: if kind.uses_gamma() { gamma } else { 0.0 },
            degree: if kind == KernelKind::Polynomial { degree } else { 0 },
            coef0: if matches!(kind, KernelKind::Polynomial | KernelKind::Sigmoid) { coef0 } else { 0.0 },
        }
    }

    /// The value for two rows with this `sum` of terms and this squared or chi-square `distance`.
    pub(super) fn of(&self, sum: f64, distance: f64) -> f64 {
        match self.kind {
            KernelKind::Polynomial => (self.gamma * sum + self.coef0).powi(self.degree as i32),
            KernelKind::Sigmoid => (self.gamma * sum + self.coef0).tanh(),
            KernelKind::Rbf | KernelKind::ExpChi2 => (-self.gamma * distance).exp(),
            KernelKind::Chi2 => 1.0 - distance / 2.0,
            KernelKind::Linear | KernelKind::NChi2 | KernelKind::Precomputed => sum,
        }
    }

    /// Refuses rows with up to this `norm` if their values may not fit in the `f32` that solvers keep them in.
    pub(super) fn check_range(&self, norm: f64) -> Result<()> {
        let bound = self.bound(norm);
        ensure!(bound < 1e37, InvalidArgument, "kernel values may reach {bound:.1e}, which overflows; scale the data");
        Ok(())
    }

    /// No value of rows with at most this `norm` is larger in size.
    pub(super) fn bound(&self, norm: f64) -> f64 {
        match self.kind {
            KernelKind::Polynomial => Self { coef0: self.coef0.abs(), ..*self }.of(norm, 0.0),
            KernelKind::Sigmoid | KernelKind::Rbf | KernelKind::ExpChi2 => 1.0,
            _ => norm,
        }
    }
}

/// Calls `visit` with the values of every feature that is in either sorted row.
fn merge(left: impl Iterator<Item = Entry>, right: impl Iterator<Item = Entry>, mut visit: impl FnMut(f64, f64)) {
    let mut right = right.peekable();
    for (feature, x) in left {
        while let Some((_, z)) = right.next_if(|entry| entry.0 < feature) {
            visit(0.0, z);
        }
        visit(x, right.next_if(|entry| entry.0 == feature).map_or(0.0, |entry| entry.1));
    }
    right.for_each(|(_, z)| visit(0.0, z));
}
