//! A breaker whose thresholds change while it is in use, as a dependency's do.

use super::circuit::Circuit;
use super::circuit_breaker::{CircuitBreaker, Home};
use super::thresholds::Thresholds;
use super::timed::{TimedCircuit, encode};
use crate::observe::Subject;
use crate::platform::sync::{Arc, lock};
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

impl Thresholds {
    /// Opens only when it is forced to.
    pub(crate) const OFF: Self = Self::new(u32::MAX, Duration::ZERO);
}

impl CircuitBreaker {
    /// Its attempts are always timed, since later thresholds may count slow ones.
    pub(crate) fn adjustable(subject: &Arc<Subject>) -> Self {
        let mut breaker = Self::of(Thresholds::OFF).slow(Duration::ZERO);
        breaker.home =
            Home::OnHeap(TimedCircuit::new(Thresholds::OFF, Some(Arc::clone(subject))).into());
        breaker
    }

    pub(crate) fn set_thresholds(&self, thresholds: Thresholds) {
        let Some(timed) = self.timed() else { return };
        *lock(&timed.thresholds) = thresholds;
        timed.slow.store(encode(thresholds.slow), Relaxed);
        let never_opens = thresholds.failures == u32::MAX && thresholds.rate.is_none();
        timed.circuit.update(&thresholds, |circuit| {
            if never_opens && !circuit.is_forced_open() {
                circuit.close();
            }
        });
    }

    pub(crate) fn is_forced_open(&self) -> bool {
        self.circuit().read(Circuit::is_forced_open)
    }
}
