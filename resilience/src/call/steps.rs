//! The steps of a call. From top to bottom, this file is the way of one attempt.
//!
//! ```text
//! start -> count -> new attempt -> admit <-> (wait in a queue)
//!                                    |-- refused ---------------------------.
//!                   (on_attempt) -> begin -> (body) -> end -> (predicate)   |
//!                                    |-> record_success -> (on_success)     |
//!                                    '-> record_failure -> (on_failure) <---'
//!                                        -> decide
//!                                           |-> (on_retry, wait) -> new attempt
//!                                           '-> (on_give_up, fallback)
//! ```
//!
//! The steps are synchronous. Their caller, usually generated code, supplies what is in parentheses:
//! the awaits and the user's code. It leaves out a step that none of its options needs. `tests.rs` is
//! such a caller in ordinary Rust.

use super::admission::{Candidate, Obstacle, Refusal};
use super::cut_off::{CutOff, TimeLimit};
use super::enclosed::{self, Enclosed};
use super::failure::{Answer, Cause, Failed, Scheduled};
use super::guard::{Guard, Ticket};
use super::kept::{Room, Stopwatch, Timeline};
use super::next_retry::NextRetry;
use super::outcome::{Change, Ending, Outcome};
use super::settings::Settings;
use crate::context::enclosing::{self, Enclosing};
use crate::context::overrides::Overrides;
use crate::error::Error;
use crate::event;
use crate::observe::{self, ErrorText};
use crate::platform::clock::{self, Clock, Now};
use crate::policy::decision::{self, Objection};
use crate::policy::reason::Reason;
use crate::policy::schedule::Schedule;
use crate::policy::verdict::Verdict;
use core::time::Duration;

/// A call in progress. `C` and `T` are the room for its context and its `Timeline`.
pub struct Call<C, T> {
    /// Counted on failure, so that a first attempt that succeeds counts nothing.
    pub(crate) failed_attempts: u32,
    /// How many of those were refused, and so never ran.
    refused_attempts: u32,
    pub(crate) schedule: Schedule,
    /// Its deadline and its marks, which the calls inside it obey too.
    pub(crate) context: C,
    pub(crate) timeline: T,
}

/// An attempt, from before it is let through. Dropping it gives back whatever the guards handed out.
///
/// `S` is the room for its `Stopwatch`, and `K` is its guards' `Ticket`.
pub struct Attempt<S, K> {
    stopwatch: S,
    pub(crate) ticket: K,
}

impl<S: Room<Stopwatch>, K: Ticket> Attempt<S, K> {
    /// An attempt that holds nothing yet.
    pub fn empty() -> Self {
        Self { stopwatch: S::default(), ticket: K::default() }
    }

    /// Stops the attempt's clocks. It comes before the predicate, whose time is not the service's.
    #[inline(always)]
    pub fn end(&mut self, clock: Clock) {
        let mut now = Now::on(clock);
        self.stopwatch.update(|stopwatch| stopwatch.stop(&mut now));
        self.ticket.end(&mut now);
    }
}

impl Call<(), ()> {
    /// [`start`](Self::start) for a call that has no clock to start and no context to set.
    pub const PLAIN: Self = Self::with_rooms((), ());
}

impl<C, T> Call<C, T> {
    const fn with_rooms(context: C, timeline: T) -> Self {
        Self {
            failed_attempts: 0,
            refused_attempts: 0,
            schedule: Schedule::START,
            context,
            timeline,
        }
    }
}

impl<C: Room<Enclosing>, T: Room<Timeline>> Call<C, T> {
    pub fn start(settings: &Settings<'_>) -> Self {
        let mut call = Self::with_rooms(C::default(), T::default());
        call.start_clock(settings);
        call
    }

    /// `deadline` and `max_elapsed` count from now. The clock is read only if one of them is set.
    pub(crate) fn start_clock(&mut self, settings: &Settings<'_>) {
        let mut now = Now::on(settings.clock());
        let deadline = clock::expiry(|| now.read(), settings.deadline);
        self.context.store(Enclosing {
            deadline,
            single_layer: settings.single_layer,
            is_background: settings.background,
            ..Enclosing::NONE
        });
        let started = clock::is_limit(settings.policy.max_elapsed).then(|| now.read());
        self.timeline.store(Timeline { started, ..Timeline::default() });
    }

    /// Tells the guards that there is one more call.
    pub fn count(&self, guards: impl Guard) {
        guards.count_call();
    }

    // Before the attempt.

    /// The number of the attempt that is running or about to run, from 1.
    pub fn attempt_number(&self) -> u32 {
        self.failed_attempts.saturating_add(1)
    }

    /// Asks whether the attempt may start. `WILL_WAIT` says whether the caller has the code to wait.
    #[inline(always)]
    pub fn admit<const WILL_WAIT: bool, S, G: Guard>(
        &self,
        settings: &Settings<'_>,
        attempt: &mut Attempt<S, G::Ticket>,
        guards: G,
    ) -> Answer {
        const { assert!(WILL_WAIT || !G::CAN_WAIT, "a guard can wait, and its row does not say so") };
        let candidate = self.candidate(settings);
        match self.ask(&candidate, attempt, &guards) {
            Ok(change) => Answer::Granted(change),
            Err(Obstacle::Wait(until)) => {
                guards.note_wait(&mut attempt.ticket, &candidate);
                Answer::Wait(until)
            }
            Err(Obstacle::Refusal(refusal)) => refusal.report(settings, self.attempt_number()),
        }
    }

    pub(crate) fn candidate<'a>(&self, settings: &'a Settings<'a>) -> Candidate<'a> {
        let attempts = self.failed_attempts - self.refused_attempts;
        Candidate {
            settings,
            attempts,
            #[cfg(feature = "limits")]
            is_optional: false,
            own_deadline: self.context.load().deadline,
            #[cfg(feature = "limits")]
            retries_used: self.schedule.retries_used,
        }
    }

    #[inline(always)]
    pub(crate) fn ask<'g, S, G: Guard>(
        &self,
        candidate: &Candidate<'_>,
        attempt: &mut Attempt<S, G::Ticket>,
        guards: &'g G,
    ) -> Result<Option<event::Circuit>, Obstacle<'g>> {
        if G::CAN_WAIT {
            // Once the attempt waits, it is for the queue to say when it is too late.
            if !attempt.ticket.has_waited() {
                self.refuse_late_retry(candidate)?;
            }
            guards.queue(&mut attempt.ticket, candidate)?;
        }
        self.refuse_late_retry(candidate)?;
        let (change, settings) =
            (guards.admit(&mut attempt.ticket, candidate)?, candidate.settings);
        Ok(report_circuit(settings, change))
    }

    /// A wait may end later than planned, because the executor was busy or the process suspended.
    fn refuse_late_retry(&self, candidate: &Candidate<'_>) -> Result<(), Refusal<'static>> {
        if self.failed_attempts == 0 || !candidate.deadline().is_some_and(clock::has_passed) {
            return Ok(());
        }
        let Candidate { settings: &Settings { name, deadline: limit, .. }, attempts, .. } =
            *candidate;
        let error = Error::DeadlineExceeded { name, attempts, limit };
        Err(Refusal::ending_call(Reason::OutOfTime, error))
    }

    /// Comes instead of [`admit`](Self::admit) once the future of `cancel_on` has finished.
    #[cold]
    pub fn refuse_as_cancelled(&self, settings: &Settings<'_>) -> Answer {
        let attempts = self.candidate(settings).attempts;
        let error = Error::Cancelled { name: settings.name, attempts };
        Refusal::ending_call(Reason::Stopped, error).report(settings, self.attempt_number())
    }

    // The attempt.

    pub fn attempt_event(&self, settings: &Settings<'_>) -> event::Attempt {
        let retries_left = self.schedule.retries_left(settings.policy);
        event::Attempt { name: settings.name, attempt: self.attempt_number(), retries_left }
    }

    /// Starts the attempt's clocks. It comes after `on_attempt`, whose time is not the service's.
    #[inline(always)]
    pub fn begin<S: Room<Stopwatch>, K: Ticket>(
        &self,
        settings: &Settings<'_>,
        attempt: &mut Attempt<S, K>,
    ) -> TimeLimit {
        let mut now = Now::on(settings.clock());
        if settings.needs_attempt_time() {
            attempt.stopwatch.store(Stopwatch::RunningSince(now.read()));
        }
        attempt.ticket.begin(&mut now);
        TimeLimit {
            timeout: clock::expiry(|| now.read(), settings.timeout),
            ..self.deadline_only()
        }
    }

    /// The limit on code that is not the body, such as a predicate that awaits.
    pub fn deadline_only(&self) -> TimeLimit {
        TimeLimit { timeout: None, deadline: self.context.load().deadline, is_of_stream: false }
    }

    /// Runs the body in the context that the resilient calls inside it obey.
    pub fn enclose<'a, S, K, F>(
        &'a self,
        attempt: &'a Attempt<S, K>,
        body: F,
    ) -> Enclosed<'a, C, K, F> {
        Enclosed { context: &self.context, ticket: &attempt.ticket, body }
    }

    /// [`enclose`](Self::enclose) for a `blocking` call.
    pub fn enclose_blocking<S, R>(
        &self,
        attempt: &Attempt<S, impl Ticket>,
        body: impl FnOnce() -> R,
    ) -> R {
        let _told_to_servers = enclosing::enter_attempt(self.context.load().deadline);
        enclosed::run(&self.context, &attempt.ticket, body)
    }

    /// The error that stands in for the result of a body that was cut off.
    #[cold]
    pub fn cut_off_error(&self, settings: &Settings<'_>, cut_off: CutOff) -> Error {
        let (name, attempts) = (settings.name, self.attempt_number());
        match cut_off {
            CutOff::Timeout => Error::TimedOut {
                name,
                attempts,
                limit: settings.timeout,
                is_default: settings.has_default_timeout,
            },
            CutOff::Cancelled => Error::Cancelled { name, attempts },
            CutOff::Injected => Error::Injected { name, attempts },
            CutOff::Deadline => {
                Error::DeadlineExceeded { name, attempts, limit: settings.deadline }
            }
        }
    }

    /// What a `retry_if` predicate's verdict means: `Stop` on a value that is no `Err` is a success.
    pub fn verdict_on_value(&self, verdict: Verdict, is_err: bool) -> Option<Verdict> {
        (is_err || verdict != Verdict::Stop).then_some(verdict)
    }

    // After a success.

    #[inline(always)]
    pub fn record_success<S: Room<Stopwatch>, G: Guard>(
        &self,
        settings: &Settings<'_>,
        attempt: &mut Attempt<S, G::Ticket>,
        guards: G,
    ) -> Option<event::Circuit> {
        let outcome = Outcome::response(settings, ran_for(settings, attempt));
        let reaction = guards.record(&mut attempt.ticket, &outcome);
        report_circuit(settings, reaction.change)
    }

    pub fn success_event<K>(
        &self,
        settings: &Settings<'_>,
        attempt: &Attempt<Stopwatch, K>,
    ) -> event::Success {
        let elapsed = ran_for(settings, attempt).unwrap_or_default();
        event::Success { name: settings.name, attempt: self.attempt_number(), elapsed }
    }

    // After a failure.

    /// All that a call without guards or clocks needs to know of a failure.
    pub fn fail(&self, verdict: Verdict) -> Failed {
        let failed = Failed::new(self.attempt_number(), verdict.for_own_call());
        Failed { retry_is_free: verdict.is_uncounted(), ..failed }
    }

    pub fn record_failure<S: Room<Stopwatch>, G: Guard>(
        &self,
        settings: &Settings<'_>,
        attempt: &mut Attempt<S, G::Ticket>,
        cut_off: Option<CutOff>,
        verdict: Verdict,
        guards: G,
    ) -> Failed {
        let (ran_for, ending) = (ran_for(settings, attempt), Ending::of_failure(cut_off, verdict));
        let outcome = Outcome { settings, ending, verdict, ran_for };
        let reaction = guards.record(&mut attempt.ticket, &outcome);
        Failed {
            circuit: report_circuit(settings, reaction.change),
            cut_off,
            ran_for,
            healthy_for: ran_for,
            objection: reaction.objection,
            forfeits: reaction.forfeits,
            retry_is_free: outcome.is_excused(),
            ..self.fail(verdict)
        }
    }

    /// `None` for a refusal that has ended the call.
    pub fn failure_event(
        &self,
        settings: &Settings<'_>,
        failed: &Failed,
    ) -> Option<event::Failure> {
        failed.ends_call.is_none().then(|| event::Failure {
            name: settings.name,
            attempt: failed.number,
            elapsed: failed.ran_for.unwrap_or_default(),
            retries_left: self.retries_left_after(settings, failed),
        })
    }

    fn retries_left_after(&self, settings: &Settings<'_>, failed: &Failed) -> Option<u32> {
        let has_restarted = failed.verdict == Verdict::Progress;
        if has_restarted { Schedule::START } else { self.schedule }.retries_left(settings.policy)
    }

    /// Asks the guards what a further attempt would meet. It comes after `on_failure`, which may
    /// have changed that. [`decide`](Self::decide) does so for its own guards.
    pub fn look_ahead(&self, failed: &mut Failed, guards: &impl Guard) {
        failed.objection = Objection::strongest(guards.look_ahead(), failed.objection);
    }

    /// The `n` to ask a `backoff` closure about, unless no backoff is needed.
    pub fn backoff_step(&self, settings: &Settings<'_>, failed: &Failed) -> Option<u32> {
        decision::backoff_step(settings.policy, self.schedule, failed.verdict, failed.healthy_for)
    }

    /// Schedules a retry, or gives up. It reports either.
    pub fn decide(
        &mut self,
        settings: &Settings<'_>,
        failed: Failed,
        error: ErrorText<'_>,
        guards: impl Guard,
    ) -> Result<Scheduled, event::GiveUp> {
        let cause = match failed.ends_call {
            Some(cause) => cause,
            None => match self.schedule_retry(settings, failed, error, guards) {
                Ok(retry) => return Ok(retry),
                Err(reason) => Cause::of(reason),
            },
        };
        Err(self.give_up(settings, cause, error))
    }

    fn schedule_retry(
        &mut self,
        settings: &Settings<'_>,
        mut failed: Failed,
        error: ErrorText<'_>,
        guards: impl Guard,
    ) -> Result<Scheduled, Reason> {
        self.look_ahead(&mut failed, &guards);
        self.failed_attempts = failed.attempts;
        self.refused_attempts = self.refused_attempts.saturating_add(failed.was_refused.into());
        self.schedule.retries_used = self.schedule.retries_used.saturating_add(failed.forfeits);
        let mut retries_left = self.retries_left_after(settings, &failed);
        let deadline = self.context.load().deadline;
        let mut next = NextRetry {
            settings,
            failed: &failed,
            deadline,
            schedule: self.schedule,
            timeline: self.timeline.load(),
        };
        let mut delay = next.delay()?;
        if guards.skips_retries() {
            let skipped = next.skip_ahead(&mut delay);
            retries_left = retries_left.map(|left| left - skipped);
        }
        self.schedule = next.schedule;
        self.timeline.store(next.timeline);
        // Last, so that a retry is paid for only when it will happen.
        if !failed.retry_is_free {
            guards.pay_for_retry(settings)?;
        }
        let event =
            event::Retry { name: settings.name, attempt: failed.number, delay, retries_left };
        observe::retry(&event, settings.method, settings.subject, error);
        let wait = Overrides::current().shorten(delay);
        if wait < delay {
            self.skip_time(delay - wait);
        }
        Ok(Scheduled { event, wait })
    }

    /// Counts time that did not really pass, because a test skipped a wait.
    fn skip_time(&mut self, time: Duration) {
        let move_back = |at: &mut Option<_>| *at = at.map(|at| clock::earlier_by(at, time));
        self.context.update(|context| move_back(&mut context.deadline));
        self.timeline.update(|timeline| move_back(&mut timeline.started));
    }

    /// Gives up after all, since the future of `stop_on` has finished during the wait.
    #[cold]
    pub fn stop(&self, settings: &Settings<'_>, error: ErrorText<'_>) -> event::GiveUp {
        self.give_up(settings, Cause::of(Reason::Stopped), error)
    }

    fn give_up(
        &self,
        settings: &Settings<'_>,
        Cause { reason, loudness }: Cause,
        error: ErrorText<'_>,
    ) -> event::GiveUp {
        let event = event::GiveUp { name: settings.name, attempt: self.failed_attempts, reason };
        observe::give_up(&event, settings.method, settings.subject, error, loudness);
        event
    }
}

#[inline(always)]
fn report_circuit(settings: &Settings<'_>, change: Change) -> Option<event::Circuit> {
    observe::circuit(settings.name, settings.method, settings.subject, change)
}

fn ran_for<K>(
    settings: &Settings<'_>,
    attempt: &Attempt<impl Room<Stopwatch>, K>,
) -> Option<Duration> {
    attempt.stopwatch.load().elapsed(&mut Now::on(settings.clock())).map(Duration::from_nanos)
}
