//! Makes an `io.kernwerk.ModelReport`.

use jni::{Env, JValue, jni_sig, jni_str, objects::JObject, sys::jlong};

use super::{
    classes,
    convert::{new_array, new_string, new_texts},
};
use crate::{
    Result,
    report::{ClassScores, Metric, Report},
    runtime::memory,
};

pub(super) fn new_report<'local>(env: &mut Env<'local>, report: &Report) -> Result<JObject<'local>> {
    let values: Vec<_> = Metric::ALL.iter().map(|&metric| report.value(metric)).collect();
    let values = new_array(env, &values)?;
    let names = new_texts(env, report.classes().iter().map(|class| &class.name))?;
    let mut of_classes =
        |figure: fn(&ClassScores) -> f64| new_array(env, &memory::collect(report.classes().iter().map(figure))?);
    let precision = of_classes(|class| class.precision)?;
    let recall = of_classes(|class| class.recall)?;
    let f1 = of_classes(|class| class.f1)?;
    let auc = of_classes(|class| class.auc)?;
    let confusion = new_array::<jlong>(env, bytemuck::cast_slice(report.confusion()))?;
    let text = new_string(env, &report.to_string())?;
    let json = new_string(env, &report.to_json()?)?;

    let arguments = [
        JValue::Long(report.rows() as jlong),
        JValue::Object(&values),
        JValue::Object(&names),
        JValue::Object(&precision),
        JValue::Object(&recall),
        JValue::Object(&f1),
        JValue::Object(&auc),
        JValue::Object(&confusion),
        JValue::Object(&text),
        JValue::Object(&json),
    ];
    let signature = jni_sig!("(J[D[B[D[D[D[D[JLjava/lang/String;Ljava/lang/String;)V");
    Ok(classes::new_object(env, jni_str!("io/kernwerk/ModelReport"), signature, &arguments)?)
}
