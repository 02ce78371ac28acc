//! Link flags of the shared library.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").as_deref() == Ok("linux") {
        // Kernwerk's own exports stay hidden, so that a process can load both libraries.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete,--exclude-libs,ALL,-soname,libsvm.so.4");
    }
}
