//! Each device's primary context, which we share with the other CUDA users in the process.

use std::{
    cell::Cell,
    ptr,
    sync::Mutex,
    time::{Duration, Instant},
};

use cudarc::driver::sys::{CUcontext, CUdevice_attribute as Attribute, CUresult};
use once_cell::sync::OnceCell;

use super::{
    api::{Code, api},
    driver::{self, call},
    loader::Loaded,
    staging::Staging,
};
use crate::{
    Result,
    error::{ensure, error},
    runtime::{GpuInfo, lock, threads},
};

const MIN_COMPUTE_CAPABILITY: (u32, u32) = (7, 5);

thread_local! {
    static SETUP_TIME: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// How long this thread has waited so far for the driver, contexts and kernels to load.
pub fn setup_time() -> Duration {
    SETUP_TIME.get()
}

pub(super) fn timed_as_setup<T>(step: impl FnOnce() -> T) -> T {
    let before = SETUP_TIME.get();
    let start = Instant::now();
    let result = step();
    SETUP_TIME.set(before + start.elapsed());
    result
}

/// Creates the context on another thread. A failure shows when the context is next asked for.
pub(in crate::runtime) fn start_in_background(index: Option<u32>) {
    let _ = threads::spawn("kernwerk-cuda", move || drop(Context::get(index)));
}

/// A retained primary context. We never release it, since starting it again costs 0.3 s.
///
/// The host may reset it, with `cudaDeviceReset`. That frees all that we had in it, and the driver reuses the handle and
/// the addresses. So every call checks the ID, which it never reuses, and later jobs get a new `Context`.
pub(super) struct Context {
    handle: CUcontext,
    id: u64,
    pub(super) info: &'static GpuInfo,
    pub(super) max_shared_bytes: u32,
    pub(super) loaded: Mutex<Loaded>,
    pub(super) staging: Staging,
}

// SAFETY: the driver's contexts, modules and functions may be used from any thread.
unsafe impl Send for Context {}
// SAFETY: as for `Send`.
unsafe impl Sync for Context {}

impl Context {
    /// The context of GPU `index`, or of the first GPU that works.
    pub(super) fn get(index: Option<u32>) -> Result<&'static Self> {
        static CONTEXTS: OnceCell<Vec<Mutex<Option<&'static Context>>>> = OnceCell::new();
        let gpus = driver::started()?;
        let contexts = CONTEXTS.get_or_init(|| gpus.iter().map(|_| Mutex::new(None)).collect());
        let open = |index: usize| timed_as_setup(|| Self::live(&mut lock(&contexts[index]), &gpus[index]));
        match index.map(|index| index as usize) {
            Some(index) if index < gpus.len() => open(index),
            Some(index) => Err(error!(NoDevice, "there is no cuda:{index}: the last GPU is cuda:{}", gpus.len() - 1)),
            None => open(0).or_else(|error| (1..gpus.len()).find_map(|index| open(index).ok()).ok_or(error)),
        }
    }

    /// The `latest` context of a GPU, which is replaced if it has been reset.
    fn live(latest: &mut Option<&'static Self>, info: &'static GpuInfo) -> Result<&'static Self> {
        match *latest {
            Some(context) if !context.was_reset()? => Ok(context),
            // Objects may still refer to the old one, so it is never freed.
            _ => Ok(latest.insert(Box::leak(Box::new(Self::retain(info)?)))),
        }
    }

    fn retain(info: &'static GpuInfo) -> Result<Self> {
        let GpuInfo { index, name, compute_capability: (major, minor), .. } = info;
        ensure!(
            info.compute_capability >= MIN_COMPUTE_CAPABILITY,
            NoDevice,
            "cuda:{index} ({name}) has compute capability {major}.{minor}, and Kernwerk needs 7.5 or later"
        );
        let device = driver::device_handle(*index)?;
        let max_shared_bytes =
            driver::attribute(device, Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?;
        let mut handle = ptr::null_mut();
        let mut id = 0;
        // SAFETY: the pointers are to live values.
        let start = || unsafe {
            call!(cuDevicePrimaryCtxRetain(&mut handle, device))?;
            call!(cuCtxGetId(handle, &mut id))
        };
        threads::with_signals_blocked(start).map_err(|error| error.at(format_args!("cannot start cuda:{index}")))?;
        Ok(Self { handle, id, info, max_shared_bytes, loaded: Mutex::default(), staging: Staging::default() })
    }

    pub(super) fn has_handle(&self, handle: CUcontext) -> bool {
        self.handle == handle
    }

    pub(super) fn was_reset(&self) -> Result<bool> {
        const GONE: [Code; 2] =
            [CUresult::CUDA_ERROR_CONTEXT_IS_DESTROYED as Code, CUresult::CUDA_ERROR_INVALID_CONTEXT as Code];
        driver::ensure_not_forked()?;
        let api = api()?;
        let mut id = 0;
        // SAFETY: a reset does not release the context, so the handle stays valid. The pointer is to a live integer.
        let code = unsafe { (api.cuCtxGetId)(self.handle, &mut id) };
        if GONE.contains(&code) {
            return Ok(true);
        }
        driver::check(api, code, "cuCtxGetId")?;
        Ok(id != self.id)
    }

    /// Fails unless what was allocated in this context is still there.
    pub(super) fn ensure_usable(&self) -> Result<()> {
        ensure!(
            !self.was_reset()?,
            Device,
            "cuda:{} has been reset, as by cudaDeviceReset, and this object's data on it is gone: make a new one",
            self.info.index
        );
        Ok(())
    }

    /// Runs `calls` with this context current, and then gives the thread back the context it had.
    pub(super) fn enter<T>(&self, calls: impl FnOnce() -> Result<T>) -> Result<T> {
        struct Entered;
        impl Drop for Entered {
            fn drop(&mut self) {
                // SAFETY: this undoes the push below, on the same thread.
                let _ = unsafe { call!(cuCtxPopCurrent_v2(&mut ptr::null_mut())) };
            }
        }

        self.ensure_usable()?;
        // SAFETY: the context stays retained for the life of the process.
        unsafe { call!(cuCtxPushCurrent_v2(self.handle)) }?;
        let _entered = Entered;
        calls()
    }
}
