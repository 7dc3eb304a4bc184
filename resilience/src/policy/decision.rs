//! Whether to retry a failed attempt, and after how long. Reads no clock.

use super::arithmetic::sum;
use super::jitter::Spread;
use super::reason::Reason;
use super::schedule::{Pace, Schedule};
use super::settings::Policy;
use super::verdict::Verdict;
use core::time::Duration;

/// What a call knows about itself when an attempt has failed.
pub(crate) struct Situation {
    pub(crate) verdict: Verdict,
    /// How long the attempt ran, where `reset_after` has a use for that.
    pub(crate) healthy_for: Option<Duration>,
    /// Until the call's own `max_elapsed` or `deadline`.
    pub(crate) time_left: Option<Duration>,
    pub(crate) has_idempotency_key: bool,
    pub(crate) objection: Option<Objection>,
}

/// What a guard has against another attempt.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Objection {
    GiveUp(Reason),
    /// The call may go on, but should wait at least this long.
    Postpone(Duration),
}

impl Objection {
    #[inline]
    pub(crate) fn strongest(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        match (first, second) {
            (Some(Self::Postpone(first)), Some(Self::Postpone(second))) => {
                Some(Self::Postpone(first.max(second)))
            }
            (Some(Self::GiveUp(_)), _) | (_, None) => first,
            _ => second,
        }
    }
}

/// What the enclosing calls demand of it.
#[derive(Clone, Copy)]
pub(crate) struct Demands {
    pub(crate) time_left: Option<Duration>,
    pub(crate) single_layer: bool,
    pub(crate) has_alternative: bool,
}

/// Returns the wait before the next attempt, or the reason to give up.
pub(crate) fn decide(
    policy: &Policy,
    schedule: &mut Schedule,
    situation: &Situation,
    enclosing: Demands,
) -> Result<Duration, Reason> {
    let verdict = situation.verdict;
    let obeys_enclosing_calls = !policy.is_endless() || situation.time_left.is_some();

    if verdict == Verdict::Unrecognized {
        return Err(Reason::Unrecognized);
    }
    if !verdict.retries() {
        return Err(Reason::NotRetryable);
    }
    if verdict == Verdict::Progress {
        *schedule = Schedule::START;
    }
    if !schedule.has_retries_left(policy) {
        return Err(Reason::Exhausted);
    }
    // A call with a key of its own makes the safe retry: one further out would change the key.
    let is_retried_outside =
        enclosing.single_layer && obeys_enclosing_calls && !situation.has_idempotency_key;
    if is_retried_outside || enclosing.has_alternative {
        return Err(Reason::OuterLayer);
    }
    let least_wait = match situation.objection {
        Some(Objection::GiveUp(reason)) => return Err(reason),
        Some(Objection::Postpone(wait)) => wait,
        None => Duration::ZERO,
    };
    if matches!(verdict, Verdict::After(hint) | Verdict::Uncounted(hint) if hint > policy.effective_max_retry_after())
    {
        return Err(Reason::RetryAfterTooLong);
    }

    if had_healthy_run(policy, situation.healthy_for) {
        schedule.restart_backoff();
    }
    let wait = wait_for(verdict, least_wait, policy, schedule);
    let reaches = |time_left: Option<Duration>| time_left.is_some_and(|left| wait >= left);
    if reaches(situation.time_left) || (obeys_enclosing_calls && reaches(enclosing.time_left)) {
        return Err(Reason::OutOfTime);
    }
    Ok(wait)
}

/// Which wait of the backoff [`decide`] would need, from 1, if it needs any.
pub(crate) fn backoff_step(
    policy: &Policy,
    mut schedule: Schedule,
    verdict: Verdict,
    healthy_for: Option<Duration>,
) -> Option<u32> {
    if verdict == Verdict::Progress {
        schedule = Schedule::START;
    }
    if had_healthy_run(policy, healthy_for) {
        schedule.restart_backoff();
    }
    let is_scheduled = verdict.retries() && !verdict.is_uncounted();
    (is_scheduled && schedule.has_retries_left(policy)).then(|| schedule.backoff_step())
}

fn had_healthy_run(policy: &Policy, healthy_for: Option<Duration>) -> bool {
    healthy_for.is_some_and(|healthy_for| healthy_for >= policy.reset_after)
}

fn wait_for(
    verdict: Verdict,
    least: Duration,
    policy: &Policy,
    schedule: &mut Schedule,
) -> Duration {
    let pace = match verdict {
        Verdict::Uncounted(wait) => return wait.max(least),
        Verdict::Busy => Pace::Busy,
        _ => Pace::Ordinary,
    };
    let scheduled = schedule.next_wait(policy, pace);
    let least = match verdict {
        Verdict::Exactly(wait) => return wait.max(least),
        Verdict::After(hint) => hint.max(least),
        _ if least.is_zero() => return scheduled,
        _ => least,
    };
    match policy.effective_jitter() {
        Spread::None => least.max(scheduled),
        // Callers who wait for the same moment must still spread out.
        _ => sum(least, scheduled),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_up_for_the_first_reason_that_holds() {
        let mut policy = Policy::new().retries(0);
        let mut situation = Situation {
            verdict: Verdict::Fail,
            healthy_for: None,
            time_left: Some(Duration::ZERO),
            has_idempotency_key: false,
            objection: Some(Objection::GiveUp(Reason::CircuitOpen)),
        };
        let reason = |policy: &Policy, situation: &Situation| {
            let enclosing = Demands { time_left: None, single_layer: true, has_alternative: false };
            decide(policy, &mut { Schedule::START }, situation, enclosing).err()
        };

        assert_eq!(reason(&policy, &situation), Some(Reason::NotRetryable));
        situation.verdict = Verdict::After(Duration::from_secs(61));
        assert_eq!(reason(&policy, &situation), Some(Reason::Exhausted));
        policy = policy.retries(1);
        assert_eq!(reason(&policy, &situation), Some(Reason::OuterLayer));
        situation.has_idempotency_key = true;
        assert_eq!(reason(&policy, &situation), Some(Reason::CircuitOpen));
        situation.objection = None;
        assert_eq!(reason(&policy, &situation), Some(Reason::RetryAfterTooLong));
        situation.verdict = Verdict::After(Duration::from_secs(60));
        assert_eq!(reason(&policy, &situation), Some(Reason::OutOfTime));
        situation.time_left = None;
        assert_eq!(reason(&policy, &situation), None);
    }
}
