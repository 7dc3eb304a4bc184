//! The circuit breaker. Each file uses only those above it.
//!
//! | File | Job |
//! |---|---|
//! | `thresholds`, `window` | when it opens |
//! | `circuit` | the state machine |
//! | `shared` | the state machine behind a lock, which healthy calls do not take |
//! | `timed` | the same on the heap, for a breaker that counts slow attempts |
//! | `ticket` | what an attempt holds |
//! | `circuit_breaker` | the public type |
//! | `adjustable` | thresholds that change, for a dependency |
//! | `when_open`, `guard` | its part in a call |

#[cfg(feature = "limits")]
mod adjustable;
mod circuit;
mod circuit_breaker;
#[doc(hidden)]
mod guard;
mod shared;
pub(crate) mod thresholds;
mod ticket;
#[cfg(feature = "std")]
mod timed;
mod when_open;
mod window;

pub use circuit_breaker::CircuitBreaker;
pub use guard::Breaker;
#[cfg(feature = "limits")]
pub(crate) use ticket::BreakerTicket;
pub use when_open::WhenOpen;
