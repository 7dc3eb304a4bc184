#![doc = include_str!("../README.md")]
#![warn(missing_docs)]

mod estimate;
mod ledger;
mod link;
mod probe;
mod script;
mod server;
mod share;
mod shared_rate_limit;
mod worker;

pub use shared_rate_limit::{SharedRateLimit, SharedStatus};
