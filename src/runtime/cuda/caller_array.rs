//! Arrays that a caller has in a GPU's memory, and the order between the caller's stream and ours.

use std::{ffi::c_void, ops::Range, ptr};

use bytemuck::Pod;
use cudarc::driver::sys::{CUcontext, CUmemorytype, CUpointer_attribute as Attribute, CUstream};

use super::{
    DevicePointer, Gpu,
    context::Context,
    driver::{self, call},
};
use crate::{
    Result,
    error::{ensure, error},
    runtime::memory,
};

/// A `CUstream` of the caller's. Null is the legacy default stream.
#[derive(Clone, Copy)]
pub(crate) struct CallerStream(CUstream);

// SAFETY: the driver's streams may be used from any thread.
unsafe impl Send for CallerStream {}
// SAFETY: as for `Send`.
unsafe impl Sync for CallerStream {}

impl CallerStream {
    /// # Safety
    /// `handle` is a stream, for as long as the result is in use.
    pub(crate) unsafe fn new(handle: *mut c_void) -> Self {
        Self(handle.cast())
    }
}

/// What the driver knows of an address. It leaves everything 0 for one that it does not know.
struct Allocation {
    memory_type: u32,
    card: u32,
    /// Null for memory from a pool or a mapping, which every context on the card can reach.
    context: CUcontext,
    start: u64,
    bytes: usize,
}

impl Allocation {
    fn at(address: u64) -> Result<Self> {
        driver::started()?;
        let mut found = Self { memory_type: 0, card: 0, context: ptr::null_mut(), start: 0, bytes: 0 };
        let mut attributes = [
            Attribute::CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
            Attribute::CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
            Attribute::CU_POINTER_ATTRIBUTE_CONTEXT,
            Attribute::CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
            Attribute::CU_POINTER_ATTRIBUTE_RANGE_SIZE,
        ];
        let mut values: [*mut c_void; 5] = [
            (&raw mut found.memory_type).cast(),
            (&raw mut found.card).cast(),
            (&raw mut found.context).cast(),
            (&raw mut found.start).cast(),
            (&raw mut found.bytes).cast(),
        ];
        let count = attributes.len() as u32;
        // SAFETY: each value has the size of its attribute.
        unsafe { call!(cuPointerGetAttributes(count, attributes.as_mut_ptr(), values.as_mut_ptr(), address)) }?;
        Ok(found)
    }

    fn is_on_device(&self) -> bool {
        self.memory_type == CUmemorytype::CU_MEMORYTYPE_DEVICE as u32
    }
}

/// An array of the caller's on a GPU, with the stream on which the caller uses it.
#[derive(Clone, Copy)]
pub(crate) struct CallerArray<T> {
    context: &'static Context,
    start: DevicePointer<T>,
    len: usize,
    stream: CallerStream,
    /// What messages call it.
    name: &'static str,
}

impl<T: Pod> CallerArray<T> {
    /// Fails unless `start` is device memory with room for `len` elements.
    ///
    /// # Safety
    /// The memory stays allocated for as long as the result, and work that was queued through it, are in use.
    pub(crate) unsafe fn new(start: *const T, len: usize, stream: CallerStream, name: &'static str) -> Result<Self> {
        // SAFETY: the requirements are the same.
        let array = unsafe { Self::if_on_device(start, len, stream, name) }?;
        array.ok_or_else(|| error!(InvalidArgument, "{name} is not in a GPU's memory"))
    }

    /// Like [`new`](Self::new), but memory of the host's gives `None`.
    ///
    /// # Safety
    /// As for `new`.
    pub(crate) unsafe fn if_on_device(
        start: *const T,
        len: usize,
        stream: CallerStream,
        name: &'static str,
    ) -> Result<Option<Self>> {
        let address = start.addr() as u64;
        let allocation = Allocation::at(address)?;
        if !allocation.is_on_device() {
            return Ok(None);
        }

        let context = Context::get(Some(allocation.card))?;
        ensure!(
            allocation.context.is_null() || context.has_handle(allocation.context),
            InvalidArgument,
            "{name} belongs to another CUDA context than the primary one of cuda:{}",
            allocation.card
        );
        let bytes = memory::area(len, size_of::<T>())?;
        let room = (allocation.start + allocation.bytes as u64).saturating_sub(address);
        ensure!(
            bytes as u64 <= room,
            InvalidArgument,
            "{name} needs {bytes} bytes, but its allocation has {room} left"
        );
        Ok(Some(Self { context, start: DevicePointer::new(address), len, stream, name }))
    }

    pub(crate) fn len(self) -> usize {
        self.len
    }

    pub(crate) fn stream(self) -> CallerStream {
        self.stream
    }

    /// The index of its GPU.
    pub(crate) fn card(self) -> u32 {
        self.context.info.index
    }

    /// Fails unless it is on this GPU.
    pub(crate) fn ensure_on(self, card: u32) -> Result<()> {
        let own = self.card();
        ensure!(own == card, InvalidArgument, "{} is on cuda:{own}, but the job is on cuda:{card}", self.name);
        Ok(())
    }

    /// Its address for the kernels of `gpu`. The caller's work on it must have been [waited](Self::wait) for.
    pub(crate) fn pointer_for(self, gpu: &Gpu) -> Result<DevicePointer<T>> {
        self.ensure_on(gpu.info().index).map(|()| self.start)
    }

    pub(crate) fn slice(self, range: Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end <= self.len, "{range:?} is outside an array of {}", self.len);
        Self { start: self.start.add(range.start), len: range.len(), ..self }
    }

    /// Blocks this thread until the work on the caller's stream has ended.
    pub(crate) fn wait(self) -> Result<()> {
        // SAFETY: the stream is alive.
        self.context.enter(|| unsafe { call!(cuStreamSynchronize(self.stream.0)) })
    }

    /// A copy in ordinary memory, once the work on the caller's stream has ended.
    pub(crate) fn download(self) -> Result<Vec<T>> {
        let mut values = memory::zeroed::<T>(self.len)?;
        let bytes = size_of_val(&values[..]);
        // SAFETY: both ranges hold `bytes`, any bits are a valid `T`, and the wait ends the copy.
        self.context.enter(|| unsafe {
            call!(cuMemcpyDtoHAsync_v2(values.as_mut_ptr().cast(), self.start.address, bytes, self.stream.0))
        })?;
        self.wait().map(|()| values)
    }

    /// Fills it with `values`, after the work on the caller's stream.
    pub(crate) fn upload(self, values: &[T]) -> Result<()> {
        assert_eq!(values.len(), self.len);
        // SAFETY: both ranges hold these bytes, and the wait ends the copy.
        self.context.enter(|| unsafe {
            call!(cuMemcpyHtoDAsync_v2(self.start.address, values.as_ptr().cast(), size_of_val(values), self.stream.0))
        })?;
        self.wait()
    }

    /// Lets `queue` put work on it in the stream of `gpu`, which then runs as if it had been queued on the caller's.
    /// The host does not wait.
    pub(crate) fn in_stream_order<R>(self, gpu: &Gpu, queue: impl FnOnce(DevicePointer<T>) -> Result<R>) -> Result<R> {
        let start = self.pointer_for(gpu)?;
        let event = gpu.event()?;
        // SAFETY: both streams are alive.
        gpu.enter(|own| unsafe { event.order(self.stream.0, own) })?;
        let outcome = queue(start);
        // After a failure too, since some of the work may have been queued.
        // SAFETY: as above.
        gpu.enter(|own| unsafe { event.order(own, self.stream.0) })?;
        gpu.flush()?;
        outcome
    }
}
