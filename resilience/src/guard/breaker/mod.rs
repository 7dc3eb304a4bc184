//! The circuit breaker: a state machine behind a lock, and a summary that spares healthy calls the lock.

mod circuit;
mod circuit_breaker;
mod core;
mod permit;
pub(crate) mod thresholds;
#[cfg_attr(not(feature = "std"), path = "untimed.rs")]
mod timed;
mod window;

pub use circuit_breaker::CircuitBreaker;
pub use permit::{Permit, PlainPermit};
