//! One call, from its first attempt to its result. Start reading at `steps`.

mod async_predicate;
pub(crate) mod cancel;
pub(crate) mod cut_off;
mod describe;
pub(crate) mod enclosed;
pub(crate) mod faults;
pub(crate) mod harness;
pub(crate) mod hedge;
#[cfg(feature = "stream")]
pub(crate) mod items;
pub(crate) mod parts;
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
