//! Finds out whether latency is high because of a queue, or because the service has become slower.
//!
//! It cuts the limit, round after round, until latency stops falling. What is left then is the
//! service's own. By Little's law, that times the best throughput seen is what the service can hold.

use super::Seconds;
use super::baseline::Baseline;
use super::round::Reading;
use std::ops::Range;

pub(super) const CUT: f64 = 0.7;
/// A change in latency within this range may be chance.
const UNCHANGED: Range<f64> = 0.82..1.35;
/// With more timeouts than this, latency cannot be seen to fall.
const MOST_TIMED_OUT: f64 = 0.3;

/// The most that a limit has carried since the last search.
#[derive(Clone, Copy, Default)]
pub(super) struct Peak {
    pub(super) in_use: f64,
    /// Attempts a second.
    pub(super) throughput: f64,
}

impl Peak {
    pub(super) fn include(&mut self, reading: &Reading, baseline: &Baseline) {
        self.in_use = self.in_use.max(reading.in_use);
        self.throughput = self.throughput.max(reading.in_use / baseline.mean_for(reading.typical));
    }
}

pub(super) struct Search {
    /// The reading at which latency last changed.
    pub(super) anchor: Option<Reading>,
    pub(super) peak: Peak,
}

pub(super) struct Finding {
    pub(super) typical: Seconds,
    /// How many attempts the service can hold without a queue.
    pub(super) capacity: f64,
    pub(super) raises_floor: bool,
}

impl Search {
    /// `None` asks for another cut.
    pub(super) fn step(
        &mut self,
        reading: &Reading,
        baseline: &Baseline,
        min: f64,
    ) -> Option<Finding> {
        let (mean, before) = (baseline.mean_for(reading.typical), self.anchor);
        let is_unchanged = |anchor: &Reading| {
            UNCHANGED.contains(&(mean / baseline.mean_for(anchor.typical)))
                && reading.share_timed_out <= MOST_TIMED_OUT
        };
        let anchor = *self.anchor.insert(before.filter(is_unchanged).unwrap_or(*reading));

        // One client among many cannot drain a queue alone. So a latency near the ceiling is believed
        // only after deep cuts, which give the others time to join in.
        let is_suspect = mean > 0.9 * baseline.ceiling(mean, reading.timeout);
        let (enough_cut, smallest) = if is_suspect { (0.25, 1.0) } else { (0.8, 3.0) };
        if reading.in_use > anchor.in_use * enough_cut && reading.in_use > min.max(smallest) + 0.5 {
            self.peak.include(reading, baseline);
            return None;
        }
        let both =
            before.map_or(reading.typical, |before| (before.typical * reading.typical).sqrt());
        Some(Finding {
            typical: reading.typical.min(both),
            capacity: (self.peak.throughput * mean).min(self.peak.in_use).max(reading.in_use),
            raises_floor: is_suspect,
        })
    }
}
