//! The natives of `io.kernwerk.StreamCluster`.

use std::{cell::RefCell, path::Path, time::Instant};

use jni::{
    Env, EnvUnowned, JValue, jni_sig, jni_str,
    objects::{JBooleanArray, JClass, JDoubleArray, JFloatArray, JIntArray, JLongArray, JObject, JString},
    sys::{jboolean, jfloat, jint, jlong},
};

use super::{
    convert::{collect, fill, length, new_array, string, unsigned, vector},
    guard::guard,
    run::with_run,
};
use crate::{
    Result,
    cluster::original::{self, Centres, Client, Input, Options, Proposal, Stream, Timings, global},
    error::ensure,
    runtime::memory,
};

/// A `PointStream`, and the array that it reads into.
struct JavaStream<'a, 'env, 'local> {
    env: &'a RefCell<&'env mut Env<'local>>,
    stream: &'a JObject<'a>,
    dim: usize,
    buffer: Option<JFloatArray<'local>>,
}

impl Stream for JavaStream<'_, '_, '_> {
    fn read(&mut self, rows: &mut [f32]) -> Result<usize> {
        let env = &mut **self.env.borrow_mut();
        ensure!(
            i32::try_from(rows.len()).is_ok(),
            Limit,
            "a chunk of {} values does not fit in a Java array",
            rows.len()
        );
        let buffer = self.buffer.take().map_or_else(|| JFloatArray::new(env, rows.len()), Ok)?;
        let buffer = self.buffer.insert(buffer);
        let room = rows.len() / self.dim;
        let arguments = [JValue::Object(buffer), JValue::Int(self.dim as jint), JValue::Int(room as jint)];
        let count = env.call_method(self.stream, jni_str!("read"), jni_sig!("([FII)I"), &arguments)?.i()?;
        let count: usize = unsigned(count, "the number of rows that the stream read")?;
        buffer.get_region(env, 0, &mut rows[..count.min(room) * self.dim])?;
        Ok(count)
    }

    fn at_end(&mut self) -> Result<bool> {
        Ok(self.env.borrow_mut().call_method(self.stream, jni_str!("atEnd"), jni_sig!("()Z"), &[])?.z()?)
    }
}

/// `sizes` holds kmin, kmax, dim, chunksize and centersize.
fn options_of(env: &Env<'_>, sizes: &JLongArray<'_>) -> Result<Options> {
    let sizes = vector(env, sizes, "sizes")?;
    let size = |index: usize, name| unsigned(sizes[index], name);
    Ok(Options::new(size(0, "kmin")?, size(1, "kmax")?, size(2, "dim")?, size(3, "chunksize")?, size(4, "centersize")?))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_StreamCluster_clusterToFile<'l>(
    env: EnvUnowned<'l>,
    _: JClass<'l>,
    stream: JObject<'l>,
    sizes: JLongArray<'l>,
    outfile: JString<'l>,
) {
    guard(env, |env| {
        let (options, outfile) = (options_of(env, &sizes)?, string(env, &outfile, "outfile")?);
        let mut stream = JavaStream { env: &RefCell::new(env), stream: &stream, dim: options.dim, buffer: None };
        global::stream_cluster(&mut stream, &options, Path::new(&outfile))
    });
}

/// Clusters `generated` points if `stream` is null.
#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_StreamCluster_cluster<'l>(
    env: EnvUnowned<'l>,
    _: JClass<'l>,
    stream: JObject<'l>,
    generated: jlong,
    sizes: JLongArray<'l>,
    seed: jlong,
    run: JObject<'l>,
) -> JObject<'l> {
    guard(env, |env| {
        let options = Options { seed: seed as u32, ..options_of(env, &sizes)? };
        let centres = with_run(env, &run, |run, env| match stream.is_null() {
            true => original::stream_cluster(Input::Generated(unsigned(generated, "count")?), &options, run),
            false => {
                let mut stream = JavaStream { env, stream: &stream, dim: options.dim, buffer: None };
                original::stream_cluster(Input::Stream(&mut stream), &options, run)
            }
        })?;
        let ids = new_array::<jlong>(env, bytemuck::cast_slice(&centres.ids))?;
        let (weights, coordinates) = (new_array(env, &centres.weights)?, new_array(env, &centres.coordinates)?);
        let fields = [
            JValue::Int(centres.dim as jint),
            JValue::Object(&ids),
            JValue::Object(&weights),
            JValue::Object(&coordinates),
        ];
        Ok(env.new_object(jni_str!("io/kernwerk/StreamCluster$Centres"), jni_sig!("(I[J[F[F)V"), &fields)?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_StreamCluster_write<'l>(
    env: EnvUnowned<'l>,
    _: JClass<'l>,
    dim: jint,
    ids: JLongArray<'l>,
    weights: JFloatArray<'l>,
    coordinates: JFloatArray<'l>,
    path: JString<'l>,
) {
    guard(env, |env| {
        let centres = Centres {
            dim: unsigned(dim, "dim")?,
            ids: bytemuck::cast_vec(vector(env, &ids, "ids")?),
            weights: vector(env, &weights, "weights")?,
            coordinates: vector(env, &coordinates, "coordinates")?,
        };
        centres.write(Path::new(&string(env, &path, "path")?))
    });
}

/// One point of a `StreamCluster.Points`. It has no coordinates if `pgain` holds them already.
struct JavaPoint<'a> {
    weight: f32,
    cost: f32,
    centre: i64,
    coordinates: Option<&'a [f32]>,
}

impl Client for JavaPoint<'_> {
    fn weight(&self) -> f32 {
        self.weight
    }

    fn centre(&self) -> i64 {
        self.centre
    }

    fn cost(&self) -> f32 {
        self.cost
    }

    fn coordinates(&self, _: usize) -> Option<&[f32]> {
        self.coordinates
    }

    fn reassign(&mut self, centre: usize, cost: f32) {
        (self.centre, self.cost) = (centre as i64, cost);
    }
}

/// Java has checked that the arrays are long enough, and holds the lock that keeps other calls from `pgain`'s state.
#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_StreamCluster_gain<'l>(
    env: EnvUnowned<'l>,
    _: JClass<'l>,
    x: jlong,
    dim: jint,
    coordinates: JFloatArray<'l>,
    weights: JFloatArray<'l>,
    assign: JLongArray<'l>,
    costs: JFloatArray<'l>,
    z: jfloat,
    numcenters: JLongArray<'l>,
    is_center: JBooleanArray<'l>,
    center_table: JIntArray<'l>,
    switch_membership: JBooleanArray<'l>,
    coordinates_changed: jboolean,
    milliseconds: JDoubleArray<'l>,
) -> jfloat {
    guard(env, |env| {
        let (start, mut timings) = (Instant::now(), Timings::default());
        let (count, dim) = (length(env, &weights, "weights")?, unsigned(dim, "dim")?);
        let is_held = !coordinates_changed && global::holds(count, dim)?;
        let values = if is_held { Vec::new() } else { vector(env, &coordinates, "coordinates")? };
        let mut rows = values.chunks_exact(dim);
        let state = vector(env, &weights, "weights")?.into_iter().zip(vector(env, &costs, "costs")?);
        let mut clients = memory::with_capacity(count)?;
        for ((weight, cost), centre) in state.zip(vector(env, &assign, "assign")?) {
            clients.push(JavaPoint { weight, cost, centre, coordinates: rows.next() });
        }
        let (mut centre_count, mut ranks) =
            (vector(env, &numcenters, "numcenters")?, vector(env, &center_table, "centerTable")?);
        let mut is_centre = collect(vector(env, &is_center, "isCenter")?.into_iter().map(u8::from))?;
        let mut switches = memory::zeroed(count)?;
        let proposal = Proposal {
            candidate: x,
            clients: &mut clients,
            dim,
            facility_cost: z,
            centre_count: &mut centre_count[0],
            is_centre: &mut is_centre[..count],
            centre_ranks: &mut ranks[..count],
            switches: &mut switches,
            coordinates_changed,
        };
        let saving = global::try_opening(proposal, &mut timings)?;

        let flags = |bytes: &[u8]| collect(bytes.iter().map(|&byte| byte != 0));
        // Java's arrays change only after the last allocation, so that a failure leaves them consistent.
        let switches = flags(&switches)?;
        if saving.is_sign_positive() {
            let new_centres = collect(clients.iter().map(Client::centre))?;
            let new_costs = collect(clients.iter().map(Client::cost))?;
            let is_centre = flags(&is_centre)?;
            fill(env, &assign, &new_centres, "assign")?;
            fill(env, &costs, &new_costs, "costs")?;
            fill(env, &is_center, &is_centre, "isCenter")?;
            fill(env, &numcenters, &centre_count, "numcenters")?;
        }
        fill(env, &center_table, &ranks, "centerTable")?;
        fill(env, &switch_membership, &switches, "switchMembership")?;
        fill(env, &milliseconds, &timings.milliseconds(start.elapsed()), "milliseconds")?;
        Ok(saving)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_StreamCluster_release(env: EnvUnowned<'_>, _: JClass<'_>) {
    guard(env, |_| global::release());
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_StreamCluster_srand48(env: EnvUnowned<'_>, _: JClass<'_>, seed: jlong) {
    guard(env, |_| {
        global::seed(seed as u32);
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_StreamCluster_lrand48(env: EnvUnowned<'_>, _: JClass<'_>) -> jint {
    guard(env, |_| Ok(global::draw() as jint))
}
