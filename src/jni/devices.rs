//! The natives of `io.kernwerk.Kernwerk`.

use jni::{
    EnvUnowned, JValue, jni_sig, jni_str,
    objects::{JClass, JObject, JString},
    sys::jint,
};

use super::{
    convert::{new_string, unsigned},
    guard::guard,
};
use crate::{Placement, VERSION, error::error, gpus, last_placement};

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_Kernwerk_version<'l>(env: EnvUnowned<'l>, _: JClass<'l>) -> JString<'l> {
    guard(env, |env| new_string(env, Some(VERSION)))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_Kernwerk_gpuCount(env: EnvUnowned<'_>, _: JClass<'_>) -> jint {
    guard(env, |_| Ok(gpus()?.len() as jint))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_Kernwerk_describe<'l>(
    env: EnvUnowned<'l>,
    _: JClass<'l>,
    index: jint,
) -> JObject<'l> {
    guard(env, |env| {
        let gpu = gpus()?.into_iter().nth(unsigned(index, "index")?);
        let gpu = gpu.ok_or_else(|| error!(NoDevice, "there is no cuda:{index}"))?;
        let name = new_string(env, Some(&gpu.name))?;
        let fields = [
            JValue::Int(index),
            JValue::Object(&name),
            JValue::Int(gpu.compute_capability.0 as jint),
            JValue::Int(gpu.compute_capability.1 as jint),
            JValue::Int(gpu.multiprocessors as jint),
            JValue::Long(gpu.memory_bytes as i64),
        ];
        Ok(env.new_object(jni_str!("io/kernwerk/GpuInfo"), jni_sig!("(ILjava/lang/String;IIIJ)V"), &fields)?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_Kernwerk_lastDevice<'l>(env: EnvUnowned<'l>, _: JClass<'l>) -> JString<'l> {
    guard(env, |env| {
        new_string(env, Some(&last_placement().map(|placement| placement.device().to_string()).unwrap_or_default()))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_Kernwerk_lastWhyNoGpu<'l>(env: EnvUnowned<'l>, _: JClass<'l>) -> JString<'l> {
    guard(env, |env| {
        new_string(env, Some(last_placement().as_ref().and_then(Placement::why_no_gpu).unwrap_or_default()))
    })
}
