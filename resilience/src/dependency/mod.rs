//! One service's policy and guards as a value.

#[doc(hidden)]
mod budget;
pub(crate) mod config;
mod deadline;
#[doc(hidden)]
pub(crate) mod faults;
mod gate;
#[doc(hidden)]
pub(crate) mod guard;
pub(crate) mod handle;
mod health;
pub(crate) mod keyed;
mod state;
pub(crate) mod status;
#[doc(hidden)]
pub(crate) mod using;
