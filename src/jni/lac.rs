//! The natives of `io.kernwerk.LazyClassifier`. Items travel as UTF-8, each ended by a NUL.

use jni::{
    Env, EnvUnowned, JValue, jni_sig, jni_str,
    objects::{JByteArray, JClass, JDoubleArray, JIntArray, JObject},
    sys::{jint, jlong},
};

use super::{
    convert::{new_array, new_joined_string, unsigned, vector},
    guard::guard,
    handle::{Handle, into_handle},
    run::with_run,
};
use crate::{
    Result,
    error::error,
    lac::{Classifier, Params, Rows},
    runtime::Exclusive,
};

fn with_classifier<T>(
    handle: Handle<'_, Exclusive<Classifier>>,
    job: impl FnOnce(&mut Classifier) -> Result<T>,
) -> Result<T> {
    handle.get()?.with(job)
}

fn read_rows(env: &Env<'_>, items: &JByteArray<'_>, lengths: &JIntArray<'_>) -> Result<Rows> {
    let (bytes, mut rows) = (vector(env, items, "items")?, Rows::new());
    let text = str::from_utf8(bytemuck::cast_slice(&bytes)).map_err(|_| error!(Internal, "the items are not UTF-8"))?;
    let mut items = text.split_terminator('\0');
    vector(env, lengths, "lengths")?
        .into_iter()
        .try_for_each(|length| rows.push(items.by_ref().take(length as usize)))?;
    Ok(rows)
}

fn read_params(env: &Env<'_>, numbers: &JDoubleArray<'_>) -> Result<Params> {
    let [max_items, min_count, min_support, min_conf, score] = vector(env, numbers, "params")?[..] else {
        return Err(error!(Internal, "malformed parameters"));
    };
    let (max_items, min_count) = (unsigned(max_items as i32, "maxItems")?, unsigned(min_count as i32, "minCount")?);
    Ok(Params { max_items, min_count, min_support, min_conf, score: (score as i32).try_into()? })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_LazyClassifier_create(env: EnvUnowned<'_>, _: JClass<'_>) -> jlong {
    guard(env, |_| Ok(into_handle(Exclusive::new(Classifier::new()))))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_LazyClassifier_addRows<'l>(
    env: EnvUnowned<'l>,
    _: JClass<'l>,
    handle: Handle<'_, Exclusive<Classifier>>,
    items: JByteArray<'l>,
    lengths: JIntArray<'l>,
    classes: JIntArray<'l>,
) {
    guard(env, |env| {
        let (rows, classes) = (read_rows(env, &items, &lengths)?, vector(env, &classes, "classes")?);
        with_classifier(handle, |classifier| classifier.add(rows, bytemuck::cast_slice(&classes)))
    });
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_LazyClassifier_classify<'l>(
    env: EnvUnowned<'l>,
    _: JClass<'l>,
    handle: Handle<'_, Exclusive<Classifier>>,
    items: JByteArray<'l>,
    lengths: JIntArray<'l>,
    params: JDoubleArray<'l>,
    run: JObject<'l>,
) -> JObject<'l> {
    guard(env, |env| {
        let (rows, params) = (read_rows(env, &items, &lengths)?, read_params(env, &params)?);
        let found = with_classifier(handle, |classifier| {
            with_run(env, &run, |run, _| classifier.predict(&rows, &params, run))
        })?;
        let (classes, rules) = (
            new_array::<i32>(env, bytemuck::cast_slice(&found.classes))?,
            new_array::<i64>(env, bytemuck::cast_slice(&found.rules))?,
        );
        let (probabilities, points) = (new_array(env, &found.probabilities)?, new_array(env, &found.points)?);
        let arguments =
            [JValue::Object(&classes), JValue::Object(&probabilities), JValue::Object(&points), JValue::Object(&rules)];
        Ok(env.new_object(jni_str!("io/kernwerk/LazyClassifier$Predictions"), jni_sig!("([I[D[D[J)V"), &arguments)?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_LazyClassifier_findRules<'l>(
    env: EnvUnowned<'l>,
    _: JClass<'l>,
    handle: Handle<'_, Exclusive<Classifier>>,
    items: JByteArray<'l>,
    lengths: JIntArray<'l>,
    class: jint,
    most: jint,
    params: JDoubleArray<'l>,
    run: JObject<'l>,
    rules: JObject<'l>,
) {
    guard(env, |env| {
        let (row, params, class, most) = (
            read_rows(env, &items, &lengths)?,
            read_params(env, &params)?,
            unsigned(class, "the class")?,
            unsigned(most, "most")?,
        );
        let found = with_classifier(handle, |classifier| {
            with_run(env, &run, |run, _| classifier.explain(row.items(0), class, most, &params, run))
        })?;
        found.into_iter().try_for_each(|rule| {
            env.with_local_frame(4, |env| {
                let items = new_joined_string(env, &rule.items, "\0")?;
                let arguments =
                    [JValue::Object(&items), JValue::Int(rule.count as i32), JValue::Double(rule.confidence)];
                let rule = env.new_object(
                    jni_str!("io/kernwerk/LazyClassifier$Rule"),
                    jni_sig!("(Ljava/lang/String;ID)V"),
                    &arguments,
                )?;
                Ok(env
                    .call_method(&rules, jni_str!("add"), jni_sig!("(Ljava/lang/Object;)Z"), &[JValue::Object(&rule)])
                    .map(drop)?)
            })
        })
    });
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_LazyClassifier_choose<'l>(
    env: EnvUnowned<'l>,
    _: JClass<'l>,
    handle: Handle<'_, Exclusive<Classifier>>,
    params: JDoubleArray<'l>,
    run: JObject<'l>,
) -> JDoubleArray<'l> {
    guard(env, |env| {
        let start = read_params(env, &params)?;
        let (best, accuracy) =
            with_classifier(handle, |classifier| with_run(env, &run, |run, _| classifier.tune(&start, run)))?;
        new_array(
            env,
            &[
                best.max_items as f64,
                best.min_count.into(),
                best.min_support,
                best.min_conf,
                (best.score as i32).into(),
                accuracy,
            ],
        )
    })
}
