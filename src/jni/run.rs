//! Reads an `io.kernwerk.RunOptions`.

use std::{cell::RefCell, ops::ControlFlow};

use jni::{
    Env, JValue, jni_sig, jni_str,
    objects::{JObject, JString},
};

use super::convert::{optional_string, unsigned};
use crate::{Progress, Result, Run, error::ensure};

/// Calls `job` with the [`Run`] that the Java object describes.
///
/// The job's own callbacks into Java share the environment with the progress callback, through the cell.
pub(super) fn with_run<'local, T>(
    env: &mut Env<'local>,
    run: &JObject<'_>,
    job: impl FnOnce(&Run<'_>, &RefCell<&mut Env<'local>>) -> Result<T>,
) -> Result<T> {
    ensure!(!run.is_null(), InvalidArgument, "run is null");
    let device = env.get_field(run, jni_str!("device"), jni_sig!("Ljava/lang/String;"))?.l()?;
    let device = env.cast_local::<JString<'_>>(device)?;
    let threads = env.get_field(run, jni_str!("threads"), jni_sig!("I"))?.i()?;
    let memory_limit = env.get_field(run, jni_str!("memoryLimit"), jni_sig!("J"))?.j()?;
    let mut settings =
        Run::new().threads(unsigned(threads, "threads")?).memory_limit(unsigned(memory_limit, "memoryLimit")?);
    if let Some(name) = optional_string(env, &device)? {
        settings = settings.device(name.parse()?);
    }
    with_progress(env, run, settings, job)
}

/// Like [`with_run`], and takes only the listener from the Java object. That is quick, and makes no garbage.
pub(super) fn with_progress<'local, T>(
    env: &mut Env<'local>,
    run: &JObject<'_>,
    settings: Run<'static>,
    job: impl FnOnce(&Run<'_>, &RefCell<&mut Env<'local>>) -> Result<T>,
) -> Result<T> {
    let env = RefCell::new(env);
    // Called even without a listener, since an interrupt cancels too.
    let forward = |progress: Progress| {
        let seconds_left = progress.time_left.map_or(-1.0, |time| time.as_secs_f64());
        let arguments = [JValue::Double(progress.fraction), JValue::Double(seconds_left)];
        let answer = env.borrow_mut().call_method(run, jni_str!("report"), jni_sig!("(DD)Z"), &arguments);
        match answer.and_then(|value| value.z()) {
            Ok(true) => ControlFlow::Continue(()),
            _ => ControlFlow::Break(()),
        }
    };
    job(&settings.progress(&forward), &env)
}
