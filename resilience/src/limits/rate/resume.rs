//! The pace at which callers resume after a pause, where no rate is set.
//!
//! All at once, they would most likely cause the next pause. So they start at about the pace at
//! which they piled up, and that doubles every second. If that still brings a pause, it is halved.

use std::time::Duration;

const DOUBLES_IN: Duration = Duration::from_secs(1);
/// The backlog of a longer pause is spread over only this long.
const LONGEST_SPREAD: Duration = Duration::from_secs(10);
/// A few callers are not kept waiting on a guess.
const LONGEST_FIRST_GAP: Duration = Duration::from_millis(50);

pub(super) struct Resume {
    pause: Duration,
    /// Twice the gap at which the previous resumption was stopped.
    least_first_gap: Duration,
    gap: Option<Duration>,
}

impl Resume {
    pub(super) fn after(pause: Duration, interrupted: Option<Self>) -> Self {
        let last_gap =
            interrupted.map_or(Duration::ZERO, |last| last.gap.unwrap_or(last.least_first_gap));
        Self { pause, least_first_gap: (2 * last_gap).min(DOUBLES_IN), gap: None }
    }

    /// The gap that follows a token, with so many callers in the queue.
    pub(super) fn next_gap(&mut self, waiting: usize) -> Duration {
        let gap = match self.gap {
            Some(gap) => gap.mul_f64(0.5_f64.powf(gap.div_duration_f64(DOUBLES_IN))),
            None => {
                let even = self.pause.min(LONGEST_SPREAD).div_f64(waiting.max(1) as f64);
                even.min(LONGEST_FIRST_GAP).max(self.least_first_gap)
            }
        };
        *self.gap.insert(gap)
    }
}
