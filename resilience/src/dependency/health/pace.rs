//! Finds the rate of a quota, from the successes in a *period*: from one window's start to a later one's.
//!
//! One pause may be a blip. After a second, each new window would let every waiting call use up an
//! attempt, where only some can succeed.

use crate::limits::tuning::*;
use crate::platform::clock::Instant;
use std::time::Duration;

/// Attempts in a second.
pub(super) type PerSecond = f64;

/// Whether a success may be the first of a new window.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Boundary {
    None,
    AfterBusy,
    /// After a long run of "busy", in which nothing was served for a while.
    AfterDryRun,
}

pub(super) struct Pace {
    period: Period,
    /// A tenant that is told "busy" is told so for every retry too, and no pace helps it.
    has_served_retry: bool,
    pacing: Option<Pacing>,
}

struct Period {
    since: Instant,
    successes: u32,
    has_met_busy: bool,
    had_dry_run: bool,
}

#[derive(Clone, Copy)]
struct Pacing {
    rate: PerSecond,
    /// The rate of successes when the quota was last reached.
    quota: PerSecond,
    /// The highest rate since the last dry run.
    peak: PerSecond,
    /// The time from one dry run to the next.
    cycle: Duration,
}

impl Period {
    fn new(since: Instant) -> Self {
        Self { since, successes: 0, has_met_busy: false, had_dry_run: false }
    }
}

impl Pace {
    /// Starts with the success that has ended a dry run.
    pub(super) fn new(is_retry: bool, now: Instant) -> Self {
        Self { period: Period::new(now), has_served_retry: is_retry, pacing: None }
    }

    pub(super) fn rate(&self) -> Option<PerSecond> {
        self.pacing.map(|pacing| pacing.rate)
    }

    /// Pauses that are so far apart have nothing to do with each other.
    pub(super) fn is_stale(&self, now: Instant) -> bool {
        !(self.period.since..self.period.since + LONGEST_PERIOD).contains(&now)
    }

    pub(super) fn count_busy(&mut self) {
        self.period.has_met_busy = true;
    }

    /// The `backlog` is how many calls wait for the pace, or were held in the pause that has ended.
    pub(super) fn count_success(
        &mut self,
        boundary: Boundary,
        is_retry: bool,
        backlog: usize,
        now: Instant,
    ) {
        self.has_served_retry |= is_retry;
        self.period.successes = self.period.successes.saturating_add(1);
        self.period.had_dry_run |= boundary == Boundary::AfterDryRun;
        let length = now.saturating_duration_since(self.period.since);
        if self.ends_period(boundary, length) {
            self.pacing = self.next_pacing(boundary, length, backlog);
            self.period = Period::new(now);
        }
    }

    fn ends_period(&self, boundary: Boundary, length: Duration) -> bool {
        let has_enough = self.period.successes >= SUCCESSES_PER_PERIOD || length >= SLOW_PERIOD;
        length >= SHORTEST_PERIOD
            && match (self.pacing, boundary) {
                (None, _) => boundary == Boundary::AfterDryRun && self.has_served_retry,
                (Some(_), Boundary::AfterDryRun) => has_enough,
                (Some(pacing), Boundary::AfterBusy) => has_enough && length >= pacing.cycle,
                (Some(pacing), Boundary::None) => has_enough && length >= 2 * pacing.cycle,
            }
    }

    fn next_pacing(&self, boundary: Boundary, length: Duration, backlog: usize) -> Option<Pacing> {
        let quota = f64::from(self.period.successes) / length.as_secs_f64();
        // A process that has lost a window to others would otherwise never win its share back.
        let floor = (backlog as f64 / BACKLOG_TIME.as_secs_f64()).min(HIGHEST_FLOOR);
        let rate = (PACE * quota).max(floor);
        let anew = Pacing { rate, quota, peak: rate, cycle: length };
        let Some(last) = self.pacing.filter(|_| boundary != Boundary::AfterDryRun) else {
            return Some(anew);
        };
        let next = match self.period {
            Period { had_dry_run: true, .. } => return Some(Pacing { cycle: last.cycle, ..anew }),
            // Either the callers need no more, or "busy" does not depend on the rate.
            _ if rate < USELESS_PACE * last.peak => return None,
            Period { has_met_busy: true, .. } => Pacing { rate, quota, ..last },
            // The further it is above the old quota, the less that quota says.
            _ => Pacing { rate: last.rate * (last.rate / last.quota).min(2.0), ..last },
        };
        Some(Pacing { peak: last.peak.max(next.rate), ..next })
    }
}
