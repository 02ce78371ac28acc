//! Picks the keys that clash with no bit of a mask.

use crate::{nqueens::halves::PADDING_BIT, runtime::simd::Simd};

/// Keys that are tested together. Lists are filled up to a multiple of it with [`PADDING`].
pub(super) const STEP: usize = 4;
pub(super) const PADDING: u64 = u64::MAX;

pub(super) fn pad(keys: &mut Vec<u64>, multiple: usize) {
    keys.resize(keys.len().next_multiple_of(multiple), PADDING);
}

/// For each mask, appends `key | mask` for those of the padded `keys` that share no bit with it; without `join`, `key`.
#[inline(always)]
pub(super) fn append_clear(simd: Simd, masks: &[u64], keys: &[u64], join: bool, out: &mut Vec<u64>) {
    let blocks = keys.as_chunks::<STEP>().0;
    out.reserve(masks.len() * keys.len());
    let (start, mut len) = (out.as_mut_ptr(), out.len());
    for &mask in masks {
        let (tested, added) = (mask | PADDING_BIT, if join { mask } else { 0 });
        for block in blocks {
            // SAFETY: there is room for every key of every block, and `simd` says what the processor has.
            len += unsafe { store_clear(simd, block, tested, added, start.add(len)) };
        }
    }
    // SAFETY: so many keys are written.
    unsafe { out.set_len(len) }
}

/// # Safety
/// `out` has room for the whole block, and the processor has `simd`.
#[inline(always)]
unsafe fn store_clear(simd: Simd, block: &[u64; STEP], tested: u64, added: u64, out: *mut u64) -> usize {
    #[cfg(target_arch = "x86_64")]
    if simd >= Simd::Avx2 {
        use std::arch::x86_64::*;

        /// For each set of lanes, the shuffle that brings them to the front.
        static GATHER: [[u32; 2 * STEP]; 1 << STEP] = {
            let (mut table, mut set) = ([[0; 2 * STEP]; 1 << STEP], 0usize);
            while set < table.len() {
                let (mut rest, mut place) = (set, 0);
                while rest != 0 {
                    (table[set][place], table[set][place + 1]) =
                        (2 * rest.trailing_zeros(), 2 * rest.trailing_zeros() + 1);
                    (rest, place) = (rest & (rest - 1), place + 2);
                }
                set += 1;
            }
            table
        };
        // SAFETY: the caller's promise.
        return unsafe {
            let keys = _mm256_loadu_si256(block.as_ptr().cast());
            let clear =
                _mm256_cmpeq_epi64(_mm256_and_si256(keys, _mm256_set1_epi64x(tested as i64)), _mm256_setzero_si256());
            let set = _mm256_movemask_pd(_mm256_castsi256_pd(clear)) as usize;
            let joined = _mm256_or_si256(keys, _mm256_set1_epi64x(added as i64));
            _mm256_storeu_si256(
                out.cast(),
                _mm256_permutevar8x32_epi32(joined, _mm256_loadu_si256(GATHER[set].as_ptr().cast())),
            );
            set.count_ones() as usize
        };
    }
    let _ = simd;
    block.iter().fold(0, |count, &key| {
        // SAFETY: the caller's promise.
        unsafe { out.add(count).write(key | added) };
        count + usize::from(key & tested == 0)
    })
}
