//! The concurrency limit and the rate limit, which together are one guard.
//!
//! An attempt needs a *permit* from the first and a *token* from the second. Its `Admission` holds
//! whichever it has. With a permit and no token yet, it is *parked*.

pub(crate) mod adaptive;
mod admission;
mod by_hand;
pub(crate) mod concurrency;
#[doc(hidden)]
mod guard;
pub(crate) mod queue;
pub(crate) mod rate;

pub(crate) use admission::Admission;
pub use guard::Limits;
