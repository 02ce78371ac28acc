//! Jobs: the parts of a kernel matrix that a launch computes. `kernels/svm/job.cuh` explains their fields.

use std::ops::Range;

use bytemuck::Zeroable;

use super::kernels::{Job, Jobs, KernelFunction, KernelType, RowList};
use crate::{
    runtime::cuda::{Buffer, DevicePointer, Untyped},
    svm::kernel::{Kernel, KernelKind},
};

impl RowList {
    /// The first `count` rows of a matrix.
    pub(super) fn all(count: usize) -> Self {
        Self { rows: DevicePointer::NULL, first: 0, count: count as u32 }
    }

    /// The `count` rows that `buffer` lists from `offset` on.
    pub(super) fn listed_in(buffer: &Buffer<u32>, offset: usize, count: usize) -> Self {
        Self::at(buffer.pointer_at(offset), count)
    }

    /// The `count` rows that are listed from this address on.
    pub(super) fn at(rows: DevicePointer<u32>, count: usize) -> Self {
        Self { rows, first: 0, count: count as u32 }
    }

    pub(super) fn len(self) -> usize {
        self.count as usize
    }

    /// The list in parts of up to `size` rows, each with the index in the whole at which it starts.
    pub(super) fn parts(self, size: usize) -> impl Iterator<Item = (usize, Self)> {
        (0..self.len()).step_by(size).map(move |start| (start, self.part(start..start + size.min(self.len() - start))))
    }

    pub(super) fn part(self, range: Range<usize>) -> Self {
        Self { rows: self.rows, first: self.first + range.start as u32, count: range.len() as u32 }
    }
}

impl Job {
    /// Stores a row in `out` for each source, with no padding between them.
    pub(super) fn stored(sources: RowList, targets: RowList, out: DevicePointer<Untyped>) -> Self {
        Self { sources, targets, out, stride: targets.count.into(), ..Self::zeroed() }
    }

    /// Stores each source's row where the kernel cache keeps it.
    pub(super) fn cached(sources: RowList, targets: RowList, cache_rows: DevicePointer<DevicePointer<f32>>) -> Self {
        Self { sources, targets, cache_rows, ..Self::zeroed() }
    }

    /// Sums over the sources, times their `coefficients`. Each split of them writes a row of `partial_sums`.
    pub(super) fn summed(
        sources: RowList,
        targets: RowList,
        coefficients: DevicePointer<f64>,
        partial_sums: DevicePointer<f64>,
    ) -> Self {
        Self { coefficients, ..Self::stored(sources, targets, partial_sums.cast()) }
    }
}

impl Jobs {
    pub(super) fn single(job: Job) -> Self {
        Self { single: job, array: DevicePointer::NULL }
    }

    /// A job for each layer of the grid, read from the device when the kernel runs.
    pub(super) fn on_device(array: DevicePointer<Job>) -> Self {
        Self { single: Job::zeroed(), array }
    }

    /// Those after the first `count`, which is 0 for a single job.
    pub(super) fn skip(self, count: usize) -> Self {
        Self { array: self.array.add(count), ..self }
    }
}

impl KernelFunction {
    pub(super) fn new(kernel: &Kernel) -> Self {
        let kind = match kernel.kind {
            KernelKind::Linear => KernelType::LINEAR,
            KernelKind::Polynomial => KernelType::POLYNOMIAL,
            KernelKind::Rbf => KernelType::RBF,
            KernelKind::Sigmoid => KernelType::SIGMOID,
            KernelKind::Precomputed => KernelType::PRECOMPUTED,
            KernelKind::Chi2 => KernelType::CHI2,
            KernelKind::NChi2 => KernelType::NCHI2,
            KernelKind::ExpChi2 => KernelType::EXP_CHI2,
        };
        Self { kind, degree: kernel.degree, gamma: kernel.gamma, coef0: kernel.coef0 }
    }
}
