//! The natives of `io.kernwerk.SvmPipeline`, and those of `io.kernwerk.SvmModel` for tables.

use jni::{
    EnvUnowned, JValue, jni_sig, jni_str,
    objects::{JByteArray, JClass, JDoubleArray, JObject},
    sys::{jboolean, jdouble, jint},
};

use super::{model::new_model, params::read_params, rows::new_rows};
use crate::{
    jni::{
        classes,
        convert::{new_texts, unsigned, vector},
        guard::guard,
        handle::Handle,
        report::new_report,
        run::with_run,
    },
    report::Split,
    svm::{Model, Pipeline},
    table::Table,
};

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_SvmPipeline_nativeTrain<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'_>,
    table: Handle<'_, Table>,
    scale: jint,
    balanced: jboolean,
    params: JObject<'_>,
    run: JObject<'_>,
) -> JObject<'local> {
    guard(env, |env| {
        let params = read_params(env, &params)?;
        let trained = with_run(env, &run, |run| {
            let pipeline = Pipeline::from_codes(table.get()?, params.task, scale, balanced, run)?;
            let mut trained = pipeline.train(&params, run)?;
            trained.warnings = [pipeline.notes(), &trained.warnings].concat();
            Ok(trained)
        })?;
        new_model(env, &trained.model, Some(&trained))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_SvmPipeline_nativeTune<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'_>,
    table: Handle<'_, Table>,
    scale: jint,
    balanced: jboolean,
    params: JObject<'_>,
    cs: JDoubleArray<'_>,
    gammas: JDoubleArray<'_>,
    folds: jint,
    holdout: jdouble,
    metric: jint,
    run: JObject<'_>,
) -> JObject<'local> {
    guard(env, |env| {
        let settings = read_params(env, &params)?;
        let (cs, gammas) = (vector(env, &cs, "cs")?, vector(env, &gammas, "gammas")?);
        let (split, metric) = (Split::from_codes(unsigned(folds, "folds")?, holdout), Some(metric.try_into()?));
        let tuning = with_run(env, &run, |run| {
            Pipeline::from_codes(table.get()?, settings.task, scale, balanced, run)?
                .tune(&settings, split, &cs, &gammas, metric, run)
        })?;

        let best = tuning.best_params(&settings, &gammas);
        let report = new_report(env, &tuning.report)?;
        let warnings = new_texts(env, &tuning.grid.warnings)?;
        let arguments = [
            JValue::Object(&params),
            JValue::Double(best.c),
            JValue::Double(best.gamma.unwrap_or(0.0)),
            JValue::Object(&report),
            JValue::Object(&warnings),
        ];
        let signature = jni_sig!("(Lio/kernwerk/SvmParams;DDLio/kernwerk/ModelReport;[B)V");
        Ok(classes::new_object(env, jni_str!("io/kernwerk/SvmPipeline$Tuned"), signature, &arguments)?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_SvmModel_nativeEncode<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'_>,
    handle: Handle<'_, Model>,
    table: Handle<'_, Table>,
    run: JObject<'_>,
) -> JObject<'local> {
    guard(env, |env| {
        let encoded = with_run(env, &run, |run| handle.get()?.encode(table.get()?, run))?;
        let labels = Some(&encoded.data.labels[..]).filter(|labels| !labels.is_empty());
        let rows = new_rows(env, &encoded.data.rows, labels)?;
        let notes = new_texts(env, encoded.notes.iter().chain(&encoded.warnings))?;
        let arguments = [JValue::Object(&rows), JValue::Object(&notes)];
        Ok(classes::new_object(
            env,
            jni_str!("io/kernwerk/SvmEncoded"),
            jni_sig!("(Lio/kernwerk/SvmRows;[B)V"),
            &arguments,
        )?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_SvmModel_nativeReport<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'_>,
    handle: Handle<'_, Model>,
    table: Handle<'_, Table>,
    run: JObject<'_>,
) -> JObject<'local> {
    guard(env, |env| {
        let report = with_run(env, &run, |run| handle.get()?.report(table.get()?, run))?;
        new_report(env, &report)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_SvmModel_nativeClassNames<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'_>,
    handle: Handle<'_, Model>,
) -> JByteArray<'local> {
    guard(env, |env| new_texts(env, handle.get()?.class_names()))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_SvmModel_nativeFeatureNames<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'_>,
    handle: Handle<'_, Model>,
) -> JByteArray<'local> {
    guard(env, |env| new_texts(env, handle.get()?.feature_names()?))
}
