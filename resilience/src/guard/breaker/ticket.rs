//! What an attempt holds from a breaker.

use crate::call::guard::Ticket;
use crate::call::kept::Stopwatch;
use crate::guard::probe::Probe;
use crate::observe::CallName;
use crate::platform::clock::{Clock, Nanoseconds, Now};
#[cfg(feature = "std")]
use {
    super::circuit::Admission, super::timed::TimedCircuit, crate::call::outcome::Health,
    crate::observe, crate::platform::sync::Arc,
};

/// It borrows nothing, so the breaker may live in a `&mut self` that the attempt uses.
pub struct BreakerTicket {
    /// The generation of the circuit that let the attempt through.
    pub(super) generation: u64,
    pub(super) watch: Option<Watch>,
}

/// For an attempt that the breaker follows closely, because it is a probe or is timed.
#[derive(Default)]
pub(super) struct Watch {
    pub(super) probe: Option<Probe>,
    pub(super) stopwatch: Stopwatch,
    /// Where to report, if the attempt is dropped before it has been recorded.
    #[cfg(feature = "std")]
    pub(super) timed: Option<Arc<TimedCircuit>>,
    #[cfg_attr(not(feature = "std"), expect(dead_code))]
    pub(super) call: CallName,
}

impl Watch {
    /// No hook can run for a call that is gone, but the log still hears of a change.
    #[cfg(feature = "std")]
    #[cold]
    fn abandon(&self, generation: u64) {
        let Some(timed) = &self.timed else { return };
        let admission = Admission { generation, probe: self.probe.as_ref() };
        let change = timed.record(admission, Health::Unknown, self.ran_for());
        let (name, method) = self.call.get();
        observe::circuit(name, method, timed.subject.as_deref(), change);
    }

    /// Zero if the attempt is not timed.
    pub(super) fn ran_for(&self) -> Nanoseconds {
        self.stopwatch.elapsed(&mut Now::on(Clock::Timer)).unwrap_or(0)
    }
}

impl Default for BreakerTicket {
    /// No circuit reaches this generation, so none would count the result.
    fn default() -> Self {
        Self { generation: u64::MAX, watch: None }
    }
}

impl Ticket for BreakerTicket {
    #[inline]
    fn begin(&mut self, now: &mut Now) {
        if let Some(Watch { stopwatch: stopwatch @ Stopwatch::Wanted, .. }) = &mut self.watch {
            *stopwatch = Stopwatch::RunningSince(now.read());
        }
    }

    #[inline]
    fn enter(&self) -> impl Sized {
        self.watch.as_ref().and_then(|watch| watch.probe.as_ref()).map(Probe::enter)
    }

    #[inline]
    fn end(&mut self, now: &mut Now) {
        if let Some(watch) = &mut self.watch {
            watch.stopwatch.stop(now);
        }
    }

    fn disregard(&mut self) {
        self.watch = None;
    }
}

#[cfg(feature = "std")]
impl Drop for BreakerTicket {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(watch) = &self.watch {
            watch.abandon(self.generation);
        }
    }
}
