//! How much time an attempt needs, so that a waiter with less left is not sent in vain.

use crate::guard::protocol::Ending;
use std::time::Duration;

/// A moving mean and a moving deviation from it, as TCP keeps for its round trips.
#[derive(Default)]
pub(crate) struct Latency {
    mean: Option<Duration>,
    deviation: Duration,
}

impl Latency {
    pub(crate) fn record(&mut self, ending: Ending, ran_for: Duration) {
        let sample = match ending {
            Ending::Answer | Ending::TimedOut => ran_for,
            // An attempt that was cut off needed longer, so guess at twice its time. Otherwise
            // attempts that are all sent too late to finish would never correct the estimate.
            Ending::Abandoned if ran_for >= self.enough() / 2 => ran_for.saturating_mul(2),
            Ending::Abandoned | Ending::Error | Ending::Busy => return,
        };
        let blend = |old: Duration, new: Duration| old - old / 8 + new / 8;
        let mean = self.mean.unwrap_or(sample);
        self.deviation = blend(self.deviation, sample.abs_diff(mean));
        self.mean = Some(blend(mean, sample));
    }

    /// Enough for most attempts. Zero until one has been timed.
    pub(crate) fn enough(&self) -> Duration {
        self.mean.unwrap_or_default().saturating_add(self.deviation.saturating_mul(3))
    }
}
