//! The breaker and the budget, as one call uses them.

use super::Cut;
use crate::breaker::{Health, Permit};
use crate::event::Circuit;
use crate::{CircuitBreaker, CircuitState, RetryBudget, Verdict, observe};
use std::time::Duration;

/// Lets an attempt through, or says how long to stay away.
#[inline]
pub fn admit(
    breaker: &CircuitBreaker,
    name: &'static str,
    permit: &mut Permit,
) -> Result<Option<Circuit>, Duration> {
    Ok(breaker.admit(permit)?.map(|state| report(name, state)))
}

/// Tells the breaker how an attempt ended. A `verdict` of `None` is a success.
#[inline]
pub fn book(
    breaker: &CircuitBreaker,
    name: &'static str,
    permit: &mut Permit,
    verdict: Option<Verdict>,
    cut: Option<Cut>,
) -> Option<Circuit> {
    let health = match cut {
        // The caller's lack of time says nothing about the service.
        Some(Cut::Deadline) => {
            permit.release();
            return None;
        }
        Some(Cut::Timeout) => Health::Bad,
        None if verdict.is_some_and(Verdict::blames_service) => Health::Bad,
        None => Health::Good,
    };
    breaker.record(permit, health).map(|state| report(name, state))
}

/// Whether to give up for the breaker's sake, after booking a failure that made `change`.
#[cold]
pub fn circuit_open(breaker: &CircuitBreaker, change: Option<Circuit>) -> bool {
    change.is_some_and(|change| change.state == CircuitState::Open) || breaker.refuses()
}

#[cold]
fn report(name: &'static str, state: CircuitState) -> Circuit {
    let event = Circuit { name, state };
    observe::circuit(&event);
    event
}

#[inline]
pub fn deposit(budget: &RetryBudget) {
    budget.deposit();
}
