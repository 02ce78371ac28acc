//! Items sorted into numbered lists.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::{
    Result,
    runtime::{Polled, memory},
};

/// List `i` is `items[starts[i]..starts[i + 1]]`.
#[derive(Debug, Default)]
pub(crate) struct Lists<T> {
    pub items: Vec<T>,
    pub starts: Vec<u32>,
}

impl<T: Copy + Default> Lists<T> {
    /// Sorts `(list, item)` pairs into `count` lists, keeping their order. `keys` must name the
    /// same lists as often as `pairs` does, in any order.
    pub fn sort(count: usize, keys: impl Iterator<Item = u32>, pairs: impl Iterator<Item = (u32, T)>) -> Result<Self> {
        let mut starts = memory::zeroed::<u32>(count + 1)?;
        keys.for_each(|key| starts[key as usize + 1] += 1);
        for list in 0..count {
            starts[list + 1] += starts[list];
        }
        let mut items = memory::filled(starts[count] as usize, T::default())?;
        let mut next = memory::copied(&starts)?;
        pairs.for_each(|(key, item)| {
            let place = &mut next[key as usize];
            items[*place as usize] = item;
            *place += 1;
        });
        Ok(Self { items, starts })
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn list(&self, index: usize) -> &[T] {
        &self.items[self.starts[index] as usize..self.starts[index + 1] as usize]
    }
}

impl Lists<u32> {
    /// For each of `count` labels, the indices that have it.
    pub fn by_label(labels: &[u32], count: usize) -> Result<Self> {
        Self::sort(count, labels.iter().copied(), labels.iter().copied().zip(0..))
    }

    /// The same lists, for many more indices than labels.
    pub fn by_label_in_parallel(labels: &[u32], count: usize, workers: Polled) -> Result<Self> {
        let stretch = labels.len().div_ceil(workers.count()).max(8 * count).max(1 << 14);
        let stretches: Vec<_> = labels.chunks(stretch).collect();
        let mut places = workers.map(stretches.len(), |index| {
            let mut sizes = memory::zeroed::<u32>(count)?;
            stretches[index].iter().for_each(|&label| sizes[label as usize] += 1);
            Ok(sizes)
        })?;
        let (mut starts, mut end) = (memory::with_capacity(count + 1)?, 0);
        starts.push(0);
        for label in 0..count {
            places.iter_mut().for_each(|places| end += std::mem::replace(&mut places[label], end));
            starts.push(end);
        }
        let items = memory::collect(labels.iter().map(|_| AtomicU32::new(0)))?;
        workers.for_each_item(places, |index, mut places| {
            for (item, &label) in (index * stretch..).zip(stretches[index]) {
                items[places[label as usize] as usize].store(item as u32, Relaxed);
                places[label as usize] += 1;
            }
        })?;
        // This reuses the allocation.
        Ok(Self { items: items.into_iter().map(AtomicU32::into_inner).collect(), starts })
    }
}
