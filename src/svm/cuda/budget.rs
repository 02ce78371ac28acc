//! The limit on working buffers, whose work can be cut into parts to fit them.

use crate::{Result, runtime::Gpu};

/// Up to this size a buffer is granted unchecked: asking the driver for the free memory costs more than a small job.
pub(super) const MAX_UNCHECKED_BYTES: usize = 256 << 10;

/// The size for a working buffer that could use `wanted` bytes. It gets an eighth of the available memory at most.
pub(super) fn affordable_bytes(gpu: &Gpu, wanted: usize) -> Result<usize> {
    if wanted <= MAX_UNCHECKED_BYTES {
        return Ok(wanted);
    }
    Ok(wanted.min(gpu.available_bytes()? / 8))
}
