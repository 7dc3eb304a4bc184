//! Holds the attempts to an operation that has said "busy" to a whole run, so that they are not used
//! up before its quota comes back. It refuses none: one that cannot wait is sent.
//!
//! Probes go out even under a hint, since the run may have been one tenant's.

use super::passage::{Asker, Passage};
use crate::limits::tuning::{BUSY_OUTAGE, HOLD_STEP, LONGEST_PAUSE_GAP, SHORTEST_PAUSE_GAP, STALE};
use crate::platform::clock::{FAR_FUTURE, Instant};
use std::time::Duration;

pub(super) struct Pause {
    pub(super) since: Instant,
    /// How many attempts it has held.
    pub(super) held: usize,
    last_probe: Instant,
    last_asked: Instant,
    /// The end of the latest hint.
    hinted_end: Instant,
}

impl Pause {
    pub(super) fn new(now: Instant) -> Self {
        Self { since: now, held: 0, last_probe: now, last_asked: now, hinted_end: now }
    }

    /// Nobody has asked for a while, and no hint holds, so the quota may long be back.
    pub(super) fn is_stale(&self, now: Instant) -> bool {
        !(self.last_asked..self.hinted_end.max(self.last_asked + STALE)).contains(&now)
    }

    pub(super) fn ask(&mut self, asker: Asker, now: Instant) -> Passage {
        self.last_asked = now;
        // The call with the most attempts left gets the first chance to be the probe.
        let due = self.next_probe()
            + (2 * HOLD_STEP).saturating_mul(asker.sent_before).min(LONGEST_PAUSE_GAP);
        if now >= due {
            return self.probe(now);
        }
        let until = asker.until.min(self.hinted_end.max(self.since + BUSY_OUTAGE));
        if until <= now || until < self.hinted_end {
            return Passage::Send;
        }
        self.held += usize::from(!asker.was_held);
        Passage::Hold(due.min(until).min(now + HOLD_STEP))
    }

    pub(super) fn probe(&mut self, now: Instant) -> Passage {
        (self.last_asked, self.last_probe) = (now, now);
        Passage::Probe
    }

    pub(super) fn hear(&mut self, hint: Duration, now: Instant) {
        self.hinted_end = now + hint.min(FAR_FUTURE);
    }

    /// How long it is expected to last.
    pub(super) fn left(&self, now: Instant) -> Duration {
        self.hinted_end.max(self.next_probe()).saturating_duration_since(now)
    }

    /// A short pause soon ends, and a long one costs few probes.
    fn next_probe(&self) -> Instant {
        let so_far = self.last_probe.saturating_duration_since(self.since);
        self.last_probe + (so_far / 2).clamp(SHORTEST_PAUSE_GAP, LONGEST_PAUSE_GAP)
    }
}
