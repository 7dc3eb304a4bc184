//! The ways in which the clients of a burst can retry.

use crate::flags::{Burst, literal};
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

    /// What follows "with" in a sentence.
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Fixed => "a fixed wait",
            Self::Exponential => "exponential backoff",
            Self::Budget => "full jitter and a budget",
            Self::Breaker => "full jitter and a breaker",
            _ => self.name(),
        }
    }

    pub fn has_jitter(self) -> bool {
        !matches!(self, Self::NoBackoff | Self::Fixed | Self::Exponential)
    }

    /// The attribute that acts like this strategy's policy and guard.
    pub fn attribute(self, burst: &Burst) -> String {
        let [base, cap, open_for] = [burst.base, burst.cap, BREAKER_OPEN_FOR].map(literal);
        let exponential = format!("exponential({base}, {cap})");
        let backoff_and_more = match self {
            Self::NoBackoff => "none".to_owned(),
            Self::Fixed => format!("fixed({base})"),
            Self::Exponential => exponential,
            Self::FullJitter => format!("{exponential}, jitter = full"),
            Self::EqualJitter => format!("{exponential}, jitter = equal"),
            Self::DecorrelatedJitter => format!("{exponential}, jitter = decorrelated"),
            Self::Budget => format!("{exponential}, jitter = full, budget = {BUDGET_PERCENT}%"),
            Self::Breaker => format!(
                "{exponential}, jitter = full, \
                 breaker(failures = {BREAKER_FAILURES}, open_for = {open_for})"
            ),
        };
        format!("#[resilient(retries = {}, backoff = {backoff_and_more})]", burst.attempts - 1)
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

#[test]
fn each_attribute_compiles_and_gives_the_run_of_its_strategy() {
    use crate::burst::{Service, run, run_clients};
    use crate::clock::run_paused;
    use resilience::resilient;
    use std::sync::Arc;

    let flags = ["storm", "--clients=300", "--attempts=5", "--base=150ms", "--cap=1s"];
    let burst = <crate::Flags as clap::Parser>::parse_from(flags).burst;
    macro_rules! check {
        ($($strategy:ident: #[$($attribute:tt)*])*) => {$({
            #[$($attribute)*]
            async fn call(service: Arc<Service>) -> Result<(), String> {
                service.request().await
            }
            let strategy = Strategy::$strategy;
            let squeeze = |code: &str| code.split_whitespace().collect::<String>();
            assert_eq!(squeeze(&strategy.attribute(&burst)), squeeze(stringify!(#[$($attribute)*])));
            let written = run_paused(run_clients(&burst, 1, strategy, call));
            assert_eq!(written, run_paused(run(&burst, 1, strategy)));
        })*};
    }
    check! {
        NoBackoff: #[resilient(retries = 4, backoff = none)]
        Fixed: #[resilient(retries = 4, backoff = fixed(150ms))]
        Exponential: #[resilient(retries = 4, backoff = exponential(150ms, 1s))]
        FullJitter: #[resilient(retries = 4, backoff = exponential(150ms, 1s), jitter = full)]
        EqualJitter: #[resilient(retries = 4, backoff = exponential(150ms, 1s), jitter = equal)]
        DecorrelatedJitter:
            #[resilient(retries = 4, backoff = exponential(150ms, 1s), jitter = decorrelated)]
        Budget:
            #[resilient(retries = 4, backoff = exponential(150ms, 1s), jitter = full, budget = 10%)]
        Breaker: #[resilient(
            retries = 4, backoff = exponential(150ms, 1s), jitter = full,
            breaker(failures = 5, open_for = 1s)
        )]
    }
}
