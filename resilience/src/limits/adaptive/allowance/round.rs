//! Measures the latency of background attempts, while their allowance stays the same.

use crate::limits::adaptive::sample::Seconds;
use crate::platform::clock::Instant;

/// A round ends once the error of its mean latency is below this share of that mean.
pub(super) const CERTAIN_MEAN: f64 = 0.1;
/// A round has at least the first of these numbers of attempts, and needs at most the second.
const ROUND_SIZES: (u32, u32) = (4, 64);
/// It also ends with so many responses for each attempt in flight.
const LONGEST_BACKGROUND_ROUND: usize = 6;

#[derive(Default)]
pub(super) struct Round {
    /// Attempts that were sent earlier say nothing about the present allowance.
    pub(super) began: Option<Instant>,
    pub(super) most_running: usize,
    /// Nor do the first few that are sent later, since the service's queue takes time to change.
    pub(super) to_skip: usize,
    responses: u32,
    /// Of both classes, as are the other responses that they are compared with.
    pub(super) busy: u32,
    served: u32,
    sum: Seconds,
    sum_of_squares: f64,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Reading {
    pub(super) latency: Seconds,
    /// The standard deviation of the latencies.
    pub(super) spread: Seconds,
    pub(super) busy_share: f64,
}

impl Reading {
    pub(super) fn is_uneven(&self) -> bool {
        self.spread > self.latency / 2.0
    }
}

impl Round {
    pub(super) fn new(began: Instant, to_skip: usize) -> Self {
        Self { began: Some(began), to_skip, ..Self::default() }
    }

    /// `latency` is that of a background attempt.
    pub(super) fn add(&mut self, latency: Option<Seconds>) {
        self.served = self.served.saturating_add(1);
        if let Some(latency) = latency {
            self.responses += 1;
            self.sum += latency;
            self.sum_of_squares += latency * latency;
        }
    }

    /// With fewer responses than were in flight, only the quickest would be counted.
    pub(super) fn is_complete(&self) -> bool {
        self.responses as usize >= self.most_running.max(1)
            && self.responses.saturating_add(self.busy) >= ROUND_SIZES.0
    }

    pub(super) fn is_certain(&self) -> bool {
        self.responses.saturating_add(self.busy) >= ROUND_SIZES.1
            || (self.busy == 0
                && self.responses as usize >= LONGEST_BACKGROUND_ROUND * self.most_running.max(2))
            || (self.busy == 0 && self.responses >= 2 * ROUND_SIZES.0 && self.has_certain_mean())
    }

    fn has_certain_mean(&self) -> bool {
        let Reading { latency, spread, .. } = self.reading();
        spread / f64::from(self.responses).sqrt() <= CERTAIN_MEAN * latency
    }

    pub(super) fn reading(&self) -> Reading {
        let [responses, busy, served] = [self.responses, self.busy, self.served].map(f64::from);
        let latency = self.sum / responses;
        let spread = (self.sum_of_squares / responses - latency * latency).max(0.0).sqrt();
        Reading { latency, spread, busy_share: busy / (busy + served) }
    }
}
