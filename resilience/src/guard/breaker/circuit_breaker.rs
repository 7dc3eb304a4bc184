use super::circuit::Circuit;
use super::core::Core;
use super::permit::{Permit, PlainPermit};
use super::thresholds::{FailureRate, Thresholds};
use super::timed::{IfTimed, Timed};
use crate::guard::circuit_state::CircuitState;
use crate::guard::protocol::{Change, Guard, Health, Refusal};
use crate::platform::clock::{self, Instant};
use core::fmt;
use core::time::Duration;

/// Stops calls to a failing service for a while, then tries one call before letting the rest in.
///
/// Name it in `breaker = ...`. [The guide](crate::guide::guards#circuit-breaker) has its states, and
/// what counts as a failure. Without `failure_rate` or `slow`, a healthy breaker takes no lock and reads
/// no clock.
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
    /// Not used if the breaker is timed. It then never looks closed, so the quick checks fail.
    pub(super) core: Core,
    pub(super) thresholds: Thresholds,
    pub(super) timed: IfTimed,
    #[cfg(feature = "std")]
    pub(crate) refusals: crate::guard::refusal_log::RefusalLog,
}

impl CircuitBreaker {
    /// A breaker that opens for `open_for` after `failures` failed attempts in a row.
    ///
    /// A `failures` of 0 counts as 1.
    #[must_use]
    pub const fn new(failures: u32, open_for: Duration) -> Self {
        Self::of(Thresholds::new(failures, open_for))
    }

    /// Also opens when at least `rate` of the attempts in the last `window` failed, once there are
    /// `min_attempts` of them.
    ///
    /// The window slides in steps of a twentieth. `rate` is clamped to `0.0..=1.0`, and it takes at
    /// least one failure to open. Such a breaker takes a lock and reads the clock for every result.
    #[must_use]
    pub const fn failure_rate(mut self, rate: f64, min_attempts: u32, window: Duration) -> Self {
        self.thresholds.rate = Some(FailureRate::new(rate, min_attempts, window));
        self
    }

    /// The state that the next attempt would meet.
    #[must_use]
    pub fn state(&self) -> CircuitState {
        self.read(|circuit, thresholds| circuit.state(thresholds, clock::now()))
    }

    /// Opens the breaker and holds it open until [`reset`](Self::reset).
    pub fn force_open(&self) {
        self.update(Circuit::force_open);
    }

    /// Closes the breaker and forgets every result so far.
    pub fn reset(&self) {
        self.update(Circuit::close);
    }

    pub(super) const fn of(thresholds: Thresholds) -> Self {
        Self {
            core: Core::new(),
            thresholds,
            timed: IfTimed::new(),
            #[cfg(feature = "std")]
            refusals: crate::guard::refusal_log::RefusalLog::new(),
        }
    }

    pub(crate) fn thresholds(&self) -> Thresholds {
        self.timed.get(&self.thresholds).map_or(self.thresholds, |timed| timed.thresholds())
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.current_core().is_closed()
    }

    /// A timed breaker never uses `self.core`, which then does not look closed.
    #[inline]
    pub(crate) fn plain_permit(&self) -> Option<PlainPermit> {
        self.core.plain_permit()
    }

    pub(crate) fn is_forced_open(&self) -> bool {
        self.current_core().read(Circuit::is_forced_open)
    }

    /// Refuses as `admit` would, but takes no probe's place.
    #[inline]
    pub(crate) fn would_admit(&self) -> Result<(), Refusal> {
        if self.current_core().is_closed() { Ok(()) } else { self.would_admit_under_lock() }
    }

    #[cold]
    fn would_admit_under_lock(&self) -> Result<(), Refusal> {
        let check = self.read(|circuit, thresholds| circuit.check(thresholds, clock::now()));
        check.map_err(|retry_in| Refusal::CircuitOpen { retry_in })
    }

    #[cold]
    fn admit_slowly(&self, permit: &mut Permit, name: &'static str) -> Result<Change, Refusal> {
        match self.timed.get(&self.thresholds) {
            Some(timed) => Timed::admit(timed, permit, name),
            None => self.core.admit(&self.thresholds, permit),
        }
    }

    #[cold]
    fn record_slowly(&self, permit: &mut Permit, health: Health) -> Change {
        match permit.take_watch() {
            Some(watch) => watch.record(permit, health, None),
            None => self.current_core().record(&self.thresholds(), permit, health, Duration::ZERO),
        }
    }

    #[inline]
    fn current_core(&self) -> &Core {
        self.timed.get(&self.thresholds).map_or(&self.core, |timed| timed.core())
    }

    fn read<T>(&self, read: impl FnOnce(&Circuit, &Thresholds) -> T) -> T {
        let thresholds = self.thresholds();
        self.current_core().read(|circuit| read(circuit, &thresholds))
    }

    fn update(&self, change: impl FnOnce(&mut Circuit)) {
        self.current_core().update(&self.thresholds(), change);
    }
}

#[doc(hidden)]
impl Guard for CircuitBreaker {
    type Ticket = Permit;

    #[inline(always)]
    fn admit(
        &self,
        permit: &mut Permit,
        name: &'static str,
        now: Option<Instant>,
    ) -> Result<Change, Refusal> {
        let is_admitted = now.is_some_and(|now| self.timed.admit_without_lock(permit, name, now))
            || self.core.admit_without_lock(permit);
        if is_admitted { Ok(None) } else { self.admit_slowly(permit, name) }
    }

    #[inline(always)]
    fn record(&self, permit: &mut Permit, health: Health, ended_at: Option<Instant>) -> Change {
        if let Some(watch) = ended_at.and_then(|_| permit.take_watch()) {
            watch.record(permit, health, ended_at)
        } else if self.core.would_not_change(permit, health) {
            permit.note_is_plain();
            None
        } else {
            self.record_slowly(permit, health)
        }
    }

    fn look_ahead(&self) -> Option<Duration> {
        if self.current_core().is_closed() {
            return None;
        }
        self.read(|circuit, thresholds| circuit.refuses_retry(thresholds, clock::now()))
    }
}

impl fmt::Debug for CircuitBreaker {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("CircuitBreaker")
            .field("state", &self.state())
            .field("thresholds", &self.thresholds())
            .finish()
    }
}
