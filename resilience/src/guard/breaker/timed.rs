//! A breaker that times its attempts.
//!
//! A slow attempt is a failure even if its caller drops it. So its permit must be able to reach the
//! circuit by itself, and the circuit lives in an `Arc`.

use super::circuit_breaker::CircuitBreaker;
use super::core::Core;
use super::permit::Permit;
use super::thresholds::{Slow, Thresholds};
use crate::guard::lanes::{Hold, Lanes};
use crate::guard::protocol::{Change, Health, Refusal};
use crate::observe::{self, CallName, Subject};
use crate::platform::clock::{self, Instant, Nanoseconds};
use crate::platform::sync::{Arc, AtomicU64, Mutex, OnceLock, lock};
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// In place of a time: no attempt is slow, or none has been timed yet.
const NEVER: Nanoseconds = u64::MAX;
const LEARNED: Nanoseconds = NEVER - 1;
/// A learned `slow` is this many times the mean latency of answers, and at least so long.
const LEARNED_FACTOR: u64 = 5;
const LEARNED_AT_LEAST: Nanoseconds = 10_000_000;
/// A smaller change to the mean is not stored, so that threads need not take turns to write it.
const LEAST_CHANGE: Nanoseconds = LEARNED_AT_LEAST / 1000;

/// Made at the first use, since a `const fn` cannot allocate.
pub(super) struct IfTimed(OnceLock<Box<Holds>>);

type Holds = Lanes<Hold<Timed>>;

impl IfTimed {
    pub(super) const fn new() -> Self {
        Self(OnceLock::new())
    }

    #[inline]
    pub(super) fn get(&self, thresholds: &Thresholds) -> Option<&Hold<Timed>> {
        let holds = self.0.get().or_else(|| {
            let is_timed = thresholds.slow != Slow::Never;
            is_timed.then(|| self.0.get_or_init(|| Timed::holds(*thresholds, None)))
        });
        Some(holds?.of_this_thread())
    }

    /// Fills in the permit if the breaker is timed and its circuit is closed.
    #[inline]
    pub(super) fn admit_without_lock(
        &self,
        permit: &mut Permit,
        name: &'static str,
        now: Instant,
    ) -> bool {
        let timed = self.0.get().map(|holds| holds.of_this_thread());
        let Some(timed) = timed.filter(|timed| timed.core.admit_without_lock(permit)) else {
            return false;
        };
        permit.set_watch(Watch::start(timed, name, now));
        true
    }
}

impl CircuitBreaker {
    /// Counts an attempt that ran at least this long as a failure, however it ended: also if it
    /// succeeded, a deadline cut it off, or its caller dropped it.
    ///
    /// This catches a service that hangs while its callers give up before their `timeout`. Such a
    /// breaker reads the clock twice for each attempt. Needs the `std` feature.
    #[must_use]
    pub const fn slow(mut self, from: Duration) -> Self {
        self.thresholds.slow = Slow::from(from);
        self
    }

    /// A timed breaker, whatever its thresholds, since only such a one can change them.
    pub(crate) fn of_dependency(thresholds: Thresholds, subject: &Arc<Subject>) -> Self {
        let timed = IfTimed(Timed::holds(thresholds, Some(Arc::clone(subject))).into());
        Self { timed, ..Self::of(thresholds) }
    }

    pub(crate) fn set_thresholds(&self, thresholds: Thresholds) {
        if let Some(timed) = self.timed.get(&self.thresholds) {
            timed.set_thresholds(thresholds);
        }
    }
}

pub(super) struct Timed {
    core: Core,
    thresholds: Mutex<Thresholds>,
    /// A copy of `thresholds.slow` that needs no lock.
    slow: AtomicU64,
    mean_latency: AtomicU64,
    subject: Option<Arc<Subject>>,
}

/// The part of a permit that times the attempt.
pub(super) struct Watch {
    breaker: Hold<Timed>,
    timing: Timing,
    call: CallName,
}

#[derive(Clone, Copy)]
enum Timing {
    Since(Instant),
    StoppedAfter(Nanoseconds),
}

impl Timing {
    #[inline]
    fn ran_for(self, now: impl FnOnce() -> Instant) -> Nanoseconds {
        match self {
            Self::Since(started) => clock::nanoseconds_between(started, now()),
            Self::StoppedAfter(time) => time,
        }
    }
}

impl Timed {
    fn holds(thresholds: Thresholds, subject: Option<Arc<Subject>>) -> Box<Holds> {
        let timed = Arc::new(Self {
            core: Core::new(),
            thresholds: Mutex::new(thresholds),
            slow: AtomicU64::new(encode(thresholds.slow)),
            mean_latency: AtomicU64::new(NEVER),
            subject,
        });
        Box::new(Lanes::new(|| Hold::new(&timed)))
    }

    #[inline]
    pub(super) fn core(&self) -> &Core {
        &self.core
    }

    pub(super) fn thresholds(&self) -> Thresholds {
        *lock(&self.thresholds)
    }

    fn set_thresholds(&self, thresholds: Thresholds) {
        *lock(&self.thresholds) = thresholds;
        self.slow.store(encode(thresholds.slow), Relaxed);
        self.core.update(&thresholds, |circuit| {
            if thresholds == Thresholds::OFF && !circuit.is_forced_open() {
                circuit.close();
            }
        });
    }

    pub(super) fn admit(
        this: &Hold<Self>,
        permit: &mut Permit,
        name: &'static str,
    ) -> Result<Change, Refusal> {
        let change = match this.core.admit_without_lock(permit) {
            true => None,
            false => this.core.admit(&this.thresholds(), permit)?,
        };
        permit.set_watch(Watch::start(this, name, clock::now()));
        Ok(change)
    }

    #[cold]
    fn record_under_lock(
        &self,
        permit: &mut Permit,
        health: Health,
        ran_for: Nanoseconds,
    ) -> Change {
        self.core.record(&self.thresholds(), permit, health, Duration::from_nanos(ran_for))
    }

    /// Also learns from an answer, so that `slow` follows a service that has become slower for good.
    #[inline]
    fn is_slow(&self, ran_for: Nanoseconds, health: Health) -> bool {
        let slow = self.slow.load(Relaxed);
        if slow != LEARNED {
            return ran_for >= slow;
        }
        // Threads that race here lose a sample, which a mean can spare.
        let mean = self.mean_latency.load(Relaxed);
        if health == Health::Good && mean.abs_diff(ran_for) >= 8 * LEAST_CHANGE {
            let blended = if mean == NEVER { ran_for } else { mean - mean / 8 + ran_for / 8 };
            self.mean_latency.store(blended, Relaxed);
        }
        ran_for >= mean.saturating_mul(LEARNED_FACTOR).max(LEARNED_AT_LEAST)
    }
}

impl Watch {
    #[inline]
    fn start(breaker: &Hold<Timed>, name: &'static str, now: Instant) -> Self {
        Self { breaker: breaker.clone(), timing: Timing::Since(now), call: CallName::new(name) }
    }

    /// What follows is not the service's time.
    pub(super) fn stop(&mut self) {
        self.timing = Timing::StoppedAfter(self.timing.ran_for(clock::now));
    }

    #[inline]
    pub(super) fn record(
        &self,
        permit: &mut Permit,
        health: Health,
        ended_at: Option<Instant>,
    ) -> Change {
        let breaker = &*self.breaker;
        let ran_for = self.timing.ran_for(|| ended_at.unwrap_or_else(clock::now));
        let health = if breaker.is_slow(ran_for, health) { Health::Bad } else { health };
        if breaker.core.would_not_change(permit, health) {
            return None;
        }
        breaker.record_under_lock(permit, health, ran_for)
    }

    /// No hook can run for a call that is gone, but the log still hears of a change.
    #[cold]
    pub(super) fn record_drop(self, permit: &mut Permit) {
        let change = self.record(permit, Health::Unknown, None);
        observe::circuit(self.call.get(), self.breaker.subject.as_deref(), change);
    }
}

fn encode(slow: Slow) -> Nanoseconds {
    match slow {
        Slow::Never => NEVER,
        Slow::Learned => LEARNED,
        Slow::From(time) => {
            time.as_nanos().try_into().ok().filter(|time| *time != LEARNED).unwrap_or(NEVER)
        }
    }
}
