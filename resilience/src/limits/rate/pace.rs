//! When the next token is due. This is the generic cell rate algorithm, in whole numbers.

use crate::platform::clock::{FAR_FUTURE, Nanoseconds, TIMER_SLACK, nanoseconds};
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rate {
    pub(crate) count: u32,
    pub(crate) period: Duration,
    pub(super) burst: u32,
}

impl Rate {
    pub(crate) const UNLIMITED: Self = Self { count: 1, period: Duration::ZERO, burst: 1 };

    pub(crate) const fn new(count: u32, period: Duration) -> Self {
        match count {
            _ if period.is_zero() => Self::UNLIMITED,
            0 => Self { count: 1, period, burst: 1 },
            _ => Self { count, period, burst: 1 },
        }
    }
}

/// Time in units of a nanosecond divided by the rate's `count`. The gap between two tokens is a
/// whole number of them, so no fraction of a token is ever dropped.
type Units = i128;

pub(super) struct Pace {
    units_per_nanosecond: u32,
    gap: Units,
    /// How far ahead of the even pace a burst may get.
    tolerance: Units,
    /// How far the tokens taken are ahead of the even pace. Below zero, time has gone unused.
    ahead: Units,
    /// For so long after a waiter woke late, a newcomer too may use the time that was lost.
    catch_up_for: Nanoseconds,
}

impl Pace {
    pub(super) fn new(Rate { count, period, burst }: Rate) -> Self {
        let gap = period.min(FAR_FUTURE).as_nanos() as Units;
        Self {
            units_per_nanosecond: count,
            gap,
            tolerance: gap * Units::from(burst.saturating_sub(1)),
            ahead: 0,
            catch_up_for: 0,
        }
    }

    /// The share of a gap that was still to be waited stays the same, up to one gap.
    pub(super) fn changed_to(&self, rate: Rate) -> Self {
        let mut changed = Self::new(rate);
        let share = (self.ahead as f64 / self.gap.max(1) as f64).clamp(0.0, 1.0);
        changed.ahead = (changed.gap as f64 * share) as Units;
        changed
    }

    pub(super) fn set_gap(&mut self, gap: Duration) {
        self.gap = self.units(gap);
    }

    #[inline]
    pub(super) fn pass_time(&mut self, elapsed: Nanoseconds) {
        self.ahead -= Units::from(elapsed) * Units::from(self.units_per_nanosecond);
        self.catch_up_for = self.catch_up_for.saturating_sub(elapsed);
    }

    #[inline]
    pub(super) fn is_due(&self) -> bool {
        self.ahead <= self.tolerance
    }

    pub(super) fn has_been_due_for(&self, time: Duration) -> bool {
        self.ahead <= self.tolerance - self.units(time)
    }

    /// The time until a token is due, for someone with so many others in front.
    pub(super) fn due_in(&self, in_front: usize) -> Duration {
        let units = (self.ahead - self.tolerance).max(0) as u128;
        let units = units.saturating_add((self.gap as u128).saturating_mul(in_front as u128));
        let nanoseconds = units.div_ceil(self.units_per_nanosecond.into());
        Duration::from_nanos(nanoseconds.try_into().unwrap_or(u64::MAX)).min(FAR_FUTURE)
    }

    /// Takes a token that is due. Unused time is forgotten, so idling earns no more than the burst.
    #[inline]
    pub(super) fn take(&mut self) {
        if self.catch_up_for == 0 {
            self.ahead = self.ahead.max(0);
        }
        self.ahead += self.gap;
    }

    /// The same for a waiter. A timer always fires a little late, and that time is not forgotten: a
    /// high rate could not be kept. But making it up narrows the next gap, so a low rate gets a tick.
    pub(super) fn take_after_wait(&mut self) {
        const TICK: Duration = Duration::from_millis(1);
        let slack = self.units(TIMER_SLACK);
        let forgiven = match self.gap {
            gap if gap < slack => slack,
            _ if self.ahead < -slack => 0,
            gap if gap < 10 * slack => slack,
            _ => self.units(TICK),
        };
        self.ahead = self.ahead.max(-forgiven);
        self.catch_up_for = if self.ahead < 0 { nanoseconds(TICK) } else { 0 };
        self.take();
    }

    /// No token is due before `time` has passed, and then only one.
    pub(super) fn hold_for(&mut self, time: Duration) {
        self.ahead = self.ahead.max(self.tolerance + self.units(time));
    }

    #[inline]
    fn units(&self, time: Duration) -> Units {
        time.as_nanos() as Units * Units::from(self.units_per_nanosecond)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    /// Takes every token that is due.
    fn drain(pace: &mut Pace) -> usize {
        std::iter::from_fn(|| pace.is_due().then(|| pace.take())).count()
    }

    #[test]
    fn idling_earns_the_burst_and_no_more() {
        let mut pace = Pace::new(Rate { burst: 3, ..Rate::new(10, SECOND) });
        assert_eq!(drain(&mut pace), 3);
        assert_eq!((pace.due_in(0), pace.due_in(2)), (SECOND / 10, 3 * SECOND / 10));
        pace.pass_time(nanoseconds(60 * SECOND));
        assert_eq!(drain(&mut pace), 3);
    }

    #[test]
    fn a_gap_that_is_no_whole_number_of_nanoseconds_does_not_drift() {
        let (mut pace, mut elapsed) = (Pace::new(Rate::new(3, SECOND)), Duration::ZERO);
        for _ in 0..3000 {
            pace.take_after_wait();
            let wait = pace.due_in(0);
            pace.pass_time(nanoseconds(wait));
            elapsed += wait;
        }
        assert_eq!(elapsed, 1000 * SECOND);
    }

    #[test]
    fn after_a_hold_only_one_token_is_due() {
        let mut pace = Pace::new(Rate { burst: 5, ..Rate::new(10, SECOND) });
        pace.hold_for(2 * SECOND);
        assert_eq!(pace.due_in(0), 2 * SECOND);
        pace.pass_time(nanoseconds(2 * SECOND));
        assert_eq!(drain(&mut pace), 1);
    }

    #[test]
    fn a_new_rate_keeps_the_share_of_a_gap_that_is_left() {
        let mut pace = Pace::new(Rate::new(1, 10 * SECOND));
        pace.take();
        pace.pass_time(nanoseconds(5 * SECOND));
        assert_eq!(pace.changed_to(Rate::new(1, SECOND)).due_in(0), SECOND / 2);
    }
}
