//! Lays out a model's coefficients and support vectors as LIBSVM does.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{classes::Classes, context::TrainingContext, function::DecisionFunction};
use crate::{
    Result,
    runtime::{Polled, memory},
    svm::{
        kernel::KernelKind,
        model::ModelParts,
        multiclass::BinaryProblem,
        params::Multiclass,
        rows::{SparseRows, take_front},
    },
};

/// Where a training row is in a [`CoefficientTable`].
#[derive(Clone, Copy, Default)]
struct Place {
    class: u32,
    position: u32,
}

/// A classifier's coefficients with a column for every training row, class after class. Any thread enters a function
/// when it is fitted, so that functions need not be kept.
pub(super) struct CoefficientTable {
    /// The bits of each coefficient.
    cells: Vec<AtomicU64>,
    width: usize,
    /// By training row.
    places: Vec<Place>,
}

impl CoefficientTable {
    pub fn new(classes: &Classes, method: Multiclass, row_count: usize, workers: Polled) -> Result<Self> {
        let mut places = memory::filled(row_count, Place::default())?;
        let mut position = 0;
        for (class, rows) in (0..).zip(&classes.rows) {
            for &row in rows {
                places[row as usize] = Place { class, position };
                position += 1;
            }
        }

        let width = position as usize;
        let zeros = workers.zeroed(memory::area(method.coefficient_rows(classes.count()), width)?)?;
        // Like the way back, this reuses the memory and compiles to nothing.
        Ok(Self { cells: zeros.into_iter().map(AtomicU64::new).collect(), width, places })
    }

    pub fn enter(&self, problem: BinaryProblem, function: &DecisionFunction) {
        for (&row, coefficient) in function.rows.iter().zip(&function.coefficients) {
            let Place { class, position } = self.places[row as usize];
            let cell = problem.coefficient_row(class as usize) * self.width + position as usize;
            self.cells[cell].store(coefficient.to_bits(), Relaxed);
        }
    }

    /// Gives `parts` the columns of the support vectors, their training rows and the sizes of their classes.
    pub fn lay_out(self, classes: &Classes, parts: &mut ModelParts) -> Result<()> {
        let width = self.width;
        let mut coefficients: Vec<f64> = self.cells.into_iter().map(|cell| f64::from_bits(cell.into_inner())).collect();
        let is_kept = |row: &&u32| {
            let column = coefficients.iter().skip(self.places[**row as usize].position as usize).step_by(width);
            column.copied().any(|coefficient| coefficient != 0.0)
        };
        for rows in &classes.rows {
            let class_start = parts.training_rows.len();
            memory::extend(&mut parts.training_rows, rows.iter().filter(is_kept).map(|&row| row as usize))?;
            parts.class_sizes.push(parts.training_rows.len() - class_start);
        }

        if parts.training_rows.len() < width {
            let positions = memory::collect(parts.training_rows.iter().map(|&row| self.places[row].position as usize))?;
            let mut length = 0;
            for row_start in (0..coefficients.len()).step_by(width) {
                for position in &positions {
                    coefficients[length] = coefficients[row_start + position];
                    length += 1;
                }
            }
            coefficients.truncate(length);
            coefficients.shrink_to_fit();
        }
        parts.coefficients = coefficients;
        Ok(())
    }
}

/// The caller's own values of `rows` or, for a precomputed kernel, their serial numbers as feature 0.
pub(super) fn copy_support_vectors(context: &TrainingContext, rows: &[usize]) -> Result<SparseRows> {
    if context.kernel.kind == KernelKind::Precomputed {
        return Ok(SparseRows {
            offsets: memory::collect(0..rows.len() as u64 + 1)?,
            indices: memory::zeroed(rows.len())?,
            values: memory::collect(rows.iter().map(|&row| context.serial_numbers[row].into()))?,
        });
    }

    let matrix = context.problem.matrix;
    let task_rows = matrix.rows_per_task();
    let mut offsets = memory::zeroed::<u64>(rows.len() + 1)?;
    context.workers.for_each_chunk(&mut offsets[1..], task_rows, |start, lengths| {
        for (length, &row) in lengths.iter_mut().zip(&rows[start..]) {
            *length = matrix.row(row).non_zeros() as u64;
        }
    })?;
    for position in 0..rows.len() {
        offsets[position + 1] += offsets[position];
    }

    let mut indices = context.workers.zeroed(offsets[rows.len()] as usize)?;
    let mut values = context.workers.zeroed(indices.len())?;
    let mut indices_left = &mut indices[..];
    let mut values_left = &mut values[..];
    let tasks = rows.chunks(task_rows).enumerate().map(|(task, rows)| {
        let length = (offsets[task * task_rows + rows.len()] - offsets[task * task_rows]) as usize;
        (rows, take_front(&mut indices_left, length), take_front(&mut values_left, length))
    });
    context.workers.try_for_each_item(tasks, |_, (rows, indices, values)| {
        let mut places = indices.iter_mut().zip(values);
        let mut entries = Vec::new();
        for &row in rows {
            matrix.row(row).read(&mut entries)?;
            for (entry, (index, value)) in entries.iter().filter(|entry| entry.value != 0.0).zip(&mut places) {
                *index = entry.index;
                *value = entry.value;
            }
        }
        Ok(())
    })?;
    Ok(SparseRows { offsets, indices, values })
}
