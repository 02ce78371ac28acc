//! Turns the errors and panics of a native method into Java exceptions.

use jni::{
    Env, EnvUnowned, JValue, jni_sig, jni_str,
    objects::{JString, JThrowable},
};

use crate::{Error, Result, error::error, ffi::status::kw_status, guard::catch};

impl From<jni::errors::Error> for Error {
    fn from(cause: jni::errors::Error) -> Self {
        match &cause {
            // Only a thread of the library's own catches exceptions. Elsewhere they reach the caller as they are.
            jni::errors::Error::CaughtJavaException { name, .. } if name == "java.lang.OutOfMemoryError" => {
                error!(OutOfMemory, "the JVM is out of memory: {cause}")
            }
            _ => error!(Internal, "a JNI call failed: {cause}"),
        }
    }
}

/// The body of every native method. After a failure an exception is pending, and Java ignores the default result.
///
/// An exception that a callback threw stays pending, and wins over the error that it caused.
pub(super) fn guard<'local, T: Default>(
    mut env: EnvUnowned<'local>,
    body: impl FnOnce(&mut Env<'local>) -> Result<T>,
) -> T {
    let mut result = T::default();
    let _ = env.with_env(|env| match catch(|| body(env)) {
        Ok(value) => {
            result = value;
            Ok(())
        }
        Err(_) if env.exception_check() => Ok(()),
        Err(error) => throw(env, &error),
    });
    result
}

fn throw(env: &mut Env<'_>, error: &Error) -> jni::errors::Result<()> {
    let message = JString::from_str(env, error.to_string())?;
    let exception = env
        .call_static_method(
            jni_str!("io/kernwerk/KernwerkException"),
            jni_str!("forStatus"),
            jni_sig!("(ILjava/lang/String;)Ljava/lang/RuntimeException;"),
            &[JValue::Int(kw_status::from(error.kind()) as i32), JValue::Object(&message)],
        )?
        .l()?;
    let exception = env.cast_local::<JThrowable<'_>>(exception)?;
    env.throw(exception)
}
