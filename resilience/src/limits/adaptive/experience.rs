//! What the service has been like lately. None of it ever closes the limit. It only says how to
//! read a failure, and where to start again after one.
//!
//! Like BBR (Cardwell et al., 2016), it keeps the best that it has seen, since that was measured
//! without a queue.

use super::sample::{Sample, Seconds};
use crate::platform::clock::{FAR_FUTURE, Instant};
use std::time::Duration;

/// Responses are averaged over a window that lasts at least this long and has this many.
const WINDOW: (Duration, u32) = (Duration::from_millis(250), 16);
/// What it keeps fades by half in this time. That is slow enough for the usual latency to stay put
/// while a queue builds up.
const HALF_LIFE: Duration = Duration::from_secs(45);
/// A response may come from a cache if the slowest recent one took this many times as long.
const FAR_SLOWER: f64 = 10.0;

#[derive(Default)]
pub(super) struct Experience {
    window_began: Option<Instant>,
    responses: u32,
    total_latency: Seconds,
    /// The lowest mean latency of a window.
    usual: Option<Seconds>,
    slowest: Seconds,
    /// The most responses a second in a window.
    throughput: f64,
}

impl Experience {
    /// A response that `may_have_queued` cannot raise the usual latency.
    #[inline]
    pub(super) fn add(&mut self, response: &Sample, may_have_queued: bool) {
        let latency = response.latency.as_secs_f64();
        self.slowest = self.slowest.max(latency);
        self.total_latency += latency;
        self.responses += 1;
        let (began, now) = (*self.window_began.get_or_insert(response.ended), response.ended);
        // A clock may go back, as from one test's paused clock to the next.
        if self.responses >= WINDOW.1 && !(began..began + WINDOW.0).contains(&now) {
            self.end_window(WINDOW.0.max(now.saturating_duration_since(began)), may_have_queued);
            (self.window_began, self.responses, self.total_latency) = (Some(now), 0, 0.0);
        }
    }

    #[cold]
    fn end_window(&mut self, length: Duration, may_have_queued: bool) {
        let (responses, kept) =
            (f64::from(self.responses), 0.5_f64.powf(length.div_duration_f64(HALF_LIFE)));
        let mean = self.total_latency / responses;
        let faded = |usual| if may_have_queued { usual } else { usual / kept };
        self.usual = Some(self.usual.map_or(mean, |usual| mean.min(faded(usual))));
        self.throughput = (responses / length.as_secs_f64()).max(self.throughput * kept);
        self.slowest = mean.max(self.slowest * kept);
    }

    /// The mean latency without a queue. `None` before the first response.
    pub(super) fn usual_latency(&self) -> Option<Seconds> {
        self.usual.or((self.responses > 0).then(|| self.total_latency / f64::from(self.responses)))
    }

    /// Responses a second, or zero before the first window has ended.
    pub(super) fn throughput(&self) -> f64 {
        self.throughput
    }

    /// How many attempts at once the service has served without a queue, by Little's law.
    pub(super) fn proven_in_flight(&self) -> f64 {
        self.throughput * self.usual.unwrap_or(0.0)
    }

    /// How long the service may need for the attempts in flight, if they are in a queue. A queue makes the
    /// last responses nearly as slow as the `late` attempt.
    pub(super) fn backlog(&self, in_flight: usize, late: &Sample) -> Option<Duration> {
        // The throughput is the best that was seen, so this allows for half of it.
        let time = Duration::try_from_secs_f64(2.0 * in_flight as f64 / self.throughput)
            .unwrap_or_default();
        (2.0 * self.slowest > late.latency.as_secs_f64()).then_some(time.min(FAR_FUTURE))
    }

    pub(super) fn may_be_cached(&self, response: &Sample) -> bool {
        response.latency.as_secs_f64() * FAR_SLOWER < self.slowest
    }
}
