//! The natives of `io.kernwerk.Clusterer`.

use jni::{
    Env, EnvUnowned, JValue, jni_sig, jni_str,
    objects::{JByteArray, JClass, JDoubleArray, JFloatArray, JIntArray, JObject},
    sys::{jboolean, jdouble, jint, jlong},
};

use super::{
    convert::{fill, new_array, optional_vector, unsigned, vector},
    guard::guard,
    handle::{Handle, into_handle},
    run::with_run,
};
use crate::{
    Result, Run,
    cluster::{Clusterer, Clustering, Options},
    runtime::{Exclusive, memory},
};

fn with_clusterer<T>(
    env: &mut Env<'_>,
    handle: Handle<'_, Exclusive<Clusterer>>,
    run: &JObject<'_>,
    job: impl FnOnce(&mut Clusterer, &Run) -> Result<T>,
) -> Result<T> {
    handle.get()?.with(|clusterer| with_run(env, run, |run, _| job(clusterer, run)))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_Clusterer_create<'l>(
    env: EnvUnowned<'l>,
    _: JClass<'l>,
    dim: jint,
    k: jint,
    k_max: jint,
    seed: jlong,
    cells: jint,
    run: JObject<'l>,
) -> jlong {
    guard(env, |env| {
        let options = Options::new(unsigned(dim, "dim")?, unsigned(k, "k")?).up_to(unsigned(k_max, "kMax")?);
        let options = options.seed(seed as u64).summary_size(unsigned(cells, "the summary size")?);
        with_run(env, &run, |run, _| Clusterer::new(&options, run)).map(Exclusive::new).map(into_handle)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_Clusterer_restore<'l>(
    env: EnvUnowned<'l>,
    _: JClass<'l>,
    saved: JByteArray<'l>,
    run: JObject<'l>,
) -> jlong {
    guard(env, |env| {
        let saved = vector(env, &saved, "saved")?;
        with_run(env, &run, |run, _| Clusterer::load(bytemuck::cast_slice(&saved), run))
            .map(Exclusive::new)
            .map(into_handle)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_Clusterer_sizeOf<'l>(
    env: EnvUnowned<'l>,
    _: JClass<'l>,
    handle: Handle<'_, Exclusive<Clusterer>>,
    in_rows: jboolean,
    run: JObject<'l>,
) -> jlong {
    guard(env, |env| {
        with_clusterer(env, handle, &run, |clusterer, _| {
            Ok(if in_rows { clusterer.rows() as jlong } else { clusterer.dim() as jlong })
        })
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_Clusterer_feed<'l>(
    env: EnvUnowned<'l>,
    _: JClass<'l>,
    handle: Handle<'_, Exclusive<Clusterer>>,
    points: JFloatArray<'l>,
    weights: JDoubleArray<'l>,
    again: jboolean,
    run: JObject<'l>,
) {
    guard(env, |env| {
        let (points, weights) = (vector(env, &points, "points")?, optional_vector(env, &weights)?);
        let push = if again { Clusterer::push_again } else { Clusterer::push };
        with_clusterer(env, handle, &run, |clusterer, run| push(clusterer, &points, weights.as_deref(), run))
    });
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_Clusterer_centresOf<'l>(
    env: EnvUnowned<'l>,
    _: JClass<'l>,
    handle: Handle<'_, Exclusive<Clusterer>>,
    run: JObject<'l>,
) -> JObject<'l> {
    guard(env, |env| {
        handle.get()?.with(|clusterer| {
            let found = with_run(env, &run, |run, _| clusterer.clustering(run))?;
            new_clustering(env, found)
        })
    })
}

fn new_clustering<'l>(env: &mut Env<'l>, found: &Clustering) -> Result<JObject<'l>> {
    let centres = new_array(env, found.centres())?;
    let weights = new_array(env, found.weights())?;
    let rows = new_array::<i64>(env, bytemuck::cast_slice(found.representatives()))?;
    let arguments =
        [JValue::Object(&centres), JValue::Object(&weights), JValue::Object(&rows), JValue::Double(found.cost())];
    Ok(env.new_object(jni_str!("io/kernwerk/Clustering"), jni_sig!("([F[D[JD)V"), &arguments)?)
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_Clusterer_nearest<'l>(
    env: EnvUnowned<'l>,
    _: JClass<'l>,
    handle: Handle<'_, Exclusive<Clusterer>>,
    points: JFloatArray<'l>,
    distances: JFloatArray<'l>,
    run: JObject<'l>,
) -> JIntArray<'l> {
    guard(env, |env| {
        let points = vector(env, &points, "points")?;
        let (labels, found) = with_clusterer(env, handle, &run, |clusterer, run| {
            let rows = points.len() / clusterer.dim();
            let (mut labels, mut found) = (memory::zeroed(rows)?, memory::zeroed(rows)?);
            clusterer.assign(&points, &mut labels, Some(&mut found), run).map(|()| (labels, found))
        })?;
        if !distances.is_null() {
            fill(env, &distances, &found, "distances")?;
        }
        new_array(env, bytemuck::cast_slice(&labels))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_Clusterer_refineOver<'l>(
    env: EnvUnowned<'l>,
    _: JClass<'l>,
    handle: Handle<'_, Exclusive<Clusterer>>,
    points: JFloatArray<'l>,
    weights: JDoubleArray<'l>,
    passes: jint,
    run: JObject<'l>,
) -> jint {
    guard(env, |env| {
        let (points, weights, passes) =
            (vector(env, &points, "points")?, optional_vector(env, &weights)?, unsigned(passes, "mostPasses")?);
        with_clusterer(env, handle, &run, |clusterer, run| clusterer.refine(&points, weights.as_deref(), passes, run))
            .map(|made| made as jint)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_Clusterer_endPass<'l>(
    env: EnvUnowned<'l>,
    _: JClass<'l>,
    handle: Handle<'_, Exclusive<Clusterer>>,
    run: JObject<'l>,
) -> jdouble {
    guard(env, |env| with_clusterer(env, handle, &run, Clusterer::finish_pass))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_Clusterer_store<'l>(
    env: EnvUnowned<'l>,
    _: JClass<'l>,
    handle: Handle<'_, Exclusive<Clusterer>>,
    run: JObject<'l>,
) -> JByteArray<'l> {
    guard(env, |env| {
        let saved = with_clusterer(env, handle, &run, Clusterer::save)?;
        new_array(env, bytemuck::cast_slice(&saved))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_Clusterer_absorb<'l>(
    env: EnvUnowned<'l>,
    _: JClass<'l>,
    handle: Handle<'_, Exclusive<Clusterer>>,
    saved: JByteArray<'l>,
    run: JObject<'l>,
) {
    guard(env, |env| {
        let saved = vector(env, &saved, "saved")?;
        with_clusterer(env, handle, &run, |clusterer, run| clusterer.merge(bytemuck::cast_slice(&saved), run))
    });
}
