//! The keys of each quarter for each subset of the columns, worked out when they are first needed.

use std::sync::OnceLock;

use super::filter::{STEP, append_clear, pad};
use crate::{
    Result,
    nqueens::{
        board::ones,
        halves::Halves,
        subsets::{BINOMIALS, rank, unrank},
    },
    runtime::{memory, simd::Simd},
};

/// The ways to split ten columns between two quarters.
const MOST_SPLITS: usize = 252;

struct Keys {
    padded: Box<[u64]>,
    count: usize,
}

pub(super) struct Quarters {
    pub halves: Halves,
    tables: [Vec<OnceLock<Keys>>; 4],
    /// For each half, the ways to pick its first quarter's columns among its own.
    picks: [Vec<u32>; 2],
}

impl Quarters {
    pub fn new(halves: Halves) -> Result<Self> {
        let shape = &halves.shape;
        memory::expect((0..4).map(|quarter| shape.subsets(quarter) * size_of::<OnceLock<Keys>>()).sum())?;
        let tables = std::array::from_fn(|quarter| (0..shape.subsets(quarter)).map(|_| OnceLock::new()).collect());
        let picks = [0, 1].map(|half| {
            let members = shape.quarter_rows[2 * half] as usize;
            (0..BINOMIALS[shape.half_rows(half)][members]).map(|pick| unrank(pick, members)).collect()
        });
        Ok(Self { halves, tables, picks })
    }

    /// Adds to `allocated` the bytes that it takes for new keys.
    #[inline(always)]
    fn keys(&self, quarter: usize, columns: u32, allocated: &mut usize) -> &Keys {
        self.tables[quarter][rank(columns)].get_or_init(|| {
            let mut keys = Vec::with_capacity(120);
            let line = self.halves.shape.quarter_rows[..quarter].iter().sum::<u32>() as usize;
            self.extend(line, columns, [0; 3], &mut keys);
            let count = keys.len();
            pad(&mut keys, STEP);
            *allocated += size_of_val(&keys[..]);
            Keys { padded: keys[..].into(), count }
        })
    }

    /// Adds every way to put queens in `columns`, from `line` on.
    fn extend(&self, line: usize, columns: u32, [key, rising, falling]: [u64; 3], keys: &mut Vec<u64>) {
        if columns == 0 {
            return keys.push(key);
        }
        let squares = &self.halves.squares;
        for at in ones(columns & squares.allowed[line]) {
            let (row, column) = (squares.row_at[line], squares.column_at[at]);
            let (up, down) = (1 << (column + row), 1 << (column + 32 - row));
            if rising & up == 0 && falling & down == 0 {
                self.extend(
                    line + 1,
                    columns ^ 1 << at,
                    [key | squares.keys[line][at], rising | up, falling | down],
                    keys,
                );
            }
        }
    }

    /// Replaces `out` by the keys of a half that has these `columns`, and leaves room to pad them to `multiple`.
    #[inline(always)]
    pub fn join(&self, simd: Simd, half: usize, columns: u32, multiple: usize, out: &mut Vec<u64>) -> Result<()> {
        // The columns that the low five and the high five bits of a pick stand for.
        let mut picked = [[0; 32]; 2];
        for (at, column) in ones(columns).enumerate() {
            let (without, with) = picked[at / 5].split_at_mut(1 << (at % 5));
            with.iter_mut().zip(without).for_each(|(with, without)| *with = *without | 1 << column);
        }
        // Looking all lists up first lets their cache misses overlap.
        let mut splits = [(&[][..], &[][..]); MOST_SPLITS];
        let mut count = 0;
        let mut most_keys = 0;
        let mut allocated = 0;
        for &pick in &self.picks[half] {
            let outer = picked[0][pick as usize % 32] | picked[1][pick as usize / 32 % 32];
            let first = self.keys(2 * half, outer, &mut allocated);
            let second = self.keys(2 * half + 1, columns ^ outer, &mut allocated);
            let (short, long) =
                std::hint::select_unpredictable(first.count < second.count, (first, second), (second, first));
            splits[count] = (&short.padded[..short.count], &long.padded[..]);
            count += usize::from(short.count > 0);
            most_keys += short.count * long.padded.len();
        }
        if allocated > 0 {
            memory::count_small(allocated)?;
        }
        out.clear();
        memory::reserve(out, most_keys + multiple)?;
        for &(short, long) in &splits[..count] {
            append_clear(simd, short, long, true, out);
        }
        Ok(())
    }
}
