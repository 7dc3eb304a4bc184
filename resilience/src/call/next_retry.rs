//! Gathers what `policy/` needs to know about a failed call, and asks it. Nothing here is generic, so
//! all calls share its code.

use super::cut_off::CutOff;
use super::failure::Failed;
use super::kept::Timeline;
use super::settings::Settings;
use crate::context::enclosing::Enclosing;
use crate::context::overrides::Overrides;
use crate::platform::clock::{self, Instant};
use crate::policy::decision::{self, Demands, Situation};
use crate::policy::reason::Reason;
use crate::policy::schedule::Schedule;
use crate::policy::verdict::Verdict;
use core::time::Duration;

#[derive(Clone, Copy)]
pub(super) struct NextRetry<'a> {
    pub(super) settings: &'a Settings<'a>,
    pub(super) failed: &'a Failed,
    pub(super) deadline: Option<Instant>,
    pub(super) schedule: Schedule,
    pub(super) timeline: Timeline,
}

impl NextRetry<'_> {
    /// Uses up a retry, and gives the wait before it.
    pub(super) fn delay(&mut self) -> Result<Duration, Reason> {
        let Self { settings, failed, .. } = *self;
        if let Some(reason) = CutOff::reason(failed.cut_off) {
            return Err(reason);
        }
        if failed.verdict.retries() && Overrides::current().forbid_retry_after(failed.number) {
            return Err(Reason::Exhausted);
        }
        let own_backoff = failed.ceiling.map(|ceiling| settings.policy.with_ceiling(ceiling));
        let policy = own_backoff.as_ref().unwrap_or(settings.policy);
        let situation = Situation {
            verdict: failed.verdict,
            healthy_for: failed.healthy_for,
            time_left: self.own_time_left(),
            has_idempotency_key: settings.has_idempotency_key,
            objection: failed.objection,
        };
        let enclosing = Enclosing::current();
        let demands = Demands {
            time_left: enclosing.time_left(),
            single_layer: enclosing.single_layer || settings.is_part_of_attempt,
            has_alternative: enclosing.has_alternative,
        };
        let delay = decision::decide(policy, &mut self.schedule, &situation, demands)?;
        self.timeline.waited.add(delay, policy)?;
        Ok(delay)
    }

    /// Adds the following waits to `delay` while the sum is within the backoff's `max`, and gives the
    /// number of retries that this skips. Half of any time limit is kept for the retry that is made.
    #[cold]
    pub(super) fn skip_ahead(&mut self, delay: &mut Duration) -> u32 {
        // A server's hint and a `backoff` closure say exactly when to try.
        let is_by_backoff = matches!(self.failed.verdict, Verdict::Retry | Verdict::Busy)
            && self.failed.ceiling.is_none();
        let halves = [self.own_time_left(), Enclosing::current().time_left()]
            .into_iter()
            .flatten()
            .map(|left| left / 2);
        let most = halves.fold(self.settings.policy.effective_backoff().max, Duration::min);
        let mut skipped = 0;
        loop {
            let mut later = *self;
            let fits = |wait: &Duration| {
                is_by_backoff && !wait.is_zero() && delay.saturating_add(*wait) <= most
            };
            let Some(wait) = later.delay().ok().filter(fits) else { return skipped };
            (*self, *delay, skipped) = (later, *delay + wait, skipped + 1);
        }
    }

    /// Until the call's own `max_elapsed` or `deadline`.
    fn own_time_left(&self) -> Option<Duration> {
        let max_elapsed_at =
            (self.timeline.started.map(|own| self.failed.counts_from.unwrap_or(own)))
                .and_then(|started| clock::expiry(|| started, self.settings.policy.max_elapsed));
        let time_is_up = clock::earliest(max_elapsed_at, self.deadline);
        time_is_up.map(|at| at.saturating_duration_since(self.settings.now()))
    }
}
