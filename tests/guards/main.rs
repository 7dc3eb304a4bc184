//! The options that keep retries from causing an outage.

mod breaker;
mod budget;
mod context;
mod errors;
mod failure_rate;
mod late;
mod layers;
mod nested_breakers;
mod reference_model;
mod slow;
mod stress;
mod time_limits;
mod when_open;

use resilience::{CircuitBreaker, resilient};
use resilience_tests::{Fault, Outcome, millis};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Ending {
    Success,
    Failure,
    Rejection,
    Panic,
}

/// One attempt through `breaker`, which takes `time` milliseconds.
#[resilient(retries = 0, breaker = breaker, retry_on = Fault::may_pass)]
async fn attempt(breaker: &CircuitBreaker, time: u64, ending: Ending) -> Outcome {
    tokio::time::sleep(millis(time)).await;
    ending.outcome()
}

impl Ending {
    fn outcome(self) -> Outcome {
        match self {
            Self::Success => Ok(()),
            Self::Failure => Err(Fault::Down(0)),
            Self::Rejection => Err(Fault::Rejected),
            // Unlike `panic!`, this prints nothing.
            Self::Panic => std::panic::resume_unwind(Box::new(())),
        }
    }
}
