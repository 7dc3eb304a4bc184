//! Spares an operation that is down, and finds it again.
//!
//! Attempts are withheld, and their calls back off as after a failure. A call's last attempt is
//! special, since withholding that one loses the call.

use super::passage::{Asker, Passage};
use crate::circuit_state::CircuitState;
use crate::limits::tuning::{CALLS_PER_PROBE, HANGING_PROBES, HOLD_STEP, PROBE_GAP, STALE};
use crate::platform::clock::Instant;
use std::time::Duration;

pub(super) struct Outage {
    last_probe: Instant,
    /// How many calls have come to their last attempt since then.
    calls: u32,
    /// When the latest probe that has failed was sent.
    failed_probe: Instant,
    /// How long the latest failure took.
    failure_time: Duration,
    last_asked: Instant,
    /// Nobody has asked for a while, so the service may long be back. The next failure ends this.
    is_stale: bool,
}

impl Outage {
    pub(super) fn new(now: Instant) -> Self {
        let (calls, failure_time, is_stale) = Default::default();
        Self { last_probe: now, calls, failed_probe: now, failure_time, last_asked: now, is_stale }
    }

    pub(super) fn ask(&mut self, asker: Asker, now: Instant) -> Passage {
        if !(self.last_asked..self.last_asked + STALE).contains(&now) {
            (self.is_stale, self.last_probe, self.failed_probe) = (true, now, now);
        }
        self.last_asked = now;
        let at_once = Asker { is_last: true, sent_before: 0, until: asker.since, ..asker };
        let asker = if asker.gives_up { at_once } else { asker };
        // A refusal would hide the failure that the call has really met.
        if self.is_stale || (asker.is_last && asker.sent_before > 0) {
            return Passage::Send;
        }
        let due = self.last_probe + self.gap();
        self.calls += u32::from(asker.is_last && !asker.was_held);
        if now >= due || self.calls >= CALLS_PER_PROBE {
            (self.last_probe, self.calls) = (now, 0);
            return Passage::Probe;
        }
        // A last attempt waits for the next probe's result, unless that too would hang.
        let is_slow = self.failure_time > PROBE_GAP;
        let until = if is_slow { asker.until.min(asker.since + PROBE_GAP) } else { asker.until };
        if asker.is_last && self.failed_probe <= asker.since && now < until {
            return Passage::Hold(due.min(until).min(now + HOLD_STEP));
        }
        Passage::Withhold(due.duration_since(now))
    }

    pub(super) fn count_failure(&mut self, sent: Instant, is_probe: bool, now: Instant) {
        (self.failure_time, self.is_stale) = (now.saturating_duration_since(sent), false);
        if is_probe {
            self.failed_probe = self.failed_probe.max(sent);
        }
    }

    pub(super) fn state(&self, now: Instant) -> CircuitState {
        let is_open = !self.is_stale && now < self.last_probe + self.gap();
        if is_open { CircuitState::Open } else { CircuitState::HalfOpen }
    }

    fn gap(&self) -> Duration {
        PROBE_GAP.max(self.failure_time / HANGING_PROBES)
    }
}
