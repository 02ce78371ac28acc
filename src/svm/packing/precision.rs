//! Chooses between `f32` and `f64` before any coefficient is known. Once they are, `rounding` takes a closer look.

use super::statistics::DataStatistics;
use crate::svm::{
    kernel::{Kernel, KernelKind},
    rows::Values,
};

/// Norms and kernel parameters within this factor of 1 stay clear of the ends of `f32`'s range.
pub(super) const F32_SAFE_RANGE: f64 = 1e20;
/// Maximum error of a kernel value times its coefficient, in roundings.
const MAX_WEIGHTED_ERROR: f64 = 1e5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::svm) enum Precision {
    F32,
    F64,
}

impl Precision {
    pub fn of(values: Values) -> Self {
        match values {
            Values::F32(_) => Self::F32,
            Values::F64(_) => Self::F64,
        }
    }
}

/// How accurate kernel values must be. Errors are counted in roundings of a number near 1.
#[derive(Clone, Copy)]
pub(in crate::svm) struct Accuracy {
    /// Maximum error from cancellation, as in a distance that is computed from norms and a dot product.
    pub max_cancellation_error: f64,
    /// Maximum error that a kernel value has because it is large, in kernels without an exponential function.
    pub max_magnitude_error: f64,
    /// The largest factor that a kernel value will be multiplied by.
    pub largest_coefficient: f64,
}

impl Accuracy {
    /// For kernel values that are multiplied by coefficients and summed, as in training and prediction.
    pub fn for_sums(largest_coefficient: f64) -> Self {
        Self { max_cancellation_error: 32.0, max_magnitude_error: 1024.0, largest_coefficient }
    }

    /// The precision that gives this accuracy for rows with these statistics.
    pub(super) fn precision(self, kernel: &Kernel, statistics: &DataStatistics) -> Precision {
        let numbers = [statistics.largest_norm, kernel.gamma, kernel.coef0];
        if numbers.into_iter().any(is_extreme) || self.is_f32_too_coarse(kernel, statistics) {
            Precision::F64
        } else {
            Precision::F32
        }
    }

    fn is_f32_too_coarse(self, kernel: &Kernel, statistics: &DataStatistics) -> bool {
        use KernelKind::{Chi2, ExpChi2, Linear, NChi2, Polynomial, Precomputed, Rbf, Sigmoid};

        let norm = statistics.largest_norm;
        let (error, max_error) = match kernel.kind {
            // Sums of zeros and ones are exact, which leaves the one rounding of the result.
            Rbf | ExpChi2 | Sigmoid | Linear if statistics.binary => (1.0, 1.0),
            Rbf | ExpChi2 | Sigmoid => (kernel.gamma * norm, self.max_cancellation_error),
            Chi2 => (norm, self.max_cancellation_error),
            Polynomial => (kernel.value_bound(norm) * f64::from(kernel.degree), self.max_magnitude_error),
            Linear | NChi2 | Precomputed => (norm, self.max_magnitude_error),
        };
        error > max_error || error.max(1.0) * self.largest_coefficient > MAX_WEIGHTED_ERROR
    }
}

fn is_extreme(number: f64) -> bool {
    number != 0.0 && !(1.0 / F32_SAFE_RANGE..F32_SAFE_RANGE).contains(&number.abs())
}
