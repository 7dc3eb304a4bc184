//! What one operation does about "busy": when a pause begins and ends, and when it tells of a quota.

use super::pace::{Boundary, Pace, PerSecond};
use super::passage::{Asker, Passage};
use super::pause::Pause;
use super::report::{Report, Sign};
use super::run::{Number, Run};
use crate::limits::tuning::DRY_SPELL;
use crate::platform::clock::Instant;
use std::time::Duration;

#[derive(Default)]
pub(super) struct Quota {
    /// Of all attempts, since a small batch has few first ones.
    run: Run,
    /// When the latest success was sent, or else the first attempt that was heard of.
    last_served: Option<Instant>,
    pause: Option<Pause>,
    pace: Option<Pace>,
}

impl Quota {
    pub(super) fn ask(&mut self, asker: Asker, now: Instant) -> Passage {
        self.pause.take_if(|pause| pause.is_stale(now));
        let Some(pause) = &mut self.pause else { return Passage::Send };
        if asker.sent_before == 0 && !self.run.is_long() {
            return pause.probe(now);
        }
        pause.ask(asker, now)
    }

    pub(super) fn send(&mut self) -> Number {
        self.run.send()
    }

    /// So many calls are `waiting` for the pace.
    pub(super) fn record(&mut self, report: &Report, waiting: usize, now: Instant) {
        self.pace.take_if(|pace| pace.is_stale(now));
        let (number, last_served) =
            (report.numbers.for_quota, *self.last_served.get_or_insert(report.sent));
        match report.sign {
            Sign::Success => {
                self.last_served = Some(last_served.max(report.sent));
                let ends_run = number.is_some_and(|number| self.run.succeed(number));
                let was_dry = report.sent.saturating_duration_since(last_served) >= DRY_SPELL;
                self.record_success(report, ends_run && was_dry, waiting, now);
            }
            Sign::Busy(hint) => {
                number.inspect(|number| self.run.fail(*number));
                self.pace.iter_mut().for_each(Pace::count_busy);
                // Under a pace, the first "busy" already says that the window is used up. Retries
                // then wait for the next, and first attempts look for it.
                if self.run.is_long() || self.pace(now).is_some() {
                    self.pause.get_or_insert_with(|| Pause::new(now)).hear(hint, now);
                }
            }
            _ => _ = number.inspect(|number| self.run.show_nothing(*number)),
        }
    }

    fn record_success(
        &mut self,
        report: &Report,
        ends_dry_run: bool,
        waiting: usize,
        now: Instant,
    ) {
        let ended = self.pause.take_if(|pause| report.sent >= pause.since);
        let boundary = match ended {
            _ if ends_dry_run => Boundary::AfterDryRun,
            Some(_) => Boundary::AfterBusy,
            None => Boundary::None,
        };
        let backlog = waiting + ended.map_or(0, |pause| pause.held);
        match &mut self.pace {
            Some(pace) => pace.count_success(boundary, !report.is_first, backlog, now),
            None => self.pace = ends_dry_run.then(|| Pace::new(!report.is_first, now)),
        }
    }

    pub(super) fn pace(&self, now: Instant) -> Option<PerSecond> {
        self.pace.as_ref().filter(|pace| !pace.is_stale(now))?.rate()
    }

    pub(super) fn paused_for(&self, now: Instant) -> Duration {
        self.pause.as_ref().map_or(Duration::ZERO, |pause| pause.left(now))
    }

    pub(super) fn is_calm(&self) -> bool {
        self.run.is_calm() && self.pace.is_none()
    }
}
