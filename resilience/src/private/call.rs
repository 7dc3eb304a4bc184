//! The state of one call, and the step from a failed attempt to a decision.

use super::Stopwatch;
use crate::decision::{self, Situation};
use crate::enclosing::Enclosing;
use crate::event::{Attempt, Failure, GiveUp, Retry, Success};
use crate::observe::{self, ErrorText};
use crate::schedule::Schedule;
use crate::{Error, Policy, Reason, RetryBudget, Verdict};
use std::time::Duration;

pub struct Call {
    /// Counted on failure, so that a first attempt that succeeds counts nothing.
    failed_attempts: u32,
    schedule: Schedule,
}

/// What a call's options add to the decision. Those that were not written stay as in [`Self::NONE`].
pub struct Extras<'a> {
    pub call_started: Option<&'a mut Stopwatch>,
    pub deadline: Duration,
    pub ran_for: Option<Duration>,
    pub cut_by_deadline: bool,
    pub has_idempotency_key: bool,
    pub circuit_open: bool,
    pub budget: Option<&'a RetryBudget>,
}

impl Extras<'_> {
    pub const NONE: Self = Self {
        call_started: None,
        deadline: Duration::MAX,
        ran_for: None,
        cut_by_deadline: false,
        has_idempotency_key: false,
        circuit_open: false,
        budget: None,
    };

    fn time_left(&self, policy: &Policy) -> Option<Duration> {
        let elapsed = self.call_started.as_ref()?.elapsed()?;
        Some(policy.max_elapsed.min(self.deadline).saturating_sub(elapsed))
    }
}

impl Call {
    pub const START: Self = Self { failed_attempts: 0, schedule: Schedule::START };

    /// The attempt that is running or about to run.
    #[inline]
    pub fn attempt(&self) -> u32 {
        self.failed_attempts.saturating_add(1)
    }

    #[inline]
    pub fn attempt_event(&self, name: &'static str) -> Attempt {
        Attempt { name, attempt: self.attempt() }
    }

    #[inline]
    pub fn success_event(&self, name: &'static str, ran_for: Option<Duration>) -> Success {
        Success { name, attempt: self.attempt(), elapsed: ran_for.unwrap_or_default() }
    }

    #[inline]
    pub fn failure_event(&self, name: &'static str, ran_for: Option<Duration>) -> Failure {
        Failure { name, attempt: self.attempt(), elapsed: ran_for.unwrap_or_default() }
    }

    pub fn refusal(&self, name: &'static str, retry_in: Duration) -> Error {
        Error::CircuitOpen { name, attempts: self.failed_attempts, retry_in }
    }

    /// Ends a failed attempt with a retry or a reason to give up.
    #[cold]
    pub fn decide(
        &mut self,
        name: &'static str,
        policy: &Policy,
        verdict: Verdict,
        error: ErrorText<'_>,
        extras: Extras<'_>,
    ) -> Result<Retry, Reason> {
        self.failed_attempts = self.attempt();
        if extras.cut_by_deadline {
            return Err(Reason::OutOfTime);
        }
        #[cfg(feature = "test-util")]
        if verdict.retries() && crate::testing::forbids_retry_after(self.failed_attempts) {
            return Err(Reason::Exhausted);
        }

        let enclosing = Enclosing::current();
        let situation = Situation {
            verdict,
            ran_for: extras.ran_for,
            time_left: extras.time_left(policy),
            enclosing_time_left: enclosing.time_left(),
            // A call with a key of its own makes the safe retry: one further out would change the key.
            outer_layer_retries: enclosing.single_layer && !extras.has_idempotency_key,
            circuit_open: extras.circuit_open,
            budget: extras.budget,
        };
        let delay = decision::decide(policy, &mut self.schedule, &situation)?;

        #[cfg(feature = "test-util")]
        if let Some(stopwatch) = extras.call_started.filter(|_| crate::testing::skips_waits()) {
            stopwatch.advance(delay);
        }
        let event = Retry { name, attempt: self.failed_attempts, delay };
        observe::retry(&event, error);
        Ok(event)
    }

    #[cold]
    pub fn give_up(&self, name: &'static str, reason: Reason, error: ErrorText<'_>) -> GiveUp {
        let event = GiveUp { name, attempt: self.failed_attempts, reason };
        observe::give_up(&event, error);
        event
    }
}
