//! The weak rolling checksum and the strong one, bit for bit those of Unknow0/sync.
//!
//! The weak one rotates and takes an exclusive or, where rsync's adds. `search.rs` rolls it. The strong one is SHA-512.

use bytemuck::{Pod, Zeroable};
use sha2::{Digest, Sha512};

/// After this many bytes, the weak checksum has been rotated once around.
const WEAK_PERIOD: usize = u32::BITS as usize;
/// Whole periods of the padding, and enough of them to hash a long one in few calls.
const PADDING_PIECE_BYTES: usize = 16 << 10;

/// A SHA-512.
pub type Hash = [u8; 64];

/// A block's checksums. Those of a short last block cover padding of 1, 2, .., 255, 0, 1, ..
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Block {
    /// From 0, rotated left by one bit before each byte is added by exclusive or.
    pub weak: u32,
    /// The strong checksum.
    pub hash: Hash,
}

impl Block {
    /// The checksums of `bytes`, padded to `block_size`.
    pub(super) fn of(bytes: &[u8], block_size: usize) -> Self {
        let padding_len = block_size - bytes.len();
        let mut hasher = Sha512::new();
        hasher.update(bytes);
        for piece in padding(padding_len) {
            hasher.update(piece);
        }
        Self { weak: add_padding(weak_checksum(bytes), padding_len), hash: hasher.finalize().into() }
    }
}

pub(super) fn weak_checksum(bytes: &[u8]) -> u32 {
    // Bytes a period apart are rotated alike, so they can be combined first, a vector at a time.
    let (head, periods) = bytes.as_rchunks::<WEAK_PERIOD>();
    let mut folded = [0; WEAK_PERIOD];
    folded[WEAK_PERIOD - head.len()..].copy_from_slice(head);
    for period in periods {
        for (folded, byte) in folded.iter_mut().zip(period) {
            *folded ^= byte;
        }
    }
    folded.into_iter().fold(0, |weak: u32, byte| weak.rotate_left(1) ^ u32::from(byte))
}

/// How far the weak checksum is rotated in the course of `len` bytes.
pub(super) fn rotation_over(len: usize) -> u32 {
    (len % WEAK_PERIOD) as u32
}

/// Extends a weak checksum over `len` bytes of padding.
pub(super) fn add_padding(weak: u32, len: usize) -> u32 {
    padding(len).fold(weak, |weak, piece| weak.rotate_left(rotation_over(piece.len())) ^ weak_checksum(piece))
}

/// The first `len` bytes of padding, in pieces.
fn padding(len: usize) -> impl Iterator<Item = &'static [u8]> {
    static PIECE: [u8; PADDING_PIECE_BYTES] = {
        let mut bytes = [0; PADDING_PIECE_BYTES];
        let mut index = 0;
        while index < bytes.len() {
            bytes[index] = (index + 1) as u8;
            index += 1;
        }
        bytes
    };
    (0..len).step_by(PIECE.len()).map(move |start| &PIECE[..PIECE.len().min(len - start)])
}
