//! The breakers' probes that enclose the running code.
//!
//! A half-open breaker admits one probe. If it refused the calls nested in that probe, the probe
//! would fail for that reason alone, and the breaker would never close.

use crate::platform::ambient::{Level, ambient, nesting};
use crate::platform::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// What an attempt holds while it is a probe.
pub(crate) struct Probe(Arc<State>);

/// What the breaker holds, to see whether its probe has been dropped.
pub(crate) struct Watcher(Arc<State>);

struct State {
    /// Says which breaker, in which of its half-open periods, the probe belongs to.
    generation: u64,
    met_refusal: AtomicBool,
}

nesting! {
    /// The generations of the enclosing probes.
    ENCLOSING: u64
}
ambient! {
    /// How many calls breakers have refused on this thread. A probe sees whether it changes.
    REFUSALS: u32 = 0
}

/// A number that no other generation in the process has. It is never 0.
pub(crate) fn next_generation() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Relaxed)
}

impl Probe {
    pub(crate) fn start(generation: u64) -> (Self, Watcher) {
        let state = Arc::new(State { generation, met_refusal: AtomicBool::new(false) });
        (Self(Arc::clone(&state)), Watcher(state))
    }

    /// The running code is inside this probe until the returned value is dropped.
    #[cold]
    pub(crate) fn enter(&self) -> Inside<'_> {
        let _level = ENCLOSING.enter(self.0.generation);
        Inside { probe: self, refusals_before: REFUSALS.get(), _level }
    }

    /// Whether another breaker refused a call inside this probe.
    pub(crate) fn met_refusal(&self) -> bool {
        self.0.met_refusal.load(Relaxed)
    }
}

impl Watcher {
    pub(crate) fn is_running(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }
}

pub(crate) struct Inside<'a> {
    probe: &'a Probe,
    refusals_before: u32,
    _level: Level<u64>,
}

impl Drop for Inside<'_> {
    fn drop(&mut self) {
        self.probe.0.met_refusal.fetch_or(REFUSALS.get() != self.refusals_before, Relaxed);
    }
}

pub(crate) fn is_inside(generation: u64) -> bool {
    ENCLOSING.nearest(|enclosing| *enclosing == generation).is_some()
}

pub(crate) fn is_inside_any() -> bool {
    ENCLOSING.nearest(|_| true).is_some()
}

pub(crate) fn note_refusal() {
    REFUSALS.set(REFUSALS.get().wrapping_add(1));
}
