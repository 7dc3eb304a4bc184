//! Whether to retry, and after how long. Nothing here reads a clock or does I/O.

mod arithmetic;
pub(crate) mod backoff;
pub(crate) mod decision;
pub(crate) mod delays;
pub(crate) mod jitter;
mod linked;
pub(crate) mod reason;
pub(crate) mod schedule;
pub(crate) mod settings;
pub(crate) mod verdict;
