//! The kernel cache: whole rows of the kernel matrix on the device, shared by all the problems of a solve.
//!
//! Its directory is on the host, which lets the cache grow as rows are asked for instead of taking its limit at once.

use super::{
    kernels::{
        CACHE_THREADS, GatherFromCacheArguments, Job, RowList, SetCacheRowsArguments, SumFromCacheArguments,
        TENSOR_TILE, WARP,
        kernel_cache::{GATHER_FROM_CACHE, SET_CACHE_ROWS, SUM_FROM_CACHE},
    },
    products::{Products, ScatterBuffer, StoreAs},
};
use crate::{
    Result,
    runtime::{
        Gpu,
        cuda::{Buffer, DevicePointer, Launch, Scratch},
        memory,
    },
};

/// The cache grows by at least this much at a time.
const MIN_SLAB_BYTES: usize = 128 << 20;
/// The number of a job's sources that a block of `gather_from_cache` copies.
const GATHER_BLOCK_SOURCES: usize = 4;

pub(super) struct KernelCache {
    directory: Directory,
    /// The number of values in a kernel row, with its padding.
    pitch: usize,
    slabs: Vec<Buffer<f32>>,
    /// For each entry of the directory, where its kernel row lies in the slabs.
    entry_addresses: Vec<DevicePointer<f32>>,
    /// For each row of the matrix, the address of its kernel row. It may be stale unless the last `fetch` had the row.
    cache_rows: Buffer<DevicePointer<f32>>,
    /// The rows that are being computed, and their addresses.
    new_rows: Scratch<u32>,
    new_addresses: Scratch<DevicePointer<f32>>,
}

impl KernelCache {
    /// The size of a kernel row. It is padded so that a warp's loads are aligned.
    pub fn row_bytes(matrix_rows: usize) -> usize {
        matrix_rows.max(1).next_multiple_of(WARP as usize) * size_of::<f32>()
    }

    /// A cache of up to `capacity` kernel rows, which must not be more than `matrix_rows`.
    pub fn new(gpu: &Gpu, matrix_rows: usize, capacity: usize) -> Result<Self> {
        Ok(Self {
            directory: Directory::new(matrix_rows, capacity)?,
            pitch: Self::row_bytes(matrix_rows) / size_of::<f32>(),
            slabs: Vec::new(),
            entry_addresses: Vec::new(),
            cache_rows: gpu.zeroed(matrix_rows)?,
            new_rows: Scratch::with_headroom(),
            new_addresses: Scratch::with_headroom(),
        })
    }

    /// Queues computing those of `rows` that the cache lacks, and calls `poll` now and then if they are many.
    pub fn fetch(
        &mut self,
        products: &Products,
        scatter_buffer: &mut ScatterBuffer,
        rows: &[u32],
        poll: &dyn Fn() -> Result<()>,
    ) -> Result<()> {
        let gpu = products.gpu;
        // Headroom for the list of missing rows, which grows by doubling.
        memory::expect(2 * size_of_val(rows))?;
        let mut missing = self.directory.admit(rows);
        if products.sources.format.is_tensor() {
            // A tile takes as long however few of its rows are wanted.
            let spare = missing.len().next_multiple_of(TENSOR_TILE as usize) - missing.len();
            missing.extend(self.directory.admit_unwanted(spare));
        }
        self.allocate_entries(gpu)?;

        let addresses = memory::collect(missing.iter().map(|&row| self.address_of(row)))?;
        let addresses = self.new_addresses.upload(gpu, &addresses)?.pointer();
        let sources = RowList::listed_in(self.new_rows.upload(gpu, &missing)?, 0, missing.len());
        let cache_rows = self.cache_rows.pointer();
        let arguments = SetCacheRowsArguments { cache_rows, rows: sources, addresses };
        let job = Job::cached(sources, RowList::all(products.targets.rows), cache_rows);
        // SAFETY: the directory has checked that the rows exist, and each address has room for a whole kernel row.
        unsafe {
            SET_CACHE_ROWS.launch(gpu, Launch::covering(missing.len(), CACHE_THREADS as usize), &arguments)?;
            products.store(job, StoreAs::F32, scatter_buffer, poll)
        }
    }

    /// Queues storing the kernel values of `job_count` jobs, each of up to `size` sources and as many targets.
    ///
    /// # Safety
    /// The last [`fetch`](Self::fetch) must have had the jobs' sources, their targets must be rows of the matrix, and
    /// each job's output must have a row for each source.
    pub unsafe fn store(&self, gpu: &Gpu, jobs: DevicePointer<Job>, job_count: usize, size: usize) -> Result<()> {
        let shape = grid(job_count, size, size.div_ceil(GATHER_BLOCK_SOURCES));
        let arguments = GatherFromCacheArguments { cache_rows: self.cache_rows.pointer(), jobs };
        // SAFETY: the caller's promise.
        unsafe { GATHER_FROM_CACHE.launch(gpu, shape, &arguments) }
    }

    /// Queues summing the kernel values of `job_count` jobs, each of up to `max_targets` targets.
    ///
    /// # Safety
    /// As for [`store`](Self::store), but each job's output must have a row for each of the `splits`.
    pub unsafe fn sum(
        &self,
        gpu: &Gpu,
        jobs: DevicePointer<Job>,
        job_count: usize,
        max_targets: usize,
        splits: usize,
    ) -> Result<()> {
        let arguments = SumFromCacheArguments { cache_rows: self.cache_rows.pointer(), jobs };
        // SAFETY: the caller's promise.
        unsafe { SUM_FROM_CACHE.launch(gpu, grid(job_count, max_targets, splits), &arguments) }
    }

    fn address_of(&self, row: u32) -> DevicePointer<f32> {
        self.entry_addresses[self.directory.entry_of_row[row as usize] as usize]
    }

    /// Adds a slab if the directory has more entries than there is memory for.
    fn allocate_entries(&mut self, gpu: &Gpu) -> Result<()> {
        let allocated = self.entry_addresses.len();
        let needed = self.directory.entries.len().saturating_sub(allocated);
        if needed == 0 {
            return Ok(());
        }

        // Growing by at least a quarter keeps the slabs few.
        let min_growth = (MIN_SLAB_BYTES / size_of::<f32>() / self.pitch).max(allocated / 4);
        let slab_rows = needed.max(min_growth).min(self.directory.capacity - allocated);
        let slab = gpu.allocate(slab_rows * self.pitch)?;
        memory::extend(&mut self.entry_addresses, (0..slab_rows).map(|row| slab.pointer_at(row * self.pitch)))?;
        self.slabs.push(slab);
        Ok(())
    }
}

fn grid(job_count: usize, max_targets: usize, splits: usize) -> Launch {
    let threads = CACHE_THREADS as usize;
    Launch::tiled([max_targets.div_ceil(threads), splits], threads).layered(job_count)
}

const NOT_CACHED: u32 = u32::MAX;

/// Which entry of the cache holds which row. Entries are replaced by the clock (second chance) algorithm.
struct Directory {
    /// For each row of the matrix, its entry or [`NOT_CACHED`].
    entry_of_row: Vec<u32>,
    entries: Vec<Entry>,
    capacity: usize,
    clock_hand: usize,
    /// All rows before this one have entries.
    next_unwanted: usize,
    /// The number of calls of `admit` so far: one for each outer iteration.
    iteration: u64,
}

struct Entry {
    row: u32,
    /// The last iteration that needed it. The current one's entries are never evicted.
    last_iteration: u64,
    /// Whether it has been used again since the clock hand last passed it.
    has_second_chance: bool,
}

impl Directory {
    fn new(matrix_rows: usize, capacity: usize) -> Result<Self> {
        Ok(Self {
            entry_of_row: memory::filled(matrix_rows, NOT_CACHED)?,
            entries: memory::with_capacity(capacity)?,
            capacity,
            clock_hand: 0,
            next_unwanted: 0,
            iteration: 0,
        })
    }

    /// Gives an entry to each of `rows`, of which at most `capacity` may be distinct. Returns those that had none.
    fn admit(&mut self, rows: &[u32]) -> Vec<u32> {
        self.iteration += 1;

        // The hits are marked first, so that the misses do not evict them.
        for &row in rows {
            let index = self.entry_of_row[row as usize];
            if index != NOT_CACHED {
                let entry = &mut self.entries[index as usize];
                entry.last_iteration = self.iteration;
                entry.has_second_chance = true;
            }
        }

        let mut missing = Vec::new();
        for &row in rows {
            if self.entry_of_row[row as usize] == NOT_CACHED {
                let index = self.insert(Entry { row, last_iteration: self.iteration, has_second_chance: false });
                self.entry_of_row[row as usize] = index as u32;
                missing.push(row);
            }
        }
        missing
    }

    /// Gives entries to up to `count` rows that nobody has asked for yet, if the cache has room for all rows.
    fn admit_unwanted(&mut self, count: usize) -> Vec<u32> {
        let matrix_rows = self.entry_of_row.len();
        let mut admitted = Vec::new();
        while admitted.len() < count && self.capacity == matrix_rows && self.next_unwanted < matrix_rows {
            let row = self.next_unwanted as u32;
            self.next_unwanted += 1;
            admitted.extend(self.admit(&[row]));
        }
        admitted
    }

    /// Stores `new_entry`, in place of another if the cache is full. Returns its index.
    fn insert(&mut self, new_entry: Entry) -> usize {
        if self.entries.len() < self.capacity {
            self.entries.push(new_entry);
            return self.entries.len() - 1;
        }

        // After one turn of the hand, no entry that may be evicted has a second chance left.
        for _ in 0..2 * self.capacity {
            self.clock_hand = (self.clock_hand + 1) % self.capacity;
            let entry = &mut self.entries[self.clock_hand];
            if entry.last_iteration == self.iteration {
                continue;
            }
            if entry.has_second_chance {
                entry.has_second_chance = false;
                continue;
            }
            self.entry_of_row[entry.row as usize] = NOT_CACHED;
            *entry = new_entry;
            return self.clock_hand;
        }
        unreachable!("the working sets hold more rows than the cache");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_absent_rows_are_computed_and_each_once() {
        let mut directory = Directory::new(10, 4).unwrap();
        assert_eq!(directory.admit(&[7, 2, 7]), [7, 2]);
        assert_eq!(directory.admit(&[2, 5, 7, 9]), [5, 9]);
        assert!(directory.admit(&[9, 7]).is_empty());
    }

    #[test]
    fn a_full_cache_keeps_the_rows_of_the_current_iteration() {
        let mut directory = Directory::new(50, 5).unwrap();
        let mut contents = [NOT_CACHED; 5];
        for iteration in 0..200u32 {
            let rows = [3, 7, 11, 13, 17].map(|step| (iteration / (step % 4) * step) % 50);
            for row in directory.admit(&rows) {
                contents[directory.entry_of_row[row as usize] as usize] = row;
            }
            assert_eq!(rows.map(|row| contents[directory.entry_of_row[row as usize] as usize]), rows);
        }
    }
}
