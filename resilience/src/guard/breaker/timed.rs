//! The state of a breaker that counts slow attempts.
//!
//! A slow attempt is a failure even if its caller drops it. So its ticket must be able to reach the
//! circuit by itself, and the circuit lives in an `Arc`.

use super::circuit::Admission;
use super::shared::SharedCircuit;
use super::thresholds::{Slow, Thresholds};
use crate::call::outcome::{Change, Health};
use crate::observe::Subject;
use crate::platform::clock::Nanoseconds;
use crate::platform::sync::{Arc, AtomicU64, Mutex, lock};
use std::sync::atomic::Ordering::Relaxed;

/// In place of a time: no attempt is slow, or none has been timed yet.
const NEVER: Nanoseconds = u64::MAX;
const LEARNED: Nanoseconds = NEVER - 1;
/// A learned `slow` is this many times the mean latency of responses, and at least so long.
const LEARNED_FACTOR: u64 = 5;
const LEARNED_AT_LEAST: Nanoseconds = 10_000_000;

pub(super) struct TimedCircuit {
    pub(super) circuit: SharedCircuit,
    thresholds: Mutex<Thresholds>,
    /// A copy of `thresholds.slow` that needs no lock.
    slow: AtomicU64,
    mean_latency: AtomicU64,
    pub(super) subject: Option<Arc<Subject>>,
}

impl TimedCircuit {
    pub(super) fn new(thresholds: Thresholds, subject: Option<Arc<Subject>>) -> Arc<Self> {
        Arc::new(Self {
            circuit: SharedCircuit::new(),
            thresholds: Mutex::new(thresholds),
            slow: AtomicU64::new(encode(thresholds.slow)),
            mean_latency: AtomicU64::new(NEVER),
            subject,
        })
    }

    pub(super) fn thresholds(&self) -> Thresholds {
        *lock(&self.thresholds)
    }

    pub(super) fn set_thresholds(&self, thresholds: Thresholds) {
        *lock(&self.thresholds) = thresholds;
        self.slow.store(encode(thresholds.slow), Relaxed);
        self.circuit.update(&thresholds, |circuit| {
            if thresholds == Thresholds::OFF && !circuit.is_forced_open() {
                circuit.close();
            }
        });
    }

    #[inline]
    pub(super) fn record(
        &self,
        admission: Admission<'_>,
        health: Health,
        ran_for: Nanoseconds,
    ) -> Change {
        let health = if self.is_slow(ran_for, health) { Health::Bad } else { health };
        if health == Health::Good && self.circuit.ignores_success(admission.generation) {
            return None;
        }
        self.circuit.record(&self.thresholds(), admission, health, ran_for)
    }

    /// Also learns from a response, so that `slow` follows a service that has become slower for good.
    #[inline]
    fn is_slow(&self, ran_for: Nanoseconds, health: Health) -> bool {
        let slow = self.slow.load(Relaxed);
        if slow != LEARNED {
            return ran_for >= slow;
        }
        // Threads that race here lose a sample, which a mean can spare.
        let mean = self.mean_latency.load(Relaxed);
        if health == Health::Good {
            let blended = if mean == NEVER { ran_for } else { mean - mean / 8 + ran_for / 8 };
            self.mean_latency.store(blended, Relaxed);
        }
        ran_for >= mean.saturating_mul(LEARNED_FACTOR).max(LEARNED_AT_LEAST)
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
