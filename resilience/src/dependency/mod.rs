//! One service's policy and guards as a value.

pub(crate) mod config;
mod deadline;
#[doc(hidden)]
pub(crate) mod faults;
#[doc(hidden)]
pub(crate) mod guard;
pub(crate) mod handle;
pub(crate) mod keyed;
mod state;
pub(crate) mod status;
#[doc(hidden)]
pub(crate) mod using;
