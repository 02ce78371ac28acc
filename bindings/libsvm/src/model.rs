//! Converts between [`Model`] and `svm_model`, whose arrays come from `malloc` because clients free and replace them.

use std::{ffi::c_int, ptr};

use kernwerk::{
    Error, ErrorKind, Result,
    internal::{collect, copied},
    svm::{KernelKind, Model, ModelParts, Multiclass, Task},
};

use crate::abi::{
    END, array, count, free, invalid, output, push_row, read_rows, required, svm_model, svm_node, svm_parameter,
};

/// The length of `prob_density_marks` in LIBSVM.
const DENSITY_MARKS: usize = 10;

/// What `svm_train` was given. As in LIBSVM, a trained model points to these rows, and does not copy them.
pub struct TrainingInput<'a> {
    pub param: &'a svm_parameter,
    pub rows: &'a [*mut svm_node],
}

/// `len` zeros, or null for none.
fn allocate<T>(len: usize) -> Result<*mut T> {
    if len == 0 {
        return Ok(ptr::null_mut());
    }
    // SAFETY: `calloc` has no preconditions.
    let start = unsafe { libc::calloc(len, size_of::<T>()) };
    if start.is_null() {
        return Err(Error::new(ErrorKind::OutOfMemory, "the model does not fit in memory"));
    }
    Ok(start.cast())
}

fn c_array<T>(values: impl ExactSizeIterator<Item = T>) -> Result<*mut T> {
    let start = allocate::<T>(values.len())?;
    for (position, value) in values.enumerate() {
        // SAFETY: there is room for as many values as the iterator has.
        unsafe { start.add(position).write(value) };
    }
    Ok(start)
}

/// A new `svm_model`. `training` is `None` for a model that was loaded.
pub fn export(model: &Model, training: Option<TrainingInput<'_>>) -> Result<*mut svm_model> {
    let parts = model.parts();
    if model.is_for_tables() {
        return Err(invalid("svm.h cannot hold the columns of a model that was trained on a table"));
    }
    if parts.multiclass != Multiclass::OneAgainstOne {
        return Err(invalid("svm.h cannot hold a one-against-the-rest model"));
    }

    let mut exported = allocate::<svm_model>(1)?;
    // SAFETY: zeros are a valid, empty model, and `fill` keeps it one that can be freed.
    unsafe {
        if let Err(error) = fill(&mut *exported, parts, training) {
            free_content(&mut *exported);
            free(&mut exported);
            return Err(error);
        }
    }
    Ok(exported)
}

fn fill(model: &mut svm_model, parts: &ModelParts, training: Option<TrainingInput<'_>>) -> Result<()> {
    let classes = if parts.task.is_classification() { parts.labels.len() } else { 2 };
    model.nr_class = classes as c_int;
    model.l = parts.vectors.rows() as c_int;

    model.rho = c_array(parts.rho.iter().copied())?;
    model.prob_a = c_array(parts.prob_a.iter().copied())?;
    model.prob_b = c_array(parts.prob_b.iter().copied())?;
    #[cfg(not(libsvm_324))]
    {
        model.prob_density_marks = c_array(parts.density_marks.iter().copied())?;
    }
    // LIBSVM counts training rows from 1.
    model.sv_indices = c_array(parts.training_rows.iter().map(|&row| row as c_int + 1))?;
    model.label = c_array(parts.labels.iter().copied())?;
    model.n_sv = c_array(parts.class_sizes.iter().map(|&size| size as c_int))?;
    copy_coefficients(model, parts)?;

    match training {
        Some(input) => {
            model.param = *input.param;
            model.sv = c_array(parts.training_rows.iter().map(|&row| input.rows[row]))?;
        }
        None => {
            model.param.svm_type = parts.task as c_int;
            model.param.kernel_type = parts.kernel.kind as c_int;
            model.param.degree = parts.kernel.degree as c_int;
            model.param.gamma = parts.kernel.gamma;
            model.param.coef0 = parts.kernel.coef0;
            copy_vectors(model, parts)?;
        }
    }
    Ok(())
}

fn copy_coefficients(model: &mut svm_model, parts: &ModelParts) -> Result<()> {
    let vectors = parts.vectors.rows();
    model.sv_coef = allocate(model.coefficient_rows())?;
    // SAFETY: the array was just made with this length.
    let rows = unsafe { output(model.sv_coef, model.coefficient_rows()) };
    for (number, row) in rows.iter_mut().enumerate() {
        let coefficients = &parts.coefficients[number * vectors..][..vectors];
        *row = c_array(coefficients.iter().copied())?;
    }
    Ok(())
}

/// As in LIBSVM, the nodes of all vectors are one allocation, which is freed through the first vector.
fn copy_vectors(model: &mut svm_model, parts: &ModelParts) -> Result<()> {
    let vectors = parts.vectors.rows();
    model.sv = allocate(vectors)?;
    model.free_sv = 1;
    // SAFETY: the array was just made with this length.
    let vector_starts = unsafe { output(model.sv, vectors) };

    // Each vector has one more node, which ends it.
    let node_count = parts.vectors.values.len() + vectors;
    // SAFETY: the array is made with this length.
    let mut unused_nodes = unsafe { output(allocate::<svm_node>(node_count)?, node_count) };

    for (vector, start) in vector_starts.iter_mut().enumerate() {
        let (indices, values) = parts.vectors.row(vector);
        let (nodes, rest) = unused_nodes.split_at_mut(indices.len() + 1);
        unused_nodes = rest;

        for (entry, (&index, &value)) in indices.iter().zip(values).enumerate() {
            nodes[entry] = svm_node { index: index as c_int, value };
        }
        nodes[indices.len()] = END;
        *start = nodes.as_mut_ptr();
    }
    Ok(())
}

/// # Safety
/// The model's arrays are null or as long as its counts say.
pub unsafe fn import(model: &svm_model) -> Result<Model> {
    let mut parts = ModelParts::new(Task::try_from(model.param.svm_type)?, model.param.kernel()?);
    let classes = count(model.nr_class);
    let vectors = count(model.l);

    // SAFETY: the caller guarantees the arrays.
    unsafe {
        if parts.task.is_classification() {
            parts.labels = copied(array(model.label, classes))?;
            parts.class_sizes = collect(array(model.n_sv, classes).iter().map(|&size| count(size)))?;
        }
        parts.rho = copied(array(model.rho, model.decision_count()))?;
        parts.prob_a = copied(array(model.prob_a, model.decision_count()))?;
        parts.prob_b = copied(array(model.prob_b, model.decision_count()))?;
        parts.density_marks = array(model.density_marks(), DENSITY_MARKS).to_vec();

        let coefficient_rows = array(model.sv_coef, model.coefficient_rows());
        parts.coefficients = collect(coefficient_rows.iter().flat_map(|&row| array(row, vectors)).copied())?;

        if parts.kernel.kind == KernelKind::Precomputed {
            // Only the first node counts, which is the serial number. The rest is a row of the kernel matrix.
            for &row in array(model.sv, vectors) {
                let serial_number = [*required(row, "row")?, END];
                push_row(&mut parts.vectors, serial_number.as_ptr())?;
            }
        } else {
            parts.vectors = read_rows(array(model.sv, vectors))?;
        }
    }
    Model::from_parts(parts)
}

/// # Safety
/// Each array is null or from `malloc`, and so is the first vector if `free_sv` says so.
pub unsafe fn free_content(model: &mut svm_model) {
    // SAFETY: the caller guarantees the arrays.
    unsafe {
        if model.free_sv != 0
            && let Some(all_nodes) = output(model.sv, count(model.l)).first_mut()
        {
            free(all_nodes);
        }
        for row in output(model.sv_coef, model.coefficient_rows()) {
            free(row);
        }

        free(&mut model.sv);
        free(&mut model.sv_coef);
        free(&mut model.rho);
        free(&mut model.prob_a);
        free(&mut model.prob_b);
        #[cfg(not(libsvm_324))]
        free(&mut model.prob_density_marks);
        free(&mut model.sv_indices);
        free(&mut model.label);
        free(&mut model.n_sv);
    }
}
