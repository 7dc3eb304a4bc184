//! A circuit behind its lock, and a summary of it that spares healthy calls the lock.

use super::circuit::{Admission, Circuit};
use super::thresholds::Thresholds;
use crate::call::outcome::{Change, Health};
use crate::platform::clock::{self, Nanoseconds};
use crate::platform::sync::{AtomicU64, Mutex, locked};
use core::sync::atomic::Ordering::Relaxed;
use core::time::Duration;

// The summary is the circuit's generation, followed by these two flags.
const CLOSED: u64 = 0b01;
const IGNORES_SUCCESS: u64 = 0b10;
const FLAG_BITS: u32 = 2;

pub(super) struct SharedCircuit {
    /// Written only under the lock.
    summary: AtomicU64,
    circuit: Mutex<Circuit>,
}

impl SharedCircuit {
    pub(super) const fn new() -> Self {
        Self { summary: AtomicU64::new(0), circuit: Mutex::new(Circuit::UNUSED) }
    }

    /// The circuit's generation, if it is closed.
    #[inline]
    pub(super) fn closed_generation(&self) -> Option<u64> {
        let summary = self.summary.load(Relaxed);
        (summary & CLOSED != 0).then_some(summary >> FLAG_BITS)
    }

    /// The circuit's generation, if it is closed and would ignore a success.
    #[inline]
    pub(super) fn healthy_generation(&self) -> Option<u64> {
        let summary = self.summary.load(Relaxed);
        (summary & IGNORES_SUCCESS != 0).then_some(summary >> FLAG_BITS)
    }

    /// Whether a success of an attempt from this generation would change nothing. A probe's
    /// generation is never closed, so its result always counts.
    #[inline]
    pub(super) fn ignores_success(&self, generation: u64) -> bool {
        self.summary.load(Relaxed) == generation << FLAG_BITS | CLOSED | IGNORES_SUCCESS
    }

    /// `ran_for` is zero if the attempt was not timed.
    pub(super) fn record(
        &self,
        thresholds: &Thresholds,
        admission: Admission<'_>,
        health: Health,
        ran_for: Nanoseconds,
    ) -> Change {
        let ran_for = Duration::from_nanos(ran_for);
        self.update(thresholds, |circuit| {
            circuit.record(thresholds, admission, health, ran_for, clock::now())
        })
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
            let flags = u64::from(circuit.is_closed()) * CLOSED
                + u64::from(circuit.ignores_success(thresholds)) * IGNORES_SUCCESS;
            self.summary.store(circuit.generation() << FLAG_BITS | flags, Relaxed);
            outcome
        })
    }
}
