//! The evidence that closes the limit: a run of late attempts.
//!
//! One late attempt may be the fault of its tenant or its replica. It tells of the whole service
//! only if no attempt that was sent after it has had a response either.

use super::sample::{Position, Sample, Seconds};
use crate::call::outcome::Ending;
use crate::platform::clock::{Instant, TIMER_SLACK};

/// The service counts as silent once this many first attempts in a row are late. Retries are left
/// out, since one bad request is late on each of them.
const LATE_IN_A_ROW: i32 = 12;
/// A quick answer may not have passed through the service's queue, so it only makes up for this
/// many late attempts. As many such answers can be saved up.
const OFFSET: i32 = 6;
/// An attempt whose caller leaves is late if it ran this many times the usual latency.
const PATIENT: f64 = 3.0;
/// What counts as the usual latency until there has been a response.
pub(super) const UNKNOWN_LATENCY: Seconds = 0.25;

/// Whether an attempt that got no answer says that the service is too slow.
pub(super) fn is_late(sample: &Sample, usual: Option<Seconds>) -> bool {
    let (ran_for, timeout) = (sample.latency.saturating_sub(TIMER_SLACK), sample.caller.timeout);
    let needed = if sample.ending == Ending::TimedOut || sample.latency >= timeout {
        // A timeout below the usual latency would cut off a healthy service too.
        usual.unwrap_or(0.0)
    } else {
        PATIENT * usual.unwrap_or(UNKNOWN_LATENCY)
    };
    ran_for.as_secs_f64() > needed
}

#[derive(Default)]
pub(super) struct LateRun {
    /// The latest attempt that has had a response.
    heard_from: Option<Position>,
    first_late: Option<Position>,
    length: i32,
    /// When an attempt first ended long after its timeout.
    thawed_at: Option<Instant>,
}

impl LateRun {
    /// Whether nothing that was sent after this attempt has had a response.
    #[inline]
    pub(super) fn is_news(&self, sample: &Sample) -> bool {
        sample.follows(self.heard_from)
    }

    /// Whether this attempt was sent after the run began.
    pub(super) fn is_ended_by(&self, answer: &Sample) -> bool {
        answer.follows(self.first_late)
    }

    pub(super) fn hear(&mut self, response: &Sample) {
        self.heard_from = Some(response.position());
        if self.is_ended_by(response) {
            self.forget();
        }
    }

    pub(super) fn forget(&mut self) {
        (self.first_late, self.length, self.thawed_at) = (None, 0, None);
    }

    #[inline]
    pub(super) fn offset(&mut self) {
        self.length = (self.length - OFFSET).max(-OFFSET * OFFSET);
    }

    /// An attempt that has outlived its timeout by a tenth was not being polled, or its process was frozen.
    /// If those sent afterwards fare the same, it is no freeze: the executor itself is overloaded.
    pub(super) fn was_frozen(&mut self, sample: &Sample) -> bool {
        let (ran_for, timeout) =
            (sample.latency.saturating_sub(TIMER_SLACK), sample.caller.timeout);
        ran_for > timeout.saturating_add(timeout / 10)
            && sample.sent < *self.thawed_at.get_or_insert(sample.ended)
    }

    /// Says whether the run is now too long to be chance.
    pub(super) fn extend(&mut self, late: &Sample) -> bool {
        self.first_late.get_or_insert(late.position());
        self.length = self.length.saturating_add(1);
        self.length >= LATE_IN_A_ROW
    }
}
