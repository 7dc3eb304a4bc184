use super::timed::Watch;
use crate::context::probes::Probe;
use core::mem::ManuallyDrop;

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
    /// `drop` takes this out itself, so that it stays small enough to be inlined.
    extras: ManuallyDrop<Option<Extras>>,
}

/// What few permits have. One check shows that a permit has neither.
struct Extras {
    probe: Option<Probe>,
    watch: Option<Watch>,
}

/// A permit that is neither a probe's nor timed, in a fraction of the room.
#[derive(Clone, Copy)]
pub struct PlainPermit(pub(super) Summary);

impl From<PlainPermit> for Permit {
    #[inline]
    fn from(PlainPermit(healthy_summary): PlainPermit) -> Self {
        Self::of(healthy_summary, None)
    }
}

impl Permit {
    pub(super) fn new(generation: u64, probe: Option<Probe>) -> Self {
        Self::of(Summary::new(generation, true, true), probe)
    }

    #[inline]
    fn of(healthy_summary: Summary, probe: Option<Probe>) -> Self {
        let extras = probe.map(|probe| Extras { probe: Some(probe), watch: None });
        Self { healthy_summary, extras: ManuallyDrop::new(extras) }
    }

    #[inline]
    pub(crate) fn probe(&self) -> Option<&Probe> {
        self.extras.as_ref()?.probe.as_ref()
    }

    /// Changes nothing in a permit that has no extras, but lets the optimiser remove its `drop`.
    #[inline(always)]
    pub(super) fn note_is_plain(&mut self) {
        debug_assert!(self.extras.is_none());
        self.extras = ManuallyDrop::new(None);
    }

    pub(super) fn end_probe(&mut self) {
        self.extras.iter_mut().for_each(|extras| extras.probe = None);
        self.extras.take_if(|extras| extras.watch.is_none());
    }

    #[inline(always)]
    pub(super) fn set_watch(&mut self, watch: Watch) {
        match &mut *self.extras {
            Some(extras) => extras.watch = Some(watch),
            None => {
                self.extras = ManuallyDrop::new(Some(Extras { probe: None, watch: Some(watch) }))
            }
        }
    }

    #[inline(always)]
    pub(super) fn take_watch(&mut self) -> Option<Watch> {
        let Extras { probe, watch } = self.extras.take()?;
        if probe.is_some() {
            self.extras = ManuallyDrop::new(Some(Extras { probe, watch: None }));
        }
        watch
    }

    #[inline]
    pub(crate) fn stop_watch(&mut self) {
        self.extras.iter_mut().flat_map(|extras| &mut extras.watch).for_each(Watch::stop);
    }

    /// Dropping the permit will then say nothing, however long the attempt ran.
    #[inline]
    pub(crate) fn forget_time(&mut self) {
        self.take_watch();
    }

    pub(super) fn generation(&self) -> u64 {
        self.healthy_summary.0 >> Summary::FLAG_BITS
    }

    #[cold]
    #[inline(never)]
    fn abandon(&mut self) {
        if let Some(watch) = self.take_watch() {
            watch.record_drop(self);
        }
        *self.extras = None;
    }
}

impl Default for Permit {
    /// A permit whose result no breaker counts, since none reaches its generation.
    #[inline]
    fn default() -> Self {
        Self::of(Summary(u64::MAX), None)
    }
}

impl Drop for Permit {
    #[inline(always)]
    fn drop(&mut self) {
        if self.extras.is_some() {
            self.abandon();
        }
    }
}
