//! The natives of `io.kernwerk.BlockManifest`.

use std::path::Path;

use jni::{
    Env, EnvUnowned, JValue, jni_sig, jni_str,
    objects::{JByteArray, JClass, JLongArray, JObject, JString},
    sys::{jint, jlong},
};

use super::{
    attach::with_daemon_thread,
    convert::{collect, new_array, new_string, optional_string, string, unsigned, vector},
    guard::guard,
    handle::{Handle, into_handle},
    run::with_run,
};
use crate::{
    Error, Result,
    blocks::{Manifest, Signature},
    error::error,
};

fn signature(manifest: &Manifest, index: jint) -> Result<&Signature> {
    manifest.files().get(index as usize).ok_or_else(|| error!(InvalidArgument, "the manifest has no file {index}"))
}

fn places<'l>(env: &mut Env<'l>, found: Vec<Option<u64>>) -> Result<JLongArray<'l>> {
    new_array(env, &collect(found.into_iter().map(|place| place.map_or(-1, |place| place as i64)))?)
}

/// Signs `path` or, if that is null, `bytes`.
#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_BlockManifest_sign<'l>(
    env: EnvUnowned<'l>,
    _: JClass<'l>,
    path: JString<'l>,
    bytes: JByteArray<'l>,
    block_size: jint,
    pattern: JString<'l>,
    run: JObject<'l>,
) -> jlong {
    guard(env, |env| {
        let (path, block_size, pattern) =
            (optional_string(env, &path)?, unsigned(block_size, "blockSize")?, optional_string(env, &pattern)?);
        let bytes = if path.is_none() { vector(env, &bytes, "bytes")? } else { Vec::new() };
        let signed = with_run(env, &run, |run, _| match &path {
            Some(path) => Manifest::of_path(Path::new(path), block_size, pattern.as_deref(), run),
            None => Manifest::of_bytes(bytemuck::cast_slice(&bytes), block_size, run),
        });
        signed.map(into_handle)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_BlockManifest_restore<'l>(
    env: EnvUnowned<'l>,
    _: JClass<'l>,
    saved: JByteArray<'l>,
) -> jlong {
    guard(env, |env| Manifest::load(bytemuck::cast_slice(&vector(env, &saved, "saved")?)).map(into_handle))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_BlockManifest_store<'l>(
    env: EnvUnowned<'l>,
    _: JClass<'l>,
    handle: Handle<'_, Manifest>,
) -> JByteArray<'l> {
    guard(env, |env| new_array(env, bytemuck::cast_slice(&handle.get()?.save()?)))
}

/// Hands the files and the messages to the Java object.
#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_BlockManifest_describe<'l>(
    env: EnvUnowned<'l>,
    this: JObject<'l>,
    handle: Handle<'_, Manifest>,
) {
    guard(env, |env| {
        let add_file = |env: &mut Env<'_>, file: &Signature| -> Result<()> {
            let (path, hash) =
                (new_string(env, Some(&file.path))?, new_array::<i8>(env, bytemuck::cast_slice(&file.hash))?);
            let blocks = new_array::<i8>(env, bytemuck::cast_slice(&file.blocks))?;
            let arguments = [
                JValue::Object(&path),
                JValue::Long(file.length as i64),
                JValue::Int(file.block_size as i32),
                JValue::Object(&hash),
                JValue::Object(&blocks),
            ];
            Ok(env
                .call_method(&this, jni_str!("addFile"), jni_sig!("(Ljava/lang/String;JI[B[B)V"), &arguments)
                .map(drop)?)
        };
        let add_message = |env: &mut Env<'_>, message: &str| -> Result<()> {
            let message = new_string(env, Some(message))?;
            Ok(env
                .call_method(
                    &this,
                    jni_str!("addUnreadable"),
                    jni_sig!("(Ljava/lang/String;)V"),
                    &[JValue::Object(&message)],
                )
                .map(drop)?)
        };
        handle.get()?.files().iter().try_for_each(|file| env.with_local_frame(4, |env| add_file(env, file)))?;
        handle
            .get()?
            .unreadable()
            .iter()
            .try_for_each(|message| env.with_local_frame(2, |env| add_message(env, message)))
    });
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_BlockManifest_compare<'l>(
    env: EnvUnowned<'l>,
    _: JClass<'l>,
    a: Handle<'_, Manifest>,
    a_index: jint,
    b: Handle<'_, Manifest>,
    b_index: jint,
) -> JLongArray<'l> {
    guard(env, |env| places(env, signature(a.get()?, a_index)?.diff(signature(b.get()?, b_index)?)?))
}

/// Searches `path` or, if that is null, `bytes`.
#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_BlockManifest_find<'l>(
    env: EnvUnowned<'l>,
    _: JClass<'l>,
    handle: Handle<'_, Manifest>,
    index: jint,
    path: JString<'l>,
    bytes: JByteArray<'l>,
    run: JObject<'l>,
) -> JLongArray<'l> {
    guard(env, |env| {
        let (signature, path) = (signature(handle.get()?, index)?, optional_string(env, &path)?);
        let bytes = if path.is_none() { vector(env, &bytes, "bytes")? } else { Vec::new() };
        let found = with_run(env, &run, |run, _| match &path {
            Some(path) => signature.search_file(Path::new(path), run),
            None => signature.search_bytes(bytemuck::cast_slice(&bytes), run),
        })?;
        places(env, found)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_BlockManifest_bringUp<'l>(
    env: EnvUnowned<'l>,
    _: JClass<'l>,
    handle: Handle<'_, Manifest>,
    destination: JString<'l>,
    fetcher: JObject<'l>,
    jobs: jint,
    run: JObject<'l>,
) -> jlong {
    guard(env, |env| {
        let (destination, jobs, machine, fetcher) = (
            string(env, &destination, "destination")?,
            unsigned(jobs, "jobs")?,
            env.get_java_vm()?,
            env.new_global_ref(&fetcher)?,
        );
        // The fetcher catches what its source throws.
        let fetch = |path: &str, offset: u64, room: &mut [u8]| {
            with_daemon_thread(&machine, |env| {
                let (path, array) = (new_string(env, Some(path))?, JByteArray::new(env, room.len())?);
                let arguments = [JValue::Object(&path), JValue::Long(offset as i64), JValue::Object(&array)];
                match env
                    .call_method(&fetcher, jni_str!("fetch"), jni_sig!("(Ljava/lang/String;J[B)I"), &arguments)?
                    .i()?
                {
                    -2 => Err(Error::cancelled()),
                    ..0 => Err(error!(Io, "the source failed at byte {offset}")),
                    count => Ok(array.get_region(env, 0, bytemuck::cast_slice_mut(room)).map(|()| count as usize)?),
                }
            })
        };
        with_run(env, &run, |run, _| handle.get()?.update(Path::new(&destination), &fetch, jobs, run))
            .map(|updated| updated.fetched as jlong)
    })
}
