//! Rows that a caller has on a GPU. The kernel is in `kernels/cluster/convert.cu`.

use std::{fmt, sync::Mutex};

use bytemuck::Zeroable;

use super::{
    WARP_SIZE,
    kernels::{CONVERT_THREADS, ConvertRowsArguments, Findings, GivenRows, Selection, convert::CONVERT_ROWS},
};
use crate::{
    Error, Result,
    cluster::{
        distance::Distance,
        rows::{Rows, widen},
        validation::MAX_MAGNITUDE,
    },
    error::error,
    runtime::{
        Gpu, Workers,
        cuda::{CallerArray, DevicePointer, Launch, Scratch},
        lock,
    },
};

/// The host gets rows in parts of up to this many values.
const MAX_DOWNLOAD_VALUES: usize = 1 << 22;
/// Each block ends with atomic operations on one word, so a block takes many rows.
const BLOCKS_PER_MULTIPROCESSOR: usize = 8;

/// The caller's array, whose stream has been waited for.
#[derive(Clone, Copy)]
pub(crate) enum CallerValues {
    F32(CallerArray<f32>),
    F16(CallerArray<u16>),
}

/// The storage behind [`Rows::on_card`]. It converts rows on a stream of its own, and returns when they are ready.
pub(crate) struct CallerRows {
    values: CallerValues,
    gpu: Gpu,
    workspace: Mutex<Workspace>,
}

struct Workspace {
    picked: Scratch<u32>,
    findings: Scratch<Findings>,
    /// Rows on their way to the host.
    converted: Scratch<f32>,
}

impl fmt::Debug for CallerRows {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "rows on cuda:{}", self.gpu_index())
    }
}

impl CallerRows {
    pub fn new(values: CallerValues) -> Result<Self> {
        let card = match values {
            CallerValues::F32(array) => array.card(),
            CallerValues::F16(array) => array.card(),
        };
        let workspace = Workspace {
            picked: Scratch::with_headroom(),
            findings: Scratch::default(),
            converted: Scratch::with_headroom(),
        };
        Ok(Self { values, gpu: Gpu::open(Some(card), None, Workers::ONE)?, workspace: Mutex::new(workspace) })
    }

    pub fn gpu_index(&self) -> u32 {
        self.gpu.info().index
    }

    /// The number of values.
    pub fn len(&self) -> usize {
        match self.values {
            CallerValues::F32(array) => array.len(),
            CallerValues::F16(array) => array.len(),
        }
    }

    /// The stored rows from the first of `rows` on, as the kernels of `gpu` reach them.
    fn given(&self, gpu: &Gpu, rows: Rows<'_>) -> Result<GivenRows> {
        let mut given = GivenRows { dim: rows.dim() as u64, ..GivenRows::zeroed() };
        let start = rows.first() * rows.dim();
        match self.values {
            CallerValues::F32(array) => given.floats = array.pointer_for(gpu)?.add(start),
            CallerValues::F16(array) => given.halves = array.pointer_for(gpu)?.add(start),
        }
        Ok(given)
    }

    /// Where `rows` lie, if the kernels of `gpu` can work on them there. It fails if that is another card.
    pub(super) fn in_place(&self, gpu: &Gpu, rows: Rows<'_>) -> Result<Option<DevicePointer<f32>>> {
        /// Kernels load four values at a time if the rows' length allows that.
        const VECTOR_BYTES: usize = 4 * size_of::<f32>();

        let floats = self.given(gpu, rows)?.floats;
        let is_plain =
            floats != DevicePointer::NULL && rows.picked().is_none() && rows.distance() == Distance::Euclidean;
        let is_aligned = !rows.dim().is_multiple_of(4) || floats.is_aligned_to(VECTOR_BYTES);
        Ok((is_plain && is_aligned).then_some(floats))
    }

    /// Checks `rows` and, unless `target` is null, converts them into it. Returns a bound on their magnitudes.
    ///
    /// # Safety
    /// `target` is null, or has room for the rows on this card, and nothing else is at work on it.
    pub(super) unsafe fn convert(&self, rows: Rows<'_>, target: DevicePointer<f32>) -> Result<f32> {
        // SAFETY: the requirements are the same.
        unsafe { self.convert_with(&mut lock(&self.workspace), rows, target) }
    }

    /// As [`Rows::check`].
    pub fn check(&self, rows: Rows<'_>) -> Result<f32> {
        // SAFETY: nothing is written.
        unsafe { self.convert(rows, DevicePointer::NULL) }
    }

    /// As [`Rows::write_all`].
    pub fn download(&self, rows: Rows<'_>, target: &mut [f32]) -> Result<()> {
        let workspace = &mut *lock(&self.workspace);
        let part_rows = MAX_DOWNLOAD_VALUES.div_ceil(rows.dim());
        for (first, target) in (0..).step_by(part_rows).zip(target.chunks_mut(part_rows * rows.dim())) {
            let converted = workspace.converted.resize(&self.gpu, target.len())?.pointer();
            // SAFETY: the array has just been sized for this part.
            unsafe { self.convert_with(workspace, rows.slice(first, part_rows), converted) }?;
            workspace.converted.read(&self.gpu, target)?;
        }
        Ok(())
    }

    /// Copies out the values from `start` on, unchecked.
    pub fn read(&self, start: usize, target: &mut [f32]) -> Result<()> {
        let range = start..start + target.len();
        match self.values {
            CallerValues::F32(array) => target.copy_from_slice(&array.slice(range).download()?),
            CallerValues::F16(array) => widen(&array.slice(range).download()?, target),
        }
        Ok(())
    }

    /// # Safety
    /// As for [`convert`](Self::convert).
    unsafe fn convert_with(
        &self,
        workspace: &mut Workspace,
        rows: Rows<'_>,
        target: DevicePointer<f32>,
    ) -> Result<f32> {
        let gpu = &self.gpu;
        let list = match rows.picked() {
            Some(picked) => workspace.picked.upload(gpu, picked)?.pointer(),
            None => DevicePointer::NULL,
        };
        let arguments = ConvertRowsArguments {
            given: self.given(gpu, rows)?,
            selection: Selection::of(list, rows.len()),
            max_magnitude: MAX_MAGNITUDE,
            is_spherical: u32::from(rows.distance() == Distance::Cosine),
            converted: target,
            findings: workspace.findings.zeroed(gpu, 1)?.pointer(),
        };
        let threads = CONVERT_THREADS as usize;
        let max_blocks = BLOCKS_PER_MULTIPROCESSOR * gpu.info().multiprocessors as usize;
        let shape = Launch::new((rows.len() * WARP_SIZE).div_ceil(threads).min(max_blocks), threads);
        // SAFETY: the selection names stored rows, and the caller vouches for the target.
        unsafe { CONVERT_ROWS.launch(gpu, shape, &arguments) }?;

        let mut findings = Findings::zeroed();
        workspace.findings.read(gpu, std::slice::from_mut(&mut findings))?;
        match findings.fault_complement {
            0 => Ok(rows.bound_after_conversion(f32::from_bits(findings.magnitude_bits))),
            complement => Err(fault_in(rows, !complement as usize)),
        }
    }
}

/// Has the host say what is wrong with a row.
fn fault_in(rows: Rows<'_>, row: usize) -> Error {
    match rows.write(row, &mut vec![0.0; rows.dim()]) {
        Err(error) => error,
        Ok(_) => error!(InvalidData, "row {row} changed while it was being read"),
    }
}
