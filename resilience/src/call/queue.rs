//! The steps that only a call with `concurrency` or `rate` takes.

use super::enclosed::OnDependency;
use super::harness;
use super::parts::Parts;
use super::settings::Settings;
use super::stages::Attempt;
use super::steps::Call;
use crate::context::holders::{Entered, Holder};
use crate::guard::breaker::CircuitBreaker;
use crate::guard::lent::Guards;
use crate::guard::protocol::{Ending, Refusal};
use crate::guard::queue::{Limits, Pass, Patience, Recheck};
use crate::guard::rate::RateLimit;
use crate::observe;
use crate::platform::clock::Instant;
use crate::policy::verdict::Verdict;

impl<C: Parts> Call<C> {
    /// Takes the attempt through the limits. Until it gives `None`, wait as it says and ask again.
    ///
    /// It refuses only under `deadline`, `queue_timeout` or a breaker.
    #[inline(always)]
    pub fn queue<A: Parts>(
        &self,
        settings: &Settings<'_>,
        attempt: &mut Attempt<A>,
        guards: Guards<'_>,
    ) -> Result<Option<Recheck>, Refusal> {
        let Some(pass) = attempt.parts.get_mut::<Pass>() else { return Ok(None) };
        if !pass.has_waited() {
            self.refuse_late_retry(settings)?;
        }
        // An attempt that the breaker would refuse neither waits nor uses up a turn.
        guards.get::<CircuitBreaker>().map_or(Ok(()), CircuitBreaker::would_admit)?;
        let limits =
            Limits { concurrency: guards.get(), rate: guards.get(), clock: settings.clock() };
        let step = pass.advance(limits, || self.patience(settings));
        if let Some(dependency) = settings.measured() {
            if !matches!(step, Ok(Some(_))) {
                observe::queue_left(dependency.subject(), pass.waited(settings.clock()));
            }
            dependency.publish();
        }
        step
    }

    /// Frees the attempt's place, before the predicate and the hooks run.
    #[inline(always)]
    pub fn end<A: Parts>(&self, attempt: &mut Attempt<A>) {
        if let Some(pass) = attempt.parts.get_mut::<Pass>() {
            pass.place.free();
        }
    }

    fn patience(&self, settings: &Settings<'_>) -> Patience {
        Patience {
            queue_timeout: settings.queue_timeout,
            deadline: self.refusal_deadline(settings),
            timeout: settings.timeout,
        }
    }
}

#[inline(always)]
pub(super) fn has_limits(attempt: &impl Parts) -> bool {
    attempt.get::<Pass>().is_some()
}

/// Shows nested calls the place and the dependency that an attempt holds, until the value is dropped.
#[inline(always)]
pub(super) fn show_holdings(call: &impl Parts, attempt: &impl Parts) -> Option<Entered> {
    let place = attempt.get::<Pass>()?.place.holder();
    let dependency = call.get().map_or(0, |OnDependency(address)| *address);
    Some(Holder { dependency, ..place }).filter(|holder| !holder.is_nothing()).map(Holder::enter)
}

#[inline(always)]
pub(super) fn has_waited(attempt: &impl Parts) -> bool {
    attempt.get().is_some_and(Pass::has_waited)
}

#[inline(always)]
pub(super) fn begin(settings: &Settings<'_>, attempt: &mut impl Parts, now: Option<Instant>) {
    if let Some(pass) = attempt.get_mut::<Pass>() {
        pass.begin(settings.clock(), now);
    }
}

/// When the body ended, if a limit has read the timer's clock for that.
#[inline(always)]
pub(super) fn ended_at(settings: &Settings<'_>, attempt: &impl Parts) -> Option<Instant> {
    attempt.get::<Pass>().filter(|_| !settings.is_blocking)?.place.freed_at()
}

#[inline(always)]
pub(super) fn record(settings: &Settings<'_>, attempt: &mut impl Parts, ending: Ending) {
    if let Some(pass) = attempt.get_mut::<Pass>() {
        pass.record(ending, || settings.timeout.min(settings.deadline));
    }
}

/// Passes a server's hint on to the other callers of a rate limit. Says whether they are paused.
#[inline]
pub(super) fn share_hint(settings: &Settings<'_>, verdict: Verdict, guards: Guards<'_>) -> bool {
    let (Verdict::After(hint), Some(limit)) = (verdict, guards.get::<RateLimit>()) else {
        return false;
    };
    let hint = hint.min(settings.policy.effective_max_retry_after());
    limit.heed_retry_after(harness::shortened(hint), settings.clock())
}
