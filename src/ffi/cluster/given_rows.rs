//! Checks the pointers of a `kw_cluster_rows`.

use super::kw_cluster_rows;
use crate::{
    Result,
    cluster::{CallerRows, CallerValues, Rows},
    error::ensure,
    ffi::{
        arguments,
        device_memory::{Location, device_array},
    },
    runtime::memory::area,
};

pub(super) enum GivenRows<'a> {
    Host(Rows<'a>),
    Device { values: Box<CallerRows>, dim: usize, location: Location },
}

impl GivenRows<'_> {
    /// # Safety
    /// The header's rules for pointers and for device memory hold.
    pub unsafe fn read(rows: *const kw_cluster_rows, name: &str) -> Result<Self> {
        // SAFETY: the requirements are the same.
        unsafe {
            let given = arguments::required(rows, name)?;
            Self::of(&given).map_err(|error| error.at(name))
        }
    }

    unsafe fn of(given: &kw_cluster_rows) -> Result<Self> {
        let kw_cluster_rows { dim, values, values_f16, stream, .. } = *given;
        let len = area(given.rows, dim)?;
        let is_f16 = !values_f16.is_null();
        ensure!(!is_f16 || values.is_null(), InvalidArgument, "both values and values_f16 are set");

        // SAFETY: the header's rules for pointers and for device memory hold.
        unsafe {
            if given.on_device == 0 || len == 0 {
                return Ok(Self::Host(match is_f16 {
                    true => Rows::from_f16(arguments::slice(values_f16, len, "values_f16")?, dim)?,
                    false => Rows::new(arguments::slice(values, len, "values")?, dim)?,
                }));
            }
            let (values, location) = if is_f16 {
                let array = device_array(values_f16, len, stream, "values_f16")?;
                (CallerValues::F16(array), Location::after_waiting_for(array)?)
            } else {
                let array = device_array(values, len, stream, "values")?;
                (CallerValues::F32(array), Location::after_waiting_for(array)?)
            };
            Ok(Self::Device { values: Box::new(CallerRows::new(values)?), dim, location })
        }
    }

    pub fn rows(&self) -> Result<Rows<'_>> {
        match self {
            Self::Host(rows) => Ok(*rows),
            Self::Device { values, dim, .. } => Rows::on_card(values, *dim),
        }
    }

    pub fn location(&self) -> Location {
        match self {
            Self::Host(_) => Location::Host,
            Self::Device { location, .. } => *location,
        }
    }
}
