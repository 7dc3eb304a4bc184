//! The limit while the service shows no overload. Only a burst far above all that the service has been
//! seen to take waits, and only briefly.

use super::backlog::Suspicion;
use super::round::Measured;
use super::sample::{Load, Seconds};
use crate::limits::tuning::{BURST, BURST_TARGETS, GROWN, LEAST_SHOWN, SLIGHT_DELAY};

#[derive(Default)]
pub(super) struct Open {
    /// The most attempts at once that the service has been seen to take.
    proven: usize,
    /// The least delay since it passed the target, and the number of callers when it last was near that.
    onset: Option<(Seconds, usize)>,
    /// In the last round, the delay was a target above that.
    had_risen: bool,
    pub(super) suspicion: Option<Suspicion>,
}

impl Open {
    #[inline]
    pub(super) fn limit(&self) -> usize {
        let ceiling = self.suspicion.map_or(usize::MAX, |suspicion| suspicion.ceiling);
        self.proven.saturating_mul(2).max(BURST).min(ceiling)
    }

    /// Leaves out the room for a burst, which says nothing about the service.
    pub(super) fn shown_limit(&self) -> usize {
        self.proven.saturating_mul(2).max(LEAST_SHOWN)
    }

    #[inline]
    pub(super) fn prove(&mut self, in_flight: usize) {
        self.proven = self.proven.max(in_flight);
    }

    /// A quick service can take a larger burst, since it soon works that off.
    pub(super) fn prove_throughput(&mut self, per_second: f64, target: Seconds) {
        self.prove((per_second * BURST_TARGETS * target / 2.0) as usize);
    }

    /// Tells the onset of an overload from a service that has only become slower.
    ///
    /// A service that has moved away is slower at a stroke, and then stays so. A batch that queues
    /// keeps its callers. Only in an overload do the delay and the callers both go on growing.
    pub(super) fn is_overloaded(
        &mut self,
        queue: Option<Measured>,
        target: Seconds,
        load: Load,
        has_timeout: bool,
    ) -> bool {
        let Some(queue) = queue.filter(|queue| queue.delay > target) else {
            (self.onset, self.had_risen) = (None, false);
            return false;
        };
        let callers = load.in_flight + load.waiting;
        let (least, callers_then) = self.onset.get_or_insert((queue.delay, callers));
        *least = least.min(queue.delay);
        let rise = queue.delay - *least;
        // At a service that has moved away, the callers grow for a while and the delay does not.
        if rise < SLIGHT_DELAY * target {
            *callers_then = callers;
        }
        // One round's quickest response may be slow by chance.
        let had_risen = std::mem::replace(&mut self.had_risen, rise > target);
        // A steady queue that is shorter than the timeout fails nobody.
        let is_steady =
            has_timeout && load.waiting == 0 && callers as f64 <= GROWN * *callers_then as f64;
        had_risen && self.had_risen && !is_steady
    }
}
