//! Java's strings, arrays and signed sizes as Rust's, and back. `name` is the parameter's name in Java.

use std::borrow::Borrow;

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

/// What one byte of a caller's text may become where it is quoted, as in `&quot;` or `\u{7f}`.
pub(super) const MAX_ESCAPE_BYTES: usize = 6;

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
    if text.is_null() {
        return Ok(None);
    }
    let characters = text.mutf8_chars(env).map_err(|_| error!(OutOfMemory, "cannot copy a string from the JVM"))?;
    expect_text(characters.to_bytes().len() * MAX_ESCAPE_BYTES)?;
    Ok(Some(characters.to_str().into_owned()))
}

/// A Java string, or null.
pub(super) fn new_string<'local>(env: &mut Env<'local>, text: Option<&str>) -> Result<JString<'local>> {
    let Some(text) = text else { return Ok(JString::default()) };
    expect_text(text.len())?;
    Ok(JString::from_str(env, text)?)
}

/// A Java string of `parts`, with `separator` between them.
pub(super) fn new_joined_string<'local>(
    env: &mut Env<'local>,
    parts: &[impl Borrow<str>],
    separator: &str,
) -> Result<JString<'local>> {
    expect_text(parts.iter().map(|part| part.borrow().len() + separator.len()).sum())?;
    new_string(env, Some(&parts.join(separator)))
}

/// Fails unless there is memory for a text of `bytes`, since the functions that convert and quote it cannot fail.
pub(super) fn expect_text(bytes: usize) -> Result<()> {
    /// Shorter texts count as allocations of a fixed size.
    const LONG_TEXT_BYTES: usize = 1 << 14;
    /// The text itself, another encoding of it, and messages that quote it, each in a buffer that grows by doubling.
    const COPIES: usize = 8;
    if bytes < LONG_TEXT_BYTES { Ok(()) } else { memory::expect(bytes.saturating_mul(COPIES)) }
}

/// Like [`Iterator::collect`], but a lack of memory is an error.
pub(super) fn collect<T>(values: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    try_collect(values.map(Ok))
}

/// Like [`collect`], and stops at the first error.
pub(super) fn try_collect<T>(values: impl ExactSizeIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut collected = memory::with_capacity(values.len())?;
    for value in values {
        collected.push(value?);
    }
    Ok(collected)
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
