//! Four chunks at a time, one in each lane. Compilers take scalar rotations here unless the vectors are spelt out.

use std::arch::x86_64::*;

use bytemuck::Zeroable;

use super::{Chunk, START, State};
use crate::runtime::simd::Simd;

#[rustfmt::skip]
const ROUND_CONSTANTS: [u64; 80] = [
    0x428a2f98d728ae22, 0x7137449123ef65cd, 0xb5c0fbcfec4d3b2f, 0xe9b5dba58189dbbc,
    0x3956c25bf348b538, 0x59f111f1b605d019, 0x923f82a4af194f9b, 0xab1c5ed5da6d8118,
    0xd807aa98a3030242, 0x12835b0145706fbe, 0x243185be4ee4b28c, 0x550c7dc3d5ffb4e2,
    0x72be5d74f27b896f, 0x80deb1fe3b1696b1, 0x9bdc06a725c71235, 0xc19bf174cf692694,
    0xe49b69c19ef14ad2, 0xefbe4786384f25e3, 0x0fc19dc68b8cd5b5, 0x240ca1cc77ac9c65,
    0x2de92c6f592b0275, 0x4a7484aa6ea6e483, 0x5cb0a9dcbd41fbd4, 0x76f988da831153b5,
    0x983e5152ee66dfab, 0xa831c66d2db43210, 0xb00327c898fb213f, 0xbf597fc7beef0ee4,
    0xc6e00bf33da88fc2, 0xd5a79147930aa725, 0x06ca6351e003826f, 0x142929670a0e6e70,
    0x27b70a8546d22ffc, 0x2e1b21385c26c926, 0x4d2c6dfc5ac42aed, 0x53380d139d95b3df,
    0x650a73548baf63de, 0x766a0abb3c77b2a8, 0x81c2c92e47edaee6, 0x92722c851482353b,
    0xa2bfe8a14cf10364, 0xa81a664bbc423001, 0xc24b8b70d0f89791, 0xc76c51a30654be30,
    0xd192e819d6ef5218, 0xd69906245565a910, 0xf40e35855771202a, 0x106aa07032bbd1b8,
    0x19a4c116b8d2d0c8, 0x1e376c085141ab53, 0x2748774cdf8eeb99, 0x34b0bcb5e19b48a8,
    0x391c0cb3c5c95a63, 0x4ed8aa4ae3418acb, 0x5b9cca4f7763e373, 0x682e6ff3d6b2b8a3,
    0x748f82ee5defb2fc, 0x78a5636f43172f60, 0x84c87814a1f0ab72, 0x8cc702081a6439ec,
    0x90befffa23631e28, 0xa4506cebde82bde9, 0xbef9a3f7b2c67915, 0xc67178f2e372532b,
    0xca273eceea26619c, 0xd186b8c721c0c207, 0xeada7dd6cde0eb1e, 0xf57d4f7fee6ed178,
    0x06f067aa72176fba, 0x0a637dc5a2c898a6, 0x113f9804bef90dae, 0x1b710b35131c471b,
    0x28db77f523047d84, 0x32caab7b40c72493, 0x3c9ebe0a15c9bebc, 0x431d67c49c100d4c,
    0x4cc5d4becb3e42b6, 0x597f299cfc657e2a, 0x5fcb6fab3ad6faec, 0x6c44198c4a475817,
];

macro_rules! rotated {
    ($value:expr, $bits:literal) => {
        _mm256_or_si256(_mm256_srli_epi64::<$bits>($value), _mm256_slli_epi64::<{ 64 - $bits }>($value))
    };
}

macro_rules! joined {
    ($join:ident: $first:expr $(, $rest:expr)+) => {{
        let all = $first;
        $(let all = $join(all, $rest);)+
        all
    }};
}

/// For each round, the word of each of four chunks.
type Schedule = [__m256i; 80];

#[inline]
#[target_feature(enable = "avx2")]
fn begin(words: &mut Schedule, chunks: [&Chunk; 4]) {
    let swap = bytemuck::cast(std::array::from_fn::<u8, 32, _>(|at| (at as u8 % 16) ^ 7));
    for (at, words) in words[..16].chunks_mut(2).enumerate() {
        let [a, b, c, d]: [__m128i; 4] = chunks.map(|chunk| bytemuck::pod_read_unaligned(&chunk[16 * at..][..16]));
        let (even, odd) = (_mm256_set_m128i(c, a), _mm256_set_m128i(d, b));
        words[0] = _mm256_shuffle_epi8(_mm256_unpacklo_epi64(even, odd), swap);
        words[1] = _mm256_shuffle_epi8(_mm256_unpackhi_epi64(even, odd), swap);
    }
}

/// Works out a round's words from the earlier ones, and returns them with its constant added.
#[inline]
#[target_feature(enable = "avx2")]
fn input(words: &mut Schedule, round: usize) -> __m256i {
    if round >= 16 {
        let (far, near) = (words[round - 15], words[round - 2]);
        let far = joined!(_mm256_xor_si256: rotated!(far, 1), rotated!(far, 8), _mm256_srli_epi64::<7>(far));
        let near = joined!(_mm256_xor_si256: rotated!(near, 19), rotated!(near, 61), _mm256_srli_epi64::<6>(near));
        words[round] = joined!(_mm256_add_epi64: words[round - 16], words[round - 7], far, near);
    }
    _mm256_add_epi64(words[round], _mm256_set1_epi64x(ROUND_CONSTANTS[round] as i64))
}

/// Each lane's rounds in turn, on the scalar units, while the vector units make the `next` inputs.
#[target_feature(enable = "avx2,bmi1,bmi2")]
fn rounds_lane_by_lane(state: &mut State, inputs: &[[u64; 4]; 80], words: &mut Schedule, next: &mut Schedule) {
    for lane in 0..4 {
        let mut working = *state;
        for (group, inputs) in (10 * lane..).zip(inputs.as_chunks::<8>().0) {
            next[2 * group] = input(words, 2 * group);
            next[2 * group + 1] = input(words, 2 * group + 1);
            // Eight rounds bring each variable back to its place, so that unrolled they need no moves.
            for input in inputs {
                let [a, b, c, d, e, f, g, h] = working;
                let of_e = e.rotate_right(14) ^ e.rotate_right(18) ^ e.rotate_right(41);
                let of_a = a.rotate_right(28) ^ a.rotate_right(34) ^ a.rotate_right(39);
                let first = h.wrapping_add(input[lane]).wrapping_add((e & f) ^ (!e & g)).wrapping_add(of_e);
                let second = (((a ^ b) & (b ^ c)) ^ b).wrapping_add(of_a);
                working = [first.wrapping_add(second), a, b, c, d.wrapping_add(first), e, f, g];
            }
        }
        state.iter_mut().zip(working).for_each(|(word, more)| *word = word.wrapping_add(more));
    }
}

#[target_feature(enable = "avx2")]
fn rounds_of_all_lanes(states: &mut [__m256i; 8], words: &mut Schedule) {
    let mut working = *states;
    for round in 0..80 {
        let [a, b, c, d, e, f, g, h] = working;
        let choice = _mm256_xor_si256(_mm256_and_si256(e, f), _mm256_andnot_si256(e, g));
        let majority = _mm256_xor_si256(_mm256_and_si256(_mm256_xor_si256(a, b), _mm256_xor_si256(b, c)), b);
        let of_e = joined!(_mm256_xor_si256: rotated!(e, 14), rotated!(e, 18), rotated!(e, 41));
        let of_a = joined!(_mm256_xor_si256: rotated!(a, 28), rotated!(a, 34), rotated!(a, 39));
        let first = joined!(_mm256_add_epi64: h, input(words, round), choice, of_e);
        working = [joined!(_mm256_add_epi64: first, majority, of_a), a, b, c, _mm256_add_epi64(d, first), e, f, g];
    }
    states.iter_mut().zip(working).for_each(|(word, more)| *word = _mm256_add_epi64(*word, more));
}

/// Takes in the first chunks of one message, and returns how many. Only their schedules can be made side by side.
pub(super) fn compress_in_fours(state: &mut State, chunks: &[Chunk]) -> usize {
    if chunks.len() < 4 || Simd::best() < Simd::Avx2 {
        return 0;
    }
    let (fours, mut room) = (chunks.as_chunks::<4>().0, [Zeroable::zeroed(); 3]);
    let [words, mut inputs, mut next]: [&mut Schedule; 3] = room.each_mut();
    // SAFETY: the processor has these features.
    unsafe {
        begin(words, fours[0].each_ref());
        (0..80).for_each(|round| inputs[round] = input(words, round));
        for at in 1..=fours.len() {
            if let Some(four) = fours.get(at) {
                begin(words, four.each_ref());
            }
            rounds_lane_by_lane(state, bytemuck::cast_ref(inputs), words, next);
            (inputs, next) = (next, inputs);
        }
    }
    chunks.len() / 4 * 4
}

/// The states of four messages of one length, and the number of chunks that they have taken in.
pub(super) fn compress_side_by_side(messages: [&[Chunk]; 4]) -> ([State; 4], usize) {
    let count = if Simd::best() < Simd::Avx2 { 0 } else { messages[0].len() };
    let (mut states, mut words) = (bytemuck::cast(START.map(|word| [word; 4])), Zeroable::zeroed());
    for at in 0..count {
        // SAFETY: the processor has AVX2.
        unsafe {
            begin(&mut words, messages.map(|chunks| &chunks[at]));
            rounds_of_all_lanes(&mut states, &mut words);
        }
    }
    let words: [[u64; 4]; 8] = bytemuck::cast(states);
    (std::array::from_fn(|lane| words.map(|word| word[lane])), count)
}
