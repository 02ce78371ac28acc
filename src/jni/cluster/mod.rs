//! The natives of k-means: in one call (`fit.rs`) and on a stream (`stream.rs`), with the arguments that they share.

mod fit;
mod stream;

use jni::{
    Env, JValue, jni_sig, jni_str,
    objects::{JFloatArray, JObject, JShortArray},
    sys::{jint, jlong},
};

use super::{
    classes,
    convert::{new_array, unsigned, vector},
};
use crate::{
    Result,
    cluster::{Clustering, Distance, Rows},
    error::{ensure, error},
};

/// A copy of an `io.kernwerk.ClusterRows`.
enum CopiedRows {
    F32 { values: Vec<f32>, dim: usize },
    F16 { bits: Vec<i16>, dim: usize },
}

impl CopiedRows {
    fn of(env: &mut Env<'_>, rows: &JObject<'_>, name: &str) -> Result<Self> {
        ensure!(!rows.is_null(), InvalidArgument, "{name} is null");
        let dim = unsigned(env.get_field(rows, jni_str!("dim"), jni_sig!("I"))?.i()?, "dim")?;
        let bits = env.get_field(rows, jni_str!("halfBits"), jni_sig!("[S"))?.l()?;
        if !bits.is_null() {
            let bits = env.cast_local::<JShortArray>(bits)?;
            return Ok(Self::F16 { bits: vector(env, &bits, name)?, dim });
        }
        let values = env.get_field(rows, jni_str!("values"), jni_sig!("[F"))?.l()?;
        let values = env.cast_local::<JFloatArray>(values)?;
        Ok(Self::F32 { values: vector(env, &values, name)?, dim })
    }

    fn rows(&self) -> Result<Rows<'_>> {
        match self {
            Self::F32 { values, dim } => Rows::new(values, *dim),
            Self::F16 { bits, dim } => Rows::from_f16(bytemuck::cast_slice(bits), *dim),
        }
    }
}

fn distance_of(ordinal: jint) -> Result<Distance> {
    Distance::from_number(ordinal as u64).ok_or_else(|| error!(InvalidArgument, "there is no distance {ordinal}"))
}

fn new_clustering<'local>(env: &mut Env<'local>, clustering: &Clustering) -> Result<JObject<'local>> {
    let centres = new_array(env, clustering.centres())?;
    let weights = new_array(env, clustering.weights())?;
    let representatives = new_array::<jlong>(env, bytemuck::cast_slice(clustering.representatives()))?;
    let arguments = [
        JValue::Object(&centres),
        JValue::Object(&weights),
        JValue::Object(&representatives),
        JValue::Double(clustering.cost()),
    ];
    Ok(classes::new_object(env, jni_str!("io/kernwerk/Clustering"), jni_sig!("([F[D[JD)V"), &arguments)?)
}
