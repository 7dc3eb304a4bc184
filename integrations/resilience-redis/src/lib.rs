#![doc = include_str!("../README.md")]
#![warn(missing_docs)]

mod estimate;
mod link;
mod script;
mod share;
mod shared_rate_limit;

pub use shared_rate_limit::{SharedRateLimit, SharedStatus};
