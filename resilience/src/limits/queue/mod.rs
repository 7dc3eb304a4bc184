//! Waiting for a limit: what the concurrency limit and the rate limit have in common.

mod crowd;
mod lane;
mod latency;
mod shared;
mod signal;
mod terms;
mod waiter;
mod waiters;

pub(crate) use shared::{Queued, Shared};
pub(crate) use signal::Signal;
pub(crate) use terms::Terms;
pub(crate) use waiter::{Delay, Id, Patience, Waiter};
pub(crate) use waiters::Queue;
