//! A failure rate over a sliding time window, in constant memory.

use super::thresholds::FailureRate;
use crate::call::outcome::Health;
use crate::platform::clock::Instant;
use core::time::Duration;

const SLOTS: usize = 20;

pub(super) struct Window {
    first_result: Option<Instant>,
    /// Counted from the first result. Slot `n` lives at `ring[n % SLOTS]`.
    newest_slot: u64,
    ring: [Tally; SLOTS],
}

#[derive(Clone, Copy)]
struct Tally {
    attempts: u32,
    failures: u32,
}

const NO_RESULTS: Tally = Tally { attempts: 0, failures: 0 };

impl Window {
    pub(super) const EMPTY: Self =
        Self { first_result: None, newest_slot: 0, ring: [NO_RESULTS; SLOTS] };

    /// Adds a result, and returns whether the limit is now reached.
    pub(super) fn record(&mut self, limit: &FailureRate, health: Health, now: Instant) -> bool {
        self.slide(limit.window, now);
        let tally = self.tally(self.newest_slot);
        tally.attempts = tally.attempts.saturating_add(1);
        tally.failures = tally.failures.saturating_add((health == Health::Bad).into());

        let attempts: f64 = self.ring.iter().map(|tally| f64::from(tally.attempts)).sum();
        let failures: f64 = self.ring.iter().map(|tally| f64::from(tally.failures)).sum();
        failures > 0.0 && attempts >= limit.min_attempts.into() && failures / attempts >= limit.rate
    }

    fn slide(&mut self, window: Duration, now: Instant) {
        let age = now.saturating_duration_since(*self.first_result.get_or_insert(now));
        let slot = age.as_nanos() * SLOTS as u128 / window.as_nanos();
        let slot = u64::try_from(slot).unwrap_or(u64::MAX).max(self.newest_slot);
        for expired in (self.newest_slot..slot).take(SLOTS) {
            *self.tally(expired + 1) = NO_RESULTS;
        }
        self.newest_slot = slot;
    }

    fn tally(&mut self, slot: u64) -> &mut Tally {
        &mut self.ring[(slot % SLOTS as u64) as usize]
    }
}
