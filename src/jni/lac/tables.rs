//! The natives of `io.kernwerk.LazyClassifier` for tables and for saving.

use jni::{
    EnvUnowned, JValue, jni_sig, jni_str,
    objects::{JByteArray, JClass, JObject},
    sys::{jboolean, jint, jlong},
};

use super::{ClassifierHandle, read_params};
use crate::{
    jni::{
        classes,
        convert::{new_array, new_texts, vector},
        guard::guard,
        handle::{Handle, into_handle},
        report::new_report,
        run::with_run,
    },
    lac::Classifier,
    runtime::Exclusive,
    table::Table,
};

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_LazyClassifier_nativeFromTable(
    env: EnvUnowned<'_>,
    _: JClass<'_>,
    table: Handle<'_, Table>,
    skip_missing: jboolean,
    run: JObject<'_>,
) -> jlong {
    guard(env, |env| {
        let (classifier, _) = with_run(env, &run, |run| Classifier::from_table(table.get()?, skip_missing, run))?;
        Ok(into_handle(Exclusive::new(classifier)))
    })
}

/// Gives all items, with an empty one after those of each row.
#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_LazyClassifier_nativeBin<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'_>,
    handle: ClassifierHandle<'_>,
    table: Handle<'_, Table>,
    run: JObject<'_>,
) -> JByteArray<'local> {
    guard(env, |env| {
        let binned = handle.get()?.with(|classifier| with_run(env, &run, |run| classifier.bin(table.get()?, run)))?;
        new_texts(env, binned.rows.all_items())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_LazyClassifier_nativeReport<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'_>,
    handle: ClassifierHandle<'_>,
    table: Handle<'_, Table>,
    params: JObject<'_>,
    run: JObject<'_>,
) -> JObject<'local> {
    guard(env, |env| {
        let params = read_params(env, &params)?;
        let report = handle
            .get()?
            .with(|classifier| with_run(env, &run, |run| classifier.report_on_table(table.get()?, &params, run)))?;
        new_report(env, &report)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_LazyClassifier_nativeClassNames<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'_>,
    handle: ClassifierHandle<'_>,
) -> JByteArray<'local> {
    guard(env, |env| handle.get()?.with(|classifier| new_texts(env, classifier.class_names())))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_LazyClassifier_nativeSave<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'_>,
    handle: ClassifierHandle<'_>,
    params: JObject<'_>,
) -> JByteArray<'local> {
    guard(env, |env| {
        let params = read_params(env, &params)?;
        let bytes = handle.get()?.with(|classifier| classifier.save(&params))?;
        new_array(env, bytemuck::cast_slice(&bytes))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_LazyClassifier_nativeLoad<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'_>,
    bytes: JByteArray<'_>,
    run: JObject<'_>,
) -> JObject<'local> {
    guard(env, |env| {
        let (classifier, params) = Classifier::load(bytemuck::cast_slice(&vector(env, &bytes, "bytes")?))?;
        let arguments = [
            JValue::Long(into_handle(Exclusive::new(classifier))),
            JValue::Object(&run),
            JValue::Int(params.max_items as jint),
            JValue::Int(params.min_count as jint),
            JValue::Int(params.score as jint),
            JValue::Double(params.min_support),
            JValue::Double(params.min_conf),
        ];
        let signature = jni_sig!("(JLio/kernwerk/RunOptions;IIIDD)V");
        Ok(classes::new_object(env, jni_str!("io/kernwerk/LazyClassifier"), signature, &arguments)?)
    })
}
