//! The distances that can be minimised.

use std::fmt;

use crate::runtime::simd::vectorized;

/// How far a row is from a centre. A cost is the weighted sum of these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Distance {
    /// The squared Euclidean distance.
    #[default]
    Euclidean,
    /// 1 less the cosine of the angle, as in spherical k-means. Centres have length 1, and a row of zeros is an error.
    Cosine,
}

impl Distance {
    /// The distance with this number in the C ABI, in the bindings and in a saved summary.
    pub(crate) fn from_number(number: u64) -> Option<Self> {
        [Self::Euclidean, Self::Cosine].into_iter().find(|&distance| distance as u64 == number)
    }

    /// Its ratio to the squared Euclidean distance that the work uses, which under cosine is between unit vectors.
    pub(crate) fn share_of_squared(self) -> f32 {
        match self {
            Self::Euclidean => 1.0,
            Self::Cosine => 0.5,
        }
    }

    /// Turns squared Euclidean distances into this one.
    pub(crate) fn convert(self, squared_distances: &mut [f32]) {
        if self != Self::Euclidean {
            squared_distances.iter_mut().for_each(|distance| *distance *= self.share_of_squared());
        }
    }
}

impl fmt::Display for Distance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Euclidean => "Euclidean",
            Self::Cosine => "cosine",
        })
    }
}

vectorized! {
    /// Scales `vector` to length 1, or returns false if it is zero.
    pub(crate) fn normalise(vector: &mut [f32]) -> bool {
        const LANES: usize = 16;
        /// A vector that has been through here is within this of 1, and stays as it is the next time.
        const ROUNDING: f64 = 2.0 * f32::EPSILON as f64;

        let (chunks, rest) = vector.as_chunks::<LANES>();
        let mut sums = [0.0; LANES];
        for chunk in chunks {
            for lane in 0..LANES {
                sums[lane] += f64::from(chunk[lane]) * f64::from(chunk[lane]);
            }
        }
        let rest = rest.iter().map(|&value| f64::from(value) * f64::from(value));
        let squared_length: f64 = sums.into_iter().chain(rest).sum();
        if squared_length == 0.0 {
            return false;
        }

        if (squared_length - 1.0).abs() > ROUNDING {
            let scale = 1.0 / squared_length.sqrt();
            vector.iter_mut().for_each(|value| *value = (f64::from(*value) * scale) as f32);
        }
        true
    }
}
