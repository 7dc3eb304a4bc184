//! Holds the queueing delay at its target, in an overload.

use super::round::{Measured, Reading};
use super::sample::Seconds;
use crate::limits::tuning::{DEEP_CUT, FURTHER_CUT, MEMORY, ROUNDS_AT_DEEP_CUT, UNCHANGED};

pub(super) struct Steering {
    pub(super) limit: f64,
    /// The reading at which the delay last changed, while it has been too high.
    anchor: Option<Measured>,
    rounds_at_deep_cut: u32,
    /// A moving mean.
    spread: Seconds,
}

/// The delay is the service's own time, and no queue.
pub(super) struct BaselineHasMoved;

impl Steering {
    pub(super) fn new(limit: f64) -> Self {
        Self { limit, anchor: None, rounds_at_deep_cut: 0, spread: 0.0 }
    }

    pub(super) fn steer(&mut self, reading: &Reading, target: Seconds) -> Option<BaselineHasMoved> {
        let Some(queue) = reading.queue else {
            // Every response was too quick to have queued, so there is room for twice as many.
            self.limit += reading.bypassing + 1.0;
            return None;
        };
        self.spread += (queue.spread - self.spread) / f64::from(MEMORY);
        // A service whose own time has grown with its spread would be kept short of work.
        let target = self.spread.clamp(target, 2.0 * target);
        // By Little's law, each second of delay is a second's worth of attempts. It starts from what
        // was in flight then, so a change that has not shown yet is not made twice.
        let correction = queue.throughput * (target - queue.delay);
        // One more permit counts most for the process that has fewest, which evens out their shares.
        self.limit = (queue.in_flight + correction + 1.0).max(1.0);
        self.check_baseline(queue, target)
    }

    /// A cut that changes nothing shows that the service has become slower by itself.
    fn check_baseline(&mut self, queue: Measured, target: Seconds) -> Option<BaselineHasMoved> {
        let is_unchanged = |anchor: &Measured| {
            (queue.delay - anchor.delay).abs() <= UNCHANGED * anchor.delay + queue.spread / 2.0
                && queue.in_flight <= anchor.in_flight
        };
        let is_high = queue.delay > target;
        let Some(anchor) = self.anchor.filter(|anchor| is_high && is_unchanged(anchor)) else {
            (self.anchor, self.rounds_at_deep_cut) = (is_high.then_some(queue), 0);
            return None;
        };
        self.limit = (self.limit * FURTHER_CUT).max(1.0);
        if queue.in_flight <= (DEEP_CUT * anchor.in_flight).max(1.0) {
            self.rounds_at_deep_cut += 1;
        }
        (self.rounds_at_deep_cut >= ROUNDS_AT_DEEP_CUT).then(|| {
            *self = Self::new(anchor.in_flight);
            BaselineHasMoved
        })
    }
}
