//! What latency is like while nothing queues at the service.
//!
//! The baseline falls by itself, but rises by more than chance only through a search. Otherwise it
//! would follow a queue that grows slowly, and take that for the service's own latency.

use super::Seconds;
use super::round::Reading;

/// By chance alone, the usual latency may be this far above the lowest reading.
const DRIFT: f64 = 1.4;

pub(super) struct Baseline {
    typical: Seconds,
    /// How high `typical` may drift.
    most: Seconds,
    /// The lowest reading. It outlasts a baseline that other clients' queue has pushed up.
    floor: Seconds,
    /// How far the mean is above the typical latency, over many rounds. Adding it to a typical
    /// latency estimates the mean without a single round's noise.
    tail: Seconds,
    spread: f64,
    longest: Seconds,
    rounds: u32,
}

impl Baseline {
    pub(super) const UNKNOWN: Self = Self {
        typical: f64::INFINITY,
        most: f64::INFINITY,
        floor: f64::INFINITY,
        tail: 0.0,
        spread: 0.1,
        longest: 0.0,
        rounds: 0,
    };

    /// The first rounds set the baseline, and are not judged by it.
    pub(super) fn is_settled(&self) -> bool {
        self.rounds > 2
    }

    pub(super) fn spread(&self) -> f64 {
        self.spread
    }

    pub(super) fn mean(&self) -> Seconds {
        self.mean_for(self.typical)
    }

    pub(super) fn mean_for(&self, typical: Seconds) -> Seconds {
        typical + self.tail
    }

    /// The typical latency whose mean is `factor` times the baseline's.
    pub(super) fn typical_at(&self, factor: f64) -> Seconds {
        self.mean() * factor - self.tail
    }

    pub(super) fn longest(&self) -> Seconds {
        self.longest
    }

    pub(super) fn is_overdue(&self, time: Seconds) -> bool {
        self.rounds > 0 && time > 4.0 * self.longest
    }

    /// The mean latency to stay under, if `unqueued` is the mean without a queue.
    ///
    /// It leaves room for the slow attempts to beat the timeout. All the clients of a service agree
    /// on it, whatever their baselines, so they all back off together.
    pub(super) fn ceiling(&self, unqueued: Seconds, timeout: Seconds) -> Seconds {
        const SHARE_OF_TIMEOUT: f64 = 0.45;
        const LEAST_ROOM: f64 = 1.15;
        const MOST_ABOVE_FLOOR: f64 = 20.0;
        let floor = self.mean_for(self.floor);
        let credible = floor.max(unqueued.min((timeout / 2.0).max(DRIFT * floor)));
        (SHARE_OF_TIMEOUT * timeout).max(LEAST_ROOM * credible).min(MOST_ABOVE_FLOOR * floor)
    }

    /// Before the first round ends, the fastest attempt is all there is to go by. Says whether the
    /// baseline changed.
    pub(super) fn guess_from(&mut self, latency: Seconds) -> bool {
        let is_fastest = self.rounds == 0 && latency < self.typical;
        if is_fastest {
            (self.typical, self.tail) = (latency, latency);
        }
        is_fastest
    }

    pub(super) fn learn(&mut self, reading: &Reading) {
        // Rare slow attempts are missing from most rounds, so a rise counts for more than a fall.
        let follow = |old: f64, new: f64| old + (new - old) * if new > old { 0.5 } else { 0.15 };
        let tail = reading.mean - reading.typical;
        self.tail = if self.rounds == 0 { tail } else { follow(self.tail, tail) };
        self.spread = follow(self.spread, reading.spread);
        self.longest = reading.longest.max(self.longest * 0.9);
        self.floor = self.floor.min(reading.typical);
        self.rounds = self.rounds.saturating_add(1);

        let ratio = reading.typical / self.typical;
        if !self.is_settled() {
            // The first round is too fast, as fast attempts end first. The second may have queued.
            self.most = DRIFT * self.floor;
            self.typical = reading.typical.min(self.most);
        } else if ratio < 0.7 {
            self.typical *= ratio.powf(0.7);
            self.most = self.most.min(DRIFT * self.typical);
        } else if ratio < 1.0 || (ratio < 1.3 && !reading.was_full) {
            // A small change is mostly chance, so these are averaged over many rounds.
            self.typical = self.most.min(self.typical * ratio.powf(0.05));
        }
    }

    /// Takes a search's result.
    pub(super) fn reset(&mut self, typical: Seconds, raises_floor: bool) {
        (self.typical, self.most) = (typical, 1.1 * typical);
        if raises_floor {
            self.floor = typical;
        }
    }
}
