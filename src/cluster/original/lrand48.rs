//! The generator behind the C library's `lrand48`.

const MULTIPLIER: u64 = 0x5_DEEC_E66D;
const INCREMENT: u64 = 11;
const STATE_MASK: u64 = (1 << 48) - 1;

/// `lrand48` with a state of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Lrand48 {
    /// Only the low 48 bits count. Masking when they are read keeps the step short.
    state: u64,
}

impl Lrand48 {
    /// The state after `srand48(seed)`.
    pub fn seeded(seed: u32) -> Self {
        Self::from_state(u64::from(seed) << 16 | 0x330E)
    }

    pub fn from_state(state: u64) -> Self {
        Self { state }
    }

    pub fn state(self) -> u64 {
        self.state & STATE_MASK
    }

    /// The next 31 bits.
    #[inline(always)]
    pub fn draw(&mut self) -> u32 {
        self.state = self.state.wrapping_mul(MULTIPLIER).wrapping_add(INCREMENT);
        bits_of(self.state)
    }

    /// The next draw as a fraction, which can round to 1.
    #[inline(always)]
    pub fn fraction(&mut self) -> f32 {
        fraction_of(self.draw())
    }

    /// The state `draws` draws from now.
    pub fn after(self, draws: u64) -> Self {
        let (multiplier, increment) = leap(draws);
        Self::from_state(self.state.wrapping_mul(multiplier).wrapping_add(increment))
    }

    /// Fills `values` with the next fractions, running several interleaved sequences at once.
    #[inline(always)]
    pub fn fill(mut self, values: &mut [f32]) {
        const LANES: usize = 8;
        let (multiplier, increment) = leap(LANES as u64);
        let mut states = [0; LANES].map(|_: u64| {
            self.draw();
            self.state
        });
        let (groups, rest) = values.as_chunks_mut::<LANES>();
        for group in groups {
            for (value, state) in group.iter_mut().zip(&mut states) {
                *value = fraction_of(bits_of(*state));
                *state = state.wrapping_mul(multiplier).wrapping_add(increment);
            }
        }
        for (value, state) in rest.iter_mut().zip(states) {
            *value = fraction_of(bits_of(state));
        }
    }

    /// Swaps each of the first `draws` items with a later one or itself.
    pub fn shuffle(&mut self, items: &mut [u32], draws: usize) {
        let count = items.len();
        for index in 0..draws {
            let offset = self.draw() % (count - index) as u32;
            items.swap(index, index + offset as usize);
        }
    }
}

/// Whose generator a job draws from.
#[derive(Clone, Copy)]
pub(crate) enum Generator {
    /// Its own, with this seed.
    Own(u32),
    /// The C library's, which the caller's stream may draw from as well.
    CLibrary,
}

impl Generator {
    pub(super) fn start(self) -> Lrand48 {
        match self {
            Self::Own(seed) => Lrand48::seeded(seed),
            Self::CLibrary => {
                let state = swap_c_state(0);
                swap_c_state(state);
                Lrand48::from_state(state)
            }
        }
    }

    /// Hands on the state that the job's draws have led to.
    pub(super) fn end(self, random: Lrand48) {
        if let Self::CLibrary = self {
            swap_c_state(random.state());
        }
    }

    /// Runs the caller's code, whose draws from a shared generator come between the job's.
    pub(super) fn lend<T>(self, random: &mut Lrand48, foreign: impl FnOnce() -> T) -> T {
        self.end(*random);
        let result = foreign();
        if let Self::CLibrary = self {
            *random = self.start();
        }
        result
    }
}

/// Sets the state of the C library's generator, and returns the one that it had.
#[cfg(unix)]
fn swap_c_state(state: u64) -> u64 {
    let mut words = [state as u16, (state >> 16) as u16, (state >> 32) as u16];
    // SAFETY: `seed48` reads three words, and returns the address of three that hold the old state.
    let old = unsafe { libc::seed48(words.as_mut_ptr()).cast::<[u16; 3]>().read() };
    u64::from(old[0]) | u64::from(old[1]) << 16 | u64::from(old[2]) << 32
}

/// Without a `lrand48` to share, the sequence goes on from call to call, starting with the original's seed.
#[cfg(not(unix))]
fn swap_c_state(state: u64) -> u64 {
    static STATE: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(1 << 16 | 0x330E);
    STATE.swap(state, std::sync::atomic::Ordering::Relaxed)
}

#[inline(always)]
fn bits_of(state: u64) -> u32 {
    (state >> 17) as u32 & 0x7FFF_FFFF
}

#[inline(always)]
fn fraction_of(bits: u32) -> f32 {
    bits as i32 as f32 / 2_147_483_648.0
}

/// The multiplier and increment that make `draws` steps in one.
fn leap(mut draws: u64) -> (u64, u64) {
    let (mut multiplier, mut increment) = (1_u64, 0_u64);
    let (mut step_multiplier, mut step_increment) = (MULTIPLIER, INCREMENT);
    while draws > 0 {
        if draws & 1 == 1 {
            multiplier = multiplier.wrapping_mul(step_multiplier);
            increment = increment.wrapping_mul(step_multiplier).wrapping_add(step_increment);
        }
        step_increment = step_increment.wrapping_mul(step_multiplier.wrapping_add(1));
        step_multiplier = step_multiplier.wrapping_mul(step_multiplier);
        draws >>= 1;
    }
    (multiplier, increment)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn draws_what_the_c_library_draws() {
        let mut random = Lrand48::seeded(1);
        assert_eq!([0; 3].map(|_| random.draw()), [89_400_484, 976_015_093, 1_792_756_325]);
    }

    #[test]
    fn leaping_and_filling_agree_with_stepping() {
        let start = Lrand48::seeded(7);
        let mut stepped = start;
        let expected: Vec<f32> = (0..1003).map(|_| stepped.fraction()).collect();
        let mut filled = vec![0.0; 1003];
        start.fill(&mut filled);
        assert_eq!(filled, expected);
        assert_eq!(start.after(1003).state(), stepped.state());
    }
}
