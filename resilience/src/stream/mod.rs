//! `retry_stream!`: a call in which one attempt is one connection, from opening to breaking.

mod connection;
mod resumed;

pub use connection::*;
pub use resumed::*;
