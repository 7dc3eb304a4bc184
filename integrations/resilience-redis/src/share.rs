//! How much of the quota's recent use was this process's.

use std::time::{Duration, Instant};

/// The share is a moving mean over about so many of this process's deliveries.
const MEMORY: f64 = 32.0;
/// Fewer deliveries than this are mostly chance.
const ENOUGH: u32 = 4;
/// A process that has taken nothing for this long has no recent share.
const RECENT: Duration = Duration::from_secs(60);
/// A process that seldom calls must still get through while Redis is away.
const LEAST: f64 = 0.05;

#[derive(Default)]
pub(crate) struct Share {
    /// When this process last got tokens, and how many all processes had taken by then.
    last: Option<(Instant, f64)>,
    own: f64,
    of_all: f64,
    samples: u32,
}

impl Share {
    /// This process has got `own` tokens, which makes `taken` for all of them.
    pub(crate) fn record(&mut self, own: f64, taken: f64, now: Instant) {
        if own == 0.0 {
            return;
        }
        if !self.is_recent(now) {
            *self = Self::default();
        }
        let Some((_, before)) = self.last.replace((now, taken)) else { return };
        // The count starts again when the key has expired.
        let of_all = if taken - before >= own { taken - before } else { taken };
        let kept = 1.0 - 1.0 / MEMORY;
        (self.own, self.of_all) = (self.own * kept + own, self.of_all * kept + of_all);
        self.samples = self.samples.saturating_add(1);
    }

    pub(crate) fn recent(&self, now: Instant) -> Option<f64> {
        let is_known = self.samples >= ENOUGH && self.is_recent(now);
        is_known.then(|| (self.own / self.of_all).clamp(LEAST, 1.0))
    }

    fn is_recent(&self, now: Instant) -> bool {
        self.last.is_some_and(|(at, _)| now.saturating_duration_since(at) < RECENT)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_follows_the_recent_use_and_is_forgotten_after_an_idle_time() {
        let (mut share, now, mut taken) = (Share::default(), Instant::now(), 0.0);
        let mut percent_after = |deliveries, of_all| {
            for _ in 0..deliveries {
                taken += of_all;
                share.record(1.0, taken, now);
            }
            share.recent(now).map(|share| (share * 100.0).round())
        };
        assert_eq!(percent_after(3, 1.0), None);
        assert_eq!(percent_after(3, 1.0), Some(100.0));
        assert_eq!(percent_after(200, 4.0), Some(25.0));
        assert_eq!(percent_after(200, 1000.0), Some(5.0));
        assert_eq!(share.recent(now + RECENT), None);
    }
}
