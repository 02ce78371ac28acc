//! Kernel values, for callers with a solver of their own.

use std::{ffi::c_void, sync::RwLock};

use super::{
    given_rows::Rows,
    params::{kw_svm_kernel_params, read_kernel},
    rows::{kw_svm_row, kw_svm_rows, read_row},
};
use crate::{
    ffi::{
        arguments,
        device_memory::device_array,
        run::{kw_run, with_run},
        status::{guard, kw_status},
    },
    runtime::{memory::area, read_lock, write_lock},
    svm::KernelMatrix,
};

/// Rows that are packed on a device, to give their kernel values: KMLib's IKernel.
pub struct kw_svm_kernel(RwLock<KernelMatrix>);

/// Packs a copy of `rows` on the run's device. Their labels are KMLib's Y; NULL counts as all 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_kernel_init(
    rows: *const kw_svm_rows,
    params: *const kw_svm_kernel_params,
    run: *const kw_run,
    kernel: *mut *mut kw_svm_kernel,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        arguments::create(kernel, "kernel", || {
            let rows = Rows::read(rows, "rows")?;
            let function = read_kernel(params)?;
            let matrix = with_run(run, |run| {
                KernelMatrix::new(rows.matrix()?, &rows.labels, function, &rows.location.place(run)?)
            })?;
            Ok(kw_svm_kernel(RwLock::new(matrix)))
        })
    })
}

/// Gives K(i, j), without labels. Rows count from 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_kernel_product(
    kernel: *const kw_svm_kernel,
    i: usize,
    j: usize,
    product: *mut f32,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        let matrix = read_lock(&arguments::reference(kernel, "kernel")?.0);
        arguments::output(product, "product")?.write(matrix.product(i, j)?);
        Ok(())
    })
}

/// Gives K(i, i) for every row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_kernel_diagonal(kernel: *const kw_svm_kernel, diagonal: *mut f32) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        let matrix = read_lock(&arguments::reference(kernel, "kernel")?.0);
        arguments::slice_mut(diagonal, matrix.rows(), "diagonal")?.copy_from_slice(matrix.diagonal());
        Ok(())
    })
}

/// For each of the `count` numbers i in `rows`, gives Y[i] * Y[k] * K(i, k) for every row k, one i after another.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_kernel_all_products(
    kernel: *const kw_svm_kernel,
    rows: *const usize,
    count: usize,
    products: *mut f32,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        let matrix = read_lock(&arguments::reference(kernel, "kernel")?.0);
        let rows = arguments::slice(rows, count, "rows")?;
        let products = arguments::slice_mut(products, area(count, matrix.rows())?, "products")?;
        matrix.all_products(rows, products)
    })
}

/// Like kw_svm_kernel_all_products, with `products` in device memory. It is queued on `stream`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_kernel_all_products_device(
    kernel: *const kw_svm_kernel,
    rows: *const usize,
    count: usize,
    products: *mut f32,
    stream: *mut c_void,
) -> kw_status {
    // SAFETY: the header's rules for pointers and for device memory hold.
    guard(|| unsafe {
        let matrix = read_lock(&arguments::reference(kernel, "kernel")?.0);
        let rows = arguments::slice(rows, count, "rows")?;
        if rows.is_empty() {
            return Ok(());
        }
        matrix.all_products_on_device(rows, device_array(products, area(count, matrix.rows())?, stream, "products")?)
    })
}

/// Gives Y[i] * Y[k] * K(i, k) for the first `count` rows k: the active set of a solver that shrinks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_kernel_first_products(
    kernel: *const kw_svm_kernel,
    i: usize,
    count: usize,
    products: *mut f32,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        let matrix = read_lock(&arguments::reference(kernel, "kernel")?.0);
        matrix.check_length(count)?;
        matrix.first_products(i, arguments::slice_mut(products, count, "products")?)
    })
}

/// Exchanges rows i and j, with their labels: KMLib's SwapIndex. Later calls count the rows in the new order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_kernel_swap_index(kernel: *mut kw_svm_kernel, i: usize, j: usize) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        let mut matrix = write_lock(&arguments::reference(kernel, "kernel")?.0);
        matrix.swap_index(i, j)
    })
}

/// Gives K(x, z) for any two rows, computed on the calling thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_kernel_value(
    params: *const kw_svm_kernel_params,
    x: *const kw_svm_row,
    z: *const kw_svm_row,
    value: *mut f64,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        let value = arguments::output(value, "value")?;
        let function = read_kernel(params)?;
        let x = read_row(x, "x")?;
        let z = read_row(z, "z")?;
        value.write(function.product(x, z)?);
        Ok(())
    })
}

/// Releases a kernel and its rows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_kernel_free(kernel: *mut kw_svm_kernel) {
    // SAFETY: the header's rules for handles hold.
    unsafe { arguments::free(kernel) }
}
