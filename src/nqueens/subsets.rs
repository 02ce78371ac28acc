//! Numbers the subsets of a size in the order of their bit masks.

use super::halves::MOST_ROWS;

/// `BINOMIALS[n][k]` subsets of n things have k members.
pub(super) static BINOMIALS: [[u32; MOST_ROWS + 2]; MOST_ROWS + 1] = {
    let (mut table, mut n) = ([[0; MOST_ROWS + 2]; MOST_ROWS + 1], 0);
    while n <= MOST_ROWS {
        let mut k = 1;
        table[n][0] = 1;
        while k <= n {
            table[n][k] = table[n - 1][k - 1] + table[n - 1][k];
            k += 1;
        }
        n += 1;
    }
    table
};

/// The most members that [`rank`] takes: a quarter's.
const MOST_RANKED: usize = MOST_ROWS / 4;
const LOW_BITS: usize = MOST_ROWS / 2;

/// What the low bits of a subset add to its number; and then what the high bits add, for each count of low ones.
static RANK_PARTS: [[u16; 1 << LOW_BITS]; MOST_RANKED + 2] = {
    let (mut table, mut at) = ([[0; 1 << LOW_BITS]; MOST_RANKED + 2], 0);
    while at < table.len() << LOW_BITS {
        let (part, bits) = (at >> LOW_BITS, at % (1 << LOW_BITS));
        let (mut rest, mut members) = if part == 0 { (bits, 0) } else { (bits << LOW_BITS, part - 1) };
        while rest != 0 && members < MOST_RANKED {
            members += 1;
            table[part][bits] += BINOMIALS[rest.trailing_zeros() as usize][members] as u16;
            rest &= rest - 1;
        }
        at += 1;
    }
    table
};

#[inline(always)]
pub(super) fn rank(subset: u32) -> usize {
    let [low, high] = [subset, subset >> LOW_BITS].map(|bits| bits as usize % (1 << LOW_BITS));
    usize::from(RANK_PARTS[0][low] + RANK_PARTS[1 + low.count_ones() as usize][high])
}

pub(super) fn unrank(mut rank: u32, mut members: usize) -> u32 {
    let mut subset = 0;
    for member in (0..MOST_ROWS).rev() {
        if members > 0 && BINOMIALS[member][members] <= rank {
            rank -= BINOMIALS[member][members];
            members -= 1;
            subset |= 1 << member;
        }
    }
    subset
}
