//! The natives of `io.kernwerk.SvmModel`.

use std::path::Path;

use jni::{
    Env, EnvUnowned, JValue, jni_sig, jni_str,
    objects::{JByteArray, JClass, JDoubleArray, JIntArray, JObject, JString},
    sys::{jdouble, jint, jlong},
};

use super::{
    params::read_kernel,
    rows::{Rows, new_rows},
};
use crate::{
    Result, Run,
    jni::{
        classes,
        convert::{new_array, new_joined_string, new_string, string, vector},
        guard::guard,
        handle::{Handle, into_handle},
        run::with_run,
    },
    runtime::memory,
    svm::{Kernel, Model, Multiclass, Trained},
};

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_SvmModel_nativeFromSupportVectors<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'_>,
    vectors: JObject<'_>,
    coefficients: JDoubleArray<'_>,
    bias: jdouble,
    kernel: JObject<'_>,
) -> JObject<'local> {
    guard(env, |env| {
        let vectors = Rows::copy(env, &vectors)?;
        let coefficients = vector(env, &coefficients, "coefficients")?;
        let model = Model::from_support_vectors(vectors.matrix()?, &coefficients, bias, read_kernel(env, &kernel)?)?;
        new_model(env, &model, None)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_SvmModel_nativeLoad<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'_>,
    path: JString<'_>,
    run: JObject<'_>,
) -> JObject<'local> {
    guard(env, |env| {
        let path = string(env, &path, "path")?;
        let model = with_run(env, &run, |run| Model::load(Path::new(&path), run))?;
        new_model(env, &model, None)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_SvmModel_nativeFromBytes<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'_>,
    bytes: JByteArray<'_>,
    run: JObject<'_>,
) -> JObject<'local> {
    guard(env, |env| {
        let bytes = vector(env, &bytes, "bytes")?;
        let model = with_run(env, &run, |run| Model::from_bytes(bytemuck::cast_slice(&bytes), run))?;
        new_model(env, &model, None)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_SvmModel_nativeSave(
    env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: Handle<'_, Model>,
    path: JString<'_>,
    run: JObject<'_>,
) {
    guard(env, |env| {
        let model = handle.get()?;
        let path = string(env, &path, "path")?;
        with_run(env, &run, |run| model.save(Path::new(&path), run))
    });
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_SvmModel_nativeToBytes<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'_>,
    handle: Handle<'_, Model>,
    run: JObject<'_>,
) -> JByteArray<'local> {
    guard(env, |env| {
        let model = handle.get()?;
        let bytes = with_run(env, &run, |run| model.to_bytes(run))?;
        new_array(env, bytemuck::cast_slice(&bytes))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_SvmModel_nativeSupportVectors<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'_>,
    handle: Handle<'_, Model>,
) -> JObject<'local> {
    guard(env, |env| new_rows(env, &handle.get()?.parts().vectors, None))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_SvmModel_nativeWeights<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'_>,
    handle: Handle<'_, Model>,
) -> JObject<'local> {
    guard(env, |env| new_rows(env, &handle.get()?.weights(&Run::new())?, None))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_SvmModel_nativeCoefficients<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'_>,
    handle: Handle<'_, Model>,
) -> JDoubleArray<'local> {
    guard(env, |env| new_array(env, &handle.get()?.parts().coefficients))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_SvmModel_nativeProbA<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'_>,
    handle: Handle<'_, Model>,
) -> JDoubleArray<'local> {
    guard(env, |env| new_array(env, &handle.get()?.parts().prob_a))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_SvmModel_nativeProbB<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'_>,
    handle: Handle<'_, Model>,
) -> JDoubleArray<'local> {
    guard(env, |env| new_array(env, &handle.get()?.parts().prob_b))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_SvmModel_nativeDensityMarks<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'_>,
    handle: Handle<'_, Model>,
) -> JDoubleArray<'local> {
    guard(env, |env| new_array(env, &handle.get()?.parts().density_marks))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_SvmModel_nativeClassSizes<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'_>,
    handle: Handle<'_, Model>,
) -> JIntArray<'local> {
    guard(env, |env| new_int_array(env, &handle.get()?.parts().class_sizes))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_SvmModel_nativeTrainingRows<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'_>,
    handle: Handle<'_, Model>,
) -> JIntArray<'local> {
    guard(env, |env| new_int_array(env, &handle.get()?.parts().training_rows))
}

/// An `SvmModel`, with the statistics of its training if it comes from one.
pub(super) fn new_model<'local>(
    env: &mut Env<'local>,
    model: &Model,
    trained: Option<&Trained>,
) -> Result<JObject<'local>> {
    let parts = model.parts();
    let kernel = new_kernel(env, &parts.kernel)?;
    let labels = new_array(env, &parts.labels)?;
    let rho = new_array(env, &parts.rho)?;
    let warnings = match trained {
        Some(trained) => new_joined_string(env, &trained.warnings, "\n")?,
        None => new_string(env, model.load_warning().unwrap_or_default())?,
    };
    // LIBSVM keeps a regression's Laplace scale in probA.
    let laplace_scale = match parts.prob_a.first() {
        Some(&scale) if parts.task.is_regression() => scale,
        _ => f64::NAN,
    };

    let arguments = [
        JValue::Long(into_handle(model.clone())),
        JValue::Int(parts.task as jint),
        JValue::Object(&kernel),
        JValue::Bool(parts.multiclass == Multiclass::OneAgainstRest),
        JValue::Object(&labels),
        JValue::Object(&rho),
        JValue::Int(model.probability_count() as jint),
        JValue::Double(laplace_scale),
        JValue::Int(parts.vectors.rows() as jint),
        JValue::Double(trained.map_or(f64::NAN, Trained::objective)),
        JValue::Long(trained.map_or(0, Trained::iterations) as jlong),
        JValue::Bool(trained.is_some_and(Trained::reached_limit)),
        JValue::Object(&warnings),
    ];
    let signature = jni_sig!("(JILio/kernwerk/SvmKernel;Z[I[DIDIDJZLjava/lang/String;)V");
    Ok(classes::new_object(env, jni_str!("io/kernwerk/SvmModel"), signature, &arguments)?)
}

fn new_kernel<'local>(env: &mut Env<'local>, kernel: &Kernel) -> Result<JObject<'local>> {
    let arguments = [
        JValue::Int(kernel.kind as jint),
        JValue::Double(kernel.gamma),
        JValue::Int(kernel.degree as jint),
        JValue::Double(kernel.coef0),
    ];
    Ok(classes::new_object(env, jni_str!("io/kernwerk/SvmKernel"), jni_sig!("(IDID)V"), &arguments)?)
}

/// For numbers and indices of rows or support vectors, which are below 2^31.
fn new_int_array<'local>(env: &mut Env<'local>, values: &[usize]) -> Result<JIntArray<'local>> {
    new_array(env, &memory::collect(values.iter().map(|&value| value as jint))?)
}
