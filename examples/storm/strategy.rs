//! The ways in which the clients of a burst can retry.

use crate::flags::Burst;
use resilience::{Backoff, CircuitBreaker, Jitter, Policy, RetryBudget};
use std::time::Duration;

const BUDGET_PERCENT: u32 = 10;
const BREAKER_FAILURES: u32 = 5;
const BREAKER_OPEN_FOR: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Strategy {
    NoBackoff,
    Fixed,
    Exponential,
    FullJitter,
    EqualJitter,
    DecorrelatedJitter,
    Budget,
    Breaker,
}

/// What all the clients of one run share.
pub enum Guard {
    None,
    Budget(RetryBudget),
    Breaker(Box<CircuitBreaker>),
}

impl Strategy {
    pub const ALL: [Self; 8] = [
        Self::NoBackoff,
        Self::Fixed,
        Self::Exponential,
        Self::FullJitter,
        Self::EqualJitter,
        Self::DecorrelatedJitter,
        Self::Budget,
        Self::Breaker,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::NoBackoff => "no backoff",
            Self::Fixed => "fixed",
            Self::Exponential => "exponential",
            Self::FullJitter => "full jitter",
            Self::EqualJitter => "equal jitter",
            Self::DecorrelatedJitter => "decorrelated jitter",
            Self::Budget => "full jitter + budget",
            Self::Breaker => "full jitter + breaker",
        }
    }

    pub fn policy(self, burst: &Burst) -> Policy {
        let retrying = Policy::new().retries(burst.attempts - 1);
        let exponential = retrying.backoff(Backoff::exponential(burst.base, burst.cap));
        match self {
            Self::NoBackoff => retrying.backoff(Backoff::none()),
            Self::Fixed => retrying.backoff(Backoff::fixed(burst.base)),
            Self::Exponential => exponential,
            Self::FullJitter | Self::Budget | Self::Breaker => exponential.jitter(Jitter::Full),
            Self::EqualJitter => exponential.jitter(Jitter::Equal),
            Self::DecorrelatedJitter => exponential.jitter(Jitter::Decorrelated),
        }
    }

    pub fn guard(self) -> Guard {
        match self {
            Self::Budget => Guard::Budget(RetryBudget::new(f64::from(BUDGET_PERCENT) / 100.0)),
            Self::Breaker => {
                Guard::Breaker(CircuitBreaker::new(BREAKER_FAILURES, BREAKER_OPEN_FOR).into())
            }
            _ => Guard::None,
        }
    }
}
