//! The part of an adaptive limit that follows latency.
//!
//! ```text
//! mean latency / baseline:   1 ....... 1.2 ....... 1.5 ....... 2.1 .......
//! the target:                  grows      holds       shrinks     searches
//! ```
//!
//! The band in which it holds keeps the clients of one service from starving each other: their
//! baselines never agree exactly. Every threshold is higher for a small limit, for the same reason,
//! and lower near the baseline's ceiling.

use super::baseline::Baseline;
use super::round::{self, Reading, Round};
use super::search::{self, Peak, Search};
use super::{Bounds, Sample, Seconds};
use crate::call::outcome::Ending;
use std::time::Duration;

const INITIAL: f64 = 20.0;
/// After so many rounds without a sign of a queue, the target grows with each response.
const CALM_ROUNDS_FOR_FAST_GROWTH: u32 = 3;
/// Fast growth cannot wait for a round. It stops once the last few attempts are this much slower.
const FAST_GROWTH_BELOW: f64 = 1.3;
/// Once they are this much slower, unused permits are taken away before a queue can fill them.
const BRAKE_ABOVE: f64 = 2.0;
/// A limit that is full but does not grow may have a stale baseline. It searches after so many such
/// rounds: soon when an overload begins, and rarely while it lasts.
const ROUNDS_UNTIL_FIRST_CHECK: u32 = 6;
const ROUNDS_UNTIL_NEXT_CHECK: u32 = 200;

pub(super) struct Target {
    value: f64,
    bounds: Bounds,
    baseline: Baseline,
    round: Round,
    last: Option<Reading>,
    search: Option<Search>,
    has_searched: bool,
    rounds_until_check: u32,
    peak: Peak,
    calm_rounds: u32,
    /// Since the last trouble, the service has kept up with all the callers.
    keeps_up: bool,
    /// What to go back to after an outage.
    last_good: f64,
    /// The logarithm of the latency of the last few attempts.
    recent_log: Option<f64>,
    grows_fast_below_log: f64,
    brakes_above_log: f64,
}

impl Target {
    pub(super) fn new(bounds: Bounds) -> Self {
        let value = bounds.clamp_fractional(INITIAL);
        Self {
            value,
            bounds,
            baseline: Baseline::UNKNOWN,
            round: Round::default(),
            last: None,
            search: None,
            has_searched: false,
            rounds_until_check: ROUNDS_UNTIL_FIRST_CHECK,
            peak: Peak::default(),
            calm_rounds: CALM_ROUNDS_FOR_FAST_GROWTH,
            keeps_up: true,
            last_good: value,
            recent_log: None,
            grows_fast_below_log: f64::INFINITY,
            brakes_above_log: f64::INFINITY,
        }
    }

    pub(super) fn value(&self) -> f64 {
        self.value
    }

    /// Whether an attempt has run for far longer than any recent one.
    pub(super) fn is_overdue(&self, time: Duration) -> bool {
        self.baseline.is_overdue(time.as_secs_f64())
    }

    pub(super) fn usual_latency(&self) -> Seconds {
        self.last.map_or(0.0, |last| last.mean)
    }

    pub(super) fn longest_latency(&self) -> Seconds {
        self.baseline.longest()
    }

    pub(super) fn assume_it_keeps_up(&mut self) {
        self.keeps_up = true;
    }

    pub(super) fn stretch_to(&mut self, value: f64) -> bool {
        if self.keeps_up {
            self.value = self.value.max(value);
        }
        self.keeps_up
    }

    /// When the limit falls because the service said "busy", that needs no search to explain it.
    pub(super) fn forget_peak(&mut self) {
        self.peak = Peak::default();
    }

    pub(super) fn restart_round(&mut self) {
        self.round = Round::after(self.usual_latency());
    }

    /// Nothing is answered in time, which says nothing about latency or capacity. The allowance holds
    /// the limit down meanwhile. The target returns to its last good value, or to half of that if
    /// another outage follows.
    pub(super) fn begin_outage(&mut self) {
        self.set(self.last_good);
        self.last_good /= 2.0;
        (self.search, self.recent_log, self.keeps_up) = (None, None, false);
        self.rounds_until_check = ROUNDS_UNTIL_FIRST_CHECK;
        self.forget_peak();
        self.restart_round();
    }

    pub(super) fn record(&mut self, sample: &Sample) {
        let latency = round::latency_of(sample);
        if self.baseline.guess_from(latency) {
            self.follow_baseline();
        }
        let log = latency.ln();
        let recent = self.recent_log.get_or_insert(log);
        *recent += (log - *recent) / 8.0;
        if *recent < self.grows_fast_below_log && sample.ending == Ending::Response {
            self.grow_fast(sample);
        } else if *recent > self.brakes_above_log && self.calm_rounds > 0 {
            let usual = self.last.map_or(0.0, |last| last.in_use);
            self.set(self.value.min(usual.max(sample.in_use as f64) + 1.0));
        }
        if let Some(reading) = self.round.record(sample, log, self.baseline.spread()) {
            self.end_round(&reading);
        }
    }

    fn grow_fast(&mut self, sample: &Sample) {
        if self.calm_rounds < CALM_ROUNDS_FOR_FAST_GROWTH
            || self.value >= 2.0 * sample.in_use as f64
        {
            return;
        }
        // A queue shows only two round trips later, and by then must not have reached the timeout.
        let room = 0.9 * sample.timeout.as_secs_f64() / self.baseline.mean() - 1.0;
        self.set(self.value + if self.keeps_up { 1.0 } else { (room / 4.0).clamp(0.1, 0.5) });
    }

    #[cold]
    fn end_round(&mut self, reading: &Reading) {
        self.baseline.learn(reading);
        let was_searching = self.search.is_some();
        if was_searching {
            self.go_on_searching(reading);
        } else if self.baseline.is_settled() {
            self.steer(reading);
        }
        self.follow_baseline();
        self.last = Some(*reading);
        let has_jumped = was_searching || self.search.is_some();
        self.round = Round::after(if has_jumped { reading.mean } else { 0.0 });
    }

    fn steer(&mut self, reading: &Reading) {
        let (in_use, unqueued) = (reading.in_use, self.baseline.mean());
        let ratio = self.baseline.mean_for(reading.typical) / unqueued;
        // A service that responds to every caller in time is fine, however near the timeout.
        let is_strained = reading.was_full || reading.share_timed_out > 0.0;
        let ceiling = if is_strained {
            self.baseline.ceiling(unqueued, reading.timeout)
        } else {
            f64::INFINITY
        };
        let smallness = in_use.sqrt().recip();
        let shrinks_above = (1.5 + smallness).min(ceiling / unqueued);
        let grows_below = (1.2 + smallness / 2.0).min(shrinks_above / 1.09);
        // The first baseline may have been measured in a queue, so the first rise is reason enough.
        let searches_above = shrinks_above * if self.has_searched { 1.4 } else { 1.0 };

        if reading.was_full {
            self.peak.include(reading, &self.baseline);
            self.rounds_until_check -= u32::from(ratio > grows_below);
        } else {
            self.rounds_until_check = ROUNDS_UNTIL_FIRST_CHECK;
            self.forget_peak();
        }
        let shrinks_in_vain = in_use < 0.6 * self.peak.in_use - 1.0;
        if ratio > searches_above || shrinks_in_vain || self.rounds_until_check == 0 {
            return self.begin_search(reading);
        }

        let keeps_up = !reading.was_full && ratio < shrinks_above;
        let is_calm = keeps_up || ratio < grows_below.min(1.15);
        self.keeps_up |= keeps_up;
        self.calm_rounds = if is_calm { self.calm_rounds.saturating_add(1) } else { 0 };
        if reading.share_timed_out < 0.1 {
            self.last_good =
                self.value.min(if reading.was_full { in_use + 1.0 } else { 2.0 * in_use + 1.0 });
        }
        self.set(if ratio > shrinks_above {
            self.value.min(in_use + 1.0) * (shrinks_above / ratio).sqrt()
        } else if reading.was_full {
            (self.value * (grows_below / ratio).sqrt()).min(2.0 * in_use + 1.0).max(self.value)
        } else if self.value < INITIAL {
            self.value + 1.0
        } else {
            // Permits that go unused are no longer known to be safe.
            self.value.min((0.9 * self.value).max(3.0 * in_use).max(INITIAL))
        });
    }

    fn begin_search(&mut self, reading: &Reading) {
        // A round in which latency jumped mixes attempts from before and after, so it is no anchor.
        let has_jumped = self.calm_rounds >= CALM_ROUNDS_FOR_FAST_GROWTH
            || self.last.is_some_and(|last| reading.typical > 1.25 * last.typical);
        let mut peak = std::mem::take(&mut self.peak);
        peak.include(reading, &self.baseline);
        if has_jumped {
            peak.throughput = 0.0;
        }
        self.search = Some(Search { anchor: (!has_jumped).then_some(*reading), peak });
        (self.has_searched, self.calm_rounds, self.keeps_up) = (true, 0, false);
        self.rounds_until_check = ROUNDS_UNTIL_NEXT_CHECK;
        self.cut(reading, if has_jumped { 0.8 } else { search::CUT });
    }

    fn go_on_searching(&mut self, reading: &Reading) {
        let min = self.bounds.min as f64;
        match self.search.as_mut().and_then(|search| search.step(reading, &self.baseline, min)) {
            None => self.cut(reading, search::CUT),
            Some(finding) => {
                self.search = None;
                self.baseline.reset(finding.typical, finding.raises_floor);
                // A short queue at the service keeps it busy.
                self.set(self.value.max(1.25 * finding.capacity + 1.0));
                self.last_good = self.value;
            }
        }
    }

    fn cut(&mut self, reading: &Reading, factor: f64) {
        self.set((self.value.min(reading.in_use) * factor).round());
    }

    fn follow_baseline(&mut self) {
        self.grows_fast_below_log = self.baseline.typical_at(FAST_GROWTH_BELOW).ln();
        if self.baseline.is_settled() {
            self.brakes_above_log = self.baseline.typical_at(BRAKE_ABOVE).ln();
        }
    }

    fn set(&mut self, value: f64) {
        self.value = self.bounds.clamp_fractional(value);
    }
}
