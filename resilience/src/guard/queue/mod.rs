//! Waiting for the limits: what the concurrency limit and the rate limit have in common.
//!
//! An attempt needs a *place* in the first and a *turn* from the second. Its `Pass` holds whichever
//! it has. With a place and no turn yet, it is *parked*.

mod latency;
mod line;
mod order;
mod pass;
mod signal;
mod waiter;

pub(crate) use line::{Line, Lined, Shared};
pub(crate) use pass::Limits;
pub use pass::{Pass, Recheck};
pub(crate) use signal::Signal;
pub(crate) use waiter::{Id, Patience, Waiter};
