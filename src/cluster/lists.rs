//! Items sorted into numbered lists.

/// List `i` is `items[starts[i]..starts[i + 1]]`.
#[derive(Debug, Default)]
pub(crate) struct Lists<T> {
    pub items: Vec<T>,
    pub starts: Vec<u32>,
}

impl<T: Copy + Default> Lists<T> {
    /// Sorts `(list, item)` pairs into `count` lists, keeping their order. `keys` must name the
    /// same lists as often as `pairs` does, in any order.
    pub fn sort(count: usize, keys: impl Iterator<Item = u32>, pairs: impl Iterator<Item = (u32, T)>) -> Self {
        let mut starts = vec![0_u32; count + 1];
        keys.for_each(|key| starts[key as usize + 1] += 1);
        for list in 0..count {
            starts[list + 1] += starts[list];
        }
        let mut items = vec![T::default(); starts[count] as usize];
        let mut next = starts.clone();
        pairs.for_each(|(key, item)| {
            let place = &mut next[key as usize];
            items[*place as usize] = item;
            *place += 1;
        });
        Self { items, starts }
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
    pub fn by_label(labels: &[u32], count: usize) -> Self {
        Self::sort(count, labels.iter().copied(), labels.iter().copied().zip(0..))
    }
}
