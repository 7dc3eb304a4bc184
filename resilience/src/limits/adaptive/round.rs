//! Measures the queueing delay at the service, over a short time.
//!
//! Every request that passes through a queue waits about as long as its neighbours, whatever its own
//! work. So the delay is how much slower than its quickest ever the round's *quickest* response was.
//! A long tail, a mix of operations or a tenant that hangs leaves that response alone.

use super::sample::Seconds;
use crate::limits::tuning::{ENOUGH_SAMPLES, LONGEST_ROUND, SHORTEST_ROUND};
use crate::platform::clock::Instant;
use std::time::Duration;

pub(super) struct Round {
    began: Instant,
    earliest_end: Instant,
    pub(super) responses: u32,
    /// The sum of the latencies of the responses that may have bypassed the queue.
    bypassing: Seconds,
    /// The other responses: how many, their latencies, and how far those were above their baselines.
    samples: u32,
    latency: Seconds,
    excess: Seconds,
    /// The least excess, and how many attempts were in flight when that one was sent.
    least: Option<(Seconds, usize)>,
    pub(super) has_timeouts: bool,
}

/// The result of a round. Its counts of attempts follow from Little's law.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Reading {
    /// `None` if no response was slow enough to have queued.
    pub(super) queue: Option<Measured>,
    /// The mean latency of all the responses.
    pub(super) latency: Seconds,
    /// What that would have been with no queue.
    pub(super) latency_without_queue: Seconds,
    /// How many attempts were in flight for those responses, on average.
    pub(super) in_flight: f64,
    /// The same for those that may have bypassed the queue.
    pub(super) bypassing: f64,
    pub(super) has_timeouts: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Measured {
    pub(super) delay: Seconds,
    /// How many attempts in flight gave that delay.
    pub(super) in_flight: f64,
    /// Responses through the queue, in a second.
    pub(super) throughput: f64,
    /// How far the mean response was above the quickest.
    pub(super) spread: Seconds,
}

impl Round {
    pub(super) fn new(began: Instant, target: Seconds) -> Self {
        let earliest_end = began + Duration::from_secs_f64(SHORTEST_ROUND * target);
        let (responses, bypassing, samples, latency, excess, least, has_timeouts) =
            Default::default();
        Self {
            began,
            earliest_end,
            responses,
            bypassing,
            samples,
            latency,
            excess,
            least,
            has_timeouts,
        }
    }

    #[inline]
    pub(super) fn add_bypassing(&mut self, latency: Seconds) {
        self.responses += 1;
        self.bypassing += latency;
    }

    pub(super) fn add(&mut self, latency: Seconds, baseline: Seconds, in_flight: usize) {
        let excess = latency - baseline;
        self.responses += 1;
        self.samples += 1;
        self.latency += latency;
        self.excess += excess;
        if self.least.is_none_or(|(least, _)| excess < least) {
            self.least = Some((excess, in_flight));
        }
    }

    pub(super) fn length(&self, now: Instant) -> Seconds {
        now.saturating_duration_since(self.began).as_secs_f64()
    }

    /// A clock that has gone back, as from one test's paused clock to the next, ends it too.
    #[inline]
    pub(super) fn is_over(&self, now: Instant, target: Seconds) -> bool {
        let lacks_samples = (1..ENOUGH_SAMPLES).contains(&self.samples);
        now < self.began
            || (now >= self.earliest_end
                && (!lacks_samples || self.length(now) >= LONGEST_ROUND * target))
    }

    pub(super) fn reading(&self, now: Instant, target: Seconds) -> Reading {
        let length = self.length(now).max(SHORTEST_ROUND * target);
        let (samples, latency) = (f64::from(self.samples), self.latency + self.bypassing);
        let measure = |(least, in_flight): (Seconds, usize)| {
            let spread = self.excess / samples - least;
            Measured {
                // The quickest of a few is slower than the quickest that there could be.
                delay: (least - spread / (samples - 1.0).max(1.0)).max(0.0),
                in_flight: in_flight as f64,
                throughput: samples / length,
                spread,
            }
        };
        let (queue, responses) = (self.least.map(measure), f64::from(self.responses.max(1)));
        let queued = samples * queue.map_or(0.0, |queue| queue.delay);
        Reading {
            queue,
            latency: latency / responses,
            latency_without_queue: (latency - queued).max(0.0) / responses,
            in_flight: latency / length,
            bypassing: self.bypassing / length,
            has_timeouts: self.has_timeouts,
        }
    }
}
