//! One service's policy and guards as a value.

#[doc(hidden)]
mod balances;
mod budget;
mod composed;
pub(crate) mod config;
#[doc(hidden)]
pub(crate) mod faults;
#[doc(hidden)]
mod gate;
#[doc(hidden)]
pub(crate) mod guard;
pub(crate) mod handle;
#[cfg_attr(not(feature = "fault-injection"), path = "no_injection.rs")]
mod injection;
pub(crate) mod keyed;
#[doc(hidden)]
mod observer;
mod state;
pub(crate) mod status;
#[doc(hidden)]
pub(crate) mod steps;
mod trouble;
#[doc(hidden)]
pub(crate) mod using;
