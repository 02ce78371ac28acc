//! Link flags of the shared library, and what `make package` adds to it.

use std::env;

fn setting(name: &str) -> Option<String> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var(name).ok()
}

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(machine_code)");
    if setting("KERNWERK_MACHINE_CODE").is_some() {
        println!("cargo::rustc-cfg=machine_code");
    }
    if env::var("CARGO_CFG_TARGET_OS").as_deref() == Ok("linux") {
        // A host may unload the library while the pool's threads still run its code.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
        // A plain build has no soname, so that programs linked in target/release need no second name for the file.
        if let Some(soname) = setting("KERNWERK_SONAME") {
            // Cargo would hand a `cdylib-link-arg` on to the libraries that depend on this crate.
            println!("cargo::rustc-link-arg=-Wl,-soname,{soname}");
        }
    }
}
