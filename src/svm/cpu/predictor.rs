//! Evaluates a model's decision functions on the CPU.

use super::{
    column_store::ColumnStore,
    kernel_function::LANES,
    kernel_sums::{add_kernel_sums, rows_per_task},
    kernel_table::{KernelTable, TABLE_QUERIES},
};
use crate::{
    Result,
    runtime::{Polled, memory, simd::with_best},
    svm::{
        backend::{Answers, DecisionFunctions},
        functions::Functions,
        packing::{PackedRows, PackedValues, Real, weighted_sum},
    },
};

/// A model with one function splits even a small batch into this many tasks for each thread, to balance them.
const TASKS_PER_THREAD: usize = 4;
const MIN_QUERIES_PER_TASK: usize = 4;

enum SupportVectors {
    F32(ColumnStore<f32>),
    F64(ColumnStore<f64>),
}

pub(in crate::svm) struct CpuPredictor {
    vectors: SupportVectors,
    functions: Functions,
    /// The coefficients of a model's only function, padded with zeros to whole groups. Otherwise it is empty.
    lone_coefficients: Vec<f64>,
}

impl CpuPredictor {
    pub fn new(functions: &DecisionFunctions, workers: Polled) -> Result<Self> {
        let data = &functions.vectors;
        let all_rows = memory::collect(0..data.rows as u32)?;
        let vectors = if data.is_f64() {
            SupportVectors::F64(ColumnStore::new(data, &functions.kernel, &all_rows, workers)?)
        } else {
            SupportVectors::F32(ColumnStore::new(data, &functions.kernel, &all_rows, workers)?)
        };

        let functions = functions.functions.clone();
        let mut lone_coefficients = Vec::new();
        if functions.count() == 1 {
            lone_coefficients = memory::copied(&functions.parts().coefficients)?;
            memory::resize(&mut lone_coefficients, data.rows.next_multiple_of(LANES))?;
        }
        Ok(Self { vectors, functions, lone_coefficients })
    }

    pub fn evaluate(&self, queries: &PackedRows, answers: Answers, workers: Polled) -> Result<()> {
        match &self.vectors {
            SupportVectors::F32(store) => self.evaluate_with(store, queries, answers, workers),
            SupportVectors::F64(store) => self.evaluate_with(store, queries, answers, workers),
        }
    }

    /// Like [`evaluate`](Self::evaluate) for one query, on this thread. It reuses the memory of `kernel_row`.
    pub fn evaluate_row(&self, query: &PackedRows, out: &mut [f64], kernel_row: &mut PackedValues) -> Result<()> {
        match &self.vectors {
            SupportVectors::F32(store) => self.evaluate_row_with(store, query, out, Real::vec_of(kernel_row)),
            SupportVectors::F64(store) => self.evaluate_row_with(store, query, out, Real::vec_of(kernel_row)),
        }
    }

    fn evaluate_row_with<T: Real>(
        &self,
        store: &ColumnStore<T>,
        query: &PackedRows,
        out: &mut [f64],
        kernel_row: &mut Vec<T>,
    ) -> Result<()> {
        memory::resize(kernel_row, store.groups() * LANES)?;
        store.kernel_row(query, 0, 0, kernel_row.as_chunks_mut().0);
        self.sum_kernel_row(kernel_row, out);
        Ok(())
    }

    fn evaluate_with<T: Real>(
        &self,
        store: &ColumnStore<T>,
        queries: &PackedRows,
        answers: Answers,
        workers: Polled,
    ) -> Result<()> {
        let count = self.functions.count();
        let table_of = |first: usize, length: usize| KernelTable::new(store, queries, &consecutive(first, length));
        match answers {
            Answers::Sums(out) if count == 1 => self.evaluate_directly(store, queries, out, workers),
            Answers::Sums(out) => workers.try_for_each_chunk(out, TABLE_QUERIES * count, |start, out| {
                table_of(start / count, out.len() / count)?.write_sums(&self.functions, out);
                Ok(())
            }),
            Answers::Winners(winners) => workers.try_for_each_chunk(winners, TABLE_QUERIES, |start, winners| {
                table_of(start, winners.len())?.count_votes(&self.functions, winners)
            }),
        }
    }

    /// Adds up kernel values as they are computed, which serves where no two functions share them.
    fn evaluate_directly<T: Real>(
        &self,
        store: &ColumnStore<T>,
        queries: &PackedRows,
        out: &mut [f64],
        workers: Polled,
    ) -> Result<()> {
        let balanced_rows = queries.rows.div_ceil(TASKS_PER_THREAD * workers.count());
        let task_rows = rows_per_task(queries, store.groups() * LANES).min(balanced_rows).max(MIN_QUERIES_PER_TASK);
        out.fill(0.0);
        workers.try_for_each_chunk(out, task_rows, |start, out| {
            add_kernel_sums(store, &self.lone_coefficients, queries, &consecutive(start, out.len()), out)
        })
    }

    /// Turns one query's kernel values into the functions' values.
    fn sum_kernel_row<T: Real>(&self, kernel_row: &[T], out: &mut [f64]) {
        with_best(
            #[inline(always)]
            |fused| {
                if let [sum] = out {
                    // Group by group, for the same bits as `evaluate_directly` gives.
                    *sum = 0.0;
                    let groups = kernel_row.chunks_exact(LANES).zip(self.lone_coefficients.chunks_exact(LANES));
                    for (values, coefficients) in groups {
                        *sum += weighted_sum(values, coefficients, fused);
                    }
                    return;
                }
                let coefficients = &self.functions.parts().coefficients;
                for (sum, problem) in out.iter_mut().zip(self.functions.problems_from(0)) {
                    *sum = 0.0;
                    for range in self.functions.ranges_of(problem) {
                        *sum += weighted_sum(range.select(kernel_row), range.coefficients(coefficients), fused);
                    }
                }
            },
        );
    }
}

fn consecutive(first: usize, count: usize) -> Vec<u32> {
    (first as u32..).take(count).collect()
}
