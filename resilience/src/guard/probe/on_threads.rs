//! The breakers' probes that enclose the running code.
//!
//! A half-open breaker admits one probe. If it refused the calls nested in that probe, the probe
//! would fail for that reason alone, and the breaker would never close.

use crate::platform::sync::Arc;
use std::cell::RefCell;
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

thread_local! {
    static ENCLOSING: RefCell<Vec<Arc<State>>> = const { RefCell::new(Vec::new()) };
}

/// `None` in a blocking call that runs in a thread-local's destructor, after ours.
fn with_enclosing<T>(work: impl FnOnce(&mut Vec<Arc<State>>) -> T) -> Option<T> {
    ENCLOSING.try_with(|probes| work(&mut probes.borrow_mut())).ok()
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

/// Runs `work` inside `probe`.
#[cold]
#[inline(never)]
pub(crate) fn inside<R>(probe: &Probe, work: impl FnOnce() -> R) -> R {
    with_enclosing(|probes| probes.push(Arc::clone(&probe.0)));
    let _even_after_a_panic = Leave;
    work()
}

struct Leave;

impl Drop for Leave {
    fn drop(&mut self) {
        with_enclosing(Vec::pop);
    }
}

pub(crate) fn is_inside(generation: u64) -> bool {
    with_enclosing(|probes| probes.iter().any(|probe| probe.generation == generation)) == Some(true)
}

pub(crate) fn is_inside_any() -> bool {
    with_enclosing(|probes| !probes.is_empty()) == Some(true)
}

pub(crate) fn note_refusal() {
    with_enclosing(|probes| probes.iter().for_each(|probe| probe.met_refusal.store(true, Relaxed)));
}
