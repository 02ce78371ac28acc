//! Converts strings, arrays and sizes between Java and Rust. `name` is what an error message calls the argument.

use std::borrow::Borrow;

use bytemuck::Zeroable;
use jni::{
    Env,
    objects::{JByteArray, JPrimitiveArray, JString, TypeArray},
};

use crate::{
    Result,
    error::{ensure, error},
    io::text::nul_terminated,
    runtime::memory,
};

/// Maximum number of bytes that one byte of a caller's text becomes when it is quoted, as in `&quot;` or `\u{7f}`.
const MAX_ESCAPE_BYTES: usize = 6;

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
    ensure_memory_for_text(characters.to_bytes().len() * MAX_ESCAPE_BYTES)?;
    Ok(Some(characters.to_str().into_owned()))
}

pub(super) fn new_string<'local>(env: &mut Env<'local>, text: &str) -> Result<JString<'local>> {
    ensure_memory_for_text(text.len())?;
    Ok(JString::from_str(env, text)?)
}

/// A Java string of `parts`, with `separator` between them.
pub(super) fn new_joined_string<'local>(
    env: &mut Env<'local>,
    parts: &[impl Borrow<str>],
    separator: &str,
) -> Result<JString<'local>> {
    ensure_memory_for_text(parts.iter().map(|part| part.borrow().len() + separator.len()).sum())?;
    new_string(env, &parts.join(separator))
}

/// A list of texts as `NativeTexts` splits it.
pub(super) fn new_texts<'local>(
    env: &mut Env<'local>,
    texts: impl IntoIterator<Item = impl AsRef<str>>,
) -> Result<JByteArray<'local>> {
    new_array(env, bytemuck::cast_slice(&nul_terminated(texts)?))
}

/// Fails unless there is memory for a text of `bytes`, since the functions that convert and quote it cannot fail.
fn ensure_memory_for_text(bytes: usize) -> Result<()> {
    /// Shorter texts fit in the headroom that is kept for small allocations.
    const LONG_TEXT_BYTES: usize = 1 << 14;
    /// The text itself, another encoding of it, and messages that quote it, each in a buffer that grows by doubling.
    const COPIES: usize = 8;
    if bytes < LONG_TEXT_BYTES { Ok(()) } else { memory::expect(bytes.saturating_mul(COPIES)) }
}

pub(super) fn length<T: TypeArray>(env: &Env<'_>, array: &JPrimitiveArray<'_, T>, name: &str) -> Result<usize> {
    ensure!(!array.is_null(), InvalidArgument, "{name} is null");
    Ok(array.len(env)?)
}

/// Fails unless `array` has at least `needed` elements.
pub(super) fn ensure_length<T: TypeArray>(
    env: &Env<'_>,
    array: &JPrimitiveArray<'_, T>,
    needed: usize,
    name: &str,
) -> Result<()> {
    let actual = length(env, array, name)?;
    ensure!(actual >= needed, InvalidArgument, "{name} has {actual} elements, but needs {needed}");
    Ok(())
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

/// A copy of an array, or `None` for null.
pub(super) fn optional_vector<T: TypeArray + Zeroable>(
    env: &Env<'_>,
    array: &JPrimitiveArray<'_, T>,
) -> Result<Option<Vec<T>>> {
    if array.is_null() {
        return Ok(None);
    }
    vector(env, array, "an array").map(Some)
}

/// Copies `values` to the start of the caller's array.
pub(super) fn fill<T: TypeArray>(
    env: &Env<'_>,
    array: &JPrimitiveArray<'_, T>,
    values: &[T],
    name: &str,
) -> Result<()> {
    ensure_length(env, array, values.len(), name)?;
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
