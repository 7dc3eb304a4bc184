use crate::circuit_state::CircuitState;
use std::time::Duration;

/// How a [`Dependency`](crate::Dependency) is doing at one moment, for a health page.
/// Needs the `std` feature.
///
/// With the `serde` feature it is `Serialize`, and `circuit` is written in snake case.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DependencyStatus {
    /// The dependency's name.
    pub name: String,
    /// Its key, if it comes from a [`Dependencies`](crate::Dependencies).
    pub key: Option<String>,
    /// The state that the next attempt would find the breaker in, for the operation that is worst off.
    pub circuit: CircuitState,
    /// How many attempts may run at once, or `None` if that is turned off.
    pub concurrency_limit: Option<usize>,
    /// How many attempts are running. A call nested in one adds nothing, and one that waits for a
    /// token counts as `waiting`.
    pub in_flight: usize,
    /// How many attempts wait for a permit, a token or the end of a pause.
    pub waiting: usize,
    /// How many retries the budget could pay for, or `None` if it is turned off.
    pub budget_left: Option<u32>,
    /// How much longer callers are expected to be paused, if any are. By default a probe may end
    /// the pause sooner. It is serialized only while there is one, as text such as `"1s 500ms"`.
    pub paused_for: Option<Duration>,
}
