#![doc = include_str!("../README.md")]
#![warn(missing_docs)]

mod judge;
mod middleware;
mod redirect;
mod retry_if;
mod routes;
mod trusted;

pub use middleware::ResilientMiddleware;
pub use retry_if::RetryIf;
