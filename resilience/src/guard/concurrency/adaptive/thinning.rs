//! Spares a calm limit most answers, once they come by the thousand each second.
//!
//! Learning from an answer takes a second turn at the lock, and a logarithm. That cost shows only at
//! a high rate of calls, and there a few answers in each millisecond say as much as all of them.

use crate::platform::clock::Instant;
use std::ops::Range;
use std::time::Duration;

const PERIOD: Duration = Duration::from_millis(1);
const ANSWERS_PER_PERIOD: u8 = 4;

pub(in super::super) struct Thinning {
    period: Option<Range<Instant>>,
    answers: u8,
    /// Answers are spared while fewer places than this are in use. At 0, none is.
    spares_below: usize,
}

impl Thinning {
    pub(super) const OFF: Self = Self { period: None, answers: 0, spares_below: 0 };

    #[inline]
    pub(in super::super) fn spares(&self, in_use: usize, now: Instant) -> bool {
        in_use < self.spares_below && self.is_current(now)
    }

    #[inline]
    fn is_current(&self, now: Instant) -> bool {
        self.period.as_ref().is_some_and(|period| period.contains(&now))
    }

    /// Counts an answer that the limit has heard of while calm. With half its places in use, a limit
    /// grows with each answer, so from there on none is spared.
    pub(super) fn count(&mut self, limit: usize, now: Instant) {
        if !self.is_current(now) {
            *self = Self { period: Some(now..now + PERIOD), ..Self::OFF };
        }
        self.answers = self.answers.saturating_add(1);
        if self.answers >= ANSWERS_PER_PERIOD {
            self.spares_below = limit / 2;
        }
    }
}
