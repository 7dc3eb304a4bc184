//! The runtime's own source files, with loom's primitives and a manual clock in `platform`.

#![cfg(not(any(test, doc)))]
#![allow(dead_code, unused_imports, unexpected_cfgs)]
// The mutex here is not `Sync`, since loom runs all its threads on one.
#![allow(clippy::arc_with_non_send_sync)]

mod platform;

#[path = "../../resilience/src"]
mod runtime {
    pub mod call;
    pub mod circuit_state;
    pub mod context;
    pub mod error;
    pub mod event;
    pub mod guard;
    pub mod limits;
    pub mod observe;
    pub mod policy;
    pub mod retrier;
}
use runtime::*;

pub use call::failure::Answer;
pub use call::guard::Guard;
pub use call::settings::Settings;
pub use call::steps::{Attempt, Call};
pub use call::wait::wait_in_queue;
pub use circuit_state::CircuitState;
pub use guard::breaker::{Breaker, CircuitBreaker};
pub use guard::budget::RetryBudget;
pub use limits::Limits;
pub use limits::concurrency::ConcurrencyLimit;
pub use limits::rate::RateLimit;
pub use platform::clock::Clock;
pub use platform::time::{ELAPSED, now};
pub use policy::verdict::Verdict;
