//! Calls into Java from the library's own threads.

use std::ptr;

use jni::{
    Env, JavaVM,
    errors::jni_error_code_to_result,
    sys::{JNI_VERSION_1_8, JavaVMAttachArgs},
};

use crate::Result;

/// Runs `body` on this thread. If the JVM does not know the thread, it is a daemon thread for that long.
///
/// Any other thread would keep the JVM from exiting while it waits for a download.
pub(super) fn with_daemon_thread<T>(machine: &JavaVM, body: impl FnOnce(&mut Env<'_>) -> Result<T>) -> Result<T> {
    let _attachment = if machine.is_thread_attached()? { None } else { Some(DaemonAttachment::new(machine)?) };
    // The thread is attached by now, so this only opens a frame for local references, and catches exceptions.
    machine.attach_current_thread_for_scope(body)
}

/// The jni crate cannot attach daemon threads. The raw pointer keeps this on the thread that made it.
struct DaemonAttachment(*mut jni::sys::JavaVM);

impl DaemonAttachment {
    fn new(machine: &JavaVM) -> Result<Self> {
        let machine = machine.get_raw();
        let mut env = ptr::null_mut();
        let mut arguments = JavaVMAttachArgs {
            version: JNI_VERSION_1_8,
            name: c"kernwerk".as_ptr().cast_mut(),
            group: ptr::null_mut(),
        };
        // SAFETY: the JVM has had this function since JNI 1.4. It only reads the name, and the other pointers are live.
        let status =
            unsafe { ((**machine).v1_4.AttachCurrentThreadAsDaemon)(machine, &mut env, (&raw mut arguments).cast()) };
        jni_error_code_to_result(status)?;
        Ok(Self(machine))
    }
}

impl Drop for DaemonAttachment {
    fn drop(&mut self) {
        // SAFETY: `new` attached this thread, and no Java frame or `Env` is left on it.
        unsafe { ((**self.0).v1_1.DetachCurrentThread)(self.0) };
    }
}
