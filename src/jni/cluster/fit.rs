//! The natives of `io.kernwerk.KMeans`.

use jni::{
    EnvUnowned, JValue, jni_sig, jni_str,
    objects::{JClass, JDoubleArray, JObject},
    sys::{jboolean, jdouble, jint, jlong},
};

use super::{CopiedRows, distance_of, new_clustering};
use crate::{
    cluster::{FitOptions, fit, nearest},
    jni::{
        classes,
        convert::{new_array, optional_vector, unsigned},
        guard::guard,
        run::with_run,
    },
};

/// `weights` and `start` may be null.
#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_KMeans_nativeFit<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'_>,
    points: JObject<'_>,
    weights: JDoubleArray<'_>,
    k: jint,
    k_max: jint,
    seed: jlong,
    distance: jint,
    restarts: jint,
    max_iterations: jint,
    has_tolerance: jboolean,
    tolerance: jdouble,
    start: JObject<'_>,
    run: JObject<'_>,
) -> JObject<'local> {
    guard(env, |env| {
        let mut options = FitOptions::new(unsigned(k, "k")?)
            .up_to(unsigned(k_max, "kMax")?)
            .seed(seed as u64)
            .distance(distance_of(distance)?)
            .restarts(unsigned(restarts, "restarts")?)
            .max_iterations(unsigned(max_iterations, "maxIterations")?);
        if has_tolerance {
            options = options.tolerance(tolerance);
        }
        let start = if start.is_null() { None } else { Some(CopiedRows::of(env, &start, "start")?) };
        if let Some(centres) = &start {
            options = options.start(centres.rows()?);
        }

        let points = CopiedRows::of(env, &points, "points")?;
        let weights = optional_vector(env, &weights)?;
        let found = with_run(env, &run, |run| fit(points.rows()?, weights.as_deref(), &options, run))?;

        let clustering = new_clustering(env, found.clustering())?;
        let labels = new_array::<jint>(env, bytemuck::cast_slice(found.labels()))?;
        let arguments = [JValue::Object(&clustering), JValue::Object(&labels), JValue::Int(found.iterations() as jint)];
        let signature = jni_sig!("(Lio/kernwerk/Clustering;[II)V");
        Ok(classes::new_object(env, jni_str!("io/kernwerk/KMeans$Fit"), signature, &arguments)?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_KMeans_nativeNearest<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'_>,
    points: JObject<'_>,
    centres: JObject<'_>,
    distance: jint,
    count: jint,
    run: JObject<'_>,
) -> JObject<'local> {
    guard(env, |env| {
        let points = CopiedRows::of(env, &points, "points")?;
        let centres = CopiedRows::of(env, &centres, "centres")?;
        let distance = distance_of(distance)?;
        let count = unsigned(count, "count")?;
        let found = with_run(env, &run, |run| nearest(points.rows()?, centres.rows()?, distance, count, run))?;

        let labels = new_array::<jint>(env, bytemuck::cast_slice(found.labels()))?;
        let distances = new_array(env, found.distances())?;
        let arguments = [JValue::Object(&labels), JValue::Object(&distances)];
        Ok(classes::new_object(env, jni_str!("io/kernwerk/KMeans$Neighbours"), jni_sig!("([I[F)V"), &arguments)?)
    })
}
