//! Measures latency over enough attempts, and enough time, to tell a change from chance.

use super::{Sample, Seconds};
use crate::call::outcome::Ending;
use crate::platform::clock::Instant;

const FEWEST_SAMPLES: f64 = 10.0;
const MOST_SAMPLES: f64 = 500.0;
/// A small limit has few attempts to learn from, so there a quick reading beats a precise one.
const MOST_ROUND_TRIPS: f64 = 6.0;
/// The standard error that is good enough, as a share of the latency.
const PRECISION: f64 = 0.1;

/// The result of a round.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    /// The geometric mean, which a few very slow attempts hardly move.
    pub(super) typical: Seconds,
    pub(super) mean: Seconds,
    pub(super) longest: Seconds,
    /// The variance of the latencies' logarithms.
    pub(super) spread: f64,
    /// The mean number of attempts at the service.
    pub(super) in_use: f64,
    pub(super) share_timed_out: f64,
    /// Callers were waiting for a permit most of the time.
    pub(super) was_full: bool,
    pub(super) timeout: Seconds,
}

#[derive(Default)]
pub(super) struct Round {
    began: Option<Instant>,
    /// For this long, the attempts that end were still sent under the previous limit.
    settling: Seconds,
    samples: f64,
    longest: Seconds,
    sums: Sums,
}

#[derive(Default)]
struct Sums {
    latency: Seconds,
    log: f64,
    log_squared: f64,
    in_use: f64,
    timed_out: f64,
    others_waited: f64,
}

impl Round {
    pub(super) fn after(settling: Seconds) -> Self {
        Self { settling, ..Self::default() }
    }

    /// `log` is that of the sample's latency. `usual_spread` keeps a round that has not met a rare
    /// slow attempt yet from thinking itself precise.
    pub(super) fn record(
        &mut self,
        sample: &Sample,
        log: f64,
        usual_spread: f64,
    ) -> Option<Reading> {
        // Also starts afresh if the clock goes back, as from one test's paused clock to the next.
        let began = self.began.map_or(sample.at, |began| began.min(sample.at));
        self.began = Some(began);
        let measured_for = (sample.at - began).as_secs_f64() - self.settling;
        if measured_for < 0.0 {
            return None;
        }
        let (sums, latency) = (&mut self.sums, latency_of(sample));
        self.samples += 1.0;
        self.longest = self.longest.max(latency);
        sums.latency += latency;
        sums.log += log;
        sums.log_squared += log * log;
        sums.in_use += sample.in_use as f64;
        sums.timed_out += f64::from(sample.ending == Ending::TimedOut);
        sums.others_waited += f64::from(sample.others_wait);
        if self.samples < FEWEST_SAMPLES || measured_for < sums.latency / self.samples {
            return None;
        }

        let reading = self.reading(sample.timeout.as_secs_f64());
        let error = (usual_spread.max(reading.spread) / self.samples).sqrt();
        let is_precise = error * reading.typical < PRECISION * reading.mean;
        let is_long = self.samples >= MOST_SAMPLES.min(MOST_ROUND_TRIPS * reading.in_use);
        (is_precise || is_long).then_some(reading)
    }

    fn reading(&self, timeout: Seconds) -> Reading {
        let (sums, mean) = (&self.sums, |sum: f64| sum / self.samples);
        Reading {
            typical: mean(sums.log).exp(),
            mean: mean(sums.latency),
            longest: self.longest,
            spread: (mean(sums.log_squared) - mean(sums.log).powi(2)).max(0.0),
            in_use: mean(sums.in_use),
            share_timed_out: mean(sums.timed_out),
            was_full: mean(sums.others_waited) > 0.5,
            timeout,
        }
    }
}

/// Anything faster than this is not a service's latency, and its changes mean nothing.
pub(super) fn latency_of(sample: &Sample) -> Seconds {
    const SHORTEST: Seconds = 50e-6;
    sample.ran_for.as_secs_f64().max(SHORTEST)
}
