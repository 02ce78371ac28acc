//! Rust values that a Java `NativeHandle` owns.

use std::{any::Any, ptr};

use jni::{EnvUnowned, objects::JClass, sys::jlong};

use super::guard::guard;
use crate::{Result, error::error};

type Owned = Box<dyn Any + Send + Sync>;

/// Gives `value` to Java. Wrap it in an `Exclusive` if calls change it.
pub(super) fn into_handle(value: impl Any + Send + Sync) -> jlong {
    Box::into_raw(Box::<Owned>::new(Box::new(value))).expose_provenance() as jlong
}

/// # Safety
/// `handle` came from [`into_handle`], and Java holds it with `NativeHandle.acquire` for `'a`.
pub(super) unsafe fn borrow<'a, T: Any>(handle: jlong) -> Result<&'a T> {
    // SAFETY: it is alive by the caller's word.
    let owned = unsafe { ptr::with_exposed_provenance::<Owned>(handle as usize).as_ref() };
    owned.and_then(|owned| owned.downcast_ref()).ok_or_else(|| error!(Internal, "a handle is of the wrong type"))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_NativeHandle_free(env: EnvUnowned<'_>, _: JClass<'_>, handle: jlong) {
    guard(env, |_| {
        // SAFETY: `NativeHandle` calls this once, after the last call that used the handle has returned.
        drop(unsafe { Box::from_raw(ptr::with_exposed_provenance_mut::<Owned>(handle as usize)) });
        Ok(())
    });
}
