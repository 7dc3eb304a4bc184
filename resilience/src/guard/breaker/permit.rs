use super::timed::Watch;
use crate::context::probes::Probe;

/// A circuit's generation and two flags in one number, which a healthy call reads without the lock.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Summary(pub(super) u64);

impl Summary {
    const CLOSED: u64 = 0b01;
    /// A success would change nothing, so it need not be recorded.
    const NO_FAILURES: u64 = 0b10;
    const FLAG_BITS: u32 = 2;

    pub(super) fn new(generation: u64, is_closed: bool, has_no_failures: bool) -> Self {
        let flags =
            u64::from(is_closed) * Self::CLOSED + u64::from(has_no_failures) * Self::NO_FAILURES;
        Self(generation << Self::FLAG_BITS | flags)
    }

    #[inline]
    pub(super) fn without_failures(self) -> Self {
        Self(self.0 | Self::NO_FAILURES)
    }

    #[inline]
    pub(super) fn is_closed(self) -> bool {
        self.0 & Self::CLOSED != 0
    }
}

/// Permission from the breaker to make one attempt.
///
/// It borrows nothing, so the breaker may live in a `&mut self` that the attempt uses.
pub struct Permit {
    /// The summary that the admitting generation has while it is closed and without failures. A
    /// probe's generation is never closed, so a probe's result always takes the lock.
    pub(super) healthy_summary: Summary,
    pub(super) probe: Option<Probe>,
    pub(super) watch: Option<Watch>,
}

impl Permit {
    pub(super) fn new(generation: u64, probe: Option<Probe>) -> Self {
        Self { healthy_summary: Summary::new(generation, true, true), probe, watch: None }
    }

    #[inline]
    pub(crate) fn probe(&self) -> Option<&Probe> {
        self.probe.as_ref()
    }

    #[inline]
    pub(crate) fn stop_watch(&mut self) {
        self.watch.iter_mut().for_each(Watch::stop);
    }

    /// Dropping the permit will then say nothing, however long the attempt ran.
    #[inline]
    pub(crate) fn forget_time(&mut self) {
        self.watch = None;
    }

    pub(super) fn generation(&self) -> u64 {
        self.healthy_summary.0 >> Summary::FLAG_BITS
    }
}

impl Default for Permit {
    /// A permit whose result no breaker counts, since none reaches its generation.
    #[inline]
    fn default() -> Self {
        Self { healthy_summary: Summary(u64::MAX), probe: None, watch: None }
    }
}

impl Drop for Permit {
    #[inline]
    fn drop(&mut self) {
        if let Some(watch) = self.watch.take() {
            watch.record_drop(self);
        }
    }
}
