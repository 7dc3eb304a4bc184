//! The breakers' probes that enclose the running code.
//!
//! A half-open breaker admits one probe. If it refused the calls nested in that probe, the probe
//! would fail for that reason alone, and the breaker would never close.

use crate::platform::sync::Arc;
use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub(crate) struct Probe {
    /// Says which breaker, in which of its half-open periods, the probe belongs to.
    generation: u64,
    met_refusal: AtomicBool,
}

thread_local! {
    static ENCLOSING: RefCell<Vec<Arc<Probe>>> = const { RefCell::new(Vec::new()) };
}

/// `None` in a blocking call that runs in a thread-local's destructor, after ours.
fn with_enclosing<T>(work: impl FnOnce(&mut Vec<Arc<Probe>>) -> T) -> Option<T> {
    ENCLOSING.try_with(|probes| work(&mut probes.borrow_mut())).ok()
}

impl Probe {
    pub(crate) fn new(generation: u64) -> Arc<Self> {
        Arc::new(Self { generation, met_refusal: AtomicBool::new(false) })
    }

    /// Whether another breaker refused a call inside this probe.
    pub(crate) fn met_refusal(&self) -> bool {
        self.met_refusal.load(Relaxed)
    }
}

/// Runs `work` inside `probe`.
#[cold]
#[inline(never)]
pub(crate) fn inside<R>(probe: &Arc<Probe>, work: impl FnOnce() -> R) -> R {
    with_enclosing(|probes| probes.push(Arc::clone(probe)));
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
