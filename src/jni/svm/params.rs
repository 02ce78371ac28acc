//! Reads `SvmKernel` and `SvmParams`.

use jni::{Env, jni_sig, jni_str, objects::JObject};

use super::generator::read_generator;
use crate::{
    Result,
    error::ensure,
    jni::fields::Fields,
    runtime::memory,
    svm::{Kernel, Multiclass, Params},
};

pub(super) fn read_kernel(env: &mut Env<'_>, kernel: &JObject<'_>) -> Result<Kernel> {
    let mut fields = Fields::of(env, kernel, "kernel")?;
    Ok(Kernel {
        kind: fields.int(jni_str!("code"))?.try_into()?,
        gamma: fields.real(jni_str!("gamma"))?,
        degree: fields.count(jni_str!("degree"))?,
        coef0: fields.real(jni_str!("coef0"))?,
    })
}

pub(super) fn read_params(env: &mut Env<'_>, params: &JObject<'_>) -> Result<Params> {
    ensure!(!params.is_null(), InvalidArgument, "params is null");
    let kernel = env.get_field(params, jni_str!("kernel"), jni_sig!("Lio/kernwerk/SvmKernel;"))?.l()?;
    let kernel = read_kernel(env, &kernel)?;
    let generator = read_generator(env, params)?;

    let mut fields = Fields::of(env, params, "params")?;
    let labels: Vec<i32> = fields.array(jni_str!("weightedLabels"), jni_sig!("[I"))?.unwrap_or_default();
    let weights: Vec<f64> = fields.array(jni_str!("classWeights"), jni_sig!("[D"))?.unwrap_or_default();
    let one_against_rest = fields.switch(jni_str!("oneAgainstRest"))?;
    Ok(Params {
        // [[[cog rust.from_java(SVM) ]]]
        task: fields.choice(jni_str!("task"), jni_sig!("Lio/kernwerk/SvmTask;"))?,
        c: fields.real(jni_str!("c"))?,
        nu: fields.real(jni_str!("nu"))?,
        epsilon: fields.real(jni_str!("epsilon"))?,
        tolerance: fields.real(jni_str!("tolerance"))?,
        shrinking: fields.switch(jni_str!("shrinking"))?,
        probability: fields.switch(jni_str!("probability"))?,
        cache_bytes: fields.cap(jni_str!("cacheBytes"))?,
        max_iterations: fields.cap(jni_str!("maxIterations"))?,
        seed: fields.seed(jni_str!("seed"))?,
        loss: fields.choice(jni_str!("loss"), jni_sig!("Lio/kernwerk/SvmLoss;"))?,
        bias: fields.choice(jni_str!("bias"), jni_sig!("Lio/kernwerk/SvmBias;"))?,
        bias_scale: fields.real(jni_str!("biasScale"))?,
        sort_classes: fields.switch(jni_str!("sortClasses"))?,
        // [[[end]]]
        kernel: kernel.kind,
        gamma: (kernel.gamma != 0.0).then_some(kernel.gamma),
        degree: kernel.degree,
        coef0: kernel.coef0,
        class_weights: memory::collect(labels.into_iter().zip(weights))?,
        multiclass: if one_against_rest { Multiclass::OneAgainstRest } else { Multiclass::OneAgainstOne },
        generator,
    })
}
