//! One service's policy and guards as a value.

#[doc(hidden)]
mod balances;
mod budget;
pub(crate) mod config;
#[doc(hidden)]
pub(crate) mod faults;
#[doc(hidden)]
mod gate;
#[doc(hidden)]
pub(crate) mod guard;
pub(crate) mod handle;
pub(crate) mod keyed;
#[doc(hidden)]
mod observer;
mod state;
pub(crate) mod status;
mod trouble;
#[doc(hidden)]
pub(crate) mod using;
