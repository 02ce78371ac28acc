//! Addresses that kernels can reach.

use std::{fmt, marker::PhantomData};

use bytemuck::{Pod, Zeroable};

/// A kernel's `T*`.
#[repr(transparent)]
pub(crate) struct DevicePointer<T> {
    pub(super) address: u64,
    element: PhantomData<fn() -> T>,
}

/// What a `void*` points to, and a pointer whose type depends on the kernel's precision.
pub(crate) enum Untyped {}

impl<T> DevicePointer<T> {
    pub(crate) const NULL: Self = Self::new(0);

    pub(super) const fn new(address: u64) -> Self {
        Self { address, element: PhantomData }
    }

    /// The address `count` elements further on.
    pub(crate) fn add(self, count: usize) -> Self {
        const { assert!(size_of::<T>() > 0, "cast an untyped pointer before adding to it") };
        Self::new(self.address + (count * size_of::<T>()) as u64)
    }

    pub(crate) fn is_aligned_to(self, bytes: usize) -> bool {
        self.address.is_multiple_of(bytes as u64)
    }

    /// The same address as another type. The compiler can no longer check it against the kernel.
    pub(crate) fn cast<U>(self) -> DevicePointer<U> {
        DevicePointer::new(self.address)
    }
}

// Derives would ask the same of `T`.
impl<T> Clone for DevicePointer<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for DevicePointer<T> {}

impl<T> Default for DevicePointer<T> {
    fn default() -> Self {
        Self::NULL
    }
}

impl<T> PartialEq for DevicePointer<T> {
    fn eq(&self, other: &Self) -> bool {
        self.address == other.address
    }
}

impl<T> fmt::Debug for DevicePointer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}", self.address)
    }
}

// SAFETY: it is a `u64`, of which every value is valid.
unsafe impl<T> Zeroable for DevicePointer<T> {}
// SAFETY: as for `Zeroable`.
unsafe impl<T: 'static> Pod for DevicePointer<T> {}
