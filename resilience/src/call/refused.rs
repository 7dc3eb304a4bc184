//! The steps that follow when an attempt is not let through.

use super::parts::Parts;
use super::settings::{Settings, WhenOpen};
use super::stages::Failed;
use super::steps::Call;
use crate::guard::lent::Guards;
use crate::guard::protocol::Refusal;
use crate::observe::Loudness;
use crate::policy::reason::Reason;
use crate::policy::verdict::Verdict;
use core::time::Duration;

/// The part that a `when_open` call has: how many of its failed attempts never ran.
#[derive(Default)]
pub struct Refusals(pub(super) u32);

/// Why a call gives up, and how loudly to log that.
#[derive(Clone, Copy)]
pub struct Cause {
    pub(super) reason: Reason,
    pub(super) loudness: Loudness,
}

impl Cause {
    #[inline]
    pub fn of(reason: Reason) -> Self {
        Self { reason, loudness: Loudness::Usual }
    }

    #[inline]
    pub fn refused(settings: &Settings<'_>, refusal: Refusal, guards: Guards<'_>) -> Self {
        let is_logged = cfg!(feature = "tracing");
        let loudness =
            if is_logged { loudness(settings, refusal, guards) } else { Loudness::Usual };
        Self { reason: refusal.reason(), loudness }
    }
}

impl<C: Parts> Call<C> {
    /// Under `when_open`, makes a failed attempt of the breaker's refusal. The predicate is not asked.
    #[cold]
    pub fn fail_if_open(&mut self, settings: &Settings<'_>, refusal: Refusal) -> Option<Failed> {
        let Refusal::CircuitOpen { retry_in } = refusal else { return None };
        let Refusals(refusals) = self.parts.get_mut()?;
        *refusals = refusals.saturating_add(1);
        // Nothing was sent, so the retry adds no load.
        let mut failed =
            Failed { is_free: true, ..Failed::new(self.attempt_number(), Verdict::Retry) };
        failed.meet_open_circuit(settings, retry_in);
        Some(failed)
    }
}

impl Failed {
    /// The breaker refuses attempts for `retry_in` more.
    #[inline]
    pub(super) fn meet_open_circuit(&mut self, settings: &Settings<'_>, retry_in: Duration) {
        match settings.when_open {
            WhenOpen::GiveUp => self.objection = Some(Reason::CircuitOpen),
            WhenOpen::Wait => self.least_wait = retry_in,
            WhenOpen::Retry => {}
        }
    }
}

/// The warnings are counted by the dependency, or else by the guard that refused.
#[cfg(feature = "std")]
#[cold]
fn loudness(settings: &Settings<'_>, refusal: Refusal, guards: Guards<'_>) -> Loudness {
    use crate::guard::{breaker::CircuitBreaker, concurrency::ConcurrencyLimit, rate::RateLimit};
    let family = settings.subject().map(|subject| &subject.family);
    let log = match refusal {
        Refusal::Cancelled | Refusal::PastDeadline => None,
        Refusal::CircuitOpen { .. } => (family.map(|family| &family.refused_by_breaker))
            .or(guards.get::<CircuitBreaker>().map(|breaker| &breaker.refusals)),
        Refusal::Limited { .. } => (family.map(|family| &family.refused_by_limit))
            .or(guards.get::<ConcurrencyLimit>().map(|limit| &limit.refusals))
            .or(guards.get::<RateLimit>().map(|limit| &limit.refusals)),
    };
    log.map_or(Loudness::Usual, |log| {
        log.count(settings.now()).map_or(Loudness::Quiet, Loudness::Refusals)
    })
}

#[cfg(not(feature = "std"))]
fn loudness(_: &Settings<'_>, _: Refusal, _: Guards<'_>) -> Loudness {
    Loudness::Usual
}
