//! The checksums of a file and of its blocks.

use std::{collections::HashMap, ops::Range, sync::Mutex};

use bytemuck::{Pod, Zeroable};
use sha2::{Digest, Sha512};

use super::content::Content;
use crate::{
    Result,
    runtime::{Workers, lock, memory},
};

/// Bytes that are read at a time, unless a block has more.
pub(super) const STRETCH: usize = 1 << 18;

/// A SHA-512.
pub type Hash = [u8; 64];

/// Takes the bytes that were just worked through. An error cancels the rest.
pub(super) type Advance<'a> = &'a (dyn Fn(u64) -> Result<()> + Sync);

/// A block's checksums. Those of a short last block cover padding of 1, 2, .., 255, 0, 1, ..
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Block {
    /// From 0, rotated left by one bit before each byte is added by exclusive or.
    pub weak: u32,
    /// The strong checksum.
    pub hash: Hash,
}

pub(super) fn weak(bytes: &[u8]) -> u32 {
    // Bytes 32 places apart are rotated alike.
    let ((head, rounds), mut folded) = (bytes.as_rchunks::<32>(), [0; 32]);
    folded[32 - head.len()..].copy_from_slice(head);
    rounds.iter().for_each(|round| folded.iter_mut().zip(round).for_each(|(folded, byte)| *folded ^= byte));
    folded.into_iter().fold(0, |sum: u32, byte| sum.rotate_left(1) ^ u32::from(byte))
}

pub(super) fn padding(count: usize) -> Vec<u8> {
    (1..=count).map(|at| at as u8).collect()
}

pub(super) fn hash(bytes: &[u8]) -> Hash {
    Sha512::digest(bytes).into()
}

pub(super) fn whole_hash(content: Content, advance: Advance) -> Result<Hash> {
    let (mut context, mut room) = (Sha512::new(), Vec::new());
    for offset in (0..content.len()).step_by(STRETCH) {
        let bytes = content.bytes(offset, (content.len() - offset).min(STRETCH as u64) as usize, &mut room)?;
        context.update(bytes);
        advance(bytes.len() as u64)?;
    }
    Ok(context.finalize().into())
}

impl Block {
    pub(super) fn of(bytes: &[u8], block_size: usize) -> Self {
        match block_size - bytes.len() {
            0 => Self { weak: weak(bytes), hash: hash(bytes) },
            missing => Self::of(&[bytes, &padding(missing)].concat(), block_size),
        }
    }
}

/// The description of one file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Signature {
    /// Its path within the folder, with `/` between the parts. It is empty for a lone file or a buffer.
    pub path: String,
    /// Its bytes.
    pub length: u64,
    /// The bytes in a block.
    pub block_size: usize,
    /// Whether its owner may run it.
    pub executable: bool,
    /// The checksum of its bytes, without padding.
    pub hash: Hash,
    /// Its blocks.
    pub blocks: Vec<Block>,
}

impl Signature {
    /// One thread takes the whole hash, which is serial, while the others take the blocks'.
    pub(super) fn of(content: Content, block_size: usize, workers: Workers, advance: Advance) -> Result<Self> {
        let (length, per_task) = (content.len(), (STRETCH / block_size).max(1));
        let mut blocks = memory::zeroed::<Block>(length.div_ceil(block_size as u64) as usize)?;
        let (whole, rooms) = (Mutex::new(Ok([0; 64])), Mutex::new(Vec::new()));
        let failure = std::sync::OnceLock::new();
        let sign = |first: usize, blocks: &mut [Block]| {
            let (offset, mut room) = (first as u64 * block_size as u64, lock(&rooms).pop().unwrap_or_default());
            let bytes =
                content.bytes(offset, (length - offset).min((blocks.len() * block_size) as u64) as usize, &mut room)?;
            blocks
                .iter_mut()
                .zip(bytes.chunks(block_size))
                .for_each(|(block, bytes)| *block = Block::of(bytes, block_size));
            lock(&rooms).push(room);
            advance(0)
        };
        let workers = workers.at_most(length.div_ceil(STRETCH as u64) as usize);
        workers.for_each_item([None].into_iter().chain(blocks.chunks_mut(per_task).map(Some)), |task, blocks| {
            match blocks {
                None => *lock(&whole) = whole_hash(content, advance),
                Some(blocks) if failure.get().is_none() => {
                    sign((task - 1) * per_task, blocks).unwrap_or_else(|error| _ = failure.set(error))
                }
                Some(_) => {}
            }
        });
        let hash = failure.into_inner().map_or_else(|| lock(&whole).clone(), Err)?;
        Ok(Self { path: String::new(), length, block_size, executable: false, hash, blocks })
    }

    /// Where some blocks lie.
    pub(super) fn span(&self, blocks: Range<usize>) -> (u64, usize) {
        let [start, end] =
            [blocks.start, blocks.end].map(|block| self.length.min(block as u64 * self.block_size as u64));
        (start, (end - start) as usize)
    }

    /// Whether `bytes` are this block.
    pub(super) fn is_block(&self, block: usize, bytes: &[u8]) -> bool {
        Block::of(bytes, self.block_size) == self.blocks[block]
    }

    /// For each block of `other`, the lowest block of this file that has the same checksums.
    pub fn diff(&self, other: &Self) -> Result<Vec<Option<u64>>> {
        let (own, theirs) = (self.block_size, other.block_size);
        crate::error::ensure!(
            own == theirs,
            InvalidArgument,
            "the block sizes are {own} and {theirs}, but must be the same"
        );
        let lowest: HashMap<_, _> =
            self.blocks.iter().enumerate().rev().map(|(number, block)| (block, number as u64)).collect();
        Ok(other.blocks.iter().map(|block| lowest.get(block).copied()).collect())
    }
}
