//! Packs queries that a caller has on the card, without the host seeing them. See `kernels/svm/queries.cu`.

use std::ops::Range;

use super::kernels::{self, GivenRows, PackQueriesArguments, QueryLayout, WARP, queries::PACK_QUERIES};
use crate::{
    Result,
    error::error,
    runtime::{
        Gpu,
        cuda::{Buffer, DevicePointer, Launch, Scratch},
        memory,
    },
    svm::{
        caller_rows::{CallerRows, CallerValues},
        kernel::KernelKind,
        packing::{FeatureLayout, Precision},
        rows::in_row,
    },
};

const THREADS: usize = 256;

/// Dense rows on a GPU, in a model's layout. They are ready for any stream.
#[derive(Clone, Copy)]
pub(in crate::svm) struct PackedQueries {
    pub(super) values: DevicePointer<u8>,
    pub(super) norms: DevicePointer<f64>,
    pub(super) rows: usize,
    pub(super) columns: usize,
    pub(super) precision: kernels::Precision,
}

impl PackedQueries {
    pub(super) fn row_bytes(self) -> usize {
        let is_f64 = self.precision == kernels::Precision::F64;
        self.columns * if is_f64 { size_of::<f64>() } else { size_of::<f32>() }
    }

    pub(super) fn slice(self, rows: Range<usize>) -> Self {
        assert!(rows.end <= self.rows);
        let values = self.values.add(rows.start * self.row_bytes());
        Self { values, norms: self.norms.add(rows.start), rows: rows.len(), ..self }
    }
}

pub(in crate::svm) struct QueryPacker {
    gpu: Gpu,
    given: CallerRows,
    kind: KernelKind,
    /// It points into the buffers below.
    layout: QueryLayout,
    _features: Buffer<u32>,
    _centre: Buffer<f64>,
    _unstored: Buffer<u32>,
    /// The latest batch. It points into `values` and `norms`.
    packed: PackedQueries,
    values: Scratch<u8>,
    norms: Scratch<f64>,
    fault_complement: Scratch<u32>,
}

impl QueryPacker {
    pub fn new(gpu: &Gpu, given: CallerRows, layout: &FeatureLayout) -> Result<Self> {
        let lacks = |&column: &u32| layout.columns.column(column + 1).is_none();
        let unstored = gpu.upload(&memory::collect((0..given.columns as u32).filter(lacks))?)?;
        let features = gpu.upload(&layout.columns.features()?)?;
        let centre = gpu.upload(layout.centre())?;
        let precision = match layout.precision {
            Precision::F32 => kernels::Precision::F32,
            Precision::F64 => kernels::Precision::F64,
        };
        let packed = PackedQueries {
            values: DevicePointer::NULL,
            norms: DevicePointer::NULL,
            rows: 0,
            columns: features.len(),
            precision,
        };
        Ok(Self {
            gpu: gpu.clone(),
            given,
            kind: layout.kind(),
            layout: QueryLayout {
                features: features.pointer(),
                centre: centre.pointer(),
                unstored: unstored.pointer(),
                unstored_count: unstored.len() as u32,
                columns: features.len() as u32,
                far_norm: layout.far_norm(),
            },
            _features: features,
            _centre: centre,
            _unstored: unstored,
            packed,
            values: Scratch::default(),
            norms: Scratch::default(),
            fault_complement: Scratch::default(),
        })
    }

    /// The memory that a packed row takes.
    pub fn row_bytes(&self) -> usize {
        self.packed.row_bytes() + size_of::<f64>()
    }

    /// Checks and packs these rows. They last until the next call.
    pub fn pack(&mut self, rows: Range<usize>) -> Result<&PackedQueries> {
        let gpu = &self.gpu;
        let (values, precision) = match self.given.slice(rows.clone()).values {
            CallerValues::F32(array) => (array.pointer_for(gpu)?.cast(), kernels::Precision::F32),
            CallerValues::F64(array) => (array.pointer_for(gpu)?.cast(), kernels::Precision::F64),
        };
        self.packed.rows = rows.len();
        self.packed.values = self.values.resize(gpu, rows.len() * self.packed.row_bytes())?.pointer();
        self.packed.norms = self.norms.resize(gpu, rows.len())?.pointer();
        let arguments = PackQueriesArguments {
            given: GivenRows {
                values,
                count: rows.len() as u32,
                width: self.given.columns as u32,
                precision,
                is_chi_square: self.kind.is_chi_square().into(),
            },
            layout: self.layout,
            values: self.packed.values.cast(),
            precision: self.packed.precision,
            norms: self.packed.norms,
            fault_complement: self.fault_complement.zeroed(gpu, 1)?.pointer(),
        };
        // SAFETY: the rows are the caller's, and the arrays have just been sized for them.
        unsafe { PACK_QUERIES.launch(gpu, Launch::covering(rows.len() * WARP as usize, THREADS), &arguments) }?;

        let mut complement = 0;
        self.fault_complement.read(gpu, std::slice::from_mut(&mut complement))?;
        if complement == 0 {
            return Ok(&self.packed);
        }
        // The host says what is wrong with the row.
        let row = rows.start + !complement as usize;
        let faulty = self.given.slice(row..row + 1);
        faulty.with_host_copy(|matrix| self.kind.read_row(matrix.row(0), &mut Vec::new())).map_err(in_row(row))?;
        Err(error!(InvalidArgument, "row {} changed while it was being read", row + 1))
    }
}
