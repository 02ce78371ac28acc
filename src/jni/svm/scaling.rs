//! The natives of `io.kernwerk.SvmScaling`.

use std::path::Path;

use jni::{
    Env, EnvUnowned,
    objects::{JClass, JObject, JString},
    sys::{jdouble, jlong},
};

use super::rows::{Rows, new_rows};
use crate::{
    Result,
    io::AtomicFile,
    jni::{
        convert::string,
        guard::guard,
        handle::{Handle, into_handle},
    },
    svm::io::{Data, Scaling},
};

fn copy_rows(env: &mut Env<'_>, rows: &JObject<'_>) -> Result<Data> {
    let rows = Rows::copy(env, rows)?;
    Data::copy_of(rows.matrix()?, &rows.labels)
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_SvmScaling_nativeFit(
    env: EnvUnowned<'_>,
    _: JClass<'_>,
    rows: JObject<'_>,
    lower: jdouble,
    upper: jdouble,
    label_lower: jdouble,
    label_upper: jdouble,
) -> jlong {
    guard(env, |env| {
        Scaling::from_limits(&copy_rows(env, &rows)?, [lower, upper], [label_lower, label_upper]).map(into_handle)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_SvmScaling_nativeApply<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'_>,
    handle: Handle<'_, Scaling>,
    rows: JObject<'_>,
) -> JObject<'local> {
    guard(env, |env| {
        let scaled = handle.get()?.apply(&copy_rows(env, &rows)?)?.to_data()?;
        new_rows(env, &scaled.rows, Some(&scaled.labels[..]).filter(|labels| !labels.is_empty()))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_SvmScaling_nativeLoad(
    env: EnvUnowned<'_>,
    _: JClass<'_>,
    path: JString<'_>,
) -> jlong {
    guard(env, |env| Scaling::read(Path::new(&string(env, &path, "path")?)).map(into_handle))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_SvmScaling_nativeSave(
    env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: Handle<'_, Scaling>,
    path: JString<'_>,
) {
    guard(env, |env| {
        let scaling = handle.get()?;
        AtomicFile::create(Path::new(&string(env, &path, "path")?))?.write_and_commit(|out| scaling.write(out))
    });
}
