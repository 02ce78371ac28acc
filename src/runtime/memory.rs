//! Host allocations whose size a caller decides. They fail with an error, where `vec!` would abort the host.

use std::{
    hash::Hash,
    marker::PhantomData,
    ops::{Deref, DerefMut},
};

use bytemuck::{Pod, Zeroable};

use crate::{Error, Result, error::error};

/// From this size on, huge pages save more in page faults than the request for them costs.
const HUGE_PAGES_FROM: usize = 4 << 20;
/// What the allocations of a fixed size may take between two checks.
const SMALL_CHANGE: usize = 2 << 20;

fn refused<T>(len: usize) -> Error {
    error!(OutOfMemory, "cannot allocate {} bytes of host memory", len as u128 * size_of::<T>() as u128)
}

/// `rows * columns`, or an error if no memory could hold that many.
pub(crate) fn area(rows: usize, columns: usize) -> Result<usize> {
    rows.checked_mul(columns).ok_or_else(|| error!(OutOfMemory, "{rows} x {columns} values do not fit in memory"))
}

/// Makes room for `additional` more elements.
pub(crate) fn reserve<T>(vector: &mut Vec<T>, additional: usize) -> Result<()> {
    vector.try_reserve(additional).map_err(|_| refused::<T>(vector.len().saturating_add(additional)))
}

/// Fails unless `bytes` could be had now. It goes before work that takes about as much in many ordinary allocations.
pub(crate) fn expect(bytes: usize) -> Result<()> {
    let (mut trial, bytes) = (Vec::<u8>::new(), bytes.saturating_add(SMALL_CHANGE));
    trial.try_reserve_exact(bytes).map_err(|_| refused::<u8>(bytes))?;
    std::hint::black_box(&trial);
    Ok(())
}

/// Appends a value that may own small allocations, and now and then makes sure of room for more of those.
pub(crate) fn push<T>(vector: &mut Vec<T>, value: T) -> Result<()> {
    if vector.len() == vector.capacity() || vector.len().is_multiple_of(1024) {
        reserve(vector, 1).and_then(|()| expect(0))?;
    }
    vector.push(value);
    Ok(())
}

/// Makes room for one more entry.
pub(crate) fn reserve_entry<K: Eq + Hash, V>(map: &mut foldhash::HashMap<K, V>) -> Result<()> {
    if map.len() == map.capacity() {
        map.try_reserve(1).map_err(|_| refused::<(K, V)>(2 * map.len())).and_then(|()| expect(0))?;
    }
    Ok(())
}

/// An empty vector with room for `len` elements.
pub(crate) fn with_capacity<T>(len: usize) -> Result<Vec<T>> {
    let mut vector = Vec::new();
    vector.try_reserve_exact(len).map_err(|_| refused::<T>(len))?;
    prefer_huge_pages(&vector);
    Ok(vector)
}

/// `len` zeros. The system maps their pages at first touch, so threads can share that cost.
pub(crate) fn zeroed<T: Zeroable>(len: usize) -> Result<Vec<T>> {
    let vector = bytemuck::try_zeroed_vec(len).map_err(|()| refused::<T>(len))?;
    prefer_huge_pages(&vector);
    Ok(vector)
}

/// `len` copies of `value`.
pub(crate) fn filled<T: Clone>(len: usize, value: T) -> Result<Vec<T>> {
    let mut vector = with_capacity(len)?;
    vector.resize(len, value);
    Ok(vector)
}

/// A copy of `values`.
pub(crate) fn copied<T: Clone>(values: &[T]) -> Result<Vec<T>> {
    let mut vector = with_capacity(values.len())?;
    vector.extend_from_slice(values);
    Ok(vector)
}

/// Cuts `vector` to `len` elements, or fills it up with zeros.
pub(crate) fn resize<T: Zeroable>(vector: &mut Vec<T>, len: usize) -> Result<()> {
    reserve(vector, len.saturating_sub(vector.len()))?;
    vector.resize_with(len, T::zeroed);
    Ok(())
}

/// Starts to bring `value` into the cache.
#[inline(always)]
pub(crate) fn prefetch<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch has no effect but on speed.
    unsafe {
        std::arch::x86_64::_mm_prefetch(std::ptr::from_ref(value).cast(), std::arch::x86_64::_MM_HINT_T0);
    }
    let _ = value;
}

/// A slice that starts on a cache line, so that vector loads do not straddle two.
pub(crate) struct Aligned<T> {
    bytes: Vec<u8>,
    start: usize,
    element: PhantomData<T>,
}

impl<T: Pod> Aligned<T> {
    const LINE: usize = 64;

    pub fn zeroed(len: usize) -> Result<Self> {
        let bytes = zeroed::<u8>(area(len, size_of::<T>())?.saturating_add(Self::LINE))?;
        Ok(Self { start: bytes.as_ptr().addr().wrapping_neg() % Self::LINE, bytes, element: PhantomData })
    }
}

impl<T: Pod> Deref for Aligned<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.bytes[self.start..][..self.bytes.len() - Self::LINE])
    }
}

impl<T: Pod> DerefMut for Aligned<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        let len = self.bytes.len() - Self::LINE;
        bytemuck::cast_slice_mut(&mut self.bytes[self.start..][..len])
    }
}

fn prefer_huge_pages<T>(vector: &Vec<T>) {
    let bytes = vector.capacity() * size_of::<T>();
    if bytes >= HUGE_PAGES_FROM {
        advise_huge_pages(vector.as_ptr().cast(), bytes);
    }
}

#[cfg(target_os = "linux")]
fn advise_huge_pages(start: *const u8, bytes: usize) {
    let skipped = start.align_offset(2 << 20);
    // SAFETY: the range lies within the allocation, and this advice does not change its contents.
    unsafe { libc::madvise(start.add(skipped).cast_mut().cast(), bytes - skipped, libc::MADV_HUGEPAGE) };
}

#[cfg(not(target_os = "linux"))]
fn advise_huge_pages(_start: *const u8, _bytes: usize) {}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;

    #[test]
    fn impossible_sizes_are_errors() {
        for len in [1 << 58, usize::MAX] {
            assert_eq!(zeroed::<u64>(len).unwrap_err().kind(), ErrorKind::OutOfMemory);
            assert_eq!(filled(len, 1u64).unwrap_err().kind(), ErrorKind::OutOfMemory);
        }
        assert!(area(1 << 40, 1 << 40).is_err());
    }
}
