//! The natives of the Java package `io.kernwerk`. These functions convert and forward.

// The engines that use the rest of this module are still to come.
#![allow(dead_code)]

mod cluster;
mod convert;
mod devices;
mod field;
mod guard;
mod handle;
mod nqueens;
mod run;
mod streamcluster;
mod svm;
