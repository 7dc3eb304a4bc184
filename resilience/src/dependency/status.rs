use crate::circuit_state::CircuitState;
use std::time::Duration;

/// How a [`Dependency`](crate::Dependency) is doing at one moment, for a health page.
/// Needs the `limits` feature.
///
/// With the `serde` feature it is `Serialize`, and `circuit` is written in snake case.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DependencyStatus {
    /// The dependency's name.
    pub name: String,
    /// Its key, if it comes from a [`Dependencies`](crate::Dependencies).
    pub key: Option<String>,
    /// The state of a breaker with written numbers. It is also `Open` while the service is silent, or any
    /// operation is down.
    pub circuit: CircuitState,
    /// How many attempts may run at once, or `None` if that is turned off.
    pub concurrency_limit: Option<usize>,
    /// How many attempts are running. A call nested in one adds nothing, and one that waits for a
    /// token counts as `waiting`.
    pub in_flight: usize,
    /// How many attempts wait for a permit, a token or the end of a pause.
    pub waiting: usize,
    /// How many retries the budget could pay for, or `None` if it is turned off. The adaptive
    /// budget earns two for each response, and ends no call when it is empty.
    pub budget_left: Option<u32>,
    /// How much longer callers are expected to be paused, or a batch's retries to be held, if any
    /// are. It is serialized only while there is one, as text such as `"1s 500ms"`.
    pub paused_for: Option<Duration>,
}
