//! A model's decision functions on a GPU.

use std::sync::Mutex;

use super::{
    budget::affordable_bytes,
    decision_values::{DecisionValues, DeviceFunctions, Workspace},
    format::Format,
    kernels::{CHUNK_BYTES, Halves, KernelFunction, RowList},
    matrix::{DeviceMatrix, Staging},
    products::Products,
    votes::DeviceSums,
};
use crate::{
    Result,
    runtime::{Gpu, lock},
    svm::backend::{Answers, DecisionFunctions, Predictor, Queries},
};

/// The maximum size of the queries that are on the device at a time.
const MAX_QUERY_BYTES: usize = 256 << 20;
/// Besides its values, a row has a norm, an offset, and a length or a scale.
const ROW_OVERHEAD_BYTES: usize = size_of::<f64>() + size_of::<u64>() + size_of::<u32>();

pub(super) struct CudaPredictor {
    gpu: Gpu,
    kernel: KernelFunction,
    /// The number of columns that a query must have.
    query_columns: usize,
    vectors: DeviceMatrix,
    functions: DeviceFunctions,
    /// Calls run one at a time, since one of them fills the card.
    buffers: Mutex<Buffers>,
}

/// The device memory that each call reuses.
struct Buffers {
    queries: DeviceMatrix,
    staging: Staging,
    workspace: Workspace,
    /// The most memory that the queries have been granted so far.
    granted_query_bytes: usize,
}

impl CudaPredictor {
    pub fn new(gpu: &Gpu, functions: &DecisionFunctions) -> Result<Self> {
        let vectors = &functions.vectors;
        let model = &functions.functions;
        // The queries share the format, and they may have any values.
        let format = Format::choose(gpu, vectors, functions.kernel.kind, Halves::TWO)?;
        let ranges = model.problems_from(0).map(|problem| model.ranges_of(problem));
        Ok(Self {
            gpu: gpu.clone(),
            kernel: KernelFunction::new(&functions.kernel),
            query_columns: if format == Format::Precomputed { vectors.rows } else { vectors.columns },
            functions: DeviceFunctions::new(gpu, ranges, &model.parts().coefficients)?,
            vectors: DeviceMatrix::new(gpu, vectors, format)?,
            buffers: Mutex::new(Buffers {
                queries: DeviceMatrix::empty(vectors, format),
                staging: Staging::default(),
                workspace: Workspace::new(DeviceSums::for_model(model)),
                granted_query_bytes: 0,
            }),
        })
    }
}

impl Predictor for CudaPredictor {
    fn takes_dense_queries(&self) -> bool {
        matches!(self.vectors.format, Format::Tensor(_) | Format::Dense)
    }

    fn evaluate(&self, given: Queries, mut answers: Answers) -> Result<()> {
        let gpu = &self.gpu;
        let function_count = self.functions.count();
        let Buffers { queries, staging, workspace, granted_query_bytes } = &mut *lock(&self.buffers);
        let (rows, columns, value_bytes) = match given {
            // The tensor cores' format rounds a row up to whole chunks.
            Queries::OnDevice(packed) => (packed.rows, packed.columns, packed.row_bytes() + CHUNK_BYTES as usize),
            _ => (given.packed().rows, given.packed().columns, queries.format.row_bytes(given.packed())),
        };
        assert_eq!(columns, self.query_columns);

        let row_bytes = value_bytes + ROW_OVERHEAD_BYTES;
        let wanted_bytes = MAX_QUERY_BYTES.min(rows * row_bytes);
        if wanted_bytes > *granted_query_bytes {
            *granted_query_bytes = affordable_bytes(gpu, wanted_bytes)?.max(*granted_query_bytes);
        }
        let rows_per_upload = (*granted_query_bytes / row_bytes).max(1);

        for start in (0..rows).step_by(rows_per_upload) {
            let end = rows.min(start + rows_per_upload);
            match given {
                Queries::OnDevice(packed) => queries.load_packed(gpu, packed.slice(start..end))?,
                _ => queries.load(gpu, staging, given.packed(), start..end)?,
            }
            let decision_values = DecisionValues {
                products: Products { gpu, kernel: self.kernel, sources: queries, targets: &self.vectors },
                vectors: RowList::all(self.vectors.rows),
                functions: &self.functions,
            };
            let out = answers.part(start..end, function_count);
            // SAFETY: each list is all the rows of its matrix, and the functions were made for the vectors.
            unsafe { decision_values.compute(workspace, RowList::all(queries.rows), out, &|_| Ok(())) }?;
        }
        Ok(())
    }
}
