//! The state of a breaker that counts slow attempts.
//!
//! A slow attempt is a failure even if its caller drops it. So its ticket must be able to reach the
//! circuit by itself, and the circuit lives in an `Arc`.

use super::circuit::Admission;
use super::shared::SharedCircuit;
use super::thresholds::{Slow, Thresholds};
use crate::call::outcome::{Change, Health};
use crate::observe::Subject;
use crate::platform::clock::{Nanoseconds, nanoseconds};
use crate::platform::sync::{Arc, AtomicU64, Mutex, lock};
use std::sync::atomic::Ordering::Relaxed;

/// In place of a time: no attempt is slow.
const NEVER: Nanoseconds = u64::MAX;

pub(super) struct TimedCircuit {
    pub(super) circuit: SharedCircuit,
    pub(super) thresholds: Mutex<Thresholds>,
    /// A copy of `thresholds.slow` that needs no lock.
    pub(super) slow: AtomicU64,
    pub(super) subject: Option<Arc<Subject>>,
}

impl TimedCircuit {
    pub(super) fn new(thresholds: Thresholds, subject: Option<Arc<Subject>>) -> Arc<Self> {
        Arc::new(Self {
            circuit: SharedCircuit::new(),
            thresholds: Mutex::new(thresholds),
            slow: AtomicU64::new(encode(thresholds.slow)),
            subject,
        })
    }

    pub(super) fn thresholds(&self) -> Thresholds {
        *lock(&self.thresholds)
    }

    pub(super) fn record(
        &self,
        admission: Admission<'_>,
        health: Health,
        ran_for: Nanoseconds,
    ) -> Change {
        let health = if ran_for >= self.slow.load(Relaxed) { Health::Bad } else { health };
        if health == Health::Good && self.circuit.ignores_success(admission.generation) {
            return None;
        }
        self.circuit.record(&self.thresholds(), admission, health, ran_for)
    }
}

pub(super) fn encode(slow: Slow) -> Nanoseconds {
    match slow {
        Slow::Never => NEVER,
        Slow::From(time) => nanoseconds(time),
    }
}
