//! Whether the callers in a queue are a batch or a crowd.
//!
//! A batch keeps the same number of calls going. All of it can be served, so it is served in order,
//! and refusing one call would only bring the next. A crowd keeps growing. Serving it in order would
//! make everyone wait, so the newest go first, as in Maurer's "Fail at Scale" (2015).

use crate::platform::clock::Instant;
use std::time::Duration;

/// So many rises make a crowd. A batch rises once, when it starts.
const RISES_FOR_CROWD: u8 = 2;

/// It is no crowd any more once it has been served this many times over without a rise.
const TURNOVERS: usize = 4;

#[derive(Default)]
pub(super) struct Crowd {
    last_count: Option<Instant>,
    /// The number of callers at the last rise.
    callers: usize,
    /// How many have been served since then, and how many have left without that.
    served: usize,
    lost: usize,
    rises: u8,
    has_just_refused: bool,
}

impl Crowd {
    pub(super) fn is_there(&self) -> bool {
        self.rises >= RISES_FOR_CROWD
    }

    pub(super) fn count_served(&mut self) {
        self.served += 1;
    }

    pub(super) fn count_lost(&mut self) {
        self.lost += 1;
    }

    /// Counts the callers once in each `period`. Says whether it has found a crowd that still grows.
    pub(super) fn count(&mut self, callers: usize, period: Duration, now: Instant) -> bool {
        if self.last_count.is_some_and(|last| (last..=last + period).contains(&now)) {
            return false;
        }
        // Of n arrivals at random, about the root of n come early or late.
        let by_chance = 2 * (self.served.isqrt() + 1);
        if self.last_count.replace(now).is_none() || self.has_just_refused {
            // A batch replaces each call that is refused, so such a period says nothing.
            self.has_just_refused = false;
        } else if callers + self.lost > self.callers + by_chance {
            self.rises = self.rises.saturating_add(1);
            self.has_just_refused = self.is_there();
        } else if self.served > TURNOVERS * self.callers {
            self.rises = 0;
        } else {
            return false;
        }
        (self.callers, self.served, self.lost) = (callers, 0, 0);
        self.has_just_refused
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::platform::clock::Clock;

    /// Counts so many callers, after so many were served and so many lost. Gives `n` for each count after
    /// which the newest go first, and `r` if waiters are refused too.
    fn story(counts: &[(usize, usize, usize)]) -> String {
        let (mut crowd, mut now) = (Crowd::default(), Clock::System.now());
        let count = |&(callers, served, lost): &(usize, usize, usize)| {
            (0..served).for_each(|_| crowd.count_served());
            (0..lost).for_each(|_| crowd.count_lost());
            now += Duration::from_secs(2);
            let refuses = crowd.count(callers, Duration::from_secs(1), now);
            ['-', 'n', 'r'][usize::from(crowd.is_there()) + usize::from(refuses)]
        };
        counts.iter().map(count).collect()
    }

    #[test]
    fn a_batch_rises_once_and_a_crowd_again() {
        assert_eq!(story(&[(10, 0, 0), (500, 100, 0), (510, 100, 0), (500, 100, 0)]), "----");
        assert_eq!(story(&[(10, 0, 0), (500, 100, 0), (540, 100, 0)]), "--r");
    }

    #[test]
    fn callers_that_leave_unserved_count_as_growth() {
        assert_eq!(story(&[(100, 0, 0), (100, 20, 20), (100, 20, 20)]), "--r");
    }

    #[test]
    fn a_crowd_that_stops_growing_is_not_refused_and_in_time_is_served_in_order() {
        let counts = [(10, 0, 0), (50, 0, 0), (90, 0, 0), (95, 0, 0), (90, 200, 0), (90, 200, 0)];
        assert_eq!(story(&counts), "--rnn-");
    }
}
