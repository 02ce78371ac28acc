//! The natives of `io.kernwerk.Clusterer`.

use jni::{
    Env, EnvUnowned,
    objects::{JByteArray, JClass, JDoubleArray, JFloatArray, JIntArray, JObject},
    sys::{jdouble, jint, jlong},
};

use super::{CopiedRows, distance_of, new_clustering};
use crate::{
    Result, Run,
    cluster::{Clusterer, Options},
    jni::{
        convert::{fill, new_array, optional_vector, unsigned, vector},
        guard::guard,
        handle::{Handle, into_handle},
        run::with_run,
    },
    runtime::{Exclusive, memory},
};

type ClustererHandle<'local> = Handle<'local, Exclusive<Clusterer>>;

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_Clusterer_nativeNew(
    env: EnvUnowned<'_>,
    _: JClass<'_>,
    dim: jint,
    k: jint,
    k_max: jint,
    seed: jlong,
    summary_size: jint,
    distance: jint,
    half_life: jlong,
    run: JObject<'_>,
) -> jlong {
    guard(env, |env| {
        let options = Options::new(unsigned(dim, "dim")?, unsigned(k, "k")?)
            .up_to(unsigned(k_max, "kMax")?)
            .seed(seed as u64)
            .summary_size(unsigned(summary_size, "the summary size")?)
            .distance(distance_of(distance)?)
            .half_life(unsigned(half_life, "the half-life")?);
        let clusterer = with_run(env, &run, |run| Clusterer::new(&options, run))?;
        Ok(into_handle(Exclusive::new(clusterer)))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_Clusterer_nativeLoad(
    env: EnvUnowned<'_>,
    _: JClass<'_>,
    saved: JByteArray<'_>,
    run: JObject<'_>,
) -> jlong {
    guard(env, |env| {
        let saved = vector(env, &saved, "saved")?;
        let clusterer = with_run(env, &run, |run| Clusterer::load(bytemuck::cast_slice(&saved), run))?;
        Ok(into_handle(Exclusive::new(clusterer)))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_Clusterer_nativeDim(
    env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: ClustererHandle<'_>,
) -> jint {
    guard(env, |_| handle.get()?.with(|clusterer| Ok(clusterer.dim() as jint)))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_Clusterer_nativeRows(
    env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: ClustererHandle<'_>,
) -> jlong {
    guard(env, |_| handle.get()?.with(|clusterer| Ok(clusterer.rows() as jlong)))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_Clusterer_nativePush(
    env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: ClustererHandle<'_>,
    points: JObject<'_>,
    weights: JDoubleArray<'_>,
    run: JObject<'_>,
) {
    guard(env, |env| {
        let points = CopiedRows::of(env, &points, "points")?;
        let weights = optional_vector(env, &weights)?;
        with_clusterer(env, handle, &run, |clusterer, run| clusterer.push_rows(points.rows()?, weights.as_deref(), run))
    });
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_Clusterer_nativeClustering<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'_>,
    handle: ClustererHandle<'_>,
    run: JObject<'_>,
) -> JObject<'local> {
    guard(env, |env| {
        // The clustering is borrowed from the clusterer, so it is copied under the lock.
        handle.get()?.with(|clusterer| {
            let clustering = with_run(env, &run, |run| clusterer.clustering(run))?;
            new_clustering(env, clustering)
        })
    })
}

/// `distances` may be null.
#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_Clusterer_nativeAssign<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'_>,
    handle: ClustererHandle<'_>,
    points: JFloatArray<'_>,
    distances: JFloatArray<'_>,
    run: JObject<'_>,
) -> JIntArray<'local> {
    guard(env, |env| {
        let points = vector(env, &points, "points")?;
        let mut labels = Vec::new();
        let mut squared_distances = Vec::new();
        with_clusterer(env, handle, &run, |clusterer, run| {
            let rows = points.len() / clusterer.dim();
            labels = memory::zeroed(rows)?;
            squared_distances = memory::zeroed(rows)?;
            clusterer.assign(&points, &mut labels, Some(&mut squared_distances), run)
        })?;

        if !distances.is_null() {
            fill(env, &distances, &squared_distances, "distances")?;
        }
        new_array(env, bytemuck::cast_slice(&labels))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_Clusterer_nativeRefine(
    env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: ClustererHandle<'_>,
    points: JFloatArray<'_>,
    weights: JDoubleArray<'_>,
    max_passes: jint,
    run: JObject<'_>,
) -> jint {
    guard(env, |env| {
        let points = vector(env, &points, "points")?;
        let weights = optional_vector(env, &weights)?;
        let max_passes = unsigned(max_passes, "mostPasses")?;
        let passes = with_clusterer(env, handle, &run, |clusterer, run| {
            clusterer.refine(&points, weights.as_deref(), max_passes, run)
        })?;
        Ok(passes as jint)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_Clusterer_nativePushAgain(
    env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: ClustererHandle<'_>,
    points: JFloatArray<'_>,
    weights: JDoubleArray<'_>,
    run: JObject<'_>,
) {
    guard(env, |env| {
        let points = vector(env, &points, "points")?;
        let weights = optional_vector(env, &weights)?;
        with_clusterer(env, handle, &run, |clusterer, run| clusterer.push_again(&points, weights.as_deref(), run))
    });
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_Clusterer_nativeFinishPass(
    env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: ClustererHandle<'_>,
    run: JObject<'_>,
) -> jdouble {
    guard(env, |env| with_clusterer(env, handle, &run, Clusterer::finish_pass))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_Clusterer_nativeSave<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'_>,
    handle: ClustererHandle<'_>,
    run: JObject<'_>,
) -> JByteArray<'local> {
    guard(env, |env| {
        let saved = with_clusterer(env, handle, &run, Clusterer::save)?;
        new_array(env, bytemuck::cast_slice(&saved))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_Clusterer_nativeMerge(
    env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: ClustererHandle<'_>,
    saved: JByteArray<'_>,
    run: JObject<'_>,
) {
    guard(env, |env| {
        let saved = vector(env, &saved, "saved")?;
        with_clusterer(env, handle, &run, |clusterer, run| clusterer.merge(bytemuck::cast_slice(&saved), run))
    });
}

/// Locks the clusterer, and calls `job` with it and with the [`Run`] that `run` describes.
fn with_clusterer<T>(
    env: &mut Env<'_>,
    handle: ClustererHandle<'_>,
    run: &JObject<'_>,
    job: impl FnOnce(&mut Clusterer, &Run) -> Result<T>,
) -> Result<T> {
    handle.get()?.with(|clusterer| with_run(env, run, |run| job(clusterer, run)))
}
