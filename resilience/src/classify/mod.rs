//! Which errors are worth retrying: one file for each library, and `chain` to combine them.
//!
//! `Stop` tells a breaker that the service is healthy, so a fault of the service or the network is
//! a retry or `Fail`. `unsent` retries only what is certain to have had no effect.

#[cfg(feature = "std")]
mod chain;
#[cfg(feature = "std")]
mod finding;
#[cfg(any(feature = "http", feature = "tonic-014"))]
mod grpc;
#[cfg(any(feature = "http", feature = "tonic-014"))]
mod hint;
#[cfg(feature = "http")]
mod http;
#[cfg(any(feature = "reqwest-013", feature = "tonic-014"))]
mod hyper;
#[cfg(feature = "std")]
mod io;
mod ours;
mod predicates;
#[cfg(feature = "reqwest-013")]
mod reqwest;
#[cfg(feature = "sqlx-09")]
mod sqlx;
#[cfg(feature = "reqwest-013")]
pub(crate) mod status_error;
#[cfg(feature = "tonic-014")]
mod tonic;

pub use predicates::{Classify, transient, unsent};
