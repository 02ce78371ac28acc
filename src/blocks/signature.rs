//! The checksums of a file and of its blocks, taken in one pass.
//!
//! The file's hash is serial. So the file is cut into chunks, and goes through a pipeline in rounds: one thread hashes
//! the chunks of the previous round, while the others each read a chunk of this round and sign its blocks.

use std::ops::Range;

use sha2::{Digest, Sha512};

use super::{
    checksum::{Block, Hash, weak_checksum},
    content::{Content, READ_BYTES, Span},
    progress::Progress,
};
use crate::{
    Result,
    runtime::{Polled, Workers, memory},
};

/// Maximum size of a chunk, unless a block has more.
const CHUNK_BYTES: usize = 128 << 10;
/// Maximum size of a round, unless a chunk has more. Two rounds should stay in the cache.
const ROUND_BYTES: usize = 2 << 20;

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
    pub(super) fn of(content: Content, block_size: usize, workers: Workers, progress: &dyn Progress) -> Result<Self> {
        let length = content.len();
        let mut blocks = memory::zeroed::<Block>(length.div_ceil(block_size as u64) as usize)?;
        let blocks_per_chunk = (CHUNK_BYTES / block_size).max(1);
        let pipeline = Pipeline { content, block_size, blocks_per_chunk, progress };
        let hash = pipeline.run(&mut blocks, workers.at_most(length.div_ceil(READ_BYTES as u64) as usize))?;
        Ok(Self { path: String::new(), length, block_size, executable: false, hash, blocks })
    }

    /// Where some blocks lie in the file.
    pub(super) fn span(&self, blocks: Range<usize>) -> Span {
        let start_of = |block: usize| self.length.min(block as u64 * self.block_size as u64);
        let offset = start_of(blocks.start);
        Span { offset, len: (start_of(blocks.end) - offset) as usize }
    }

    pub(super) fn block_span(&self, block: usize) -> Span {
        self.span(block..block + 1)
    }

    /// Whether `bytes` have the checksums of this block.
    pub(super) fn is_block(&self, block: usize, bytes: &[u8]) -> bool {
        Block::of(bytes, self.block_size) == self.blocks[block]
    }

    /// Whether `content` is this file. A weak checksum that differs saves hashing the rest.
    pub(super) fn is_file(&self, content: Content, progress: &dyn Progress) -> Result<bool> {
        if content.len() != self.length {
            return Ok(false);
        }
        let blocks_per_read = READ_BYTES.div_ceil(self.block_size);
        let mut hasher = Sha512::new();
        let mut buffer = Vec::new();
        for (first, blocks) in (0..).step_by(blocks_per_read).zip(self.blocks.chunks(blocks_per_read)) {
            let bytes = content.read(self.span(first..first + blocks.len()), &mut buffer)?;
            let mut full_blocks = bytes.chunks_exact(self.block_size).zip(blocks);
            if full_blocks.any(|(bytes, block)| weak_checksum(bytes) != block.weak) {
                return Ok(false);
            }
            hasher.update(bytes);
            progress.advance(bytes.len() as u64)?;
        }
        Ok(hasher.finalize()[..] == self.hash)
    }
}

struct Pipeline<'a> {
    content: Content<'a>,
    block_size: usize,
    blocks_per_chunk: usize,
    progress: &'a dyn Progress,
}

/// Consecutive chunks, and a buffer for each.
struct Round {
    chunks: Range<usize>,
    buffers: Vec<Vec<u8>>,
}

enum Task<'a> {
    HashPreviousRound(&'a mut Sha512),
    SignChunk { chunk: usize, blocks: &'a mut [Block], buffer: &'a mut Vec<u8> },
}

impl Pipeline<'_> {
    /// Fills in `blocks`, and returns the file's hash.
    fn run(&self, blocks: &mut [Block], workers: Workers) -> Result<Hash> {
        let chunks_per_round = (ROUND_BYTES / self.chunk_bytes()).max(1);
        let mut previous = Round { chunks: 0..0, buffers: vec![Vec::new(); chunks_per_round] };
        let mut current = Round { chunks: 0..0, buffers: vec![Vec::new(); chunks_per_round] };
        let mut hasher = Sha512::new();

        // A last round with no blocks hashes the one before it.
        let no_blocks: &mut [Block] = &mut [];
        for blocks in blocks.chunks_mut(chunks_per_round * self.blocks_per_chunk).chain([no_blocks]) {
            let first_chunk = previous.chunks.end;
            current.chunks = first_chunk..first_chunk + blocks.len().div_ceil(self.blocks_per_chunk);

            let chunks = current.chunks.clone().zip(blocks.chunks_mut(self.blocks_per_chunk)).zip(&mut current.buffers);
            let signing = chunks.map(|((chunk, blocks), buffer)| Task::SignChunk { chunk, blocks, buffer });
            let tasks = [Task::HashPreviousRound(&mut hasher)].into_iter().chain(signing);
            Polled::never(workers).try_for_each_item(tasks, |_, task| match task {
                Task::HashPreviousRound(hasher) => self.hash_round(&previous, hasher),
                Task::SignChunk { chunk, blocks, buffer } => self.sign_chunk(chunk, blocks, buffer),
            })?;
            std::mem::swap(&mut previous, &mut current);
        }
        Ok(hasher.finalize().into())
    }

    fn sign_chunk(&self, chunk: usize, blocks: &mut [Block], buffer: &mut Vec<u8>) -> Result<()> {
        let bytes = self.content.read(self.chunk_span(chunk), buffer)?;
        for (block, bytes) in blocks.iter_mut().zip(bytes.chunks(self.block_size)) {
            *block = Block::of(bytes, self.block_size);
        }
        self.progress.poll()
    }

    fn hash_round(&self, round: &Round, hasher: &mut Sha512) -> Result<()> {
        for (chunk, buffer) in round.chunks.clone().zip(&round.buffers) {
            let bytes = self.content.already_read(self.chunk_span(chunk), buffer);
            hasher.update(bytes);
            self.progress.advance(bytes.len() as u64)?;
        }
        Ok(())
    }

    fn chunk_bytes(&self) -> usize {
        self.blocks_per_chunk * self.block_size
    }

    fn chunk_span(&self, chunk: usize) -> Span {
        self.content.span_from(chunk as u64 * self.chunk_bytes() as u64, self.chunk_bytes())
    }
}
