//! The natives of `io.kernwerk.NQueens`.

use std::{ops::ControlFlow, path::Path};

use jni::{
    Env, EnvUnowned, JValue, jni_sig, jni_str,
    objects::{JClass, JIntArray, JObject, JString},
    sys::{jboolean, jint, jlong},
};

use super::{
    convert::{new_array, optional_string, try_collect, unsigned, vector},
    guard::guard,
    run::with_run,
};
use crate::{
    Device, Result, Run,
    nqueens::{self, Count},
    runtime::memory,
};

/// Rows and columns, in turn.
fn queens(env: &Env<'_>, given: &JIntArray<'_>) -> Result<Vec<(u32, u32)>> {
    let square = |&[row, column]: &[i32; 2]| Ok((unsigned(row, "a row")?, unsigned(column, "a column")?));
    try_collect(vector(env, given, "given")?.as_chunks().0.iter().map(square))
}

/// The names have commas between them.
fn parse_devices(names: Option<&str>) -> Result<Vec<Device>> {
    let mut devices = Vec::new();
    for name in names.iter().flat_map(|names| names.split(',')) {
        memory::push(&mut devices, name.parse()?)?;
    }
    Ok(devices)
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_NQueens_countSolutions<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'local>,
    n: jint,
    distinct: jboolean,
    given: JIntArray<'local>,
    shard: jlong,
    shards: jlong,
    checkpoint: JString<'local>,
    devices: JString<'local>,
    run: JObject<'local>,
) -> jlong {
    guard(env, |env| {
        let (given, checkpoint, devices) =
            (queens(env, &given)?, optional_string(env, &checkpoint)?, optional_string(env, &devices)?);
        let devices = parse_devices(devices.as_deref())?;
        let whole = Count::new(unsigned(n, "n")?).given(&given).devices(&devices);
        let count = whole.shard(unsigned(shard, "the shard")?, unsigned(shards, "the number of shards")?);
        let count = if distinct { count.distinct() } else { count };
        let count = checkpoint.as_deref().map_or(count, |path| count.checkpoint(Path::new(path)));
        with_run(env, &run, |run, _| count.run(run)).map(|total| total as jlong)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_NQueens_listSolutions<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'local>,
    n: jint,
    given: JIntArray<'local>,
    visitor: JObject<'local>,
    run: JObject<'local>,
) -> jlong {
    guard(env, |env| {
        let (n, given, mut outcome) = (unsigned(n, "n")?, queens(env, &given)?, Ok(true));
        let offer = |env: &mut Env<'_>, columns: &[u32]| -> Result<bool> {
            let array = new_array::<i32>(env, bytemuck::cast_slice(columns))?;
            Ok(env
                .call_method(&visitor, jni_str!("test"), jni_sig!("(Ljava/lang/Object;)Z"), &[JValue::Object(&array)])?
                .z()?)
        };
        let calls = with_run(env, &run, |run, env| {
            nqueens::list(n, &given, run, |columns| {
                outcome = env.borrow_mut().with_local_frame(2, |env| offer(env, columns));
                if outcome == Ok(true) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            })
        })?;
        outcome.map(|_| calls as jlong)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_NQueens_solveOriginal(
    env: EnvUnowned<'_>,
    _: JClass<'_>,
    n: jint,
    gpu: jboolean,
    threads: jint,
) -> jlong {
    let run = if gpu { Run::new().gpu_at_any_size() } else { Run::new().device(Device::Cpu) };
    guard(env, |_| nqueens::original(n, &run.threads(unsigned(threads, "threads")?)))
}
