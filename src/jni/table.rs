//! The natives of `io.kernwerk.Table`.

use std::path::Path;

use jni::{
    Env, EnvUnowned, jni_str,
    objects::{JByteArray, JClass, JObject, JString},
    sys::{jint, jlong},
};

use super::{
    convert::{new_texts, string, vector},
    fields::Fields,
    guard::guard,
    handle::{Handle, into_handle},
    run::with_run,
};
use crate::{
    Result,
    table::{Table, TableOptions},
};

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_Table_nativeRead(
    env: EnvUnowned<'_>,
    _: JClass<'_>,
    path: JString<'_>,
    options: JObject<'_>,
    run: JObject<'_>,
) -> jlong {
    guard(env, |env| {
        let (path, options) = (string(env, &path, "path")?, read_options(env, &options)?);
        with_run(env, &run, |run| Table::read(Path::new(&path), &options, run)).map(into_handle)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_Table_nativeFromBytes(
    env: EnvUnowned<'_>,
    _: JClass<'_>,
    bytes: JByteArray<'_>,
    options: JObject<'_>,
    run: JObject<'_>,
) -> jlong {
    guard(env, |env| {
        let (bytes, options) = (vector(env, &bytes, "bytes")?, read_options(env, &options)?);
        with_run(env, &run, |run| Table::from_bytes(bytemuck::cast_slice(&bytes), &options, run)).map(into_handle)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_Table_nativeSize(
    env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: Handle<'_, Table>,
) -> jint {
    guard(env, |_| Ok(handle.get()?.len() as jint))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_Table_nativeNames<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'_>,
    handle: Handle<'_, Table>,
) -> JByteArray<'local> {
    guard(env, |env| new_texts(env, handle.get()?.names()))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_Table_nativeNotes<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'_>,
    handle: Handle<'_, Table>,
) -> JByteArray<'local> {
    guard(env, |env| new_texts(env, handle.get()?.notes()))
}

fn read_options(env: &mut Env<'_>, options: &JObject<'_>) -> Result<TableOptions> {
    let mut fields = Fields::of(env, options, "options")?;
    Ok(TableOptions {
        label: fields.text(jni_str!("label"))?,
        columns: fields.text(jni_str!("columns"))?,
        ignore: fields.text(jni_str!("ignoredColumns"))?,
        text: fields.text(jni_str!("textColumns"))?,
        numbers: fields.text(jni_str!("numberColumns"))?,
        missing: fields.text(jni_str!("missing"))?,
        separator: TableOptions::character(fields.int(jni_str!("separator"))?)?,
        decimal: TableOptions::character(fields.int(jni_str!("decimalMark"))?)?,
        header: TableOptions::answer(fields.int(jni_str!("header"))?)?,
        quotes: TableOptions::answer(fields.int(jni_str!("quotes"))?)?,
        skip_lines: Some(fields.size(jni_str!("skipLines"))?).filter(|&lines| lines > 0),
        keep_rows: fields.switch(jni_str!("keepRows"))?,
        ..TableOptions::default()
    })
}
