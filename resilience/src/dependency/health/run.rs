//! The unbroken run of failures that follows the latest success, in the order sent.
//!
//! Failures come back sooner than successes, so the order of results would show runs that are not
//! there. An attempt that is still pending ends the run.

use crate::limits::tuning::{LONGEST_WAIT_IN_RUN, MEMORY, RUN};
use std::collections::VecDeque;

/// An attempt's place in the order sent.
pub(super) type Number = u64;

#[derive(Clone, Copy, PartialEq)]
enum Slot {
    Pending,
    Failed,
    /// It has ended, and shows nothing.
    Blank,
}

#[derive(Default)]
pub(super) struct Run {
    length: u32,
    /// The attempts after the run, from the pending one that ends it.
    later: VecDeque<Slot>,
    next: Number,
    /// How many failures came just before the latest success.
    last_gap: u32,
    /// The usual number of failures for one success. A bad tenant or replica raises it.
    usual: f64,
}

impl Run {
    pub(super) fn send(&mut self) -> Number {
        if self.later.len() >= LONGEST_WAIT_IN_RUN {
            self.settle(self.next - self.later.len() as Number, Slot::Blank);
        }
        self.later.push_back(Slot::Pending);
        self.next += 1;
        self.next - 1
    }

    pub(super) fn fail(&mut self, attempt: Number) {
        self.settle(attempt, Slot::Failed);
    }

    /// For a failure that was sent before any attempt with a number.
    pub(super) fn extend(&mut self) {
        self.length = self.length.saturating_add(1);
    }

    pub(super) fn show_nothing(&mut self, attempt: Number) {
        self.settle(attempt, Slot::Blank);
    }

    /// Says whether it has ended a long run. A success that was sent before the run changes nothing.
    pub(super) fn succeed(&mut self, attempt: Number) -> bool {
        let Some(index) = self.index_of(attempt) else { return false };
        let was_long = self.is_long();
        let mut gap = std::mem::take(&mut self.length);
        for slot in self.later.drain(..index) {
            gap = if slot == Slot::Pending {
                0
            } else {
                gap.saturating_add((slot == Slot::Failed).into())
            };
        }
        self.learn(gap);
        self.settle(attempt, Slot::Blank);
        was_long
    }

    /// It is too long to be chance.
    pub(super) fn is_long(&self) -> bool {
        self.length >= self.needed()
    }

    /// Nothing would be lost by forgetting it.
    pub(super) fn is_calm(&self) -> bool {
        let has_failures =
            self.length > 0 || self.last_gap > 0 || self.later.contains(&Slot::Failed);
        self.needed() == RUN && !has_failures
    }

    fn needed(&self) -> u32 {
        (f64::from(RUN) * (1.0 + self.usual)) as u32
    }

    /// An outage or the end of a quota's window makes one long gap, where a bad tenant makes them all
    /// long. So this takes the shorter of two, which by chance is half as long as the mean.
    fn learn(&mut self, gap: u32) {
        let shorter = gap.min(std::mem::replace(&mut self.last_gap, gap)).min(self.needed());
        self.usual += (2.0 * f64::from(shorter) - self.usual) / f64::from(MEMORY);
    }

    fn index_of(&self, attempt: Number) -> Option<usize> {
        let age = self.next.checked_sub(attempt).filter(|age| *age > 0)?;
        self.later.len().checked_sub(age.try_into().ok()?)
    }

    fn settle(&mut self, attempt: Number, result: Slot) {
        let Some(index) = self.index_of(attempt) else { return };
        self.later[index] = result;
        while let Some(slot) = self.later.front().copied().filter(|slot| *slot != Slot::Pending) {
            self.later.pop_front();
            self.length = self.length.saturating_add((slot == Slot::Failed).into());
        }
    }
}
