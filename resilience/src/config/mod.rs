//! [`Policy`](crate::Policy) in a config file.
//!
//! Users keep these files: whatever one release writes or reads, every later one must read alike.

mod read;
mod scalar;
mod spelling;
mod words;
mod write;
