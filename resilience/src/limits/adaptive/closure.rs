//! The limit from a run of late attempts until it opens again.

use super::experience::Experience;
use super::sample::Sample;
use super::steering::{Phase, Steering, first_aim};
use crate::call::outcome::Ending;
use crate::call::settings::OperationId;
use crate::platform::clock::Instant;
use std::collections::BTreeSet;
use std::time::Duration;

/// A silent service gets one probe for so many of the responses that it used to give. It must work
/// them all off later, with those of every other process.
const RESPONSES_PER_PROBE: f64 = 5.0;
/// The gap between two probes is at least the first of these. It is at most the second, unless the
/// service is known to have a long backlog.
const PROBE_GAPS: (Duration, Duration) = (Duration::from_millis(250), Duration::from_secs(1));
/// The most operations that are remembered one by one.
pub(crate) const OPERATIONS: usize = 256;

/// What the limit knows of the service, which decides how its callers wait.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Finding {
    Healthy,
    Silent,
    /// It answers again, and has shown no queue yet.
    Recovering,
    Queueing,
}

pub(super) struct Closure {
    /// How long the last late attempt ran. That is how long callers wait, whatever their timeouts say.
    patience: Duration,
    /// If the late attempts are in a queue, the service will have worked that off by this time.
    pub(super) backlog_ends: Option<Instant>,
    is_relapse: bool,
    mode: Mode,
    pub(super) last_needed: Instant,
    last_answer_or_probe: Option<Instant>,
}

enum Mode {
    Silent {
        probed: BTreeSet<OperationId>,
    },
    /// The `stale` attempts were sent before `since` and still run. They may never be answered, so
    /// they do not count against the limit.
    Steering {
        steering: Steering,
        since: Instant,
        stale: usize,
    },
}

impl Closure {
    pub(super) fn new(late: &Sample, backlog: Option<Duration>, before: Option<&Self>) -> Self {
        let backlog_ends = backlog.map(|backlog| late.ended + backlog);
        Self {
            // Under the limit, callers have spent some of their patience on waiting for it.
            patience: before.map_or(late.latency, |before| before.patience),
            backlog_ends: backlog_ends.max(before.and_then(|before| before.backlog_ends)),
            is_relapse: before.is_some(),
            mode: Mode::Silent { probed: BTreeSet::new() },
            last_needed: late.ended,
            last_answer_or_probe: None,
        }
    }

    pub(super) fn limit(&self) -> usize {
        match &self.mode {
            Mode::Silent { .. } => 1,
            Mode::Steering { steering, stale, .. } => steering.limit.round() as usize + stale,
        }
    }

    pub(super) fn finding(&self) -> Finding {
        match &self.mode {
            Mode::Silent { .. } => Finding::Silent,
            Mode::Steering { steering, .. } if steering.phase == Phase::Holding => {
                Finding::Queueing
            }
            Mode::Steering { .. } => Finding::Recovering,
        }
    }

    pub(super) fn aim(&self) -> Duration {
        Duration::from_secs_f64(match &self.mode {
            Mode::Silent { .. } => first_aim(0.0, self.patience.as_secs_f64()),
            Mode::Steering { steering, .. } => steering.aim,
        })
    }

    /// A silent service has answered, and so many other attempts are `in_flight`.
    pub(super) fn start_steering(
        &mut self,
        experience: &Experience,
        in_flight: usize,
        now: Instant,
    ) {
        let (proven, patience) = (experience.proven_in_flight(), self.patience.as_secs_f64());
        // A service that has shown no queue gets as much more as it can serve well within the patience.
        let has_queue = self.backlog_ends.is_some() || self.is_relapse;
        let more = if has_queue { 0.0 } else { experience.throughput() * patience / 4.0 };
        let steering = Steering::new(
            proven + more,
            proven,
            experience.usual_latency().unwrap_or(0.0),
            patience,
        );
        let steering = if self.is_relapse { steering.without_slow_start() } else { steering };
        self.mode = Mode::Steering { steering, since: now, stale: in_flight };
        self.last_answer_or_probe = Some(now);
    }

    pub(super) fn record(&mut self, sample: &Sample, in_flight: usize) {
        let Mode::Steering { steering, since, stale } = &mut self.mode else {
            return self.last_needed = sample.ended;
        };
        match sample.ending {
            _ if sample.sent < *since => *stale = stale.saturating_sub(1),
            Ending::Response => steering.count_response(sample.latency.as_secs_f64()),
            Ending::Error | Ending::Busy => steering.count_error(),
            Ending::TimedOut | Ending::Abandoned | Ending::Unexplained => {}
        }
        *stale = in_flight.min(*stale);
        if sample.is_answer() {
            self.last_answer_or_probe = Some(sample.ended);
        }
    }

    /// Whether nobody has needed it for as long as callers wait for a response.
    pub(super) fn is_over(&self, now: Instant) -> bool {
        // A clock may go back, as from one test's paused clock to the next.
        now.max(self.last_needed) - now.min(self.last_needed) >= self.patience.max(PROBE_GAPS.1)
    }

    /// An attempt finds no free permit. Lets it start as a probe, or gives the time of the next.
    ///
    /// A limit that steers sends probes too when answers stop, since its permits may be held by
    /// calls that hang or are not being polled.
    pub(super) fn probe(
        &mut self,
        operation: OperationId,
        throughput: f64,
        now: Instant,
    ) -> Result<(), Instant> {
        self.last_needed = now;
        let backlog =
            self.backlog_ends.map_or(Duration::ZERO, |ends| ends.saturating_duration_since(now));
        let by_throughput =
            Duration::try_from_secs_f64(RESPONSES_PER_PROBE / throughput).unwrap_or_default();
        let usual_gap = by_throughput.clamp(PROBE_GAPS.0, PROBE_GAPS.1.max(backlog / 20));
        let gap = match &mut self.mode {
            // The silence of other operations says nothing about this one.
            Mode::Silent { probed }
                if probed.len() < OPERATIONS && !probed.contains(&operation) =>
            {
                probed.insert(operation);
                Duration::ZERO
            }
            Mode::Steering { steering, .. } if steering.phase != Phase::SlowStart => 2 * self.aim(),
            _ => usual_gap,
        };
        match self.last_answer_or_probe {
            Some(last) if (last..last + gap).contains(&now) => Err(last + gap),
            _ => {
                self.last_answer_or_probe = Some(now);
                Ok(())
            }
        }
    }
}
