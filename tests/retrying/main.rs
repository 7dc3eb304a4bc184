//! The options for retrying, on a paused clock.

mod async_predicate;
mod blocking;
mod blocks;
mod cancel_on;
mod cancellation;
mod fallback;
mod hooks;
mod own_schedule;
mod properties;
mod repair;
mod retrier;
mod schedule;
mod settings;
mod uncounted;
mod variables;
mod verdicts;
