//! Retry an existing function with one attribute.
//!
//! ```
//! use resilience::resilient;
//! use std::io;
//!
//! fn is_retryable(error: &io::Error) -> bool {
//!     error.kind() == io::ErrorKind::ConnectionRefused
//! }
//!
//! #[resilient(retries = 5, backoff = exponential(100ms, 10s), jitter, retry_on = is_retryable)]
//! async fn connect(refusals: &mut u32) -> io::Result<&'static str> {
//!     if *refusals > 0 {
//!         *refusals -= 1;
//!         return Err(io::ErrorKind::ConnectionRefused.into());
//!     }
//!     Ok("connected")
//! }
//! # #[tokio::main(flavor = "current_thread", start_paused = true)] async fn main() {
//! assert_eq!(connect(&mut 3).await.unwrap(), "connected");
//! # }
//! ```
//!
//! | To | Read |
//! |---|---|
//! | start | [the tutorial](guide::tutorial) |
//! | find the option for your trouble | [the guide](guide) |
//! | look up an option | [`resilient`], or [`retry!`] for a block |
//! | make the calls to a service safe under overload | [`Dependency`] |
//!
//! A retry repeats whatever the failed attempt already did, and adds load to a service that is
//! struggling. Know [when retrying does harm](guide::choosing#when-retrying-does-harm).
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `std` (default) | idempotency keys, `blocking`, a breaker's `slow`, and [`Classify`](trait@Classify) for `io::Error` and boxed errors |
//! | `limits` (default) | [`Dependency`], `concurrency`, `rate`, `hedge` and the [`store`] module |
//! | `tokio` (default) | tokio's timer and clock inside a tokio runtime, so paused time works |
//! | `futures-timer` (default) | the timer for every other executor |
//! | `embassy-time-05` | embassy's timer and clock, for [microcontrollers](guide::targets), and `seed_jitter` |
//! | `anyhow`, `bb8-09`, `deadpool-013`, `eyre`, `http`, `hyper-1`, `redis-1`, `reqwest-012`, `reqwest-013`, `reqwest-middleware-05`, `sqlx-08`, `sqlx-09`, `tokio-postgres-07`, `tonic-014`, `tower-05` | [`Classify`](trait@Classify) for that library's types; with `http`, a [`CallContext`] in headers; with reqwest, `error_for_status` |
//! | `tracing` | [an event](guide::observing) for each retry, give-up and breaker change |
//! | `metrics` | counters for the same, and gauges and histograms for each [`Dependency`] |
//! | `serde` | [`Policy`] and [`DependencyConfig`] from and to a [config file](guide::config) |
//! | `stream` | `retry_stream!`, which resumes a broken stream |
//! | `fault-injection` | failures and delays on purpose, through a [`DependencyConfig`] |
//! | `test-util` | `testing::Harness`, for [tests without real waits](guide::testing) |

#![warn(missing_docs)]
#![cfg_attr(not(feature = "std"), no_std)]
#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(not(any(feature = "std", feature = "embassy-time-05")))]
compile_error!("`resilience` needs a clock: enable its `std` or `embassy-time-05` feature");

#[doc(hidden)]
mod call;
mod circuit_state;
mod classify;
#[cfg(feature = "serde")]
mod config;
mod context;
#[cfg(feature = "limits")]
mod dependency;
mod error;
pub mod event;
mod failover;
mod guard;
#[cfg(doc)]
#[doc = include_str!("guide/links.md")]
#[doc = include_str!("../docs/README.md")]
pub mod guide;
#[cfg(feature = "limits")]
#[doc(hidden)]
mod hedge;
#[cfg(feature = "std")]
mod key;
#[cfg(feature = "limits")]
mod limits;
mod observe;
mod platform;
mod policy;
mod retrier;
#[cfg(feature = "limits")]
pub mod store;
#[cfg(feature = "stream")]
#[doc(hidden)]
mod stream;
#[cfg(feature = "test-util")]
pub mod testing;

#[doc(hidden)]
#[path = "private/mod.rs"]
pub mod __private;

pub use circuit_state::CircuitState;
#[cfg(feature = "reqwest-012")]
pub use classify::status_error::reqwest_012;
#[cfg(feature = "reqwest-013")]
pub use classify::status_error::reqwest_013::{StatusError, error_for_status};
pub use classify::{Classify, transient, unsent};
pub use context::call_context::{CallContext, Scoped, inherit, time_left};
#[cfg(feature = "limits")]
pub use dependency::config::DependencyConfig;
#[cfg(feature = "limits")]
pub use dependency::handle::Dependency;
#[cfg(feature = "limits")]
pub use dependency::keyed::Dependencies;
#[cfg(feature = "limits")]
pub use dependency::status::DependencyStatus;
pub use error::Error;
pub use failover::{Failover, failover};
pub use guard::breaker::{CircuitBreaker, WhenOpen};
pub use guard::budget::RetryBudget;
#[cfg(feature = "std")]
pub use key::IdempotencyKey;
#[cfg(feature = "limits")]
pub use limits::concurrency::{ConcurrencyLimit, Permit};
#[cfg(feature = "limits")]
pub use limits::rate::{Cost, RateLimit};
#[cfg(feature = "embassy-time-05")]
pub use platform::random::seed_jitter;
pub use policy::backoff::Backoff;
pub use policy::delays::Delays;
pub use policy::jitter::Jitter;
pub use policy::reason::Reason;
pub use policy::settings::Policy;
pub use policy::verdict::Verdict;
pub use retrier::Retrier;

#[doc = include_str!("guide/links.md")]
#[doc = include_str!("../docs/attribute.md")]
pub use resilience_macros::resilient;

#[doc = include_str!("guide/links.md")]
#[doc = include_str!("../docs/retry.md")]
pub use resilience_macros::retry;

#[doc = include_str!("guide/links.md")]
#[cfg_attr(feature = "stream", doc = include_str!("../docs/retry_stream.md"))]
#[cfg_attr(not(feature = "stream"), doc(hidden))]
pub use resilience_macros::retry_stream;

#[doc = include_str!("guide/links.md")]
#[doc = include_str!("../docs/derive.md")]
pub use resilience_macros::Classify;
