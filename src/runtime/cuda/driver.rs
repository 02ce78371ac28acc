//! Finding and starting the driver, and turning its result codes into errors.

use std::{
    ffi::{CStr, c_char},
    ptr,
};

use cudarc::driver::sys::{self, CUdevice_attribute as Attribute, CUresult};
use once_cell::{race::OnceBox, sync::OnceCell};

use super::context::timed_as_setup;
use crate::{
    Result,
    error::{ensure, error},
    runtime::{GpuInfo, fork},
};

/// The embedded PTX comes from CUDA 12.0, and a driver compiles nothing newer than itself.
const OLDEST_DRIVER: i32 = 12_000;

/// Every driver function that we call. cudarc panics on a missing one, so all are looked up at the start.
const FUNCTIONS: &[&str] = &[
    "cuCtxPopCurrent_v2",
    "cuCtxPushCurrent_v2",
    "cuDeviceGet",
    "cuDeviceGetAttribute",
    "cuDeviceGetCount",
    "cuDeviceGetName",
    "cuDevicePrimaryCtxRetain",
    "cuDeviceTotalMem_v2",
    "cuDriverGetVersion",
    "cuEventCreate",
    "cuEventDestroy_v2",
    "cuEventRecord",
    "cuEventSynchronize",
    "cuFuncGetAttribute",
    "cuFuncSetAttribute",
    "cuGetErrorString",
    "cuInit",
    "cuLaunchCooperativeKernel",
    "cuLaunchKernel",
    "cuMemAlloc_v2",
    "cuMemFreeHost",
    "cuMemFree_v2",
    "cuMemGetInfo_v2",
    "cuMemHostAlloc",
    "cuMemHostRegister_v2",
    "cuMemHostUnregister",
    "cuMemHostGetDevicePointer_v2",
    "cuMemcpyDtoHAsync_v2",
    "cuMemcpyHtoDAsync_v2",
    "cuMemsetD8Async",
    "cuModuleGetFunction",
    "cuModuleLoadData",
    "cuOccupancyMaxActiveBlocksPerMultiprocessor",
    "cuStreamCreate",
    "cuStreamDestroy_v2",
    "cuStreamSynchronize",
];

/// Calls a driver function, which must be in [`FUNCTIONS`], and checks its result.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {{
        const { assert!($crate::runtime::cuda::driver::is_listed(stringify!($function)), "add it to FUNCTIONS") };
        $crate::runtime::cuda::driver::check(cudarc::driver::sys::$function($($argument),*), stringify!($function))
    }};
}
pub(super) use call;

pub(super) const fn is_listed(function: &str) -> bool {
    let mut index = 0;
    while index < FUNCTIONS.len() && !FUNCTIONS[index].as_bytes().eq_ignore_ascii_case(function.as_bytes()) {
        index += 1;
    }
    index < FUNCTIONS.len()
}

pub(super) fn check(result: CUresult, function: &str) -> Result<()> {
    let code = result as u32;
    if code == CUresult::CUDA_SUCCESS as u32 {
        return Ok(());
    }
    let mut text = ptr::null();
    // SAFETY: the driver leaves the pointer null or points it at a static C string.
    let cause = unsafe {
        sys::cuGetErrorString(result, &mut text);
        if text.is_null() { "unknown error".into() } else { CStr::from_ptr(text).to_string_lossy() }
    };
    Err(match code == CUresult::CUDA_ERROR_OUT_OF_MEMORY as u32 {
        true => error!(OutOfMemory, "the GPU is out of memory in {function}"),
        false => error!(Device, "{function} failed: {cause} (CUDA error {code})"),
    })
}

/// The GPUs that the driver shows, or the reason why there are none.
pub fn gpus() -> Result<Vec<GpuInfo>> {
    started().map(<[GpuInfo]>::to_vec)
}

/// Fails in a process that was forked after its parent had begun to use the driver.
pub(super) fn ensure_not_forked() -> Result<()> {
    static FIRST_USER: OnceBox<u32> = OnceBox::new();
    let generation = fork::generation();
    let same_process = *FIRST_USER.get_or_init(|| Box::new(generation)) == generation;
    ensure!(same_process, NoDevice, "CUDA cannot be used in a process that was forked after its parent had used it");
    Ok(())
}

pub(super) fn started() -> Result<&'static [GpuInfo]> {
    static GPUS: OnceCell<Result<Vec<GpuInfo>>> = OnceCell::new();
    ensure_not_forked()?;
    let outcome = GPUS.get().unwrap_or_else(|| timed_as_setup(|| GPUS.get_or_init(start)));
    outcome.as_deref().map_err(|cause| error!(NoDevice, "{cause}"))
}

fn start() -> Result<Vec<GpuInfo>> {
    // SAFETY: the driver's library is safe to load, and its symbols are only looked up here, not called.
    let missing = unsafe {
        ensure!(sys::is_culib_present(), NoDevice, "no NVIDIA driver is installed (libcuda was not found)");
        FUNCTIONS.iter().find(|name| sys::culib().get::<*const ()>(name.as_bytes()).is_err())
    };
    if let Some(name) = missing {
        return Err(error!(NoDevice, "the NVIDIA driver lacks {name}: install one for CUDA 12.0 or later"));
    }
    let (mut version, mut count) = (0, 0);
    // SAFETY: the pointers are to live integers.
    unsafe {
        call!(cuDriverGetVersion(&mut version))?;
        let (major, minor) = (version / 1000, version % 1000 / 10);
        ensure!(
            version >= OLDEST_DRIVER,
            NoDevice,
            "the NVIDIA driver is for CUDA {major}.{minor}: install one for CUDA 12.0 or later"
        );
        call!(cuInit(0)).map_err(|error| error.at("the NVIDIA driver did not start"))?;
        call!(cuDeviceGetCount(&mut count))?;
    }
    ensure!(count > 0, NoDevice, "the NVIDIA driver shows no GPU");
    (0..count as u32).map(describe).collect()
}

pub(super) fn device_handle(index: u32) -> Result<sys::CUdevice> {
    let mut device = 0;
    // SAFETY: the pointer is to a live integer.
    unsafe { call!(cuDeviceGet(&mut device, index as i32)) }.map(|()| device)
}

pub(super) fn attribute(device: sys::CUdevice, attribute: Attribute) -> Result<u32> {
    let mut value = 0;
    // SAFETY: the pointer is to a live integer.
    unsafe { call!(cuDeviceGetAttribute(&mut value, attribute, device)) }.map(|()| value as u32)
}

fn describe(index: u32) -> Result<GpuInfo> {
    let device = device_handle(index)?;
    let (mut name, mut memory_bytes) = ([0 as c_char; 256], 0);
    // SAFETY: the driver writes at most the stated length, which leaves the last byte NUL.
    let name = unsafe {
        call!(cuDeviceGetName(name.as_mut_ptr(), name.len() as i32 - 1, device))?;
        call!(cuDeviceTotalMem_v2(&mut memory_bytes, device))?;
        CStr::from_ptr(name.as_ptr()).to_string_lossy().into_owned()
    };
    Ok(GpuInfo {
        index,
        name,
        compute_capability: (
            attribute(device, Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?,
            attribute(device, Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?,
        ),
        multiprocessors: attribute(device, Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
        memory_bytes: memory_bytes as u64,
    })
}
