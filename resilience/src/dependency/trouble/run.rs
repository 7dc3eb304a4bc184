//! The unbroken run of failures that follows the latest success, in the order sent.
//!
//! Failures come back sooner than successes, so the order of results would show runs that are not
//! there. An attempt that is still pending ends the run.

use std::collections::VecDeque;

/// A pending attempt no longer ends a run once so many have been sent after it.
const LONGEST_WAIT_IN_RUN: usize = 4096;
/// The usual number of failures is a moving mean over about so many successes.
const SUCCESSES_REMEMBERED: f64 = 8.0;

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

    pub(super) fn show_nothing(&mut self, attempt: Number) {
        self.settle(attempt, Slot::Blank);
    }

    /// Says whether it has ended the run. A success that was sent before the run changes nothing.
    pub(super) fn succeed(&mut self, attempt: Number) -> bool {
        let Some(index) = self.index_of(attempt) else { return false };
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
        true
    }

    /// Whether it has at least `failures`, times the attempts that a success usually takes.
    pub(super) fn is_longer_than(&self, failures: u32) -> bool {
        self.length >= (f64::from(failures) * (1.0 + self.usual)) as u32
    }

    /// An outage or the end of a quota's window makes one long gap, where a bad tenant makes them all
    /// long. So this takes the shorter of two, which by chance is half as long as the mean.
    fn learn(&mut self, gap: u32) {
        let shorter = gap.min(std::mem::replace(&mut self.last_gap, gap));
        self.usual += (2.0 * f64::from(shorter) - self.usual) / SUCCESSES_REMEMBERED;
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
