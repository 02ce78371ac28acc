//! `kernwerk lac` and `kernwerk lac-predict`

mod classify;
pub mod predict;
pub mod train;
