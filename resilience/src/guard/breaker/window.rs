//! A failure rate over a sliding time window, in constant memory.

use super::thresholds::FailureRate;
use crate::call::outcome::Health;
use crate::platform::clock::Instant;
use core::time::Duration;

const SLOTS: usize = 20;
/// A window stretches until it can hold this many times `min_attempts`.
const ROOM: u32 = 2;

pub(super) struct Window {
    last_result: Option<Instant>,
    /// How far the window has slid since its first result. Less than the time if it has stretched.
    age: Duration,
    /// Counted from the first result. Slot `n` lives at `ring[n % SLOTS]`.
    newest_slot: u64,
    ring: [Tally; SLOTS],
    /// The longest attempt since the window was last empty or full.
    slowest: Duration,
}

#[derive(Clone, Copy)]
struct Tally {
    attempts: u32,
    failures: u32,
}

const NO_RESULTS: Tally = Tally { attempts: 0, failures: 0 };

impl Window {
    pub(super) const EMPTY: Self = Self {
        last_result: None,
        age: Duration::ZERO,
        newest_slot: 0,
        ring: [NO_RESULTS; SLOTS],
        slowest: Duration::ZERO,
    };

    /// Adds a result, and returns whether the limit is now reached.
    pub(super) fn record(
        &mut self,
        limit: &FailureRate,
        health: Health,
        ran_for: Duration,
        now: Instant,
    ) -> bool {
        let elapsed = now.saturating_duration_since(self.last_result.replace(now).unwrap_or(now));
        self.slowest = self.slowest.max(ran_for);
        self.slide(limit.window, elapsed.div_f64(self.stretch(limit)));
        let tally = self.tally(self.newest_slot);
        tally.attempts = tally.attempts.saturating_add(1);
        tally.failures = tally.failures.saturating_add((health == Health::Bad).into());

        let (attempts, failures) =
            (self.sum(|tally| tally.attempts), self.sum(|tally| tally.failures));
        if attempts == 1.0 || self.is_full(limit) {
            self.slowest = ran_for;
        }
        failures > 0.0 && attempts >= limit.min_attempts.into() && failures / attempts >= limit.rate
    }

    /// How many times its length the window covers now. One caller of a hung service gets a single
    /// result for each timeout, and would otherwise never reach `min_attempts`.
    fn stretch(&self, limit: &FailureRate) -> f64 {
        if !limit.stretches || self.is_full(limit) {
            return 1.0;
        }
        let needed = self.slowest.saturating_mul(limit.min_attempts.saturating_mul(ROOM));
        needed.div_duration_f64(limit.window).max(1.0)
    }

    fn is_full(&self, limit: &FailureRate) -> bool {
        self.sum(|tally| tally.attempts) >= limit.min_attempts.saturating_mul(ROOM).into()
    }

    fn sum(&self, count: impl Fn(&Tally) -> u32) -> f64 {
        self.ring.iter().map(|tally| f64::from(count(tally))).sum()
    }

    fn slide(&mut self, window: Duration, by: Duration) {
        self.age = self.age.saturating_add(by);
        let slot = self.age.as_nanos() * SLOTS as u128 / window.as_nanos();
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
