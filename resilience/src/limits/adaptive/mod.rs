//! A limit that holds nobody back until attempts are late. It is told the time.
//!
//! ```text
//!   open --- a run of late attempts ---> silent --- a probe is answered ---> steering
//!     ^                                     ^------ a run of late attempts ------|
//!     '---------------------- nobody has waited for a while ---------------------'
//! ```
//!
//! Latency alone never closes it, since latency cannot tell a queue from a service that is slow.
//! `tests/traffic` shows what a change does.

mod allowance;
mod bounds;
mod closure;
mod experience;
mod lateness;
mod sample;
mod steering;
#[cfg(test)]
mod tests;

use crate::call::outcome::Ending;
use crate::call::settings::OperationId;
use crate::platform::clock::Instant;
pub(super) use allowance::Allowance;
pub(crate) use bounds::Bounds;
use closure::Closure;
pub(crate) use closure::{Finding, OPERATIONS};
use experience::Experience;
use lateness::{LateRun, is_late};
pub(super) use sample::{Caller, Sample};
use std::time::Duration;

/// An open limit has no number, so it reports twice what has been in use, and at least this.
const LEAST_SHOWN: usize = 20;

pub(super) struct Adaptive {
    pub(super) bounds: Bounds,
    experience: Experience,
    late: LateRun,
    most_in_flight: usize,
    /// `None` while it is open.
    closure: Option<Box<Closure>>,
}

impl Adaptive {
    pub(super) fn new(bounds: Bounds) -> Self {
        Self {
            bounds,
            experience: Experience::default(),
            late: LateRun::default(),
            most_in_flight: 0,
            closure: None,
        }
    }

    pub(super) fn limit(&self) -> usize {
        self.bounds.clamp(self.closure.as_ref().map_or(usize::MAX, |closure| closure.limit()))
    }

    pub(super) fn shown_limit(&self, in_flight: usize) -> usize {
        let in_use = in_flight.max(self.most_in_flight);
        let shown =
            self.closure.as_ref().map_or(LEAST_SHOWN.max(2 * in_use), |closure| closure.limit());
        self.bounds.clamp(shown)
    }

    pub(super) fn finding(&self) -> Finding {
        self.closure.as_ref().map_or(Finding::Healthy, |closure| closure.finding())
    }

    /// The latency that a closed limit aims for.
    pub(super) fn aim(&self) -> Option<Duration> {
        self.closure.as_ref().map(|closure| closure.aim())
    }

    pub(super) fn backlog_ends(&self) -> Option<Instant> {
        self.closure.as_ref()?.backlog_ends
    }

    /// So many other attempts are `in_flight`. Says whether the limit may have changed.
    #[inline]
    pub(super) fn record(&mut self, sample: &Sample, in_flight: usize, has_waiters: bool) -> bool {
        let was_closed = self.closure.is_some();
        if was_closed {
            self.record_while_closed(sample, in_flight, has_waiters);
        }
        if sample.ending == Ending::Response {
            self.experience.add(sample, was_closed);
            self.most_in_flight = self.most_in_flight.max(in_flight + 1);
        }
        match sample.ending {
            _ if !self.late.is_news(sample) => {}
            Ending::Response if !self.experience.may_be_cached(sample) => self.late.hear(sample),
            _ if sample.caller.is_retry => {}
            Ending::Response | Ending::Error | Ending::Busy => self.late.offset(),
            Ending::TimedOut | Ending::Abandoned => self.record_unanswered(sample, in_flight),
            Ending::Unexplained => {}
        }
        was_closed || self.closure.is_some()
    }

    #[cold]
    fn record_unanswered(&mut self, sample: &Sample, in_flight: usize) {
        let ends_doubt = is_late(sample, self.experience.usual_latency())
            && !self.late.was_frozen(sample)
            && self.late.extend(sample);
        if ends_doubt && self.finding() != Finding::Silent {
            let backlog = self.experience.backlog(in_flight, sample);
            self.closure = Some(Box::new(Closure::new(sample, backlog, self.closure.as_deref())));
        }
    }

    #[cold]
    fn record_while_closed(&mut self, sample: &Sample, in_flight: usize, has_waiters: bool) {
        let Some(closure) = &mut self.closure else { return };
        // While the service works off a backlog, a quick answer cannot have passed through that.
        let is_quick = sample.ending != Ending::Response || self.experience.may_be_cached(sample);
        let has_bypassed = is_quick && closure.backlog_ends.is_some_and(|ends| sample.ended < ends);
        let ends_silence = sample.is_answer() && !has_bypassed && self.late.is_ended_by(sample);
        if ends_silence && closure.finding() == Finding::Silent {
            closure.start_steering(&self.experience, in_flight, sample.ended);
            self.late.hear(sample);
        } else {
            closure.record(sample, in_flight);
        }
        if has_waiters {
            closure.last_needed = sample.ended;
        }
        self.open_if_calm(sample.ended);
    }

    pub(super) fn open_if_calm(&mut self, now: Instant) {
        if self.closure.take_if(|closure| closure.is_over(now)).is_some() {
            self.late.forget();
        }
    }

    /// An attempt finds no free permit. Lets it start as a probe, or gives the time of the next.
    pub(super) fn probe(&mut self, operation: OperationId, now: Instant) -> Result<(), Instant> {
        let throughput = self.experience.throughput();
        self.closure.as_mut().map_or(Ok(()), |closure| closure.probe(operation, throughput, now))
    }
}
