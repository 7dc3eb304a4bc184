//! The circuit breaker: a state machine behind a lock, and a summary that spares healthy calls the lock.

mod circuit;
mod window;

use crate::sync::{AtomicU64, Mutex, MutexGuard};
use crate::timer;
use circuit::{Circuit, Limits, ProbeToken};
use std::fmt;
use std::sync::PoisonError;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;
use window::RateLimit;

/// Stops calls to a failing service for a while, then tries one call before letting the rest in.
///
/// - **Closed**: attempts pass. `failures` failed attempts in a row open it.
/// - **Open**: attempts fail at once with [`Error::CircuitOpen`](crate::Error::CircuitOpen).
/// - **Half-open**, after `open_for`: one probe passes, and its result closes or reopens the
///   breaker. A probe that is dropped or panics frees its place at once, and one that hangs is
///   replaced after `open_for`.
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
    /// The circuit's generation, shifted past the flags below. Written only under the lock.
    summary: AtomicU64,
    limits: Limits,
    circuit: Mutex<Circuit>,
}

const CLOSED: u64 = 0b01;
/// A success would change nothing.
const UNBLEMISHED: u64 = 0b10;
const FLAG_BITS: u32 = 2;

/// Whether a [`CircuitBreaker`] lets attempts through.
///
/// It displays in snake case, as logs and metrics show it: `half_open`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CircuitState {
    /// Every attempt passes.
    Closed,
    /// No attempt passes.
    Open,
    /// One probe passes.
    HalfOpen,
}

/// A call's leave to make an attempt. It borrows nothing, so the breaker may live in `&mut self`.
///
/// A call keeps one and has it renewed, which takes fewer instructions than making and dropping one.
pub struct Permit {
    /// The summary of an unblemished breaker in the generation that admitted the attempt. A probe's
    /// generation is never closed, so a probe's result always takes the lock.
    all_well: u64,
    probe: Option<ProbeToken>,
}

impl Permit {
    /// Before the first attempt.
    pub const NONE: Self = Self { all_well: 0, probe: None };

    fn new(generation: u64, probe: Option<ProbeToken>) -> Self {
        Self { all_well: generation << FLAG_BITS | CLOSED | UNBLEMISHED, probe }
    }

    fn generation(&self) -> u64 {
        self.all_well >> FLAG_BITS
    }

    /// Ends the call. Every attempt has been booked by then, so there is no probe to look for.
    #[inline]
    pub fn retire(self) {
        debug_assert!(self.probe.is_none());
        std::mem::forget(self);
    }

    /// Frees the probe's place, if this holds it.
    pub(crate) fn release(&mut self) {
        self.probe = None;
    }
}

/// What an attempt says about the service.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Health {
    Good,
    Bad,
}

impl CircuitBreaker {
    /// A breaker that opens for `open_for` after `failures` failed attempts in a row.
    ///
    /// A `failures` of 0 counts as 1.
    #[must_use]
    pub const fn new(failures: u32, open_for: Duration) -> Self {
        Self {
            summary: AtomicU64::new(0),
            limits: Limits { failures, open_for, rate: None },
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
        self.limits.rate = Some(RateLimit { rate: rate.min(1.0), min_attempts, window });
        self
    }

    /// The state that the next attempt would meet.
    #[must_use]
    pub fn state(&self) -> CircuitState {
        self.lock().state(&self.limits, timer::now())
    }

    /// Opens the breaker and holds it open until [`reset`](Self::reset).
    pub fn force_open(&self) {
        self.update(Circuit::force_open);
    }

    /// Closes the breaker and forgets every result so far.
    pub fn reset(&self) {
        self.update(Circuit::close);
    }

    /// Renews `permit` and returns any change of state, or says how long to stay away.
    #[inline]
    pub(crate) fn admit(&self, permit: &mut Permit) -> Result<Option<CircuitState>, Duration> {
        let summary = self.summary.load(Relaxed);
        if summary & CLOSED != 0 {
            permit.all_well = summary | UNBLEMISHED;
            return Ok(None);
        }
        self.admit_under_lock(permit)
    }

    #[cold]
    fn admit_under_lock(&self, permit: &mut Permit) -> Result<Option<CircuitState>, Duration> {
        let change;
        (*permit, change) = self.update(|circuit| circuit.admit(&self.limits, timer::now()))?;
        Ok(change)
    }

    /// Books an attempt's result, and returns the change of state if it made one.
    #[inline]
    pub(crate) fn record(&self, permit: &mut Permit, health: Health) -> Option<CircuitState> {
        if health == Health::Good && self.summary.load(Relaxed) == permit.all_well {
            return None;
        }
        self.record_under_lock(permit, health)
    }

    #[cold]
    fn record_under_lock(&self, permit: &mut Permit, health: Health) -> Option<CircuitState> {
        let change =
            self.update(|circuit| circuit.record(&self.limits, permit, health, timer::now()));
        permit.release();
        change
    }

    /// Whether an attempt would be refused now.
    pub(crate) fn refuses(&self) -> bool {
        self.summary.load(Relaxed) & CLOSED == 0
            && self.lock().refusal(&self.limits, timer::now()).is_some()
    }

    fn update<T>(&self, change: impl FnOnce(&mut Circuit) -> T) -> T {
        let mut circuit = self.lock();
        let outcome = change(&mut circuit);
        let flags = match circuit.failures_while_closed() {
            Some(0) if self.limits.rate.is_none() => CLOSED | UNBLEMISHED,
            Some(_) => CLOSED,
            None => 0,
        };
        self.summary.store(circuit.generation() << FLAG_BITS | flags, Relaxed);
        outcome
    }

    fn lock(&self) -> MutexGuard<'_, Circuit> {
        // No user code runs under the lock, so a poisoned circuit is still whole.
        self.circuit.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for CircuitBreaker {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("CircuitBreaker")
            .field("state", &self.state())
            .field("limits", &self.limits)
            .finish()
    }
}

impl CircuitState {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Closed => "closed",
            Self::Open => "open",
            Self::HalfOpen => "half_open",
        }
    }
}

impl fmt::Display for CircuitState {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.label())
    }
}
