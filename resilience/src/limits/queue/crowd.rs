//! The order of a self-tuning queue: whether its callers are a batch or a crowd.
//!
//! A batch keeps the same number of calls going. All of it can be served, so it is served in order,
//! and refusing one call would only bring the next. A crowd grows. Serving it in order would make
//! everyone wait, so the newest go first and the rest are soon refused: under an adaptive limit with no
//! `queue_timeout`, after a fifth of their deadline. Every second grant goes to the oldest caller without a deadline.

use crate::limits::tuning::{COUNTS_TO_DISPERSE, NOTICEABLE, RISES_FOR_CROWD};
use crate::platform::clock::Instant;
use std::time::Duration;

#[derive(Default)]
pub(super) struct Crowd {
    next_count: Option<Instant>,
    /// The number of callers at the last rise, or the fewest since.
    callers: usize,
    /// How many have left the queue since then without being served.
    lost: usize,
    rises: u8,
    counts_since_rise: u8,
    pub(super) is_refusing: bool,
}

impl Crowd {
    pub(super) fn is_newest_first(&self) -> bool {
        self.rises >= RISES_FOR_CROWD
    }

    pub(super) fn count_lost(&mut self) {
        self.lost += 1;
    }

    /// Counts the callers if that is due, and gives the time of the next count.
    pub(super) fn count(&mut self, callers: usize, period: Duration, now: Instant) -> Instant {
        let before = match self.next_count {
            Some(due) if now < due && due <= now + 2 * period => return due,
            _ => self.next_count.replace(now + period),
        };
        let (margin, with_lost) = (self.callers / NOTICEABLE + 1, callers + self.lost);
        if before.is_none() || self.is_refusing {
            // A batch replaces each call that is refused, so such a period says nothing.
            (self.callers, self.lost, self.is_refusing) = (callers, 0, false);
        } else if with_lost > self.callers + margin {
            (self.callers, self.lost, self.counts_since_rise) = (callers, 0, 0);
            self.rises = self.rises.saturating_add(1);
            self.is_refusing = self.is_newest_first();
        } else {
            self.counts_since_rise += 1;
            if self.counts_since_rise >= COUNTS_TO_DISPERSE {
                (self.callers, self.lost, self.rises, self.counts_since_rise) = (callers, 0, 0, 0);
            }
        }
        now + period
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::platform::clock::Clock;

    /// Counts so many callers, after so many were lost. Gives `n` for each count after which the
    /// newest go first, and `r` if waiters are refused too.
    fn story(counts: &[(usize, usize)]) -> String {
        let (mut crowd, mut now) = (Crowd::default(), Clock::System.now());
        let count = |&(callers, lost): &(usize, usize)| {
            (0..lost).for_each(|_| crowd.count_lost());
            now = crowd.count(callers, Duration::from_secs(1), now);
            ['-', 'n', 'r'][usize::from(crowd.is_newest_first()) + usize::from(crowd.is_refusing)]
        };
        counts.iter().map(count).collect()
    }

    #[test]
    fn a_batch_rises_once_and_a_crowd_again() {
        assert_eq!(story(&[(10, 0), (500, 0), (510, 0), (500, 0)]), "----");
        assert_eq!(story(&[(10, 0), (500, 0), (600, 0)]), "--r");
    }

    #[test]
    fn callers_that_leave_unserved_count_as_growth() {
        assert_eq!(story(&[(100, 0), (100, 20), (100, 20)]), "--r");
    }

    #[test]
    fn refusals_do_not_keep_a_batch_a_crowd() {
        let counts = [(10, 0), (50, 0), (90, 0), (90, 500), (90, 0), (90, 0), (90, 0)];
        assert_eq!(story(&counts), "--rnnn-");
    }
}
