use super::circuit::{Admission, Circuit};
use super::shared::SharedCircuit;
use super::thresholds::{FailureRate, Thresholds};
use super::ticket::{BreakerTicket, Watch};
use crate::call::kept::Stopwatch;
use crate::call::outcome::{Change, Health};
use crate::call::settings::Settings;
use crate::circuit_state::CircuitState;
use crate::observe::{CallName, RefusalLog};
use crate::platform::clock;
use core::fmt;
use core::time::Duration;
#[cfg(feature = "std")]
use {
    super::thresholds::Slow,
    super::timed::TimedCircuit,
    crate::platform::sync::{Arc, OnceLock},
};

/// Stops calls to a failing service for a while, then tries one call before letting the rest in.
///
/// Name it in `breaker = ...`. [The guide](crate::guide::guards#circuit-breaker) has its states, and
/// what counts as a failure. Without `failure_rate` or `slow`, a healthy breaker takes no lock and reads
/// no clock.
///
/// Keep it in a `static`, a field or an `Arc`.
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
///
/// # What counts
///
/// A timeout counts as a failure, and so does every [`Verdict`](crate::Verdict) but `Stop`, `Progress`,
/// `Uncounted`, `AfterUnshared` and `Unrecognized`. A
/// deadline, a panic or a dropped call counts neither way. Nor does the result of an attempt that began
/// before the last change of state. With `slow = 2s`, an attempt that ran that long is a failure however
/// it ended. Its caller still gets its result, and no hook runs for a call that was dropped.
///
/// A `failure_rate` needs `min_attempts` results within its `window`. A window that is not written is 10 s,
/// and stretches while attempts are too slow to fill it, as for one caller of a hung service. A written one never does.
///
/// # Probes
///
/// - If a probe is dropped or panics, the next attempt becomes the probe. One that hangs is replaced after
///   `open_for`, and whichever of the two ends first decides.
/// - Calls nested inside a probe pass that probe's breaker. They stop retrying after `failures` failures
///   in a row, and only the probe's own result changes the state. A task that the probe spawns is not inside it.
/// - Calls under two breakers, A and B, may contain each other. If B refuses a call inside A's probe, that
///   probe fails. A then lets a call from inside any other probe test it early, so both can still close.
#[doc(alias("fuse", "fail fast"))]
pub struct CircuitBreaker {
    thresholds: Thresholds,
    pub(super) home: Home,
    pub(super) refusals: RefusalLog,
}

/// Where a breaker keeps its circuit.
#[cfg_attr(feature = "std", allow(clippy::large_enum_variant, reason = "a `const fn` cannot box"))]
pub(super) enum Home {
    InPlace(SharedCircuit),
    /// For a breaker that counts slow attempts. It is made at the first use, since a `const fn` cannot
    /// allocate.
    #[cfg(feature = "std")]
    OnHeap(OnceLock<Arc<TimedCircuit>>),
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
        self.thresholds.rate = Some(FailureRate::new(rate, min_attempts, Some(window)));
        self
    }

    /// For generated code, where no window is written.
    #[doc(hidden)]
    #[must_use]
    pub const fn __failure_rate(mut self, rate: f64, min_attempts: u32) -> Self {
        self.thresholds.rate = Some(FailureRate::new(rate, min_attempts, None));
        self
    }

    /// The state that the next attempt would meet.
    #[must_use]
    pub fn state(&self) -> CircuitState {
        self.read(|circuit, thresholds| circuit.state(thresholds, clock::now()))
    }

    /// Opens the breaker and holds it open until [`reset`](Self::reset).
    pub fn force_open(&self) {
        self.update(|circuit, _| circuit.force_open());
    }

    /// Closes the breaker and forgets every result so far.
    pub fn reset(&self) {
        self.update(|circuit, _| circuit.close());
    }

    pub(super) const fn of(thresholds: Thresholds) -> Self {
        Self { thresholds, home: Home::InPlace(SharedCircuit::new()), refusals: RefusalLog::new() }
    }

    /// Fills in the ticket, or says how much longer attempts are refused.
    #[inline(always)]
    pub(super) fn admit(
        &self,
        ticket: &mut BreakerTicket,
        settings: &Settings<'_>,
    ) -> Result<Change, Duration> {
        match self.in_place().and_then(SharedCircuit::healthy_generation) {
            Some(generation) => ticket.generation = generation,
            None => {
                return self.admit_and_watch(ticket, CallName::new(settings.name, settings.method));
            }
        }
        Ok(None)
    }

    #[cold]
    fn admit_and_watch(
        &self,
        ticket: &mut BreakerTicket,
        call: CallName,
    ) -> Result<Change, Duration> {
        let (generation, (probe, change)) = match self.circuit().closed_generation() {
            Some(generation) => (generation, (None, None)),
            None => self.update(|circuit, thresholds| {
                let admitted = circuit.admit(thresholds, clock::now());
                admitted.map(|admitted| (circuit.generation(), admitted))
            })?,
        };
        let stopwatch =
            if self.thresholds.need_time() { Stopwatch::Wanted } else { Stopwatch::Off };
        ticket.generation = generation;
        ticket.watch = Some(Watch {
            probe,
            stopwatch,
            call,
            #[cfg(feature = "std")]
            timed: self.timed().cloned(),
        });
        Ok(change)
    }

    #[inline(always)]
    pub(super) fn record(&self, ticket: &mut BreakerTicket, health: Health) -> Change {
        if health == Health::Good
            && self.in_place().is_some_and(|circuit| circuit.ignores_success(ticket.generation))
        {
            return None;
        }
        self.record_watched(ticket, health)
    }

    /// Also ends a probe.
    #[cold]
    fn record_watched(&self, ticket: &mut BreakerTicket, health: Health) -> Change {
        let watch = ticket.watch.take().unwrap_or_default();
        let admission = Admission { generation: ticket.generation, probe: watch.probe.as_ref() };
        #[cfg(feature = "std")]
        if let Some(timed) = &watch.timed {
            return timed.record(admission, health, watch.ran_for());
        }
        self.circuit().record(&self.thresholds(), admission, health, watch.ran_for())
    }

    pub(crate) fn thresholds(&self) -> Thresholds {
        #[cfg(feature = "std")]
        if let Some(timed) = self.timed() {
            return timed.thresholds();
        }
        self.thresholds
    }

    #[inline]
    pub(crate) fn is_closed(&self) -> bool {
        self.circuit().closed_generation().is_some()
    }

    #[inline]
    pub(super) fn circuit(&self) -> &SharedCircuit {
        match &self.home {
            Home::InPlace(circuit) => circuit,
            #[cfg(feature = "std")]
            Home::OnHeap(timed) => {
                &timed.get_or_init(|| TimedCircuit::new(self.thresholds, None)).circuit
            }
        }
    }

    #[inline]
    fn in_place(&self) -> Option<&SharedCircuit> {
        matches!(self.home, Home::InPlace(_)).then(|| self.circuit())
    }

    pub(super) fn read<T>(&self, read: impl FnOnce(&Circuit, &Thresholds) -> T) -> T {
        let thresholds = self.thresholds();
        self.circuit().read(|circuit| read(circuit, &thresholds))
    }

    fn update<T>(&self, change: impl FnOnce(&mut Circuit, &Thresholds) -> T) -> T {
        let thresholds = self.thresholds();
        self.circuit().update(&thresholds, |circuit| change(circuit, &thresholds))
    }
}

#[cfg(feature = "std")]
impl CircuitBreaker {
    /// Counts an attempt that ran at least this long as a failure, however it ended: also if it
    /// succeeded, a deadline cut it off, or its caller dropped it.
    ///
    /// This catches a service that hangs while its callers give up before their `timeout`. Such a
    /// breaker reads the clock twice for each attempt. Needs the `std` feature.
    #[must_use]
    pub const fn slow(mut self, from: Duration) -> Self {
        self.thresholds.slow = Slow::from(from);
        if matches!((&self.home, self.thresholds.slow), (Home::InPlace(_), Slow::From(_))) {
            // A `const fn` cannot drop the circuit, which owns nothing before its first use.
            core::mem::forget(core::mem::replace(&mut self.home, Home::OnHeap(OnceLock::new())));
        }
        self
    }

    pub(super) fn timed(&self) -> Option<&Arc<TimedCircuit>> {
        let Home::OnHeap(timed) = &self.home else { return None };
        Some(timed.get_or_init(|| TimedCircuit::new(self.thresholds, None)))
    }
}

#[cfg(not(feature = "std"))]
impl CircuitBreaker {
    /// Needs the `std` feature.
    #[must_use]
    pub const fn slow(self, _from: impl NeedsStd) -> Self {
        self
    }
}

#[cfg(not(feature = "std"))]
#[diagnostic::on_unimplemented(
    message = "a breaker's `slow` needs the `std` feature of `resilience`",
    label = "use `timeout` to fail a slow attempt"
)]
pub trait NeedsStd: Copy {}

impl fmt::Debug for CircuitBreaker {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("CircuitBreaker")
            .field("state", &self.state())
            .field("thresholds", &self.thresholds())
            .finish()
    }
}
