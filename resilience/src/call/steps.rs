//! The steps of a call, in the order that they run.
//!
//! ```text
//! once:     start -> count
//! attempt:  new_attempt -> queue <-> (wait_in_line) -> admit -> (on_attempt) -> begin
//!           -> enclose, limit_time (before_retry, body) -> end -> (predicate)
//! refusal:  fail_if_open, and on as for a failure; or give_up
//! success:  record_success -> (on_success)
//! failure:  record_failure -> (on_failure) -> look_ahead -> decide -> (on_retry, wait, next attempt)
//!                                                                 \-> give_up -> (on_give_up, fallback)
//! ```
//!
//! The caller, usually generated code, supplies what is in parentheses: the awaits and the user's
//! code. `call/tests.rs` is such a caller in ordinary Rust.

use super::cut_off::{CutOff, TimeLimited};
use super::enclosed::{Enclosed, InnerContext, OnDependency};
use super::parts::Parts;
use super::refused::Cause;
use super::settings::Settings;
use super::stages::{Attempt, Failed, Scheduled, WithChange};
use super::{harness, queue, stopwatch};
use crate::context::enclosing::Enclosing;
use crate::event;
use crate::guard::breaker::{CircuitBreaker, Permit, PlainPermit};
use crate::guard::budget::RetryBudget;
use crate::guard::circuit_state::CircuitState;
use crate::guard::lent::Guards;
use crate::guard::protocol::{Ending, Guard, Health, Refusal};
use crate::observe::{self, ErrorText};
use crate::platform::clock::{self, Instant};
use crate::policy::decision::{self, Situation};
use crate::policy::reason::Reason;
use crate::policy::schedule::{Schedule, Waited};
use crate::policy::settings::{Policy, Retries};
use crate::policy::verdict::Verdict;
use core::time::Duration;

/// Asks each guard that was lent to a step. These lines are the order in which guards are asked.
macro_rules! each_guard {
    ($guard:ident in $guards:ident $ask:block) => {
        if let Some($guard) = $guards.get::<CircuitBreaker>() $ask
        if let Some($guard) = $guards.get::<RetryBudget>() $ask
    };
}

/// A call in progress. `C` lists the `Parts` that its options need.
pub struct Call<C> {
    pub(super) progress: Progress,
    pub(super) parts: C,
}

pub(super) struct Progress {
    /// Counted on failure, so that a first attempt that succeeds counts nothing.
    pub(super) failed_attempts: u32,
    pub(super) schedule: Schedule,
}

impl<C: Parts> Call<C> {
    /// Starts the clock for `deadline` and `max_elapsed`.
    #[inline]
    pub fn start(settings: &Settings<'_>) -> Self {
        let mut parts = C::default();
        if settings.limits_call_time() {
            stopwatch::start(&mut parts, settings);
        }
        if let (Some(part), Some(dependency)) = (parts.get_mut(), settings.dependency) {
            *part = OnDependency(dependency.address());
        }
        Self { progress: Progress { failed_attempts: 0, schedule: Schedule::START }, parts }
    }

    /// Tells the guards that there is one more call.
    #[inline(always)]
    pub fn count(&self, guards: Guards<'_>) {
        each_guard!(guard in guards { guard.count() });
    }

    /// The number of the attempt that is running or about to run, from 1.
    #[inline]
    pub fn attempt_number(&self) -> u32 {
        self.progress.failed_attempts.saturating_add(1)
    }

    /// `A` lists the `Parts` that the attempt needs.
    #[inline]
    pub fn new_attempt<A: Parts>(&self) -> Attempt<A> {
        Attempt { parts: A::default() }
    }

    /// Asks whether the attempt may start. A call with no option that can refuse leaves this out.
    #[inline(always)]
    pub fn admit<A: Parts>(
        &self,
        settings: &Settings<'_>,
        attempt: &mut Attempt<A>,
        guards: Guards<'_>,
    ) -> Result<Option<event::Circuit>, Refusal> {
        self.refuse_late_retry(settings)?;
        let (mut change, now) = (None, self.known_time(attempt));
        each_guard!(guard in guards {
            if let Some(ticket) = attempt.parts.get_mut() {
                change = guard.admit(ticket, settings.name, now)?.or(change);
            }
        });
        Ok(observe::circuit(settings.name, settings.subject(), change))
    }

    /// The time at the start of an attempt, if it is known without reading the clock again.
    #[inline(always)]
    pub fn known_time<A: Parts>(&self, attempt: &Attempt<A>) -> Option<Instant> {
        stopwatch::reusable_start(&self.parts)
            .filter(|_| self.progress.failed_attempts == 0 && !queue::has_waited(&attempt.parts))
    }

    /// A wait may end later than planned, because the executor was busy or the process suspended.
    #[inline(always)]
    pub(super) fn refuse_late_retry(&self, settings: &Settings<'_>) -> Result<(), Refusal> {
        let is_late = self.progress.failed_attempts > 0
            && self.refusal_deadline(settings).is_some_and(clock::has_passed);
        if is_late { Err(Refusal::PastDeadline) } else { Ok(()) }
    }

    /// The call's own deadline, or an earlier enclosing one if the call can make an error of that.
    #[inline(always)]
    pub(super) fn refusal_deadline(&self, settings: &Settings<'_>) -> Option<Instant> {
        let own = stopwatch::deadline(&self.parts);
        if settings.queue_can_refuse && settings.policy.retries != Retries::Forever {
            clock::earliest(own, Enclosing::current().deadline)
        } else {
            own
        }
    }

    /// Starts the attempt's clock. It comes after `on_attempt`, whose time is not the service's.
    #[inline(always)]
    pub fn begin<A: Parts>(&self, settings: &Settings<'_>, attempt: &mut Attempt<A>) {
        if settings.needs_attempt_time() {
            stopwatch::start(&mut attempt.parts, settings);
        }
        let now = self.known_time(attempt);
        queue::begin(settings, &mut attempt.parts, now);
    }

    /// A short cut past `new_attempt`, `admit` and `enclose`, for a call whose only condition is a
    /// breaker. It works while that is closed and does not time its attempts.
    #[inline(always)]
    pub fn admit_plainly(&self, guards: Guards<'_>) -> Option<PlainPermit> {
        guards.get::<CircuitBreaker>()?.plain_permit()
    }

    /// The attempt that [`admit_plainly`](Self::admit_plainly) let through.
    #[inline(always)]
    pub fn attempt_with<A: Parts>(&self, plain: PlainPermit) -> Attempt<A> {
        let mut attempt = self.new_attempt::<A>();
        if let Some(permit) = attempt.parts.get_mut::<Permit>() {
            *permit = plain.into();
        }
        attempt
    }

    /// Runs the body in the context that the resilient calls inside it obey.
    #[inline]
    pub fn enclose<'a, A: Parts, F>(
        &'a self,
        attempt: &'a Attempt<A>,
        body: F,
    ) -> Enclosed<'a, C, A, F> {
        Enclosed { inner: InnerContext { call: &self.parts, attempt: &attempt.parts }, body }
    }

    /// [`enclose`](Self::enclose) for a `blocking` call.
    #[inline]
    pub fn enclose_blocking<A: Parts, R>(
        &self,
        attempt: &Attempt<A>,
        body: impl FnOnce() -> R,
    ) -> R {
        InnerContext { call: &self.parts, attempt: &attempt.parts }.around(body)
    }

    /// Runs the body until `timeout` or `deadline`. It reads the clock unless `now` is given.
    #[inline]
    pub fn limit_time<F>(
        &self,
        timeout: Duration,
        now: Option<Instant>,
        body: F,
    ) -> TimeLimited<F> {
        let times_out = clock::expiry(|| now.unwrap_or_else(clock::now), timeout);
        TimeLimited::new(times_out, stopwatch::deadline(&self.parts), body)
    }

    /// What a `retry_if` predicate's answer means: `Stop` on a value that is no `Err` is a success.
    #[inline]
    pub fn verdict_on_value(&self, verdict: Verdict, is_err: bool) -> Option<Verdict> {
        (is_err || verdict != Verdict::Stop).then_some(verdict)
    }

    /// Tells the guards that the attempt succeeded.
    #[inline(always)]
    pub fn record_success<A: Parts>(
        &self,
        settings: &Settings<'_>,
        attempt: &mut Attempt<A>,
        guards: Guards<'_>,
    ) -> Option<event::Circuit> {
        if let Some(dependency) = settings.measured() {
            dependency.count_outcome("success");
        }
        record(settings, attempt, Ending::Answer, Health::Good, guards)
    }

    /// Tells the guards that the attempt failed.
    #[inline]
    pub fn record_failure<A: Parts>(
        &self,
        settings: &Settings<'_>,
        attempt: &mut Attempt<A>,
        cut_off: Option<CutOff>,
        verdict: Verdict,
        guards: Guards<'_>,
    ) -> WithChange<Failed> {
        let is_guarded = !guards.0.is_empty() || queue::has_limits(&attempt.parts);
        let ending = if is_guarded { ending_of(cut_off, verdict) } else { Ending::Error };
        // For a dependency, the pause is the whole answer to a hint: the service is not failing.
        let is_excused =
            queue::share_hint(settings, verdict, guards) && settings.dependency.is_some();
        let is_excused = is_excused || verdict.is_uncounted();
        let health = if is_excused { Health::Unknown } else { ending.health() };
        let change = record(settings, attempt, ending, health, guards);
        let mut failed = Failed {
            cut_off,
            ran_for: stopwatch::elapsed(&attempt.parts, settings),
            is_free: is_excused,
            ..Failed::new(self.attempt_number(), verdict)
        };
        // This holds even if the circuit is due for a probe at once.
        if change.is_some_and(|change| change.state == CircuitState::Open) {
            failed.meet_open_circuit(settings, Duration::ZERO);
        }
        if let Some(dependency) = settings.measured() {
            dependency.publish();
        }
        (failed, change)
    }

    /// Asks the guards whether they would refuse another attempt, so that the call does not wait in
    /// vain. It comes after `on_failure`, which may have opened the breaker.
    #[inline]
    pub fn look_ahead(&self, settings: &Settings<'_>, failed: &mut Failed, guards: Guards<'_>) {
        each_guard!(guard in guards {
            if let Some(retry_in) = guard.look_ahead() {
                failed.meet_open_circuit(settings, retry_in);
            }
        });
    }

    /// The `n` to ask a `backoff` closure about, unless no backoff is needed.
    #[inline]
    pub fn backoff_step(&self, settings: &Settings<'_>, failed: &Failed) -> Option<u32> {
        decision::backoff_step(
            settings.policy,
            self.progress.schedule,
            failed.verdict,
            failed.ran_for,
        )
    }

    /// Schedules a retry, or gives the reason for none.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn decide(
        &mut self,
        settings: &Settings<'_>,
        failed: Failed,
        error: ErrorText<'_>,
        guards: Guards<'_>,
    ) -> Result<Scheduled, Reason> {
        self.progress.failed_attempts = failed.attempts;
        if let Some(reason) = CutOff::reason(failed.cut_off) {
            return Err(reason);
        }
        if failed.verdict.retries() && harness::forbids_retry_after(failed.number) {
            return Err(Reason::Exhausted);
        }
        let situation = Situation {
            verdict: failed.verdict,
            ran_for: failed.ran_for,
            time_left: stopwatch::time_left(&self.parts, settings),
            has_idempotency_key: settings.has_idempotency_key,
            objection: failed.objection,
            least_wait: failed.least_wait,
        };
        let is_nested = settings.dependency.is_some_and(|dependency| dependency.is_nested());
        let own_backoff = failed.ceiling.map(|ceiling| settings.policy.with_ceiling(ceiling));
        let policy = own_backoff.as_ref().unwrap_or(settings.policy);
        // A call without parts has no run-time policy and no time limit. Inlined, its decision
        // shrinks to a few instructions.
        let delay = if size_of::<C>() == 0 {
            self.progress.next_delay(policy, &situation, is_nested)
        } else {
            self.progress.next_delay_out_of_line(policy, &situation, is_nested)
        }?;
        if let Some(waited) = self.parts.get_mut::<Waited>() {
            waited.add(delay, policy)?;
        }
        // Last, so that a retry is paid for only when it will happen.
        if !failed.is_free {
            each_guard!(guard in guards { guard.pay_for_retry()? });
        }

        let event = event::Retry { name: settings.name, attempt: failed.number, delay };
        observe::retry(&event, settings.subject(), error);
        let Some(skipped) = harness::retry(&event) else {
            return Ok(Scheduled { event, wait: delay });
        };
        stopwatch::advance(&mut self.parts, skipped);
        Ok(Scheduled { event, wait: Duration::ZERO })
    }

    /// Reports that the call has failed.
    #[inline]
    pub fn give_up(
        &self,
        settings: &Settings<'_>,
        Cause { reason, loudness }: Cause,
        error: ErrorText<'_>,
    ) -> event::GiveUp {
        let event =
            event::GiveUp { name: settings.name, attempt: self.progress.failed_attempts, reason };
        observe::give_up(&event, settings.subject(), error, loudness);
        if let Some(dependency) = settings.measured() {
            dependency.count_outcome(reason.label());
        }
        harness::give_up(&event);
        event
    }
}

fn ending_of(cut_off: Option<CutOff>, verdict: Verdict) -> Ending {
    // The attempt may have passed a scope's deadline on, and failed for that alone. Otherwise a
    // stranger's header could open a breaker that every request shares.
    let is_out_of_time =
        || Enclosing::of_scopes().time_left().is_some_and(|left| left < clock::TIMER_SLACK);
    match (cut_off, verdict) {
        (Some(CutOff::Deadline | CutOff::Cancelled), _) => Ending::Abandoned,
        (Some(CutOff::Timeout), _) => Ending::TimedOut,
        (Some(CutOff::Injected), _) => Ending::Error,
        (None, verdict) if !verdict.blames_service() => Ending::Answer,
        (None, _) if is_out_of_time() => Ending::Abandoned,
        (None, Verdict::Busy | Verdict::After(_)) => Ending::Busy,
        (None, _) => Ending::Error,
    }
}

#[inline(always)]
pub(super) fn record<A: Parts>(
    settings: &Settings<'_>,
    attempt: &mut Attempt<A>,
    ending: Ending,
    health: Health,
    guards: Guards<'_>,
) -> Option<event::Circuit> {
    let (mut change, ended_at) = (None, queue::ended_at(settings, &attempt.parts));
    each_guard!(guard in guards {
        if let Some(ticket) = attempt.parts.get_mut() {
            change = guard.record(ticket, health, ended_at).or(change);
        }
    });
    queue::record(settings, &mut attempt.parts, ending);
    if let Some(dependency) = settings.measured() {
        let ran_for = stopwatch::elapsed(&attempt.parts, settings).unwrap_or_default();
        observe::attempt_ended(dependency.subject(), ran_for);
    }
    observe::circuit(settings.name, settings.subject(), change)
}

impl Progress {
    /// Not generic, so that every call in a program shares this code.
    #[cold]
    fn next_delay_out_of_line(
        &mut self,
        policy: &Policy,
        situation: &Situation,
        is_nested_in_dependency: bool,
    ) -> Result<Duration, Reason> {
        self.next_delay(policy, situation, is_nested_in_dependency)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_delay(
        &mut self,
        policy: &Policy,
        situation: &Situation,
        is_nested_in_dependency: bool,
    ) -> Result<Duration, Reason> {
        let enclosing = Enclosing::current();
        let demands = decision::Demands {
            time_left: enclosing.time_left(),
            single_layer: enclosing.single_layer || is_nested_in_dependency,
        };
        decision::decide(policy, &mut self.schedule, situation, demands)
    }
}
