//! The natives of the Java package `io.kernwerk`. These functions convert and forward.

mod attach;
mod blocks;
mod cluster;
mod convert;
mod devices;
mod field;
mod guard;
mod handle;
mod lac;
mod nqueens;
mod release;
mod run;
mod streamcluster;
mod svm;
