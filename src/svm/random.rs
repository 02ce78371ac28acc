//! The generator behind glibc's `rand`, so that folds come out as LIBSVM's do on Linux.

/// Each number is the sum of those 3 and 31 places before it.
#[derive(Clone)]
pub(super) struct Random {
    state: [u32; 31],
    next: usize,
    from_c_library: bool,
}

impl Random {
    pub fn new(seed: u64, from_c_library: bool) -> Self {
        let mut state = [((seed ^ seed >> 32) as u32).max(1); 31];
        for at in 1..state.len() {
            state[at] = (16807 * i64::from(state[at - 1] as i32)).rem_euclid(i32::MAX.into()) as u32;
        }
        let mut random = Self { state, next: 3, from_c_library };
        (0..310).for_each(|_| _ = random.draw());
        random
    }

    fn draw(&mut self) -> usize {
        let sum = self.state[self.next].wrapping_add(self.state[(self.next + 28) % 31]);
        self.state[self.next] = sum;
        self.next = (self.next + 1) % 31;
        (sum >> 1) as usize
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for at in 0..items.len() {
            // SAFETY: `rand` has no preconditions.
            let number = if self.from_c_library { unsafe { libc::rand() as usize } } else { self.draw() };
            items.swap(at, at + number % (items.len() - at));
        }
    }
}

#[cfg(all(test, target_env = "gnu"))]
mod tests {
    use super::*;

    #[test]
    #[serial_test::serial(rand)]
    fn it_draws_what_the_c_library_does() {
        for seed in [1, 0, 77, 3_000_000_000] {
            let mut random = Random::new(seed.into(), false);
            // SAFETY: neither function has preconditions.
            unsafe {
                libc::srand(seed);
                (0..100).for_each(|_| assert_eq!(random.draw(), libc::rand() as usize, "seed {seed}"));
            }
        }
    }
}
