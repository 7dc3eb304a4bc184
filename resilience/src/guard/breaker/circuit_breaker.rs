use super::circuit::{Circuit, Thresholds};
use super::permit::{Permit, Summary};
use super::window::FailureRate;
use crate::guard::circuit_state::CircuitState;
use crate::guard::protocol::{Change, Guard, Health, Refusal};
use crate::platform::clock;
use crate::platform::sync::{AtomicU64, Mutex, lock};
use crate::policy::reason::Reason;
use std::fmt;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// Stops calls to a failing service for a while, then tries one call before letting the rest in.
///
/// - **Closed**: attempts pass. `failures` failed attempts in a row open it.
/// - **Open**: attempts fail at once with [`Error::CircuitOpen`](crate::Error::CircuitOpen).
/// - **Half-open**, after `open_for`: one probe passes, and its result closes or reopens the
///   breaker. A probe that is dropped or panics frees its place at once, and one that hangs is
///   replaced after `open_for`. Calls nested inside the probe pass too.
///
/// A timeout and every [`Verdict`](crate::Verdict) but `Stop` and `Progress` count as failures.
/// A deadline or a dropped call counts neither way, nor does a result from before the last change
/// of state.
///
/// Keep it in a `static`, a field or an `Arc`. A `const` would be a new breaker at every use.
///
/// ```
/// use resilience::{CircuitBreaker, CircuitState, resilient};
/// use std::time::Duration;
///
/// static BREAKER: CircuitBreaker = CircuitBreaker::new(2, Duration::from_secs(30));
///
/// #[resilient(retries = 9, breaker = BREAKER)]
/// async fn ask() -> Result<(), String> {
///     Err("down".to_owned())
/// }
/// # #[tokio::main(flavor = "current_thread", start_paused = true)] async fn main() {
/// assert_eq!(ask().await.unwrap_err(), "down");
/// assert_eq!(BREAKER.state(), CircuitState::Open);
/// assert!(ask().await.unwrap_err().contains("is open"));
/// # }
/// ```
pub struct CircuitBreaker {
    /// The bits of a [`Summary`]. Written only under the lock.
    summary: AtomicU64,
    thresholds: Thresholds,
    circuit: Mutex<Circuit>,
}

impl CircuitBreaker {
    /// A breaker that opens for `open_for` after `failures` failed attempts in a row.
    ///
    /// A `failures` of 0 counts as 1.
    #[must_use]
    pub const fn new(failures: u32, open_for: Duration) -> Self {
        Self {
            summary: AtomicU64::new(0),
            thresholds: Thresholds { failures, open_for, rate: None },
            circuit: Mutex::new(Circuit::UNUSED),
        }
    }

    /// Also opens when at least `rate` of the attempts in the last `window` failed, once there are
    /// `min_attempts` of them.
    ///
    /// The window slides in steps of a twentieth. `rate` is clamped to `0.0..=1.0`, and it takes at
    /// least one failure to open. Such a breaker takes a lock and reads the clock for every result.
    #[must_use]
    pub const fn failure_rate(mut self, rate: f64, min_attempts: u32, window: Duration) -> Self {
        self.thresholds.rate = Some(FailureRate { rate: rate.min(1.0), min_attempts, window });
        self
    }

    /// The state that the next attempt would meet.
    #[must_use]
    pub fn state(&self) -> CircuitState {
        lock(&self.circuit).state(&self.thresholds, clock::now())
    }

    /// Opens the breaker and holds it open until [`reset`](Self::reset).
    pub fn force_open(&self) {
        self.update(Circuit::force_open);
    }

    /// Closes the breaker and forgets every result so far.
    pub fn reset(&self) {
        self.update(Circuit::close);
    }

    /// Refuses as `admit` would, but takes no probe's place.
    #[inline]
    pub(crate) fn would_admit(&self) -> Result<(), Refusal> {
        if self.summary().is_closed() { Ok(()) } else { self.would_admit_under_lock() }
    }

    #[cold]
    fn would_admit_under_lock(&self) -> Result<(), Refusal> {
        let check = lock(&self.circuit).check(&self.thresholds, clock::now());
        check.map_err(|retry_in| Refusal::CircuitOpen { retry_in })
    }

    #[cold]
    fn admit_under_lock(&self, permit: &mut Permit) -> Result<Change, Refusal> {
        let admission = self.update(|circuit| circuit.admit(&self.thresholds, clock::now()));
        let change;
        (*permit, change) = admission.map_err(|retry_in| Refusal::CircuitOpen { retry_in })?;
        Ok(change)
    }

    /// Also frees a probe's place.
    #[cold]
    fn record_under_lock(&self, permit: &mut Permit, health: Health) -> Change {
        let permit = std::mem::take(permit);
        self.update(|circuit| circuit.record(&self.thresholds, &permit, health, clock::now()))
    }

    #[inline]
    fn summary(&self) -> Summary {
        Summary(self.summary.load(Relaxed))
    }

    fn update<T>(&self, change: impl FnOnce(&mut Circuit) -> T) -> T {
        let mut circuit = lock(&self.circuit);
        let outcome = change(&mut circuit);
        self.summary.store(circuit.summary(&self.thresholds).0, Relaxed);
        outcome
    }
}

#[doc(hidden)]
impl Guard for CircuitBreaker {
    type Ticket = Permit;

    #[inline]
    fn admit(&self, permit: &mut Permit) -> Result<Change, Refusal> {
        let summary = self.summary();
        if summary.is_closed() {
            permit.healthy_summary = summary.without_failures();
            return Ok(None);
        }
        self.admit_under_lock(permit)
    }

    #[inline]
    fn record(&self, permit: &mut Permit, health: Health) -> Change {
        if health == Health::Good && self.summary() == permit.healthy_summary {
            return None;
        }
        self.record_under_lock(permit, health)
    }

    fn look_ahead(&self) -> Option<Reason> {
        let refuses = !self.summary().is_closed()
            && lock(&self.circuit).refuses_retry(&self.thresholds, clock::now());
        refuses.then_some(Reason::CircuitOpen)
    }
}

impl fmt::Debug for CircuitBreaker {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("CircuitBreaker")
            .field("state", &self.state())
            .field("thresholds", &self.thresholds)
            .finish()
    }
}
