//! Drives the steps from ordinary Rust, as generated code does.

use super::cut_off::CutOff;
use super::enclosed::SingleLayer;
use super::refused::Cause;
use super::settings::Settings;
use super::steps::Call;
use super::stopwatch::{Deadline, Stopwatch};
use super::wait::wait;
use crate::context::call_context::time_left;
use crate::error::Error;
use crate::guard::breaker::{CircuitBreaker, Permit};
use crate::guard::budget::RetryBudget;
use crate::guard::lent::Guards;
use crate::observe::ErrorText;
use crate::platform::on_paused_clock;
use crate::policy::{backoff::Backoff, reason::Reason, settings::Policy, verdict::Verdict};
use std::time::Duration;

type CallParts = (Stopwatch, (Deadline, (SingleLayer, ())));
type AttemptParts = (Stopwatch, (Permit, ()));

const SECOND: Duration = Duration::from_secs(1);
const SETTINGS: Settings<'static> = Settings {
    name: "fetch",
    policy: &Policy::new().retries(9).backoff(Backoff::fixed(SECOND)),
    timeout: Duration::from_secs(2),
    deadline: Duration::from_secs(10),
    ..Settings::DEFAULT
};

/// Gives the body's value, or the reason to give up with the last attempt's error.
async fn drive<T>(
    guards: Guards<'_>,
    body: impl AsyncFn(u32) -> Result<T, String>,
) -> Result<T, (Reason, String)> {
    let mut call = Call::<CallParts>::start(&SETTINGS);
    call.count(guards);
    let (reason, error) = loop {
        let mut attempt = call.new_attempt::<AttemptParts>();
        if let Err(refusal) = call.admit(&SETTINGS, &mut attempt, guards) {
            break (refusal.reason(), call.refusal_error(&SETTINGS, refusal).into());
        }
        call.begin(&SETTINGS, &mut attempt);
        let body = call.enclose(&attempt, body(call.attempt_number()));
        let outcome = call.limit_time(SETTINGS.timeout, None, body).await;
        let cut_off = CutOff::of(&outcome);
        let result =
            outcome.unwrap_or_else(|cut_off| Err(call.cut_off_error(&SETTINGS, cut_off).into()));
        let error = match result {
            Ok(value) => {
                call.record_success(&SETTINGS, &mut attempt, guards);
                return Ok(value);
            }
            Err(error) => error,
        };
        let verdict = CutOff::verdict(cut_off).unwrap_or(Verdict::Retry);
        let (mut failed, _) =
            call.record_failure(&SETTINGS, &mut attempt, cut_off, verdict, guards);
        call.look_ahead(&SETTINGS, &mut failed, guards);
        match call.decide(&SETTINGS, failed, ErrorText::NONE, guards) {
            Ok(retry) => wait(retry.wait).await,
            Err(reason) => break (reason, error),
        }
    };
    Err((call.give_up(&SETTINGS, Cause::of(reason), ErrorText::NONE).reason, error))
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
        assert_eq!(drive(Guards::NONE, body).await, Ok(Some(6 * SECOND)));
    });
}

#[test]
fn the_deadline_cuts_the_last_attempt_off() {
    on_paused_clock(async {
        let late = Error::DeadlineExceeded { name: "fetch", attempts: 4, limit: SETTINGS.deadline };
        let result = drive::<()>(Guards::NONE, async |_| std::future::pending().await).await;
        assert_eq!(result, Err((Reason::OutOfTime, late.into())));
    });
}

#[test]
fn a_call_that_the_breaker_ends_leaves_the_budget_alone() {
    on_paused_clock(async {
        let (breaker, budget) =
            (CircuitBreaker::new(2, 60 * SECOND), RetryBudget::new(0.0).burst(2));
        let both = Guards(&[&breaker, &budget]);
        assert_eq!(drive(both, down).await, Err((Reason::CircuitOpen, "down on attempt 2".into())));

        let refused = Error::CircuitOpen { name: "fetch", attempts: 0, retry_in: 60 * SECOND };
        assert_eq!(drive(both, down).await, Err((Reason::CircuitOpen, refused.into())));

        let result = drive(Guards(&[&budget]), down).await;
        assert_eq!(result, Err((Reason::BudgetEmpty, "down on attempt 2".into())));
    });
}
