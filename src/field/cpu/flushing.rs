//! Arithmetic in which subnormal numbers are zero, as on the GPU. They would also be many times slower.

/// Runs `work` rounding to nearest and flushing, and then gives the thread its own mode back.
#[cfg(target_arch = "x86_64")]
pub(super) fn flushing(work: &mut dyn FnMut()) {
    use std::arch::asm;

    const FLUSH_AND_MASK_EXCEPTIONS: u32 = 0x9FC0;
    struct Restore(u32);
    impl Drop for Restore {
        fn drop(&mut self) {
            // SAFETY: this is the mode that the thread had.
            unsafe { asm!("ldmxcsr [{}]", in(reg) &self.0, options(nostack)) }
        }
    }
    let mut restore = Restore(0);
    // SAFETY: only `work` runs in this mode, and the compiler cannot move arithmetic across a call it cannot see into.
    unsafe {
        asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &mut restore.0, in(reg) &FLUSH_AND_MASK_EXCEPTIONS, options(nostack))
    }
    std::hint::black_box(work)();
}

#[cfg(not(target_arch = "x86_64"))]
pub(super) fn flushing(work: &mut dyn FnMut()) {
    work();
}

/// Flushes by hand where [`flushing`] cannot.
#[inline(always)]
pub(super) fn flush(value: f32) -> f32 {
    if cfg!(target_arch = "x86_64") || value.abs() >= f32::MIN_POSITIVE { value } else { value * 0.0 }
}
