//! Follows a service that sheds its excess with "busy", and so has no queue to measure.
//!
//! "Busy" may as well come from a tenant or a replica, and then a lower limit only does harm. So the
//! limit is a trial: it falls below half only while that helps, and is given up if it does not.

use crate::limits::tuning::{
    BUSY_MEMORY, DEEP_CUT, LONGEST_TRIAL, MOSTLY_BUSY, RESPONSES_PER_BUSY, ROUNDS_CLEARED,
    ROUNDS_IN_VAIN, ROUNDS_OF_BUSY,
};
use crate::platform::clock::Instant;

/// The signs of shedding, while the limit is open.
#[derive(Default)]
pub(super) struct Shedding {
    /// The moving share of first attempts that were told "busy".
    busy_share: f64,
    /// A tenant that is told "busy" is told so for every retry too.
    has_served_retry: bool,
    /// How many rounds in a row have ended with too much "busy".
    rounds: u32,
    /// After a trial has failed, there is no other for so many more rounds.
    cleared_for: u32,
}

impl Shedding {
    pub(super) fn after_failed_trial() -> Self {
        Self { cleared_for: ROUNDS_CLEARED, ..Self::default() }
    }

    #[inline]
    pub(super) fn count(&mut self, is_busy: bool, is_retry: bool) {
        if is_retry {
            self.has_served_retry |= !is_busy;
        } else {
            self.busy_share += (f64::from(u8::from(is_busy)) - self.busy_share) / BUSY_MEMORY;
        }
    }

    /// Ends a round.
    pub(super) fn calls_for_trial(&mut self) -> bool {
        self.cleared_for = self.cleared_for.saturating_sub(1);
        if self.busy_share > MOSTLY_BUSY && self.cleared_for == 0 {
            self.rounds += 1;
        } else {
            (self.rounds, self.has_served_retry) = (0, false);
        }
        self.rounds >= ROUNDS_OF_BUSY && self.has_served_retry
    }
}

/// A limit that each "busy" lowers and responses raise.
pub(super) struct Trial {
    pub(super) limit: f64,
    floor: f64,
    responses: u32,
    busy: u32,
    rounds_in_vain: u32,
    began: Instant,
}

impl Trial {
    /// The service has been taking so many attempts at once.
    pub(super) fn new(in_flight: f64, began: Instant) -> Self {
        let (limit, floor) = (in_flight.max(1.0), (DEEP_CUT * in_flight).max(1.0));
        Self { limit, floor, responses: 0, busy: 0, rounds_in_vain: 0, began }
    }

    pub(super) fn count_busy(&mut self) {
        self.busy = self.busy.saturating_add(1);
        self.limit = (self.limit - 1.0).max(self.floor);
    }

    pub(super) fn count_response(&mut self, is_limiting: bool) {
        self.responses += 1;
        self.limit += f64::from(u8::from(is_limiting)) / RESPONSES_PER_BUSY;
    }

    /// Ends a round. The limit helps if responses are more than twice as common as "busy".
    pub(super) fn has_failed(&mut self) -> bool {
        if self.responses > self.busy.saturating_mul(2) {
            *self = Self::new(self.limit, self.began);
        } else {
            (self.responses, self.busy, self.rounds_in_vain) = (0, 0, self.rounds_in_vain + 1);
        }
        self.rounds_in_vain >= ROUNDS_IN_VAIN
    }

    /// One bad replica says "busy" too seldom to start a trial, but often enough to keep its limit
    /// down. So every trial ends, and a service that still sheds soon starts the next.
    pub(super) fn has_expired(&self, now: Instant) -> bool {
        !(self.began..self.began + LONGEST_TRIAL).contains(&now)
    }
}
