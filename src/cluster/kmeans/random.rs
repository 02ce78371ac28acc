//! Random numbers that are the same on every platform and in every release.

const INCREMENT: u64 = 0x9E37_79B9_7F4A_7C15;

/// SplitMix64.
pub(crate) struct Random {
    state: u64,
}

impl Random {
    /// A sequence for one step of the work. It depends only on the seed and on the rows that the stream has had, so
    /// there is no state to save, and asking for centres does not change what follows.
    pub fn at(seed: u64, rows: u64) -> Self {
        let hash = |state| Self { state }.next();
        Self { state: hash(seed) ^ hash(!rows) }
    }

    #[inline]
    fn next(&mut self) -> u64 {
        self.state = self.state.wrapping_add(INCREMENT);
        let mixed = (self.state ^ (self.state >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ (mixed >> 31)
    }

    /// Uniform in [0, 1).
    #[inline]
    pub fn fraction(&mut self) -> f64 {
        let bits = self.next() >> (u64::BITS - f64::MANTISSA_DIGITS);
        bits as f64 / (1_u64 << f64::MANTISSA_DIGITS) as f64
    }

    pub fn row_draws(&mut self) -> RowDraws {
        RowDraws(self.next())
    }
}

/// A random number for each row, which threads can look up in any order.
#[derive(Clone, Copy)]
pub(crate) struct RowDraws(u64);

impl RowDraws {
    /// Uniform in (0, 1].
    #[inline(always)]
    pub fn of(self, row: usize) -> f64 {
        1.0 - Random { state: self.0.wrapping_add(INCREMENT.wrapping_mul(row as u64)) }.fraction()
    }
}
