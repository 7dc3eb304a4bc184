//! When the next token is due. This is the generic cell rate algorithm, in whole numbers.

use crate::platform::clock::{FAR_FUTURE, Nanoseconds, TIMER_SLACK, nanoseconds};
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rate {
    pub(crate) count: u32,
    pub(crate) period: Duration,
    pub(crate) burst: u32,
}

impl Rate {
    pub(crate) const UNLIMITED: Self = Self { count: 1, period: Duration::ZERO, burst: 1 };
    /// It admits nothing.
    pub(crate) const CLOSED: Self = Self { count: 0, period: Duration::MAX, burst: 1 };

    pub(crate) const fn new(count: u32, period: Duration) -> Self {
        match count {
            _ if period.is_zero() => Self::UNLIMITED,
            0 => Self::CLOSED,
            _ => Self { count, period, burst: 1 },
        }
    }

    pub(crate) const fn is_closed(self) -> bool {
        self.count == 0
    }

    /// How many of the tokens that were `spent` at an earlier rate stay spent at this one: up to the
    /// new burst, and all of a debt.
    pub(crate) fn carry_over(self, spent: f64, earlier_burst: u32) -> f64 {
        let debt = (spent - f64::from(earlier_burst)).max(0.0);
        spent.clamp(0.0, f64::from(self.burst) + debt)
    }

    pub(super) const fn divided_by(self, parts: u32) -> Self {
        Self { period: self.period.saturating_mul(parts), ..self }.with_burst(self.burst / parts)
    }

    /// 0 counts as 1.
    pub(crate) const fn with_burst(self, burst: u32) -> Self {
        Self { burst: if burst == 0 { 1 } else { burst }, ..self }
    }
}

/// Time in units of a nanosecond divided by the rate's `count`. The gap between two tokens is a
/// whole number of them, so no fraction of a token is ever dropped.
type Units = i128;

pub(super) struct Pace {
    units_per_nanosecond: u32,
    /// In units. It is narrower than the others, which makes it cheaper to multiply.
    gap: u64,
    burst: u32,
    /// How far the tokens taken are ahead of the even pace. At zero the limit is full, and below that,
    /// time has gone unused.
    ahead: Units,
    /// The time left of a pause. Once that is over, it is negative until tokens are taken.
    pause: Option<Units>,
    /// For so long after a waiter woke late, a newcomer too may use the time that was lost.
    catch_up_for: Nanoseconds,
}

impl Pace {
    /// A rate that is closed has no pace, and gets the slowest.
    pub(super) fn new(Rate { count, period, burst }: Rate) -> Self {
        let gap = nanoseconds(period.min(FAR_FUTURE));
        Self {
            units_per_nanosecond: count.max(1),
            gap,
            burst,
            ahead: 0,
            pause: None,
            catch_up_for: 0,
        }
    }

    /// While a limit is closed, it goes on earning at its earlier rate.
    pub(super) fn changed_to(&self, rate: Rate) -> Self {
        if rate.is_closed() {
            return Self { pause: None, ..*self };
        }
        let mut changed = Self::new(rate);
        changed.set_spent(rate.carry_over(self.spent(), self.burst));
        changed
    }

    /// The tokens that the limit lacks to be full.
    pub(super) fn spent(&self) -> f64 {
        self.ahead.max(0) as f64 / self.gap.max(1) as f64
    }

    pub(super) fn set_spent(&mut self, tokens: f64) {
        self.ahead = (self.gap as f64 * tokens) as Units;
    }

    /// The whole tokens that it holds. Below zero, that is a debt.
    pub(super) fn held(&self) -> i128 {
        (self.worth(self.burst) - self.ahead.max(0))
            .checked_div_euclid(self.gap.into())
            .unwrap_or(i128::MAX)
    }

    pub(super) fn set_gap(&mut self, gap: Duration) {
        self.gap = nanoseconds(gap).saturating_mul(self.units_per_nanosecond.into());
    }

    pub(super) fn pass_time(&mut self, elapsed: Nanoseconds) {
        let units = Units::from(elapsed) * Units::from(self.units_per_nanosecond);
        self.ahead -= units;
        if let Some(left) = &mut self.pause {
            *left -= units;
        }
        self.catch_up_for = self.catch_up_for.saturating_sub(elapsed);
    }

    /// The limit holds `cost` tokens, or is full.
    pub(super) fn is_due(&self, cost: u32) -> bool {
        self.ahead <= self.spare_beside(cost) && !self.is_paused()
    }

    pub(super) fn has_been_due_for(&self, cost: u32, time: Duration) -> bool {
        self.until_due(cost) <= -self.units(time)
    }

    /// The time until `cost` is due, for someone with so many tokens to be taken in front.
    pub(super) fn due_in(&self, cost: u32, in_front: u64) -> Duration {
        self.time(self.until_due(cost).max(0) + self.worth(in_front.try_into().unwrap_or(u32::MAX)))
    }

    /// How long the limit takes to earn so many tokens.
    pub(super) fn time_to_earn(&self, tokens: u32) -> Duration {
        self.time(self.worth(tokens))
    }

    /// Takes tokens that are due. Unused time is forgotten, so idling earns no more than the burst.
    #[inline]
    pub(super) fn take(&mut self, cost: u32) {
        if self.pause.is_some() {
            self.resume(cost);
        }
        if self.catch_up_for == 0 {
            self.ahead = self.ahead.max(0);
        }
        self.ahead += self.worth(cost);
    }

    /// The same for a waiter. A timer always fires a little late, and a high rate can be kept only by
    /// catching up. That puts two starts closer together, so a low rate catches up by at most one tick.
    pub(super) fn take_after_wait(&mut self, cost: u32) {
        const TICK: Duration = Duration::from_millis(1);
        self.resume(cost);
        let slack = self.units(TIMER_SLACK);
        let forgiven = match self.worth(cost) {
            gap if gap < slack => slack,
            _ if self.ahead < -slack => 0,
            gap if gap < 10 * slack => slack,
            _ => self.units(TICK),
        };
        self.ahead = self.ahead.max(-forgiven);
        self.catch_up_for = if self.ahead < 0 { nanoseconds(TICK) } else { 0 };
        self.take(cost);
    }

    /// Gives back tokens that were paid and not used, or takes those that were used and not paid.
    pub(super) fn settle(&mut self, paid: u32, used: u32) {
        let owed = self.worth(used) - self.worth(paid);
        self.ahead = (self.ahead.max(0) + owed).max(0);
    }

    /// No token is due before `time` has passed.
    pub(super) fn pause_for(&mut self, time: Duration) {
        self.pause = self.pause.max(Some(self.units(time)));
    }

    pub(super) fn is_paused(&self) -> bool {
        self.pause.is_some_and(|left| left > 0)
    }

    pub(super) fn pause_left(&self) -> Duration {
        self.time(self.pause.unwrap_or(0).max(0))
    }

    /// At the end of a pause the limit holds only the cost of the first attempt, so that the callers
    /// resume one by one.
    #[cold]
    fn resume(&mut self, cost: u32) {
        if let Some(since_end) = self.pause.take() {
            self.ahead = self.ahead.max(since_end + self.spare_beside(cost));
        }
    }

    fn until_due(&self, cost: u32) -> Units {
        let until_held = self.ahead - self.spare_beside(cost);
        self.pause.map_or(until_held, |left| left.max(until_held))
    }

    /// What a full limit holds beyond `cost`.
    fn spare_beside(&self, cost: u32) -> Units {
        self.worth(self.burst.saturating_sub(cost))
    }

    fn worth(&self, tokens: u32) -> Units {
        Units::from(self.gap) * Units::from(tokens)
    }

    fn time(&self, units: Units) -> Duration {
        let nanoseconds = units.unsigned_abs().div_ceil(self.units_per_nanosecond.into());
        Duration::from_nanos(nanoseconds.try_into().unwrap_or(u64::MAX)).min(FAR_FUTURE)
    }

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
        std::iter::from_fn(|| pace.is_due(1).then(|| pace.take(1))).count()
    }

    #[test]
    fn idling_earns_the_burst_and_no_more() {
        let mut pace = Pace::new(Rate { burst: 3, ..Rate::new(10, SECOND) });
        assert_eq!(drain(&mut pace), 3);
        assert_eq!((pace.due_in(1, 0), pace.due_in(1, 2)), (SECOND / 10, 3 * SECOND / 10));
        pace.pass_time(nanoseconds(60 * SECOND));
        assert_eq!(drain(&mut pace), 3);
    }

    #[test]
    fn a_gap_that_is_no_whole_number_of_nanoseconds_does_not_drift() {
        let (mut pace, mut elapsed) = (Pace::new(Rate::new(3, SECOND)), Duration::ZERO);
        for _ in 0..3000 {
            pace.take_after_wait(1);
            let wait = pace.due_in(1, 0);
            pace.pass_time(nanoseconds(wait));
            elapsed += wait;
        }
        assert_eq!(elapsed, 1000 * SECOND);
    }

    #[test]
    fn after_a_pause_only_one_token_is_due() {
        let mut pace = Pace::new(Rate { burst: 5, ..Rate::new(10, SECOND) });
        pace.pause_for(2 * SECOND);
        assert_eq!(pace.due_in(1, 0), 2 * SECOND);
        pace.pass_time(nanoseconds(2 * SECOND));
        assert_eq!(drain(&mut pace), 1);
    }

    #[test]
    fn a_new_rate_keeps_the_share_of_a_gap_that_is_left() {
        let mut pace = Pace::new(Rate::new(1, 10 * SECOND));
        pace.take(1);
        pace.pass_time(nanoseconds(5 * SECOND));
        assert_eq!(pace.changed_to(Rate::new(1, SECOND)).due_in(1, 0), SECOND / 2);
    }

    #[test]
    fn a_cost_above_the_burst_is_due_when_the_limit_is_full_and_leaves_a_debt() {
        let mut pace = Pace::new(Rate::new(10, SECOND).with_burst(5));
        pace.take(2);
        assert_eq!([3, 4, 5, 50].map(|cost| pace.due_in(cost, 0).as_millis()), [0, 100, 200, 200]);
        pace.pass_time(nanoseconds(SECOND));
        pace.take(50);
        assert_eq!(pace.due_in(1, 0).as_millis(), 4600);
        pace.settle(50, 3);
        assert_eq!(drain(&mut pace), 2);
        pace.settle(1000, 0);
        assert_eq!(drain(&mut pace), 5);
    }

    #[test]
    fn a_pause_outlasts_a_refund_and_then_lets_one_large_cost_through() {
        let mut pace = Pace::new(Rate::new(10, SECOND).with_burst(100));
        pace.pause_for(SECOND);
        pace.settle(50, 0);
        assert_eq!([0, 40].map(|cost| pace.due_in(cost, 0)), [SECOND; 2]);
        pace.pass_time(nanoseconds(SECOND));
        pace.take(40);
        assert_eq!(pace.due_in(40, 0), 4 * SECOND);
    }
}
