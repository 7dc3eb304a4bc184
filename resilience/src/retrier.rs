use crate::context::enclosing::Enclosing;
use crate::platform::clock::{self, Instant};
use crate::policy::decision::{self, Demands, Situation};
use crate::policy::reason::Reason;
use crate::policy::schedule::{Schedule, Waited};
use crate::policy::settings::Policy;
use crate::policy::verdict::Verdict;
use core::time::Duration;

/// A call's retry count, backoff and clock as a value. Made by [`Policy::start`].
///
/// Ask it to [`decide`](Self::decide) where there is no function to annotate, such as in a
/// `poll_next`. Or name it in `retrier = &mut ...`, so that several calls share one allowance.
///
/// ```
/// use resilience::{Backoff, Policy, Reason, Verdict};
/// use std::time::Duration;
///
/// let second = Duration::from_secs(1);
/// let mut retrier = Policy::new().retries(2).backoff(Backoff::linear(second, 9 * second)).start();
/// assert_eq!(retrier.decide(Verdict::Retry), Ok(second));
/// assert_eq!(retrier.decide(Verdict::Retry), Ok(2 * second));
/// assert_eq!(retrier.decide(Verdict::Retry), Err(Reason::Exhausted));
/// ```
#[derive(Clone, Debug)]
pub struct Retrier {
    pub(crate) policy: Policy,
    pub(crate) schedule: Schedule,
    pub(crate) waited: Waited,
    pub(crate) started: Instant,
    /// When the last wait ends, from `started`. The next attempt is taken to start then.
    pub(crate) resumes_after: Duration,
    /// How many calls have used it. That shows a call whether its changes to the retrier last.
    pub(crate) calls: u64,
}

impl Policy {
    /// A [`Retrier`] with every retry available. Its clock for `max_elapsed` starts now.
    #[must_use]
    pub fn start(&self) -> Retrier {
        Retrier {
            policy: *self,
            schedule: Schedule::START,
            waited: Waited::NOTHING,
            started: clock::now(),
            resumes_after: Duration::ZERO,
            calls: 0,
        }
    }
}

impl Retrier {
    /// Gives the time to wait before a retry, and uses that retry up unless it is `Uncounted`.
    ///
    /// Like a call, it obeys the deadline and the single-layer mark of the code around it.
    ///
    /// # Errors
    ///
    /// The reason to give up. No retry is used up then.
    pub fn decide(&mut self, verdict: Verdict) -> Result<Duration, Reason> {
        let (elapsed, enclosing) = (self.elapsed(), Enclosing::current());
        let limit = Some(self.policy.max_elapsed).filter(|limit| *limit != Duration::MAX);
        let situation = Situation {
            verdict: verdict.for_own_call(),
            healthy_for: Some(elapsed.saturating_sub(self.resumes_after)),
            time_left: limit.map(|limit| limit.saturating_sub(elapsed)),
            has_idempotency_key: false,
            objection: None,
        };
        let demands = Demands {
            time_left: enclosing.time_left(),
            single_layer: enclosing.single_layer,
            has_alternative: enclosing.has_alternative,
        };
        let (mut schedule, mut waited) = (self.schedule, self.waited);
        let wait = decision::decide(&self.policy, &mut schedule, &situation, demands)?;
        waited.add(wait, &self.policy)?;
        (self.schedule, self.waited) = (schedule, waited);
        self.resumes_after = elapsed.saturating_add(wait);
        Ok(wait)
    }

    /// Starts the count, the backoff and the clock afresh.
    pub fn reset(&mut self) {
        *self = Self { calls: self.calls, ..self.policy.start() };
    }

    /// How many retries are used up.
    #[must_use]
    pub fn retries(&self) -> u32 {
        self.schedule.retries_used
    }

    /// Counts retries that were made elsewhere, such as inside a client. The backoff does not grow.
    pub fn charge(&mut self, retries: u32) {
        self.schedule.retries_used = self.retries().saturating_add(retries);
    }

    pub(crate) fn elapsed(&self) -> Duration {
        clock::now().saturating_duration_since(self.started)
    }

    /// For generated code. As a method, it is found through any kind of reference.
    #[doc(hidden)]
    pub fn __borrow(&mut self) -> &mut Self {
        self
    }
}
