//! The adaptive breaker of one operation: when an outage begins and ends.

use super::outage::Outage;
use super::report::{Report, Sign};
use super::run::{Number, Run};
use crate::call::outcome::Change;
use crate::circuit_state::CircuitState;
use crate::limits::tuning::{BUSY_OUTAGE, OUTAGE};
use crate::platform::clock::Instant;

#[derive(Default)]
pub(super) struct Breaker {
    /// Of first attempts, since one bad request fails all its retries.
    run: Run,
    /// When the first failure since the last success came back.
    failing_since: Option<Instant>,
    pub(super) outage: Option<Outage>,
}

impl Breaker {
    pub(super) fn send(&mut self, is_first: bool) -> Option<Number> {
        is_first.then(|| self.run.send())
    }

    pub(super) fn record(&mut self, report: &Report, now: Instant) -> Change {
        match (report.sign, report.numbers.for_breaker) {
            (Sign::Success, Some(number)) => _ = self.run.succeed(number),
            (Sign::Nothing, Some(number)) => self.run.show_nothing(number),
            (_, Some(number)) => self.run.fail(number),
            // Otherwise a hang would take two timeouts to show: one to be watched, and one to count.
            (Sign::Timeout, None) if report.is_first => self.run.extend(),
            (_, None) => {}
        }
        let patience = match report.sign {
            Sign::Nothing => return None,
            Sign::Success => {
                self.failing_since = None;
                return self.outage.take().map(|_| CircuitState::Closed);
            }
            Sign::Busy(_) => BUSY_OUTAGE,
            Sign::Failure | Sign::Timeout => OUTAGE,
        };
        let failing_for = now.saturating_duration_since(*self.failing_since.get_or_insert(now));
        let begins = self.outage.is_none() && self.run.is_long() && failing_for >= patience;
        if begins {
            self.outage = Some(Outage::new(now));
        }
        self.outage.as_mut()?.count_failure(report.sent, report.is_probe, now);
        begins.then_some(CircuitState::Open)
    }

    pub(super) fn state(&self, now: Instant) -> CircuitState {
        self.outage.as_ref().map_or(CircuitState::Closed, |outage| outage.state(now))
    }

    pub(super) fn is_calm(&self) -> bool {
        self.failing_since.is_none() && self.run.is_calm()
    }
}
