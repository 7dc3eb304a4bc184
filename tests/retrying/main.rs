//! The options for retrying, on a paused clock.

mod blocking;
mod blocks;
mod cancellation;
mod fallback;
mod hooks;
mod properties;
mod repair;
mod schedule;
mod settings;
mod variables;
mod verdicts;
