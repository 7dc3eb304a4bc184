//! What the hooks of [`resilient`](crate::resilient) receive, by reference.
//!
//! `name` is the function's name, or the `name` option. `attempt` counts from 1 and is never reset.
//! `retries_left` counts only against `retries`: a time limit, a budget or a verdict may end the call sooner.

use crate::circuit_state::CircuitState;
use crate::policy::reason::Reason;
use core::time::Duration;

/// For `on_attempt`: an attempt is about to start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attempt {
    /// The name of the call.
    pub name: &'static str,
    /// The attempt that starts.
    pub attempt: u32,
    /// How many retries may follow it, or `None` under `forever`.
    pub retries_left: Option<u32>,
}

/// For `on_success`: the call succeeded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Success {
    /// The name of the call.
    pub name: &'static str,
    /// The attempt that succeeded.
    pub attempt: u32,
    /// How long that attempt ran.
    pub elapsed: Duration,
}

/// For `on_failure`: an attempt failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure {
    /// The name of the call.
    pub name: &'static str,
    /// The attempt that failed.
    pub attempt: u32,
    /// How long that attempt ran.
    pub elapsed: Duration,
    /// How many retries may follow it, or `None` under `forever`.
    pub retries_left: Option<u32>,
}

/// For `on_retry`: a retry has been scheduled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Retry {
    /// The name of the call.
    pub name: &'static str,
    /// The attempt that failed.
    pub attempt: u32,
    /// The wait before the next attempt, jitter and server hints included.
    pub delay: Duration,
    /// The retries that have not started yet, the scheduled one included, or `None` under `forever`.
    pub retries_left: Option<u32>,
}

/// For `on_give_up` and `fallback`: the call failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GiveUp {
    /// The name of the call.
    pub name: &'static str,
    /// The last attempt that ran, or 0 if none was let through. Under `when_open`, refused
    /// attempts count too.
    pub attempt: u32,
    /// Why there is no further attempt.
    pub reason: Reason,
}

/// For `on_circuit`: this call changed the state of the circuit breaker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Circuit {
    /// The name of the call.
    pub name: &'static str,
    /// The new state.
    pub state: CircuitState,
}
