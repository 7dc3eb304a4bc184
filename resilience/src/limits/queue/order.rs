//! Whether a queue is in a lasting overload, and so serves the newest first.
//!
//! In an overload that lasts, first come, first served makes every caller wait for nearly its whole
//! deadline. Serving the newest first lets as many through, and at once. But it fails callers that
//! would have been served in time, so it is not used for a burst, or for a queue of steady length.

use crate::platform::clock::Instant;
use std::time::Duration;

/// The queue is looked at this often within a caller's deadline, and only when someone joins it.
const CHECKS_PER_DEADLINE: u32 = 4;
const BAD_CHECKS_FOR_OVERLOAD: u8 = 2;
/// After so many good checks, the usual order gets another try.
const GOOD_CHECKS_FOR_RETURN: u8 = 8;

#[derive(Default)]
pub(super) struct Order {
    last_check: Option<Check>,
    served_since_check: usize,
    bad_checks: u8,
    checks_until_return: u8,
}

struct Check {
    at: Instant,
    length: usize,
}

impl Order {
    pub(super) fn is_newest_first(&self) -> bool {
        self.checks_until_return > 0
    }

    pub(super) fn count_served(&mut self) {
        self.served_since_check += 1;
    }

    /// Someone whose deadline is `time_left` away has joined, and the queue now has this length.
    pub(super) fn count_arrival(&mut self, length: usize, time_left: Duration, now: Instant) {
        let last = self.last_check.get_or_insert(Check { at: now, length });
        let period = now.saturating_duration_since(last.at);
        if period <= time_left / CHECKS_PER_DEADLINE {
            return;
        }
        let served_within_deadline =
            self.served_since_check as f64 * time_left.div_duration_f64(period);
        // The share of its deadline that the newcomer would wait in the usual order.
        let wait = length as f64 / served_within_deadline;
        let has_grown = length > last.length + last.length / 16 + 1;
        (*last, self.served_since_check) = (Check { at: now, length }, 0);

        if wait > 0.75 || (wait > 0.1 && has_grown) {
            self.bad_checks = self.bad_checks.saturating_add(1);
            if self.bad_checks >= BAD_CHECKS_FOR_OVERLOAD {
                self.checks_until_return = GOOD_CHECKS_FOR_RETURN;
            }
        } else if self.is_newest_first() {
            self.checks_until_return -= 1;
        } else {
            self.bad_checks = 0;
        }
    }
}
