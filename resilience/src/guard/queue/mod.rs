//! Waiting for the limits: what the concurrency limit and the rate limit have in common.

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
