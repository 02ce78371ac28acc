//! Java's strings, arrays and signed sizes as Rust's, and back. `name` is the parameter's name in Java.

use bytemuck::Zeroable;
use jni::{
    Env,
    objects::{JPrimitiveArray, JString, TypeArray},
};

use crate::{
    Result,
    error::{ensure, error},
    runtime::memory,
};

/// A size, count or index, which Java cannot declare unsigned.
pub(super) fn unsigned<T: TryFrom<i64>>(value: impl Into<i64>, name: &str) -> Result<T> {
    let value = value.into();
    ensure!(value >= 0, InvalidArgument, "{name} is {value}, but may not be negative");
    T::try_from(value).map_err(|_| error!(InvalidArgument, "{name} is {value}, which is too large"))
}

pub(super) fn string(env: &Env<'_>, text: &JString<'_>, name: &str) -> Result<String> {
    optional_string(env, text)?.ok_or_else(|| error!(InvalidArgument, "{name} is null"))
}

pub(super) fn optional_string(env: &Env<'_>, text: &JString<'_>) -> Result<Option<String>> {
    Ok(if text.is_null() { None } else { Some(text.try_to_string(env)?) })
}

/// A Java string, or null.
pub(super) fn new_string<'local>(env: &mut Env<'local>, text: Option<&str>) -> Result<JString<'local>> {
    Ok(text.map(|text| JString::from_str(env, text)).transpose()?.unwrap_or_default())
}

pub(super) fn length<T: TypeArray>(env: &Env<'_>, array: &JPrimitiveArray<'_, T>, name: &str) -> Result<usize> {
    ensure!(!array.is_null(), InvalidArgument, "{name} is null");
    Ok(array.len(env)?)
}

/// A copy of an array. Holding the array itself for a long job would stall the garbage collector.
pub(super) fn vector<T: TypeArray + Zeroable>(
    env: &Env<'_>,
    array: &JPrimitiveArray<'_, T>,
    name: &str,
) -> Result<Vec<T>> {
    let mut values = memory::zeroed(length(env, array, name)?)?;
    array.get_region(env, 0, &mut values)?;
    Ok(values)
}

pub(super) fn optional_vector<T: TypeArray + Zeroable>(
    env: &Env<'_>,
    array: &JPrimitiveArray<'_, T>,
) -> Result<Option<Vec<T>>> {
    (!array.is_null()).then(|| vector(env, array, "an array")).transpose()
}

/// Copies `values` to the start of the caller's array.
pub(super) fn fill<T: TypeArray>(
    env: &Env<'_>,
    array: &JPrimitiveArray<'_, T>,
    values: &[T],
    name: &str,
) -> Result<()> {
    let (room, needed) = (length(env, array, name)?, values.len());
    ensure!(room >= needed, InvalidArgument, "{name} has {room} elements, but needs {needed}");
    Ok(array.set_region(env, 0, values)?)
}

pub(super) fn new_array<'local, T: TypeArray>(
    env: &mut Env<'local>,
    values: &[T],
) -> Result<JPrimitiveArray<'local, T>> {
    ensure!(i32::try_from(values.len()).is_ok(), Limit, "{} values do not fit in a Java array", values.len());
    let array = JPrimitiveArray::<T>::new(env, values.len())?;
    array.set_region(env, 0, values)?;
    Ok(array)
}
