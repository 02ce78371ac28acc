//! The trait that lets one piece of code serve `f32` and `f64`.

use std::ops::{Add, Div, Mul, Neg, Sub};

use bytemuck::Pod;

use super::packed::PackedValues;

pub(in crate::svm) trait Real:
    Pod
    + Send
    + Sync
    + PartialOrd
    + Into<f64>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    const ZERO: Self;
    const ONE: Self;
    const IS_F64: bool;

    fn from_f64(number: f64) -> Self;
    fn to_f64(self) -> f64;
    fn to_f32(self) -> f32;

    /// `self * factor + term`. `fused` says that the processor has one instruction for it, which rounds once.
    fn multiply_add(self, factor: Self, term: Self, fused: bool) -> Self;

    /// 2 to the power of a number that is not positive. It stays clear of the subnormal numbers, which are slow.
    fn exp2_of_negative(self, fused: bool) -> Self;

    /// # Panics
    /// If the values are of the other precision.
    fn slice_of(values: &PackedValues) -> &[Self];

    /// The vector in `values`, after replacing it by an empty one if it is of the other precision.
    fn vec_of(values: &mut PackedValues) -> &mut Vec<Self>;

    /// Like `max`, but one vector instruction, since it has no rule for NaN.
    #[inline(always)]
    fn at_least(self, floor: Self) -> Self {
        if floor > self { floor } else { self }
    }

    /// Like `min`, in the same way.
    #[inline(always)]
    fn at_most(self, ceiling: Self) -> Self {
        if ceiling < self { ceiling } else { self }
    }

    /// The absolute value.
    #[inline(always)]
    fn magnitude(self) -> Self {
        self.at_least(-self)
    }
}

/// A polynomial for 2^x from -1/2 to 1/2, by interpolating (2^x - 1) / x at Chebyshev's nodes.
///
/// The Taylor series of this degree is off by two roundings at the ends, with opposite signs. That step would add up
/// over support vectors that lie close together.
const EXP2_FOR_F32: [f32; 7] =
    [1.0, std::f32::consts::LN_2, 0.240_226_5, 0.055_503_57, 0.009_618_083, 0.001_339_086_3, 0.000_154_531_63];

/// The Taylor series of 2^x.
const EXP2_FOR_F64: [f64; 13] = {
    let mut terms = [1.0; 13];
    let mut power = 1;
    while power < terms.len() {
        terms[power] = terms[power - 1] * std::f64::consts::LN_2 / power as f64;
        power += 1;
    }
    terms
};

macro_rules! impl_real {
    ($type:ident, $variant:ident, exp2: $polynomial:ident, min_exponent: $min_exponent:literal) => {
        impl Real for $type {
            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;
            const IS_F64: bool = size_of::<Self>() == size_of::<f64>();

            #[inline(always)]
            fn from_f64(number: f64) -> Self {
                number as _
            }

            #[inline(always)]
            fn to_f64(self) -> f64 {
                self as _
            }

            #[inline(always)]
            fn to_f32(self) -> f32 {
                self as _
            }

            #[inline(always)]
            fn multiply_add(self, factor: Self, term: Self, fused: bool) -> Self {
                if fused { self.mul_add(factor, term) } else { self * factor + term }
            }

            #[inline(always)]
            fn exp2_of_negative(self, fused: bool) -> Self {
                // Adding this leaves the nearest whole number in the last bits.
                const ROUNDER: $type = 1.5 / $type::EPSILON;
                let exponent = self.at_least($min_exponent);
                let whole_part = exponent + ROUNDER;
                let fraction = exponent - (whole_part - ROUNDER);

                // Horner's rule gives 2 to the power of the fraction.
                let mut power = $polynomial[$polynomial.len() - 1];
                for &term in $polynomial[..$polynomial.len() - 1].iter().rev() {
                    power = power.multiply_add(fraction, term, fused);
                }

                // The whole part goes straight into the exponent field.
                let exponent_field = whole_part.to_bits() << ($type::MANTISSA_DIGITS - 1);
                Self::from_bits(power.to_bits().wrapping_add(exponent_field))
            }

            #[inline(always)]
            fn slice_of(values: &PackedValues) -> &[Self] {
                let PackedValues::$variant(values) = values else { unreachable!("values of the other precision") };
                values
            }

            fn vec_of(values: &mut PackedValues) -> &mut Vec<Self> {
                if !matches!(values, PackedValues::$variant(_)) {
                    *values = PackedValues::$variant(Vec::new());
                }
                let PackedValues::$variant(values) = values else { unreachable!("just set") };
                values
            }
        }
    };
}

impl_real!(f32, F32, exp2: EXP2_FOR_F32, min_exponent: -80.0);
impl_real!(f64, F64, exp2: EXP2_FOR_F64, min_exponent: -800.0);

/// [`weighted_sum`] adds up whole blocks of this many terms side by side, and then the other terms one by one.
pub(in crate::svm) const PARTIAL_SUMS: usize = 16;

/// The sum of `values` times `coefficients`, in `f64`. The order of the additions is the same for every vector width.
#[inline(always)]
pub(in crate::svm) fn weighted_sum<T: Real>(values: &[T], coefficients: &[f64], fused: bool) -> f64 {
    let (value_blocks, last_values) = values.as_chunks::<PARTIAL_SUMS>();
    let (coefficient_blocks, last_coefficients) = coefficients.as_chunks::<PARTIAL_SUMS>();
    let mut sums = [0.0; PARTIAL_SUMS];
    for (values, coefficients) in value_blocks.iter().zip(coefficient_blocks) {
        for lane in 0..PARTIAL_SUMS {
            sums[lane] = values[lane].to_f64().multiply_add(coefficients[lane], sums[lane], fused);
        }
    }

    // Each level adds the upper half of the sums to the lower half.
    let quarter = |lane: usize| (sums[lane] + sums[lane + 8]) + (sums[lane + 4] + sums[lane + 12]);
    let mut total = (quarter(0) + quarter(2)) + (quarter(1) + quarter(3));
    for (value, coefficient) in last_values.iter().zip(last_coefficients) {
        total += value.to_f64() * coefficient;
    }
    total
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn powers_of_two_are_good_to_a_few_roundings() {
        for exponent in (0..8000).map(|step| step as f32 * -0.00997) {
            let exact = f64::from(exponent).exp2();
            assert!((exponent.exp2_of_negative(false).to_f64() / exact - 1.0).abs() < 1.5e-7, "{exponent}");
            assert!((exponent.to_f64().exp2_of_negative(true) / exact - 1.0).abs() < 1e-15, "{exponent}");
        }
        assert!(f32::NEG_INFINITY.exp2_of_negative(false) < 1e-24);
    }
}
