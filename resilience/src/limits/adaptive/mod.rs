//! Finds the capacity of a service from how attempts end. It is told the time.
//!
//! Two numbers bound the limit, and the lower one holds. The `allowance` responds to each timeout or
//! "busy" at once. The `target` follows latency, which takes a `round` of many attempts to measure.
//! It compares each round with a `baseline`, which a `search` measures anew when it is in doubt.
//!
//! A limit that is somewhat too high costs only latency, while one that is too low leaves the
//! service idle. So every rule here errs on the high side, until latency nears the timeout.
//! `tests/overload` shows what a change does.

mod allowance;
mod baseline;
mod bounds;
mod round;
mod search;
mod target;

use crate::call::outcome::Ending;
use crate::platform::clock::Instant;
use allowance::Allowance;
pub(super) use bounds::Bounds;
use std::time::Duration;
use target::Target;

/// Latencies within the algorithm.
type Seconds = f64;

/// An attempt that has ended.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub(super) ending: Ending,
    pub(super) at: Instant,
    pub(super) ran_for: Duration,
    /// The longest that its caller would have let it run.
    pub(super) timeout: Duration,
    /// How many attempts were at the service, this one included.
    pub(super) in_use: usize,
    pub(super) others_wait: bool,
}

pub(super) struct Adaptive {
    bounds: Bounds,
    allowance: Allowance,
    target: Target,
    last_response: Option<Instant>,
    last_failure: Option<Instant>,
    timeouts_in_a_row: u32,
    is_in_outage: bool,
}

impl Adaptive {
    pub(super) fn new(bounds: Bounds) -> Self {
        Self {
            bounds,
            allowance: Allowance::UNLIMITED,
            target: Target::new(bounds),
            last_response: None,
            last_failure: None,
            timeouts_in_a_row: 0,
            is_in_outage: false,
        }
    }

    pub(super) fn limit(&self) -> usize {
        self.bounds.clamp(self.fractional_limit() as usize)
    }

    fn fractional_limit(&self) -> f64 {
        self.allowance.value().min(self.target.value())
    }

    pub(super) fn record(&mut self, sample: &Sample) {
        match sample.ending {
            Ending::Response => {
                self.last_response = Some(sample.at);
                (self.timeouts_in_a_row, self.is_in_outage) = (0, false);
                self.allowance.raise(self.target.value());
                self.target.record(sample);
            }
            Ending::Busy => {
                self.lower_allowance(sample);
                self.target.forget_peak();
            }
            Ending::TimedOut => self.record_timeout(sample),
            // This is how a timeout looks that the caller or its HTTP client has set.
            Ending::Error | Ending::Abandoned if self.took_too_long(sample) => {
                self.record_timeout(&Sample { ending: Ending::TimedOut, ..*sample });
            }
            Ending::Error | Ending::Abandoned => {}
        }
    }

    /// For an attempt that has no response.
    fn took_too_long(&self, sample: &Sample) -> bool {
        /// A shorter deadline may be too short for any service.
        const FAIR_CHANCE: Seconds = 0.1;
        let had_its_time = sample.ran_for >= sample.timeout / 2
            && sample.ran_for.as_secs_f64() > self.target.longest_latency().max(FAIR_CHANCE);
        self.target.is_overdue(sample.ran_for)
            || (sample.ending == Ending::Abandoned && had_its_time)
    }

    fn lower_allowance(&mut self, sample: &Sample) {
        self.last_failure = Some(sample.at);
        self.allowance.lower(self.fractional_limit(), sample.in_use);
    }

    /// With little traffic, responses alone would take too long to undo a failure.
    pub(super) fn forget_old_trouble(&mut self, now: Instant) {
        const MEMORY: Duration = Duration::from_secs(30);
        let is_old = |at: &mut Instant| now.saturating_duration_since(*at) > MEMORY;
        if self.last_failure.take_if(is_old).is_some() {
            self.allowance = Allowance::UNLIMITED;
        }
        if self.last_failure.is_none() && self.last_response.as_mut().is_some_and(is_old) {
            self.target.assume_it_keeps_up();
        }
    }

    /// The share of its patience that a waiter must have used before it may stretch the limit. Before
    /// the first response, nothing says how much time it will need.
    pub(super) fn wait_before_stretch(&self) -> f64 {
        if self.last_response.is_some() { 0.5 } else { 0.25 }
    }

    fn record_timeout(&mut self, sample: &Sample) {
        const TIMEOUTS_FOR_OUTAGE: u32 = 8;
        self.timeouts_in_a_row = self.timeouts_in_a_row.saturating_add(1);
        self.lower_allowance(sample);
        let has_collapsed = self.timeouts_in_a_row >= 2 && self.allowance.value() < 2.0;
        // Attempts that were sent together time out together, also while others are answered.
        let is_silent = self.last_response.is_none_or(|at| {
            sample.at.saturating_duration_since(at).as_secs_f64() > self.target.usual_latency()
        });
        if self.is_in_outage {
            self.target.restart_round();
        } else if is_silent && (has_collapsed || self.timeouts_in_a_row >= TIMEOUTS_FOR_OUTAGE) {
            self.is_in_outage = true;
            self.target.begin_outage();
        } else {
            self.target.record(sample);
        }
    }

    /// Raises the limit for a caller that has `waited` and would soon be refused, unless the service
    /// shows signs of trouble.
    pub(super) fn stretch_to(&mut self, limit: usize, waited: Duration, now: Instant) -> bool {
        let since_response = self.last_response.map(|at| now.saturating_duration_since(at));
        let has_gone_silent = self.target.is_overdue(waited.min(since_response.unwrap_or(waited)));
        let stretches = limit <= self.bounds.max
            && !has_gone_silent
            && self.allowance.is_untroubled()
            && self.target.stretch_to(limit as f64);
        if stretches {
            self.allowance = Allowance::UNLIMITED;
        }
        stretches
    }
}
