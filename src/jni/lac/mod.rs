//! The natives of `io.kernwerk.LazyClassifier`.
//!
//! Rows arrive as two arrays: `items` holds every item in UTF-8, each ended by a NUL, and `lengths` holds the number of
//! items in each row.

mod tables;

use jni::{
    Env, EnvUnowned, JValue, jni_sig, jni_str,
    objects::{JByteArray, JClass, JIntArray, JObject},
    sys::{jint, jlong},
};

use super::{
    classes,
    convert::{new_array, new_joined_string, unsigned, vector},
    fields::Fields,
    guard::guard,
    handle::{Handle, into_handle},
    run::with_run,
};
use crate::{
    Result,
    error::error,
    lac::{Classifier, Params, Predictions, Rows, Rule},
    runtime::Exclusive,
};

type ClassifierHandle<'local> = Handle<'local, Exclusive<Classifier>>;

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_LazyClassifier_nativeCreate(env: EnvUnowned<'_>, _: JClass<'_>) -> jlong {
    guard(env, |_| Ok(into_handle(Exclusive::new(Classifier::new()))))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_LazyClassifier_nativeAdd(
    env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: ClassifierHandle<'_>,
    items: JByteArray<'_>,
    lengths: JIntArray<'_>,
    classes: JIntArray<'_>,
) {
    guard(env, |env| {
        let rows = read_rows(env, &items, &lengths)?;
        let classes = vector(env, &classes, "classes")?;
        handle.get()?.with(|classifier| classifier.add(rows, bytemuck::cast_slice(&classes)))
    });
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_LazyClassifier_nativePredict<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'_>,
    handle: ClassifierHandle<'_>,
    items: JByteArray<'_>,
    lengths: JIntArray<'_>,
    params: JObject<'_>,
    run: JObject<'_>,
) -> JObject<'local> {
    guard(env, |env| {
        let rows = read_rows(env, &items, &lengths)?;
        let params = read_params(env, &params)?;
        let predictions =
            handle.get()?.with(|classifier| with_run(env, &run, |run| classifier.predict(&rows, &params, run)))?;
        new_predictions(env, &predictions)
    })
}

/// Adds the rules of one row to the list `rules`.
#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_LazyClassifier_nativeExplain(
    env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: ClassifierHandle<'_>,
    items: JByteArray<'_>,
    lengths: JIntArray<'_>,
    class_number: jint,
    max_rules: jint,
    params: JObject<'_>,
    run: JObject<'_>,
    rules: JObject<'_>,
) {
    /// Room for the local references that [`add_rule`] makes.
    const REFERENCES_PER_RULE: usize = 4;

    guard(env, |env| {
        let row = read_rows(env, &items, &lengths)?;
        let params = read_params(env, &params)?;
        let class = unsigned(class_number, "the class")?;
        let max_rules = unsigned(max_rules, "most")?;

        let found = handle.get()?.with(|classifier| {
            with_run(env, &run, |run| classifier.explain(row.items(0), class, max_rules, &params, run))
        })?;
        for rule in found {
            env.with_local_frame(REFERENCES_PER_RULE, |env| add_rule(env, &rules, &rule))?;
        }
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_LazyClassifier_nativeTune<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'_>,
    handle: ClassifierHandle<'_>,
    params: JObject<'_>,
    run: JObject<'_>,
) -> JObject<'local> {
    guard(env, |env| {
        let start = read_params(env, &params)?;
        let (best, accuracy) =
            handle.get()?.with(|classifier| with_run(env, &run, |run| classifier.tune(&start, run)))?;

        let arguments = [
            JValue::Object(&params),
            JValue::Int(best.max_items as jint),
            JValue::Double(best.min_conf),
            JValue::Int(best.score as jint),
            JValue::Double(accuracy),
        ];
        let signature = jni_sig!("(Lio/kernwerk/LazyClassifier$Params;IDID)V");
        Ok(classes::new_object(env, jni_str!("io/kernwerk/LazyClassifier$Tuned"), signature, &arguments)?)
    })
}

fn read_rows(env: &Env<'_>, items: &JByteArray<'_>, lengths: &JIntArray<'_>) -> Result<Rows> {
    let bytes = vector(env, items, "items")?;
    let text = str::from_utf8(bytemuck::cast_slice(&bytes)).map_err(|_| error!(Internal, "the items are not UTF-8"))?;
    let mut items = text.split_terminator('\0');

    let mut rows = Rows::new();
    for length in vector(env, lengths, "lengths")? {
        rows.push(items.by_ref().take(length as usize))?;
    }
    Ok(rows)
}

fn read_params(env: &mut Env<'_>, params: &JObject<'_>) -> Result<Params> {
    let mut fields = Fields::of(env, params, "params")?;
    Ok(Params {
        // [[[cog rust.from_java(LAC) ]]]
        max_items: fields.size(jni_str!("maxItems"))?,
        min_count: fields.count(jni_str!("minCount"))?,
        score: fields.choice(jni_str!("score"), jni_sig!("Lio/kernwerk/LazyClassifier$Score;"))?,
        min_support: fields.real(jni_str!("minSupport"))?,
        min_conf: fields.real(jni_str!("minConf"))?,
        // [[[end]]]
    })
}

fn new_predictions<'local>(env: &mut Env<'local>, predictions: &Predictions) -> Result<JObject<'local>> {
    let classes = new_array::<jint>(env, bytemuck::cast_slice(&predictions.classes))?;
    let probabilities = new_array(env, &predictions.probabilities)?;
    let points = new_array(env, &predictions.points)?;
    let rules = new_array::<jlong>(env, bytemuck::cast_slice(&predictions.rules))?;
    let arguments =
        [JValue::Object(&classes), JValue::Object(&probabilities), JValue::Object(&points), JValue::Object(&rules)];
    Ok(classes::new_object(
        env,
        jni_str!("io/kernwerk/LazyClassifier$Predictions"),
        jni_sig!("([I[D[D[J)V"),
        &arguments,
    )?)
}

fn add_rule(env: &mut Env<'_>, list: &JObject<'_>, rule: &Rule) -> Result<()> {
    let items = new_joined_string(env, &rule.items, "\0")?;
    let rule = classes::new_object(
        env,
        jni_str!("io/kernwerk/LazyClassifier$Rule"),
        jni_sig!("(Ljava/lang/String;ID)V"),
        &[JValue::Object(&items), JValue::Int(rule.count as jint), JValue::Double(rule.confidence)],
    )?;
    env.call_method(list, jni_str!("add"), jni_sig!("(Ljava/lang/Object;)Z"), &[JValue::Object(&rule)])?;
    Ok(())
}
