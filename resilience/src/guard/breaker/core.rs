//! A circuit behind its lock, and the summary that spares healthy calls the lock.

use super::circuit::Circuit;
use super::permit::{Permit, PlainPermit, Summary};
use super::thresholds::Thresholds;
use crate::guard::protocol::{Change, Health, Refusal};
use crate::platform::clock;
use crate::platform::sync::{AtomicU64, Mutex, locked};
use core::sync::atomic::Ordering::Relaxed;
use core::time::Duration;

pub(super) struct Core {
    /// The bits of a [`Summary`]. Written only under the lock.
    summary: AtomicU64,
    circuit: Mutex<Circuit>,
}

impl Core {
    pub(super) const fn new() -> Self {
        Self { summary: AtomicU64::new(0), circuit: Mutex::new(Circuit::UNUSED) }
    }

    #[inline]
    pub(super) fn is_closed(&self) -> bool {
        self.summary().is_closed()
    }

    /// A permit, if the circuit is closed.
    #[inline]
    pub(super) fn plain_permit(&self) -> Option<PlainPermit> {
        let summary = self.summary();
        summary.is_closed().then_some(PlainPermit(summary.without_failures()))
    }

    /// Fills in the permit if the circuit is closed.
    #[inline]
    pub(super) fn admit_without_lock(&self, permit: &mut Permit) -> bool {
        self.plain_permit().map(|PlainPermit(summary)| permit.healthy_summary = summary).is_some()
    }

    #[inline]
    pub(super) fn would_not_change(&self, permit: &Permit, health: Health) -> bool {
        health == Health::Good && self.summary() == permit.healthy_summary
    }

    pub(super) fn admit(
        &self,
        thresholds: &Thresholds,
        permit: &mut Permit,
    ) -> Result<Change, Refusal> {
        let admission = self.update(thresholds, |circuit| circuit.admit(thresholds, clock::now()));
        let change;
        (*permit, change) = admission.map_err(|retry_in| Refusal::CircuitOpen { retry_in })?;
        Ok(change)
    }

    /// Also frees a probe's place. `ran_for` is zero if the attempt was not timed.
    pub(super) fn record(
        &self,
        thresholds: &Thresholds,
        permit: &mut Permit,
        health: Health,
        ran_for: Duration,
    ) -> Change {
        let change = self.update(thresholds, |circuit| {
            circuit.record(thresholds, permit, health, ran_for, clock::now())
        });
        permit.end_probe();
        change
    }

    pub(super) fn read<T>(&self, read: impl FnOnce(&Circuit) -> T) -> T {
        locked(&self.circuit, |circuit| read(circuit))
    }

    pub(super) fn update<T>(
        &self,
        thresholds: &Thresholds,
        change: impl FnOnce(&mut Circuit) -> T,
    ) -> T {
        locked(&self.circuit, |circuit| {
            let outcome = change(circuit);
            self.summary.store(circuit.summary(thresholds).0, Relaxed);
            outcome
        })
    }

    #[inline]
    fn summary(&self) -> Summary {
        Summary(self.summary.load(Relaxed))
    }
}
