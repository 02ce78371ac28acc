//! Names and descriptions of devices.

use std::{fmt, str::FromStr};

use crate::{Error, Result, error::error};

/// Where a job should run, or did run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Device {
    /// A GPU if there is one and the job repays starting it, else the CPU.
    #[default]
    Auto,
    /// The CPU's cores.
    Cpu,
    /// The GPU with this index. A job that cannot run there fails.
    Cuda(u32),
}

impl Device {
    /// The size of the host's memory, or 0 where the system does not say.
    #[cfg(unix)]
    pub(crate) fn host_memory_bytes() -> u64 {
        // SAFETY: `sysconf` takes any name, and gives -1 for one that it does not know.
        let ask = |name| unsafe { libc::sysconf(name) }.max(0) as u64;
        ask(libc::_SC_PHYS_PAGES) * ask(libc::_SC_PAGESIZE)
    }

    #[cfg(windows)]
    pub(crate) fn host_memory_bytes() -> u64 {
        super::windows::physical_memory_bytes()
    }
}

/// The memory that the process may use: the host's, or its container's limit if that is less.
pub(crate) fn usable_memory_bytes() -> u64 {
    const CGROUP_LIMITS: [&str; 2] = ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"];
    let limits = CGROUP_LIMITS.iter().filter_map(|path| std::fs::read_to_string(path).ok()?.trim().parse().ok());
    limits.fold(Device::host_memory_bytes(), u64::min)
}

impl FromStr for Device {
    type Err = Error;

    /// Reads `auto`, `cpu`, `cuda` or `cuda:N`.
    fn from_str(name: &str) -> Result<Self> {
        let device = match name.trim().to_ascii_lowercase().as_str() {
            "auto" => Some(Self::Auto),
            "cpu" => Some(Self::Cpu),
            "cuda" => Some(Self::Cuda(0)),
            other => other.strip_prefix("cuda:").and_then(|index| index.parse().ok()).map(Self::Cuda),
        };
        device.ok_or_else(|| error!(InvalidArgument, "unknown device {name:?}: use auto, cpu, cuda or cuda:N"))
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => f.write_str("auto"),
            Self::Cpu => f.write_str("cpu"),
            Self::Cuda(index) => write!(f, "cuda:{index}"),
        }
    }
}

/// A GPU that the driver shows.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GpuInfo {
    /// The N of `cuda:N`.
    pub index: u32,
    /// The product's name.
    pub name: String,
    /// Major and minor compute capability. Kernwerk needs 7.5 or later.
    pub compute_capability: (u32, u32),
    /// The number of streaming multiprocessors.
    pub multiprocessors: u32,
    /// The size of its memory.
    pub memory_bytes: u64,
}
