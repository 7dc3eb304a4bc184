//! Waiting for a limit: what the concurrency limit and the rate limit have in common.

mod latency;
mod order;
mod signal;
mod waiter;
mod waiters;

pub(crate) use waiter::{Id, Patience, Waiter};
pub(crate) use waiters::{Queue, Queued, Shared};
