//! Waiting for a limit: what the concurrency limit and the rate limit have in common.

mod crowd;
mod latency;
mod order;
mod signal;
mod waiter;
mod waiters;

pub(crate) use signal::Signal;
pub(crate) use waiter::{Delay, Id, Patience, Waiter};
pub(crate) use waiters::{Queue, Queued, Shared, TurnedAway};
