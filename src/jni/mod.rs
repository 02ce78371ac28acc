//! The natives of the Java package `io.kernwerk`. They convert their arguments, call an engine and convert its result.
//!
//! Each operation has one native, whose parameters have the names that they have in Java.
//! `scripts/check_natives.py` compares their types with the headers that `javac -h` writes.
//!
//! A native's body runs inside [`guard`], which turns an error into an exception. It finds its Rust object with
//! [`handle`], copies strings and arrays with [`convert`], reads other objects with [`fields`] and its `RunOptions`
//! with [`run`], and makes its result with [`classes`]. [`attach`] lets the library's own threads call Java, and
//! [`release`] refuses the classes of another release. Each of the other modules holds the natives of one engine.

mod attach;
mod blocks;
mod classes;
mod cluster;
mod convert;
mod devices;
mod field;
mod fields;
mod guard;
mod handle;
mod lac;
mod nqueens;
mod release;
mod report;
mod run;
mod streamcluster;
mod svm;
mod table;
