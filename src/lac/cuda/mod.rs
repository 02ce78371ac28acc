//! The GPU back end. The host lists the `prefixes`, and a thread block of `kernels/lac/vote.cu` takes each.

pub(super) mod kernels;
mod prefixes;

use kernels::{
    BuildTidSetsArguments, Database, Mining, Prefix, SHARED_BYTES_PER_ENTRY, VoteArguments, WORD_BITS,
    vote::{BUILD_TID_SETS, VOTE},
};

use super::{
    backend::{Backend, Budget, DEFAULT_BUDGET_BYTES, Problem, Progress, Vote},
    batch::Batch,
    transactions::{Group, Transactions},
};
use crate::{
    Result,
    error::ensure,
    runtime::{
        Gpu, Polled,
        cuda::{Buffer, Cuts, Launch},
        memory,
    },
};

/// A batch's items times its entries per item stay below this, since a block counts its rows anew for each window.
pub(super) const MAX_ENTRIES: usize = 1 << 15;
/// Maximum number of entries in shared memory, unless one item has more.
const MAX_WINDOW: usize = 4096;
const THREADS_PER_BLOCK: usize = 256;
/// A prefix takes about as long as this many multiply-adds for each transaction.
const WORK_PER_TRANSACTION: usize = 128;
const MIN_PREFIXES_PER_LAUNCH: usize = 256;
const MAX_PREFIXES_PER_LAUNCH: usize = 1 << 16;

pub(super) struct CudaBackend<'a> {
    gpu: &'a Gpu,
}

impl<'a> CudaBackend<'a> {
    pub fn new(gpu: &'a Gpu) -> Self {
        Self { gpu }
    }
}

impl Backend for CudaBackend<'_> {
    fn budget(&self, problem: &Problem) -> Result<Budget> {
        // An item has two tid-sets, and each is rounded up to a word.
        let tid_set_bytes = (problem.training_rows + problem.test_rows) / u8::BITS as usize;
        let rounding_bytes = 2 * size_of::<u32>();
        Ok(Budget {
            // The other half is for the transactions.
            max_bytes: DEFAULT_BUDGET_BYTES.min(self.gpu.available_bytes()? / 2),
            item_limit: MAX_ENTRIES.div_ceil(problem.entries_per_item),
            bytes_per_item: tid_set_bytes + rounding_bytes,
            bytes_per_test_row: problem.entries_per_item * size_of::<Vote>(),
            bytes_per_prefix: size_of::<Prefix>(),
        })
    }

    fn vote(&self, batch: &Batch, votes: &mut [Vote], progress: Progress) -> Result<()> {
        let gpu = self.gpu;
        ensure!(
            batch.entries_per_item() * SHARED_BYTES_PER_ENTRY as usize <= gpu.max_shared_bytes(),
            OutOfMemory,
            "{} classes are too many for this GPU's shared memory",
            batch.classes
        );
        let training = DeviceDatabase::upload(gpu, batch, &batch.training)?;
        let tests = DeviceDatabase::upload(gpu, batch, &batch.tests)?;
        let min_supports = gpu.upload(&batch.min_supports)?;
        let device_votes = gpu.zeroed::<Vote>(votes.len())?;
        VOTE.load(gpu)?;

        let prefixes = prefixes::list(batch, Polled::new(gpu.workers(), &|| progress(0.0)))?;
        let device_prefixes = gpu.allocate::<Prefix>(MAX_PREFIXES_PER_LAUNCH.min(prefixes.len()))?;

        let window = MAX_WINDOW.min(batch.entry_count() as usize).max(batch.entries_per_item());
        let arguments = VoteArguments {
            mining: Mining {
                min_confidence: batch.min_confidence,
                classes: batch.classes as u32,
                class_bits: batch.class_bits,
                entry_count: batch.entry_count(),
                window: window as u32,
            },
            training: training.as_argument(),
            tests: tests.as_argument(),
            prefixes: device_prefixes.pointer(),
            min_supports: min_supports.pointer(),
            votes: device_votes.pointer(),
        };
        let prefix_work = WORK_PER_TRANSACTION * (batch.training.len() + batch.tests.len());
        let cuts = Cuts::new(prefix_work, MIN_PREFIXES_PER_LAUNCH).at_most(MAX_PREFIXES_PER_LAUNCH);
        gpu.launch_paced(prefixes.len(), cuts, |part| {
            gpu.write(&device_prefixes, 0, &prefixes[part.clone()])?;
            progress(part.start as f64 / prefixes.len() as f64)?;
            let shape = Launch::new(part.len(), THREADS_PER_BLOCK).shared(window * SHARED_BYTES_PER_ENTRY as usize);
            // SAFETY: there is a prefix for each block, and its items are the batch's. There is a vote for each test
            // row and class. The buffers wait for the stream when they are dropped.
            unsafe { VOTE.launch(gpu, shape, &arguments) }
        })?;
        gpu.read(&device_votes, 0, votes)
    }
}

/// Owns the memory of a [`Database`].
struct DeviceDatabase {
    groups: Buffer<Group>,
    starts: Buffer<u32>,
    tid_sets: Buffer<u32>,
    words_per_set: usize,
}

impl DeviceDatabase {
    /// Uploads `transactions`, and queues the building of their tid-sets.
    fn upload(gpu: &Gpu, batch: &Batch, transactions: &Transactions) -> Result<Self> {
        let words_per_set = transactions.len().div_ceil(WORD_BITS as usize);
        let database = Self {
            groups: gpu.upload(transactions.groups())?,
            starts: gpu.upload(&transactions.starts)?,
            tid_sets: gpu.zeroed(memory::area(batch.items.len(), words_per_set)?)?,
            words_per_set,
        };

        let shape = Launch::covering(transactions.len(), THREADS_PER_BLOCK);
        let arguments = BuildTidSetsArguments { database: database.as_argument(), class_bits: batch.class_bits };
        // SAFETY: each transaction ends with NONE, and there is a bit for each item and transaction.
        unsafe { BUILD_TID_SETS.launch(gpu, shape, &arguments) }?;
        Ok(database)
    }

    fn as_argument(&self) -> Database {
        Database {
            groups: self.groups.pointer(),
            starts: self.starts.pointer(),
            tid_sets: self.tid_sets.pointer(),
            transactions: self.starts.len() as u32,
            words_per_set: self.words_per_set as u32,
        }
    }
}
