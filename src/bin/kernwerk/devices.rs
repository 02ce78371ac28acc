//! `kernwerk devices`

use kernwerk::{GpuInfo, gpus, internal::Simd};

use crate::invocation::{Failure, Invocation};

pub fn execute(invocation: &Invocation<'_>) -> Result<(), Failure> {
    let mut lines = vec![format!("cpu     {} threads, {}", invocation.run.workers()?.count(), Simd::best())];
    match gpus() {
        Ok(gpus) => lines.extend(gpus.iter().map(describe)),
        Err(why) => lines.push(format!("no GPU: {why}")),
    }
    invocation.print(|out| writeln!(out, "{}", lines.join("\n")))
}

fn describe(gpu: &GpuInfo) -> String {
    let GpuInfo { index, name, compute_capability: (major, minor), multiprocessors, .. } = gpu;
    let gibibytes = gpu.memory_bytes as f64 / f64::from(1 << 30);
    format!(
        "cuda:{index}  {name}, compute capability {major}.{minor}, {multiprocessors} multiprocessors, {gibibytes:.1} GiB"
    )
}
