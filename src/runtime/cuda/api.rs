//! The driver's library, and the functions that we call in it.
//!
//! cudarc supplies the types, but not the calls. It would load a toolkit's stub `libcuda.so` before the driver, and it
//! returns result codes as an enum, which lacks those of newer drivers.

use std::ffi::{c_char, c_int, c_uchar, c_uint, c_ulonglong, c_void};

use cudarc::driver::sys::{
    self, CUcontext, CUdevice, CUdevice_attribute, CUdeviceptr, CUevent, CUfunction, CUfunction_attribute,
    CUlaunchConfig, CUmodule, CUpointer_attribute, CUresult, CUstream,
};
use libloading::Library;
use once_cell::sync::OnceCell;

use crate::{Result, error::error};

/// The name that the driver installs. A plain `libcuda.so` is for linkers.
const LIBRARY: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };

/// A `CUresult`, which may be one that cudarc does not know.
pub(super) type Code = c_uint;

macro_rules! functions {
    ($($name:ident($($parameter:ty),*);)+) => {
        #[allow(non_snake_case, clippy::type_complexity)]
        pub(super) struct Api {
            $(pub $name: unsafe extern "C" fn($($parameter),*) -> Code,)+
            pub cuGetErrorString: unsafe extern "C" fn(Code, *mut *const c_char) -> Code,
            _library: Library,
        }

        // Fails to compile unless the parameters are those of cudarc's generated bindings.
        $(#[allow(clippy::type_complexity)] const _: unsafe fn($($parameter),*) -> CUresult = sys::$name;)+

        impl Api {
            fn of(library: Library) -> Result<Self> {
                // SAFETY: each field has the signature of the function that it is named after.
                unsafe {
                    Ok(Self {
                        $($name: function(&library, stringify!($name))?,)+
                        cuGetErrorString: function(&library, "cuGetErrorString")?,
                        _library: library,
                    })
                }
            }
        }
    };
}

functions! {
    cuCtxGetId(CUcontext, *mut c_ulonglong);
    cuCtxPopCurrent_v2(*mut CUcontext);
    cuCtxPushCurrent_v2(CUcontext);
    cuDeviceGet(*mut CUdevice, c_int);
    cuDeviceGetAttribute(*mut c_int, CUdevice_attribute, CUdevice);
    cuDeviceGetCount(*mut c_int);
    cuDeviceGetName(*mut c_char, c_int, CUdevice);
    cuDevicePrimaryCtxRetain(*mut CUcontext, CUdevice);
    cuDeviceTotalMem_v2(*mut usize, CUdevice);
    cuDriverGetVersion(*mut c_int);
    cuEventCreate(*mut CUevent, c_uint);
    cuEventDestroy_v2(CUevent);
    cuEventRecord(CUevent, CUstream);
    cuEventSynchronize(CUevent);
    cuFuncGetAttribute(*mut c_int, CUfunction_attribute, CUfunction);
    cuFuncSetAttribute(CUfunction, CUfunction_attribute, c_int);
    cuInit(c_uint);
    cuLaunchKernelEx(*const CUlaunchConfig, CUfunction, *mut *mut c_void, *mut *mut c_void);
    cuMemAlloc_v2(*mut CUdeviceptr, usize);
    cuMemFreeHost(*mut c_void);
    cuMemFree_v2(CUdeviceptr);
    cuMemGetInfo_v2(*mut usize, *mut usize);
    cuMemHostAlloc(*mut *mut c_void, usize, c_uint);
    cuMemHostGetDevicePointer_v2(*mut CUdeviceptr, *mut c_void, c_uint);
    cuMemHostRegister_v2(*mut c_void, usize, c_uint);
    cuMemHostUnregister(*mut c_void);
    cuMemcpyDtoDAsync_v2(CUdeviceptr, CUdeviceptr, usize, CUstream);
    cuMemcpyDtoHAsync_v2(*mut c_void, CUdeviceptr, usize, CUstream);
    cuMemcpyHtoDAsync_v2(CUdeviceptr, *const c_void, usize, CUstream);
    cuMemsetD8Async(CUdeviceptr, c_uchar, usize, CUstream);
    cuModuleGetFunction(*mut CUfunction, CUmodule, *const c_char);
    cuModuleLoadData(*mut CUmodule, *const c_void);
    cuOccupancyMaxActiveBlocksPerMultiprocessor(*mut c_int, CUfunction, c_int, usize);
    cuPointerGetAttributes(c_uint, *mut CUpointer_attribute, *mut *mut c_void, CUdeviceptr);
    cuStreamCreate(*mut CUstream, c_uint);
    cuStreamDestroy_v2(CUstream);
    cuStreamQuery(CUstream);
    cuStreamSynchronize(CUstream);
    cuStreamWaitEvent(CUstream, CUevent, c_uint);
}

/// # Safety
/// `F` is the function's signature.
unsafe fn function<F: Copy>(library: &Library, name: &str) -> Result<F> {
    // SAFETY: the caller's promise.
    let found = unsafe { library.get::<F>(name) };
    found
        .map(|symbol| *symbol)
        .map_err(|_| error!(NoDevice, "the NVIDIA driver lacks {name}: install one for CUDA 12.0 or later"))
}

/// Loads the driver's library on first use.
pub(super) fn api() -> Result<&'static Api> {
    static API: OnceCell<Api> = OnceCell::new();
    API.get_or_try_init(|| {
        Api::of(load().map_err(|_| error!(NoDevice, "no NVIDIA driver is installed ({LIBRARY} was not found)"))?)
    })
}

#[cfg(unix)]
fn load() -> Result<Library, libloading::Error> {
    // SAFETY: the driver's library is safe to load.
    unsafe { Library::new(LIBRARY) }
}

/// The driver is in the system folder. The usual search would run any file of its name in the current folder too.
#[cfg(windows)]
fn load() -> Result<Library, libloading::Error> {
    use libloading::os::windows::{self, LOAD_LIBRARY_SEARCH_SYSTEM32};

    // SAFETY: the driver's library is safe to load.
    unsafe { windows::Library::load_with_flags(LIBRARY, LOAD_LIBRARY_SEARCH_SYSTEM32) }.map(Library::from)
}
