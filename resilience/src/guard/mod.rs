//! The guards that every target has. Neither makes an attempt wait.

pub(crate) mod breaker;
pub(crate) mod budget;
#[cfg_attr(feature = "std", path = "probe/on_threads.rs")]
#[cfg_attr(not(feature = "std"), path = "probe/on_a_chip.rs")]
pub(crate) mod probe;
