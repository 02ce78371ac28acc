//! The kernel functions and their formulas, in `f64`. The back ends have faster forms of their own.

use super::{
    numbered,
    rows::{Entry, Row},
};
use crate::{
    Result,
    error::{ensure, error},
};

/// Solvers keep kernel values in `f32`, so they must stay below this.
const KERNEL_VALUE_LIMIT: f64 = 1e37;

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

    /// What a feature adds to the dot product of two rows or, for a chi-square kernel, to h.
    fn sum_term(self, x: f64, z: f64) -> f64 {
        if self.is_chi_square() && x != 0.0 { x * (z / (x + z)) } else { x * z }
    }

    /// What a feature adds to the squared distance of two rows or, for a chi-square kernel, to chi2.
    fn distance_term(self, x: f64, z: f64) -> f64 {
        let difference = x - z;
        if self.is_chi_square() && x != z { difference * (difference / (x + z)) } else { difference * difference }
    }

    /// What a feature adds to its row's norm.
    pub(super) fn norm_term(self, x: f64) -> f64 {
        if self.is_chi_square() { x } else { x * x }
    }

    /// The norm of a row with these values. The order of the additions is the same for every vector width.
    #[inline(always)]
    pub(super) fn norm_of<T: Copy + Into<f64>>(self, values: &[T]) -> f64 {
        if self.is_chi_square() {
            return values.iter().map(|&value| value.into()).sum();
        }
        sum_of(values, |value| value * value)
    }

    /// Like [`Row::read`], and refuses the values that this kernel cannot take.
    pub(super) fn read_row(self, row: Row, entries: &mut Vec<Entry>) -> Result<()> {
        row.read(entries)?;
        let lowest = if self.is_chi_square() { 0.0 } else { f64::MIN };
        let allowed = lowest..=f64::MAX;
        if let Some(Entry { index, value }) = entries.iter().find(|entry| !allowed.contains(&entry.value)) {
            let rule =
                if value.is_finite() { "a chi-square kernel takes no negative values" } else { "must be finite" };
            return Err(error!(InvalidArgument, "feature {index} is {value}, but {rule}"));
        }
        Ok(())
    }
}

/// The sum of `term` over `values`. It vectorises, and the order of the additions is the same for every vector width.
#[inline(always)]
pub(super) fn sum_of<T: Copy + Into<f64>>(values: &[T], term: impl Fn(f64) -> f64) -> f64 {
    const PARTIAL_SUMS: usize = 16;

    let (blocks, rest) = values.as_chunks::<PARTIAL_SUMS>();
    let mut sums = [0.0; PARTIAL_SUMS];
    for block in blocks {
        for (sum, &value) in sums.iter_mut().zip(block) {
            *sum += term(value.into());
        }
    }
    sums.into_iter().chain(rest.iter().map(|&value| term(value.into()))).sum()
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
        let mut left = Vec::new();
        let mut right = Vec::new();
        self.kind.read_row(x, &mut left).map_err(|error| error.at("the first row"))?;
        self.kind.read_row(z, &mut right).map_err(|error| error.at("the second row"))?;

        let value = self.value_of_rows(left.into_iter(), right.into_iter());
        ensure!(value.is_finite(), InvalidArgument, "the kernel value overflows; scale the data");
        Ok(value)
    }

    /// The kernel value of two sorted rows.
    pub(super) fn value_of_rows(&self, left: impl Iterator<Item = Entry>, right: impl Iterator<Item = Entry>) -> f64 {
        let mut sum = 0.0;
        let mut distance = 0.0;
        for_each_feature(left, right, |x, z| {
            sum += self.kind.sum_term(x, z);
            distance += self.kind.distance_term(x, z);
        });
        self.value_from(sum, distance)
    }

    /// Refuses fields that are out of range.
    pub(super) fn check(&self) -> Result<()> {
        let Self { kind, gamma, degree, coef0 } = *self;
        let is_gamma_valid = !kind.uses_gamma() || (gamma.is_finite() && gamma >= 0.0);
        ensure!(is_gamma_valid, InvalidArgument, "gamma is {gamma}, but must be finite and not negative");
        ensure!(coef0.is_finite(), InvalidArgument, "coef0 is {coef0}, but must be finite");
        ensure!(degree <= i32::MAX as u32, InvalidArgument, "the degree is {degree}, but must be 0 to {}", i32::MAX);
        Ok(())
    }

    /// Like [`check`](Self::check) for a kernel that is used outside training, and also refuses a gamma of 0.
    ///
    /// The bindings let 0 stand for training's default. Taken as it is, it would make all kernel values alike.
    pub(super) fn check_as_given(&self) -> Result<()> {
        ensure!(
            !self.kind.uses_gamma() || self.gamma != 0.0,
            InvalidArgument,
            "gamma is 0, but only training has a default"
        );
        self.check()
    }

    /// The same function with 0 in the fields that it ignores, as a model file gives it.
    pub(super) fn without_unused_fields(self) -> Self {
        let Self { kind, gamma, degree, coef0 } = self;
        Self {
            kind,
            gamma: if kind.uses_gamma() { gamma } else { 0.0 },
            degree: if kind == KernelKind::Polynomial { degree } else { 0 },
            coef0: if matches!(kind, KernelKind::Polynomial | KernelKind::Sigmoid) { coef0 } else { 0.0 },
        }
    }

    /// The kernel value of two rows with this `sum` (the dot product or h) and `distance` (the squared one or chi2).
    pub(super) fn value_from(&self, sum: f64, distance: f64) -> f64 {
        match self.kind {
            KernelKind::Polynomial => (self.gamma * sum + self.coef0).powi(self.degree as i32),
            KernelKind::Sigmoid => (self.gamma * sum + self.coef0).tanh(),
            KernelKind::Rbf | KernelKind::ExpChi2 => (-self.gamma * distance).exp(),
            KernelKind::Chi2 => 1.0 - distance / 2.0,
            KernelKind::Linear | KernelKind::NChi2 | KernelKind::Precomputed => sum,
        }
    }

    /// Refuses rows with up to this `norm` if their kernel values may overflow.
    pub(super) fn check_range(&self, norm: f64) -> Result<()> {
        let bound = self.value_bound(norm);
        ensure!(
            bound < KERNEL_VALUE_LIMIT,
            InvalidArgument,
            "kernel values may reach {bound:.1e}, which overflows; scale the data"
        );
        Ok(())
    }

    /// A bound on the magnitude of the kernel values of rows with up to this `norm`.
    pub(super) fn value_bound(&self, norm: f64) -> f64 {
        match self.kind {
            KernelKind::Polynomial => Self { coef0: self.coef0.abs(), ..*self }.value_from(norm, 0.0),
            KernelKind::Sigmoid | KernelKind::Rbf | KernelKind::ExpChi2 => 1.0,
            _ => norm,
        }
    }
}

/// Calls `visit` with the two values of every feature that is in either sorted row.
fn for_each_feature(
    left: impl Iterator<Item = Entry>,
    right: impl Iterator<Item = Entry>,
    mut visit: impl FnMut(f64, f64),
) {
    let mut right = right.peekable();
    for x in left {
        while let Some(z) = right.next_if(|z| z.index < x.index) {
            visit(0.0, z.value);
        }
        let same_feature = right.next_if(|z| z.index == x.index);
        visit(x.value, same_feature.map_or(0.0, |z| z.value));
    }
    for z in right {
        visit(0.0, z.value);
    }
}
