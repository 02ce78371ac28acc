//! Finds blocks at any offset, in linear time.
//!
//! The weak checksum collides at every offset of zeros or of a short period. A second rolling hash remembers the
//! windows that have been tried already, and a budget bounds the strong hashes that can still be wasted.

use super::{
    content::Content,
    signature::{Advance, Block, STRETCH, Signature, pad_weak, weak},
};
use crate::{
    Result,
    runtime::{Workers, memory},
};

const MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;
const REMEMBERED_BITS: u32 = 16;
/// Over the budget, a weak checksum is tried only until it has failed this often, and at whole blocks.
const FAILURES_ALLOWED: u8 = 4;

/// Blocks of one length, by the weak checksum of their own bytes.
struct Wanted<'a> {
    signature: &'a Signature,
    window: usize,
    sorted: Vec<(u32, usize)>,
    /// Has a bit for each weak checksum, and for few others.
    filter: Vec<u64>,
    filter_shift: u32,
}

/// The second hash, which is only brought up to date where the weak one hits.
#[derive(Default)]
struct Fingerprint {
    at: Option<usize>,
    value: u64,
}

impl Fingerprint {
    fn of(&mut self, bytes: &[u8], at: usize, window: usize, leaving: u64) -> u64 {
        let roll = |value: u64, byte: u8| value.wrapping_add(u64::from(byte) + 1).wrapping_mul(MULTIPLIER);
        self.value = match self.at.replace(at).filter(|&last| at - last < window) {
            Some(last) => (last..at).fold(self.value, |value, at| {
                roll(value.wrapping_sub((u64::from(bytes[at]) + 1).wrapping_mul(leaving)), bytes[at + window])
            }),
            None => bytes[at..][..window].iter().copied().fold(0, roll),
        };
        self.value
    }
}

impl<'a> Wanted<'a> {
    fn new(signature: &'a Signature, window: usize, blocks: impl Iterator<Item = usize>) -> Result<Self> {
        let padded = signature.block_size - window;
        let of_padding = pad_weak(0, padded);
        let unpadded = |block: usize| (signature.blocks[block].weak ^ of_padding).rotate_right(padded as u32 % 32);
        let mut sorted = memory::collect(blocks.map(|block| (unpadded(block), block)))?;
        sorted.sort_unstable_by_key(|&(weak, block)| (weak, &signature.blocks[block].hash));
        let bits = (sorted.len() as u64 * 128).next_power_of_two().clamp(1 << 12, 1 << 32).ilog2();
        let mut wanted =
            Self { signature, window, sorted, filter: memory::zeroed(1 << (bits - 6))?, filter_shift: 32 - bits };
        for at in 0..wanted.sorted.len() {
            let slot = wanted.slot(wanted.sorted[at].0);
            wanted.filter[slot / 64] |= 1 << (slot % 64);
        }
        Ok(wanted)
    }

    #[inline(always)]
    fn slot(&self, weak: u32) -> usize {
        (weak.wrapping_mul(0x9E37_79B1) >> self.filter_shift) as usize
    }

    /// Gives blocks, and the lowest of the offsets from `first` up to `end` at which each lies.
    fn scan(&self, content: Content, first: u64, end: u64, advance: Advance) -> Result<Vec<(usize, u64)>> {
        let Self { signature, window, ref sorted, .. } = *self;
        let (leaving, step) = (MULTIPLIER.wrapping_pow(window as u32), STRETCH.max(4 * window));
        let mut tried = memory::zeroed::<u64>(1 << REMEMBERED_BITS)?;
        let mut failures = memory::zeroed::<u8>(sorted.len())?;
        let mut is_found = memory::filled(sorted.len(), false)?;
        // Each block is found at most once, so this never grows.
        let mut found = memory::with_capacity(sorted.len())?;
        let mut room = Vec::new();
        let mut wasted = 0;
        let mut last = (!sorted[0].0, None);
        for start in (first..end).step_by(step) {
            let count = (end - start).min(step as u64) as usize;
            let (bytes, mut fingerprint) =
                (content.bytes(start, count + window - 1, &mut room)?, Fingerprint::default());
            let mut confirm = |at: usize, sum: u32| {
                if last.0 != sum || last.1.is_none() {
                    last = (
                        sum,
                        Some(sorted.partition_point(|entry| entry.0 < sum))
                            .filter(|&key| sorted.get(key).is_some_and(|entry| entry.0 == sum)),
                    );
                }
                let (Some(key), offset) = (last.1, start + at as u64) else { return };
                let print = fingerprint.of(bytes, at, window, leaving) | 1;
                let slot = &mut tried[(print >> (64 - REMEMBERED_BITS)) as usize];
                let may_try = || {
                    wasted <= 2 * (offset - first) + (16 << 20)
                        || failures[key] < FAILURES_ALLOWED
                        || offset.is_multiple_of(signature.block_size as u64)
                };
                if *slot == print || !may_try() {
                    return;
                }
                *slot = print;
                let hash = Block::of(&bytes[at..][..window], signature.block_size).hash;
                let rank = |entry: &(u32, usize)| (entry.0, &signature.blocks[entry.1].hash).cmp(&(sum, &hash));
                let same = sorted.partition_point(|entry| rank(entry).is_lt())
                    ..sorted.partition_point(|entry| rank(entry).is_le());
                if same.is_empty() || std::mem::replace(&mut is_found[same.start], true) {
                    (wasted, failures[key]) = (wasted + signature.block_size as u64, failures[key].saturating_add(1));
                } else {
                    found.extend(sorted[same].iter().map(|entry| (entry.1, offset)));
                }
            };
            let (mut sum, turn) = (weak(&bytes[..window - 1]), window as u32 % 32);
            let mut gone = 0;
            for (at, (&entering, &oldest)) in bytes[window - 1..].iter().zip(bytes).enumerate() {
                sum = sum.rotate_left(1) ^ (gone ^ u32::from(entering));
                gone = u32::from(oldest).rotate_left(turn);
                let slot = self.slot(sum);
                if self.filter[slot / 64] >> (slot % 64) & 1 == 1 {
                    confirm(at, sum);
                }
            }
            advance(if window == signature.block_size { count as u64 } else { 0 })?;
        }
        found.shrink_to_fit();
        Ok(found)
    }
}

/// The lowest offset in `content` of each block that `is_wanted`.
pub(super) fn search(
    signature: &Signature,
    content: Content,
    is_wanted: impl Fn(usize) -> bool,
    workers: Workers,
    advance: Advance,
) -> Result<Vec<Option<u64>>> {
    let mut offsets = memory::filled(signature.blocks.len(), None)?;
    let whole = (signature.length / signature.block_size as u64) as usize;
    for blocks in [0..whole, whole..offsets.len()] {
        let window = signature.span(blocks.start..blocks.start + 1).1;
        let places = (content.len() + 1).saturating_sub(window as u64);
        if places == 0 || !blocks.clone().any(&is_wanted) {
            continue;
        }
        let wanted = Wanted::new(signature, window, blocks.filter(|&block| is_wanted(block)))?;
        // Cut by size alone, so that the budget falls the same way on any number of threads.
        let part = places.div_ceil(32).max(16 << 20);
        let scan =
            |task: usize| wanted.scan(content, task as u64 * part, places.min((task as u64 + 1) * part), advance);
        for found in workers.map(places.div_ceil(part) as usize, scan) {
            found?.into_iter().for_each(|(block, offset)| _ = offsets[block].get_or_insert(offset));
        }
    }
    Ok(offsets)
}
