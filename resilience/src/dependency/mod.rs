//! One service's policy and guards as a value.

pub(crate) mod config;
pub(crate) mod faults;
mod guards;
pub(crate) mod handle;
pub(crate) mod keyed;
pub(crate) mod status;
#[doc(hidden)]
pub(crate) mod using;
