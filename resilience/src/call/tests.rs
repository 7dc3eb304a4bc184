//! Drives the steps from ordinary Rust, as generated code does.

use super::admission::{Candidate, Obstacle, Refusal};
use super::cut_off::CutOff;
use super::failure::Answer;
use super::guard::Guard;
use super::kept::{Stopwatch, Timeline};
use super::outcome::{Change, Outcome, Reaction};
use super::settings::Settings;
use super::steps::{Attempt, Call};
use super::wait::{wait, wait_in_queue};
use crate::context::call_context::time_left;
use crate::context::enclosing::Enclosing;
use crate::error::Error;
use crate::observe::ErrorText;
use crate::platform::clock::{self, Clock, Instant};
use crate::platform::on_paused_clock;
use crate::policy::decision::Objection;
use crate::policy::{backoff::Backoff, reason::Reason, settings::Policy, verdict::Verdict};
use std::cell::{Cell, RefCell};
use std::time::Duration;

const SECOND: Duration = Duration::from_secs(1);
const SETTINGS: &Settings<'static> = &Settings {
    name: "fetch",
    policy: &Policy::new().retries(9).backoff(Backoff::fixed(SECOND)),
    timeout: Duration::from_secs(2),
    deadline: Duration::from_secs(10),
    ..Settings::DEFAULT
};

/// Gives the body's value, or the reason to give up with the last attempt's error.
async fn drive<T>(
    guards: impl Guard + Copy,
    body: impl AsyncFn(u32) -> Result<T, String>,
) -> Result<T, (Reason, String)> {
    let mut call = Call::<Enclosing, Timeline>::start(SETTINGS);
    call.count(guards);
    loop {
        let (failed, error) = 'failed: {
            let mut attempt = Attempt::<Stopwatch, _>::empty();
            loop {
                match call.admit::<true, _, _>(SETTINGS, &mut attempt, guards) {
                    Answer::Granted(_) => break,
                    Answer::Wait(until) => wait_in_queue(&attempt, until).await,
                    Answer::Refused(error, failed) => break 'failed (failed, error.into()),
                }
            }
            let limit = call.begin(SETTINGS, &mut attempt);
            let outcome = limit.on(call.enclose(&attempt, body(call.attempt_number()))).await;
            attempt.end(Clock::Timer);
            let cut_off = CutOff::of(&outcome);
            let error = match outcome {
                Ok(Ok(value)) => {
                    call.record_success(SETTINGS, &mut attempt, guards);
                    return Ok(value);
                }
                Ok(Err(error)) => error,
                Err(cut_off) => call.cut_off_error(SETTINGS, cut_off).into(),
            };
            let verdict = CutOff::verdict(cut_off).unwrap_or(Verdict::Retry);
            (call.record_failure(SETTINGS, &mut attempt, cut_off, verdict, guards), error)
        };
        match call.decide(SETTINGS, failed, ErrorText::NONE, guards) {
            Ok(retry) => wait(retry.wait).await,
            Err(give_up) => return Err((give_up.reason, error)),
        }
    }
}

/// A guard that does as it is told, and notes each step that it takes part in.
#[derive(Default)]
struct Puppet {
    waits_until: Option<Instant>,
    refuses_once: Cell<Option<Objection>>,
    foresees: Option<Objection>,
    steps: RefCell<Vec<String>>,
}

impl Puppet {
    fn note(&self, step: impl ToString) {
        self.steps.borrow_mut().push(step.to_string());
    }

    fn steps(&self) -> String {
        self.steps.borrow().join(" ")
    }
}

impl Guard for &Puppet {
    type Ticket = ();

    const CAN_WAIT: bool = true;

    fn count_call(&self) {
        self.note("count");
    }

    fn queue(&self, (): &mut (), _: &Candidate<'_>) -> Result<(), Obstacle<'_>> {
        self.note("queue");
        let until = self.waits_until.filter(|until| !clock::has_passed(*until));
        if until.is_some() { Err(Obstacle::Wait(until)) } else { Ok(()) }
    }

    fn admit(&self, (): &mut (), who: &Candidate<'_>) -> Result<Change, Refusal<'_>> {
        self.note("admit");
        let Some(objection) = self.refuses_once.take() else { return Ok(None) };
        let error = Error::Limited {
            name: "puppet",
            attempts: who.attempts,
            waited: SECOND,
            retry_in: None,
        };
        Err(Refusal { error, objection, log: None })
    }

    fn record(&self, (): &mut (), outcome: &Outcome<'_>) -> Reaction {
        self.note(format_args!("{:?}", outcome.ending));
        Reaction::default()
    }

    fn look_ahead(&self) -> Option<Objection> {
        self.foresees
    }

    fn pay_for_retry(&self, _: &Settings<'_>) -> Result<(), Reason> {
        self.note("pay");
        Ok(())
    }
}

async fn down(attempt: u32) -> Result<(), String> {
    Err(format!("down on attempt {attempt}"))
}

#[test]
fn a_failure_and_a_timeout_are_retried_within_the_deadline() {
    on_paused_clock(async {
        let body = async |attempt| match attempt {
            1 => Err("down".to_owned()),
            2 => std::future::pending().await,
            _ => Ok(time_left()),
        };
        let guard = Puppet::default();
        assert_eq!(drive(&guard, body).await, Ok(Some(6 * SECOND)));
        let steps = "count queue admit Error pay queue admit TimedOut pay queue admit Response";
        assert_eq!(guard.steps(), steps);
    });
}

#[test]
fn the_deadline_cuts_the_last_attempt_off() {
    on_paused_clock(async {
        let late = Error::DeadlineExceeded { name: "fetch", attempts: 4, limit: SETTINGS.deadline };
        let result = drive::<()>((), async |_| std::future::pending().await).await;
        assert_eq!(result, Err((Reason::OutOfTime, late.into())));
    });
}

#[test]
fn no_guard_has_the_last_word_before_every_wait_is_over() {
    on_paused_clock(async {
        let first = Puppet::default();
        let second = Puppet { waits_until: Some(clock::now() + 3 * SECOND), ..Puppet::default() };
        assert_eq!(drive((&first, &second), async |_| Ok(time_left())).await, Ok(Some(7 * SECOND)));
        assert_eq!(first.steps(), "count queue queue admit Response");
    });
}

#[test]
fn a_refusal_ends_the_call_or_uses_up_an_attempt_for_free() {
    on_paused_clock(async {
        let refusing =
            |objection| Puppet { refuses_once: Some(objection).into(), ..Puppet::default() };
        let refused =
            Error::Limited { name: "puppet", attempts: 0, waited: SECOND, retry_in: None };
        let result = drive(&refusing(Objection::GiveUp(Reason::Limited)), down).await;
        assert_eq!(result, Err((Reason::Limited, refused.into())));

        let guard = refusing(Objection::Postpone(4 * SECOND));
        let result = drive(&guard, async |attempt| Ok((attempt, time_left()))).await;
        assert_eq!(result, Ok((2, Some(6 * SECOND))));
        assert_eq!(guard.steps(), "count queue admit queue admit Response");
    });
}

#[test]
fn a_retry_that_one_guard_foresees_in_vain_is_paid_to_none() {
    on_paused_clock(async {
        let foreseeing = |objection| Puppet { foresees: Some(objection), ..Puppet::default() };
        let first = foreseeing(Objection::Postpone(SECOND));
        let second = foreseeing(Objection::GiveUp(Reason::CircuitOpen));
        let result = drive((&first, &second), down).await;
        assert_eq!(result, Err((Reason::CircuitOpen, "down on attempt 1".into())));
        assert_eq!(first.steps(), "count queue admit Error");
    });
}
