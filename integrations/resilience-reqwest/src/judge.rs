//! Judges the attempts of one request, with what the earlier ones have shown.

use crate::redirect::{Redirected, judging};
use crate::retry_if::{RetryIf, without_retry};
use reqwest::{Response, StatusCode};
use reqwest_middleware::Result;
use resilience::{CallContext, Verdict};
use std::time::Duration;

/// The waits between the questions about a key double from the first of these to the second.
const FIRST_WAIT: Duration = Duration::from_millis(50);
const LONGEST_WAIT: Duration = Duration::from_secs(1);
/// Ends the questions where there is no deadline, since the 409 may be a real conflict.
const MOST_WAITING_WITHOUT_DEADLINE: Duration = Duration::from_secs(30);

pub(crate) struct Judge {
    predicate: RetryIf,
    has_key: bool,
    /// The server may still be working on an earlier attempt.
    may_be_running: bool,
    /// The last attempt has left a trace of a redirect.
    pub(crate) is_redirected: bool,
    waited: Duration,
    context: CallContext,
}

impl Judge {
    pub(crate) fn new(predicate: RetryIf, has_key: bool) -> Self {
        Self {
            predicate,
            has_key,
            may_be_running: false,
            is_redirected: false,
            waited: Duration::ZERO,
            context: CallContext::new(),
        }
    }

    /// Only the code inside an attempt can see the call's deadline.
    pub(crate) fn note_deadline(&mut self) {
        self.context = CallContext::current();
    }

    pub(crate) fn asks_whether_sent(&self) -> bool {
        self.has_key || !self.predicate.is_transient()
    }

    pub(crate) fn time_left(&self) -> Option<Duration> {
        self.context.time_left()
    }

    pub(crate) fn verdict(&mut self, result: &Result<Response>) -> Verdict {
        if self.has_overtaken(result) {
            let wait = LONGEST_WAIT.min(FIRST_WAIT + self.waited);
            self.waited += wait;
            return Verdict::Uncounted(wait);
        }
        // `Fail` under `unsent` is a fault after which the request may have arrived. Even a 5xx is
        // one, since a gateway sends that while the server behind it goes on.
        let judge = |predicate: &RetryIf| judging(self.is_redirected, || predicate.judge(result));
        let verdict = judge(&self.predicate);
        self.may_be_running |= judge(&RetryIf::unsent()) == Verdict::Fail;
        let redirected = result.as_ref().ok().and_then(Redirected::of);
        redirected.map_or(verdict, |redirected| redirected.confine(verdict))
    }

    /// For when the retries are used up, and only the question about the key goes on.
    pub(crate) fn verdict_without_retries(&mut self, result: &Result<Response>) -> Verdict {
        match self.verdict(result) {
            verdict @ Verdict::Uncounted(_) => verdict,
            verdict => without_retry(verdict),
        }
    }

    /// By the Idempotency-Key draft, a server responds with 409 to a key that it is still working on.
    pub(crate) fn has_overtaken(&self, result: &Result<Response>) -> bool {
        let is_conflict = |response: &Response| {
            let says_no = |name| response.headers().get(name).is_some_and(|value| value == "false");
            response.status() == StatusCode::CONFLICT
                && !["x-should-retry", "stripe-should-retry"].into_iter().any(says_no)
        };
        let is_patient = self.time_left().is_some() || self.waited < MOST_WAITING_WITHOUT_DEADLINE;
        self.has_key && self.may_be_running && is_patient && result.as_ref().is_ok_and(is_conflict)
    }
}
