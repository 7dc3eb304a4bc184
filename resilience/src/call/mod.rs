//! One call, from its first attempt to its result. Start reading at `steps`.

mod async_predicate;
#[cfg(feature = "std")]
pub(crate) mod blocking;
pub(crate) mod cancel;
pub(crate) mod cut_off;
mod describe;
pub(crate) mod enclosed;
#[cfg(feature = "std")]
pub(crate) mod faults;
#[cfg_attr(not(feature = "test-util"), path = "no_harness.rs")]
pub(crate) mod harness;
#[cfg(feature = "std")]
pub(crate) mod hedge;
#[cfg(feature = "std")]
pub(crate) mod in_line;
#[cfg(feature = "stream")]
pub(crate) mod items;
pub(crate) mod parts;
#[cfg_attr(not(feature = "std"), path = "no_queue.rs")]
mod queue;
pub(crate) mod refused;
pub(crate) mod settings;
pub(crate) mod shared_retrier;
pub(crate) mod stages;
pub(crate) mod steps;
pub(crate) mod stopwatch;
pub(crate) mod wait;

#[cfg(test)]
mod tests;
