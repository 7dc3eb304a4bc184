//! Whether to retry a failed attempt, and after how long. Reads no clock.

use crate::policy::Retries;
use crate::schedule::{Pace, Schedule};
use crate::{Jitter, Policy, Reason, RetryBudget, Verdict};
use std::time::Duration;

/// What is known when an attempt has failed.
pub(crate) struct Situation<'a> {
    pub(crate) verdict: Verdict,
    /// How long the attempt ran, where the policy has a use for that.
    pub(crate) ran_for: Option<Duration>,
    /// Until the call's own `max_elapsed` or `deadline`.
    pub(crate) time_left: Option<Duration>,
    pub(crate) enclosing_time_left: Option<Duration>,
    pub(crate) outer_layer_retries: bool,
    pub(crate) circuit_open: bool,
    pub(crate) budget: Option<&'a RetryBudget>,
}

/// Returns the wait before the next attempt, or the reason to give up.
#[inline]
pub(crate) fn decide(
    policy: &Policy,
    schedule: &mut Schedule,
    situation: &Situation<'_>,
) -> Result<Duration, Reason> {
    let verdict = situation.verdict;
    let obeys_enclosing_calls = policy.retries != Retries::Forever;

    if !verdict.retries() {
        return Err(Reason::NotRetryable);
    }
    if verdict == Verdict::Progress {
        *schedule = Schedule::START;
    }
    if !schedule.has_retries_left(policy) {
        return Err(Reason::Exhausted);
    }
    if situation.outer_layer_retries && obeys_enclosing_calls {
        return Err(Reason::OuterLayer);
    }
    if situation.circuit_open {
        return Err(Reason::CircuitOpen);
    }
    if matches!(verdict, Verdict::After(hint) if hint > policy.effective_max_retry_after()) {
        return Err(Reason::RetryAfterTooLong);
    }

    if situation.ran_for.is_some_and(|ran_for| ran_for >= policy.reset_after) {
        schedule.restart_backoff();
    }
    let wait = wait_for(verdict, policy, schedule);
    let reaches = |time_left: Option<Duration>| time_left.is_some_and(|left| wait >= left);
    if reaches(situation.time_left)
        || (obeys_enclosing_calls && reaches(situation.enclosing_time_left))
    {
        return Err(Reason::OutOfTime);
    }
    // Last, so that a retry is paid for only when it will happen.
    if situation.budget.is_some_and(|budget| !budget.try_withdraw()) {
        return Err(Reason::BudgetEmpty);
    }
    Ok(wait)
}

#[inline]
fn wait_for(verdict: Verdict, policy: &Policy, schedule: &mut Schedule) -> Duration {
    let pace = if verdict == Verdict::Busy { Pace::Busy } else { Pace::Ordinary };
    let scheduled = schedule.next_wait(policy, pace);
    match verdict {
        Verdict::Exactly(wait) => wait,
        Verdict::After(hint) if policy.effective_jitter() == Jitter::None => hint.max(scheduled),
        // Callers who got the same hint must still spread out.
        Verdict::After(hint) => hint.saturating_add(scheduled),
        _ => scheduled,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_up_for_the_first_reason_that_holds() {
        let (empty, full) = (RetryBudget::new(0.0).burst(0), RetryBudget::new(0.0).burst(1));
        let mut policy = Policy::new().retries(0);
        let mut situation = Situation {
            verdict: Verdict::Fail,
            ran_for: None,
            time_left: Some(Duration::ZERO),
            enclosing_time_left: None,
            outer_layer_retries: true,
            circuit_open: true,
            budget: Some(&empty),
        };
        let reason = |policy: &Policy, situation: &Situation<'_>| {
            decide(policy, &mut { Schedule::START }, situation).err()
        };

        assert_eq!(reason(&policy, &situation), Some(Reason::NotRetryable));
        situation.verdict = Verdict::After(Duration::from_secs(61));
        assert_eq!(reason(&policy, &situation), Some(Reason::Exhausted));
        policy = policy.retries(1);
        assert_eq!(reason(&policy, &situation), Some(Reason::OuterLayer));
        situation.outer_layer_retries = false;
        assert_eq!(reason(&policy, &situation), Some(Reason::CircuitOpen));
        situation.circuit_open = false;
        assert_eq!(reason(&policy, &situation), Some(Reason::RetryAfterTooLong));
        situation.verdict = Verdict::After(Duration::from_secs(60));
        assert_eq!(reason(&policy, &situation), Some(Reason::OutOfTime));

        // A call that gives up earlier leaves the budget alone.
        situation.budget = Some(&full);
        assert_eq!(reason(&policy, &situation), Some(Reason::OutOfTime));
        situation.time_left = None;
        assert_eq!(reason(&policy, &situation), None);
        assert_eq!(reason(&policy, &situation), Some(Reason::BudgetEmpty));
    }
}
