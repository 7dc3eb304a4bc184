#![doc = include_str!("../README.md")]
#![warn(missing_docs)]

mod middleware;
mod retry_if;
mod trusted;

pub use middleware::ResilientMiddleware;
pub use retry_if::RetryIf;
