//! SHA-512 of FIPS 180-4, with quicker ways for one long message and for four of the same length.

#[cfg(target_arch = "x86_64")]
mod avx2;

use super::Hash;

type State = [u64; 8];
type Chunk = [u8; 128];

#[rustfmt::skip]
const START: State = [
    0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
    0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179,
];

pub(super) struct Hasher {
    state: State,
    length: u64,
    /// Starts with the bytes that do not fill a chunk yet.
    waiting: Chunk,
}

impl Hasher {
    pub fn new() -> Self {
        Self { state: START, length: 0, waiting: [0; 128] }
    }

    pub fn update(&mut self, bytes: &[u8]) {
        let waiting = (self.length % 128) as usize;
        let (head, rest) = bytes.split_at(bytes.len().min((128 - waiting) % 128));
        self.waiting[waiting..][..head.len()].copy_from_slice(head);
        if waiting + head.len() == 128 {
            compress(&mut self.state, &[self.waiting]);
        }
        let (chunks, tail) = rest.as_chunks();
        compress(&mut self.state, chunks);
        self.waiting[..tail.len()].copy_from_slice(tail);
        self.length += bytes.len() as u64;
    }

    pub fn finish(mut self) -> Hash {
        let bits = u128::from(self.length) * 8;
        self.update(&[0x80]);
        self.update(&[0; 128][..(240 - self.length as usize % 128) % 128]);
        self.update(&bits.to_be_bytes());
        bytemuck::cast(self.state.map(u64::to_be_bytes))
    }
}

fn compress(state: &mut State, chunks: &[Chunk]) {
    #[cfg(target_arch = "x86_64")]
    let chunks = &chunks[avx2::compress_in_fours(state, chunks)..];
    chunks.iter().for_each(|chunk| sha2::compress512(state, std::slice::from_ref(chunk.into())));
}

pub(super) fn hash(bytes: &[u8]) -> Hash {
    let mut hasher = Hasher::new();
    hasher.update(bytes);
    hasher.finish()
}

/// The hashes of the four quarters of `bytes`.
pub(super) fn hash_quarters(bytes: &[u8]) -> [Hash; 4] {
    let messages: [_; 4] = std::array::from_fn(|at| &bytes[at * bytes.len() / 4..][..bytes.len() / 4]);
    #[cfg(target_arch = "x86_64")]
    let (states, chunks) = avx2::compress_side_by_side(messages.map(|message| message.as_chunks().0));
    #[cfg(not(target_arch = "x86_64"))]
    let (states, chunks) = ([START; 4], 0);
    std::array::from_fn(|at| {
        let mut hasher = Hasher { state: states[at], length: 128 * chunks as u64, ..Hasher::new() };
        hasher.update(&messages[at][128 * chunks..]);
        hasher.finish()
    })
}

#[cfg(test)]
mod tests {
    use sha2::{Digest, Sha512};

    use super::*;

    #[test]
    fn every_length_and_cut_gives_the_hash_of_sha2() {
        let bytes: Vec<_> = (0..4800u32).map(|at| (at.wrapping_mul(2654435761) >> 13) as u8).collect();
        for length in 0..1200 {
            let expected: Vec<Hash> = (0..4).map(|at| Sha512::digest(&bytes[at * length..][..length]).into()).collect();
            assert_eq!(hash_quarters(&bytes[..4 * length]), *expected, "{length}");
            for step in [1, 100, 128, 700, 1200] {
                let mut hasher = Hasher::new();
                bytes[..length].chunks(step).for_each(|part| hasher.update(part));
                assert_eq!(hasher.finish(), expected[0], "{length} in steps of {step}");
            }
        }
    }
}
