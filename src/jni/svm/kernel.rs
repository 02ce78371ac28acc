//! The natives of `io.kernwerk.SvmKernelMatrix`.

use jni::{
    EnvUnowned,
    objects::{JClass, JFloatArray, JIntArray, JObject},
    sys::{jfloat, jint, jlong},
};

use super::{fields::read_kernel, rows::Rows};
use crate::{
    Result,
    error::ensure,
    jni::{
        convert::{fill, length, new_array, unsigned, vector},
        guard::guard,
        handle::{borrow, into_handle},
        run::with_run,
    },
    runtime::memory,
    svm::KernelMatrix,
};

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_SvmKernelMatrix_init<'l>(
    env: EnvUnowned<'l>,
    _: JClass<'l>,
    rows: JObject<'l>,
    kernel: JObject<'l>,
    run: JObject<'l>,
) -> jlong {
    guard(env, |env| {
        let (rows, kernel) = (Rows::copy(env, &rows)?, read_kernel(env, &kernel)?);
        with_run(env, &run, |run, _| KernelMatrix::new(rows.matrix()?, &rows.labels, kernel, run)).map(into_handle)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_SvmKernelMatrix_productOf(
    env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: jlong,
    i: jint,
    j: jint,
) -> jfloat {
    // SAFETY: Java holds the handle for this call.
    guard(env, |_| unsafe { borrow::<KernelMatrix>(handle) }?.product(unsigned(i, "i")?, unsigned(j, "j")?))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_SvmKernelMatrix_diagonalOf<'l>(
    env: EnvUnowned<'l>,
    _: JClass<'l>,
    handle: jlong,
) -> JFloatArray<'l> {
    // SAFETY: Java holds the handle for this call.
    guard(env, |env| new_array(env, unsafe { borrow::<KernelMatrix>(handle) }?.diagonal()))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_SvmKernelMatrix_allProductsOf<'l>(
    env: EnvUnowned<'l>,
    _: JClass<'l>,
    handle: jlong,
    rows: JIntArray<'l>,
    products: JFloatArray<'l>,
) {
    guard(env, |env| {
        // SAFETY: Java holds the handle for this call.
        let kernel = unsafe { borrow::<KernelMatrix>(handle) }?;
        let rows: Vec<usize> =
            vector(env, &rows, "rows")?.into_iter().map(|row| unsigned(row, "a row")).collect::<Result<_>>()?;
        let (room, needed) = (length(env, &products, "products")?, memory::area(rows.len(), kernel.rows())?);
        ensure!(room >= needed, InvalidArgument, "products has {room} elements, but needs {needed}");
        let mut values = memory::zeroed(needed)?;
        kernel.all_products(&rows, &mut values)?;
        fill(env, &products, &values, "products")
    });
}
