//! Finds blocks at any offset, in linear time.
//!
//! A window slides over the content with its weak checksum. A bit filter rules out most offsets, and the rest are
//! confirmed by the strong checksum. But the weak one collides at every offset of zeros or of a short period. So a
//! Rabin-Karp hash remembers the windows that have been tried, and a budget bounds the strong checksums that are
//! wasted.

use std::ops::Range;

use super::{
    checksum::{Block, Hash, add_padding, rotation_over, weak_checksum},
    content::{Content, READ_BYTES, Span},
    progress::Progress,
    signature::Signature,
};
use crate::{
    Result,
    runtime::{Workers, memory},
};

/// The offsets are cut into tasks by their number alone, so that the budget falls the same way on any number of
/// threads.
const MAX_TASKS: u64 = 32;
const MIN_OFFSETS_PER_TASK: u64 = 16 << 20;
/// Reads overlap by a window, so each covers at least this many windows.
const MIN_WINDOWS_PER_READ: usize = 4;

/// A task may hash this many bytes in vain, and so many more for each offset that it has passed.
const INITIAL_BUDGET_BYTES: u64 = 16 << 20;
const BUDGET_BYTES_PER_OFFSET: u64 = 2;
/// Over the budget, a weak checksum is tried only until it has failed this often, and at multiples of the block size.
const MAX_FAILURES: u8 = 4;
/// The table of the windows that have been tried has 2 to this power slots.
const TRIED_SLOT_BITS: u32 = 16;

/// The lowest offset in `content` of each block that `is_wanted`.
pub(super) fn search(
    signature: &Signature,
    content: Content,
    is_wanted: impl Fn(usize) -> bool,
    workers: Workers,
    progress: &dyn Progress,
) -> Result<Vec<Option<u64>>> {
    let mut lowest_offsets = memory::filled(signature.blocks.len(), None)?;
    let full_blocks = (signature.length / signature.block_size as u64) as usize;

    // A short last block needs a window of its own length, and so a pass of its own.
    for blocks in [0..full_blocks, full_blocks..signature.blocks.len()] {
        let window = signature.block_span(blocks.start).len;
        let offset_count = (content.len() + 1).saturating_sub(window as u64);
        if offset_count == 0 || !blocks.clone().any(&is_wanted) {
            continue;
        }
        let table = BlockTable::new(signature, window, blocks.filter(|&block| is_wanted(block)))?;

        let per_task = offset_count.div_ceil(MAX_TASKS).max(MIN_OFFSETS_PER_TASK);
        let scan_part = |task: usize| {
            let first = task as u64 * per_task;
            table.scan(content, first..offset_count.min(first + per_task), progress)
        };
        // The results come in the order of their offsets.
        for matches in workers.map(offset_count.div_ceil(per_task) as usize, scan_part) {
            for Match { block, offset } in matches? {
                lowest_offsets[block].get_or_insert(offset);
            }
        }
    }
    Ok(lowest_offsets)
}

struct Match {
    block: usize,
    offset: u64,
}

/// A block that is looked for.
struct Target {
    /// The weak checksum of its own bytes, without padding.
    weak: u32,
    block: usize,
}

/// The wanted blocks of one length.
struct BlockTable<'a> {
    signature: &'a Signature,
    /// That length.
    window: usize,
    /// Sorted by the weak checksum, and then by the strong one. There is at least one.
    targets: Vec<Target>,
    filter: BitFilter,
}

impl<'a> BlockTable<'a> {
    fn new(signature: &'a Signature, window: usize, blocks: impl Iterator<Item = usize>) -> Result<Self> {
        let padding_len = signature.block_size - window;
        let weak_of_padding = add_padding(0, padding_len);
        let without_padding = |weak: u32| (weak ^ weak_of_padding).rotate_right(rotation_over(padding_len));
        let target = |block: usize| Target { weak: without_padding(signature.blocks[block].weak), block };

        let mut targets = memory::collect(blocks.map(target))?;
        targets.sort_unstable_by_key(|target| sort_key(signature, target));
        let filter = BitFilter::new(&targets)?;
        Ok(Self { signature, window, targets, filter })
    }

    /// The targets that have both checksums.
    fn targets_with(&self, weak: u32, hash: &Hash) -> Range<usize> {
        let start = self.targets.partition_point(|target| sort_key(self.signature, target) < (weak, hash));
        let end = self.targets.partition_point(|target| sort_key(self.signature, target) <= (weak, hash));
        start..end
    }

    /// Finds the lowest of `offsets` at which each block lies.
    fn scan(&self, content: Content, offsets: Range<u64>, progress: &dyn Progress) -> Result<Vec<Match>> {
        let window = self.window;
        let window_rotation = rotation_over(window);
        let offsets_per_read = READ_BYTES.max(MIN_WINDOWS_PER_READ * window);
        let mut verifier = Verifier::new(self, offsets.start)?;
        let mut buffer = Vec::new();

        for first_offset in offsets.clone().step_by(offsets_per_read) {
            let offset_count = (offsets.end - first_offset).min(offsets_per_read as u64) as usize;
            let bytes = content.read(Span { offset: first_offset, len: offset_count + window - 1 }, &mut buffer)?;
            let mut rabin_karp = RabinKarp::new(bytes, window);

            // The first window lacks its last byte so far, and no byte leaves when that enters.
            let mut weak = weak_checksum(&bytes[..window - 1]);
            let mut leaving = 0;
            for (position, (&entering, &oldest)) in bytes[window - 1..].iter().zip(bytes).enumerate() {
                weak = weak.rotate_left(1) ^ (leaving ^ u32::from(entering));
                leaving = u32::from(oldest).rotate_left(window_rotation);
                if self.filter.may_contain(weak) {
                    verifier.check(weak, &mut rabin_karp, position, first_offset + position as u64);
                }
            }

            // The pass for a short last block goes over the same bytes again, so it does not count.
            let is_main_pass = window == self.signature.block_size;
            progress.advance(if is_main_pass { offset_count as u64 } else { 0 })?;
        }

        let mut matches = verifier.matches;
        matches.shrink_to_fit();
        Ok(matches)
    }
}

fn sort_key<'a>(signature: &'a Signature, target: &Target) -> (u32, &'a Hash) {
    (target.weak, &signature.blocks[target.block].hash)
}

/// A Bloom filter of weak checksums. Each sets two bits in one word, so that an offset costs one load.
struct BitFilter {
    words: Vec<u64>,
    /// Cuts a hash down to the number of a word.
    shift: u32,
}

impl BitFilter {
    const MIN_WORDS: usize = 1 << 10;
    const MAX_WORDS: usize = 1 << 26;
    /// For Fibonacci hashing.
    const MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;

    fn new(targets: &[Target]) -> Result<Self> {
        let word_count = targets.len().next_power_of_two().clamp(Self::MIN_WORDS, Self::MAX_WORDS);
        let mut filter = Self { words: memory::zeroed(word_count)?, shift: u64::BITS - word_count.ilog2() };
        for target in targets {
            let (word, bits) = filter.place_of(target.weak);
            filter.words[word] |= bits;
        }
        Ok(filter)
    }

    /// The number of a word, from the top of the hash, and two of its bits, from below that.
    #[inline(always)]
    fn place_of(&self, weak: u32) -> (usize, u64) {
        let hash = u64::from(weak).wrapping_mul(Self::MULTIPLIER);
        let bit_from = |position: u32| 1 << ((hash >> position) % u64::from(u64::BITS));
        ((hash >> self.shift) as usize, bit_from(32) | bit_from(26))
    }

    #[inline(always)]
    fn may_contain(&self, weak: u32) -> bool {
        let (word, bits) = self.place_of(weak);
        self.words[word] & bits == bits
    }
}

/// Confirms one task's weak matches by the strong checksum, within its budget.
struct Verifier<'a> {
    table: &'a BlockTable<'a>,
    first_offset: u64,
    /// The Rabin-Karp hashes of windows that have been tried, direct-mapped. 0 is an empty slot.
    tried: Vec<u64>,
    /// At the first target with each weak checksum, how often that has led to nothing new.
    failures: Vec<u8>,
    /// At the first of the targets that are equal, whether they have been found.
    is_found: Vec<bool>,
    matches: Vec<Match>,
    wasted_bytes: u64,
    /// The latest result of `first_target_with`, since repetitive data asks for the same again and again.
    latest_target: usize,
}

impl<'a> Verifier<'a> {
    fn new(table: &'a BlockTable, first_offset: u64) -> Result<Self> {
        Ok(Self {
            table,
            first_offset,
            tried: memory::zeroed(1 << TRIED_SLOT_BITS)?,
            failures: memory::zeroed(table.targets.len())?,
            is_found: memory::filled(table.targets.len(), false)?,
            // Each block is found at most once, so this never grows.
            matches: memory::with_capacity(table.targets.len())?,
            wasted_bytes: 0,
            latest_target: 0,
        })
    }

    /// Tries the window at `position` in the bytes of `rabin_karp`, which is at `offset` in the content.
    #[inline(always)]
    fn check(&mut self, weak: u32, rabin_karp: &mut RabinKarp, position: usize, offset: u64) {
        let Some(first_target) = self.first_target_with(weak) else { return };
        // Most weak checksums never fail, and so need no Rabin-Karp hash, which costs as much as the strong one.
        if self.failures[first_target] > 0 {
            // The lowest bit tells it from an empty slot.
            let fingerprint = rabin_karp.hash_at(position) | 1;
            let slot = (fingerprint >> (u64::BITS - TRIED_SLOT_BITS)) as usize;
            if self.tried[slot] == fingerprint || !self.may_try(first_target, offset) {
                return;
            }
            self.tried[slot] = fingerprint;
        }

        let block_size = self.table.signature.block_size;
        let hash = Block::of(rabin_karp.window_at(position), block_size).hash;
        let equal = self.table.targets_with(weak, &hash);
        if equal.is_empty() || self.is_found[equal.start] {
            self.wasted_bytes += block_size as u64;
            self.failures[first_target] = self.failures[first_target].saturating_add(1);
        } else {
            self.is_found[equal.start] = true;
            self.matches.extend(self.table.targets[equal].iter().map(|target| Match { block: target.block, offset }));
        }
    }

    #[inline(always)]
    fn first_target_with(&mut self, weak: u32) -> Option<usize> {
        let targets = &self.table.targets;
        if targets[self.latest_target].weak != weak {
            let first = targets.partition_point(|target| target.weak < weak);
            if targets.get(first)?.weak != weak {
                return None;
            }
            self.latest_target = first;
        }
        Some(self.latest_target)
    }

    #[inline(always)]
    fn may_try(&self, first_target: usize, offset: u64) -> bool {
        let budget = INITIAL_BUDGET_BYTES + BUDGET_BYTES_PER_OFFSET * (offset - self.first_offset);
        self.wasted_bytes <= budget
            || self.failures[first_target] < MAX_FAILURES
            || offset.is_multiple_of(self.table.signature.block_size as u64)
    }
}

/// A polynomial hash of the windows of some bytes. It is rolled forward only when it is asked for.
struct RabinKarp<'a> {
    bytes: &'a [u8],
    window: usize,
    /// The factor that a byte has reached when it leaves the window.
    leaving_factor: u64,
    /// The window that `hash` is of, once there is one.
    position: Option<usize>,
    hash: u64,
}

impl<'a> RabinKarp<'a> {
    const BASE: u64 = 0x9E37_79B9_7F4A_7C15;

    fn new(bytes: &'a [u8], window: usize) -> Self {
        Self { bytes, window, leaving_factor: Self::BASE.wrapping_pow(window as u32), position: None, hash: 0 }
    }

    #[inline(always)]
    fn window_at(&self, position: usize) -> &'a [u8] {
        &self.bytes[position..][..self.window]
    }

    /// The positions must ascend.
    #[inline(always)]
    fn hash_at(&mut self, position: usize) -> u64 {
        // From 1, so that zeros count too.
        let digit = |byte: u8| u64::from(byte) + 1;
        let append = |hash: u64, byte: u8| hash.wrapping_add(digit(byte)).wrapping_mul(Self::BASE);
        match self.position {
            Some(previous) if position - previous < self.window => {
                for oldest in previous..position {
                    let rest = self.hash.wrapping_sub(digit(self.bytes[oldest]).wrapping_mul(self.leaving_factor));
                    self.hash = append(rest, self.bytes[oldest + self.window]);
                }
            }
            _ => self.hash = self.window_at(position).iter().copied().fold(0, append),
        }
        self.position = Some(position);
        self.hash
    }
}
