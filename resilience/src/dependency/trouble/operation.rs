//! One operation that has failed lately. It is told the time.
//!
//! Neither rule here keeps a call from its first attempt, as with the retry throttles of gRPC and of
//! the AWS SDKs.

use super::hold::Hold;
use super::run::{Number, Run};
use crate::limits::queue::Signal;
use crate::platform::clock::Instant;
use crate::platform::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

/// An operation is down after this many quick failures in a row.
const FAILURES_FOR_OUTAGE: u32 = 24;
/// A failure is quick if it takes less than this, and an outage lasts for longer. One reset
/// connection fails many attempts in an instant.
const MOMENT: Duration = Duration::from_secs(1);
/// An outage that no attempt has met for this long may be over, and is forgotten.
const STALE: Duration = Duration::from_secs(2);
/// Retries are held after this many throttled attempts in a row.
const THROTTLED_FOR_HOLD: u32 = 12;
/// Throttling is remembered for this long, which covers two windows of a quota by the minute.
const LATELY: Duration = Duration::from_secs(150);
/// Where calls give up at once, one is let through this often to see whether the trouble is over.
pub(crate) const PROBE_GAP: Duration = Duration::from_millis(500);

/// Which of the rules the config leaves on.
#[derive(Clone, Copy)]
pub(crate) struct Rules {
    /// An outage shows as an open circuit.
    pub(crate) breaker: bool,
    /// A throttled batch is held.
    pub(crate) quota: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Trouble {
    Down,
    Throttled,
}

/// What an attempt says about its operation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sign {
    Success {
        was_throttled: bool,
    },
    Failure,
    /// With the hint, or zero.
    Throttled(Duration),
    Nothing,
}

/// An attempt's place in the run of its operation. The first number is unique in the process, since
/// an operation may be forgotten and then watched anew.
pub(crate) type Serial = (u64, Number);

#[derive(Clone, Copy)]
pub(crate) struct Report {
    pub(crate) sign: Sign,
    /// `None` if the operation was not being watched when the attempt was sent.
    pub(crate) serial: Option<Serial>,
    pub(crate) sent: Instant,
    /// How many calls are under way.
    pub(crate) callers: usize,
}

#[derive(Default)]
pub(super) struct Operation {
    watch: u64,
    run: Run,
    /// When the first failure since the latest success came back.
    failing_since: Option<Instant>,
    last_failure: Option<Instant>,
    last_throttled: Option<Instant>,
    /// When the latest run of throttled attempts began, and when a success ended it.
    dry_spell: Option<(Instant, Option<Instant>)>,
    /// When a throttled call last succeeded on a retry. A tenant that is throttled for good never does.
    last_helped: Option<Instant>,
    /// The longest that throttling has lately lasted before such a success.
    longest_dry_spell: Duration,
    pub(super) hold: Option<Hold>,
    /// The callers have grown in number during this run, so holding their retries would only delay them.
    has_crowd: bool,
    /// In how many runs they have. Once may be a batch that was still starting.
    crowded_runs: u8,
    last_probe: Option<Instant>,
    /// What the log and the hooks were last told.
    pub(super) was_down: bool,
}

/// A clock may go back, as from one test's paused clock to the next.
fn is_within(time: Duration, then: Option<Instant>, now: Instant) -> bool {
    then.is_some_and(|then| (then..then + time).contains(&now))
}

impl Operation {
    pub(super) fn new() -> Self {
        static NEXT_WATCH: AtomicU64 = AtomicU64::new(0);
        Self { watch: NEXT_WATCH.fetch_add(1, Relaxed), ..Self::default() }
    }

    pub(super) fn trouble(&self, now: Instant) -> Option<Trouble> {
        let (first, last) = (self.failing_since?, self.last_failure?);
        if self.is_over_quota(now) {
            let awaits_quota = self.hold.as_ref().is_some_and(|hold| now < hold.next_try);
            return (awaits_quota || is_within(STALE, Some(last), now))
                .then_some(Trouble::Throttled);
        }
        let is_down = self.run.is_longer_than(FAILURES_FOR_OUTAGE) && last >= first + MOMENT;
        (is_down && is_within(STALE, Some(last), now)).then_some(Trouble::Down)
    }

    fn is_over_quota(&self, now: Instant) -> bool {
        self.run.is_longer_than(THROTTLED_FOR_HOLD)
            && self.last_throttled == self.last_failure
            && is_within(LATELY, self.last_helped, now)
    }

    /// For a call that gives up in any trouble. Lets it through, or says how long until the next probe.
    pub(super) fn probe(&mut self, now: Instant) -> Result<(), Duration> {
        match self.last_probe {
            Some(last) if is_within(PROBE_GAP, Some(last), now) => Err(last + PROBE_GAP - now),
            _ => {
                self.last_probe = Some(now);
                Ok(())
            }
        }
    }

    pub(super) fn send(
        &mut self,
        is_first: bool,
        callers: usize,
        woken: &mut Vec<Arc<Signal>>,
    ) -> Serial {
        if let Some(hold) = self.hold.as_mut().filter(|_| is_first) {
            hold.count_first_attempt();
            self.has_crowd = hold.is_outgrown_by(callers);
            self.crowded_runs = self.crowded_runs.saturating_add(self.has_crowd.into());
        }
        if self.has_crowd {
            self.end_hold(woken);
        }
        (self.watch, self.run.send())
    }

    pub(super) fn record(
        &mut self,
        report: &Report,
        holds: bool,
        now: Instant,
        woken: &mut Vec<Arc<Signal>>,
    ) {
        let number =
            report.serial.filter(|(watch, _)| *watch == self.watch).map(|(_, number)| number);
        let is_quick = now < report.sent + MOMENT;
        match report.sign {
            Sign::Success { was_throttled } => {
                let ends_run = number.is_some_and(|number| self.run.succeed(number));
                self.count_success(ends_run, was_throttled, now);
                self.hold.iter_mut().for_each(|hold| hold.count_success(report.sent, now, woken));
                self.hold
                    .take_if(|hold| hold.is_spent())
                    .into_iter()
                    .for_each(|hold| hold.let_all_go(woken));
            }
            Sign::Failure if is_quick => self.fail(number, now),
            Sign::Throttled(hint) => {
                self.fail(number, now);
                self.last_throttled = Some(now);
                if self.dry_spell.is_none_or(|(_, ended)| ended.is_some()) {
                    self.dry_spell = Some((now, None));
                }
                if holds && !self.has_crowd && self.crowded_runs < 2 && self.is_over_quota(now) {
                    self.hold.get_or_insert_with(|| Hold::new(now));
                }
                // A hold that helps nobody for far longer than a window has taken is not up against a quota.
                let in_vain_since = self.hold.as_ref().map(|hold| hold.began).max(self.last_helped);
                if self.hold.is_some()
                    && !is_within(2 * self.longest_dry_spell + MOMENT, in_vain_since, now)
                {
                    self.last_helped = None;
                    self.end_hold(woken);
                }
                self.hold
                    .iter_mut()
                    .for_each(|hold| hold.count_throttled(hint, report.sent, report.callers, now));
            }
            Sign::Failure | Sign::Nothing => {
                number.into_iter().for_each(|number| self.run.show_nothing(number))
            }
        }
    }

    fn count_success(&mut self, ends_run: bool, was_throttled: bool, now: Instant) {
        if ends_run {
            (self.failing_since, self.has_crowd) = (None, false);
            self.dry_spell = self.dry_spell.map(|(began, ended)| (began, ended.or(Some(now))));
        }
        if was_throttled {
            let length = |(began, ended): (_, Option<Instant>)| {
                ended.unwrap_or(now).saturating_duration_since(began)
            };
            let is_recent = is_within(LATELY, self.last_helped.replace(now), now);
            let before = if is_recent { self.longest_dry_spell } else { Duration::ZERO };
            self.longest_dry_spell =
                self.dry_spell.map_or(before, |spell| length(spell).max(before));
        }
    }

    fn fail(&mut self, number: Option<Number>, now: Instant) {
        number.into_iter().for_each(|number| self.run.fail(number));
        let goes_on = is_within(STALE, self.last_failure.replace(now), now);
        self.failing_since = self.failing_since.filter(|_| goes_on).or(Some(now));
    }

    pub(super) fn end_hold(&mut self, woken: &mut Vec<Arc<Signal>>) {
        self.hold.take().into_iter().for_each(|hold| hold.let_all_go(woken));
    }

    /// Nothing would be lost by forgetting it.
    pub(super) fn is_forgettable(&self, now: Instant) -> bool {
        let is_failing = is_within(STALE, self.last_failure, now);
        !is_failing
            && !is_within(LATELY, self.last_throttled, now)
            && !self.hold.as_ref().is_some_and(Hold::has_waiters)
    }
}
