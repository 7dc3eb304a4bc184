//! A guard that says no only means no copy.

use crate::{NEVER, down, ok, respond};
use resilience::{
    CallContext, CircuitBreaker, CircuitState, ConcurrencyLimit, Dependency, DependencyConfig,
    RateLimit, RetryBudget, retry,
};
use resilience_tests::{Service, millis};

/// A slow first attempt and a quick copy, under these options. Gives the number of the winner.
macro_rules! winner {
    ($($option:tt)*) => {
        async {
            let service = Service::default();
            let call = retry!(retries = 0, hedge = 50ms, $($option)*, async { respond(&service, &[ok(500), ok(1)]).await });
            let winner = call.await.unwrap();
            assert_eq!(service.requests(), winner);
            winner
        }
    };
}

#[tokio::test(start_paused = true)]
async fn an_empty_budget_leaves_the_running_attempt_alone() {
    let budget = RetryBudget::new(0.0).burst(1);
    assert_eq!([winner!(budget = budget).await, winner!(budget = budget).await], [2, 1]);
}

#[tokio::test(start_paused = true)]
async fn a_copy_needs_a_free_permit_and_a_free_token() {
    let (one, two) = (ConcurrencyLimit::new(1), ConcurrencyLimit::new(2));
    assert_eq!([winner!(concurrency = one).await, winner!(concurrency = two).await], [1, 2]);
    assert_eq!([one.in_flight(), two.in_flight(), one.waiting()], [0; 3]);

    let [rare, frequent] = [100, 50].map(|period| RateLimit::new(1, millis(period)));
    assert_eq!([winner!(rate = rare).await, winner!(rate = frequent).await], [1, 2]);
}

#[tokio::test(start_paused = true)]
async fn a_copy_that_a_limit_refuses_costs_no_budget() {
    let (budget, one) = (RetryBudget::new(0.0).burst(1), ConcurrencyLimit::new(1));
    assert_eq!(winner!(budget = budget, concurrency = one).await, 1);
    assert_eq!(winner!(budget = budget).await, 2);
}

#[tokio::test(start_paused = true)]
async fn a_probe_gets_no_copy() {
    let breaker = CircuitBreaker::new(1, millis(0));
    let failing = retry!(retries = 0, breaker = breaker, async {
        respond(&Service::default(), &[down(1)]).await
    });
    assert!(failing.await.is_err());
    assert_eq!([winner!(breaker = breaker).await, winner!(breaker = breaker).await], [1, 2]);
}

#[tokio::test(start_paused = true)]
async fn only_an_outer_single_layer_forbids_copies() {
    assert_eq!(CallContext::new().single_layer().scope(winner!(name = "inner")).await, 1);
    assert_eq!(winner!(single_layer).await, 2);
}

#[tokio::test(start_paused = true)]
async fn a_loser_teaches_the_breaker_nothing() {
    let breaker = CircuitBreaker::new(1, millis(60_000)).slow(millis(20));
    assert_eq!((winner!(breaker = breaker).await, breaker.state()), (2, CircuitState::Closed));
}

#[tokio::test(start_paused = true)]
async fn a_dependency_counts_nothing_once_the_race_is_over() {
    let (shop, service) = (Dependency::new("shop", DependencyConfig::new()), Service::default());
    let call =
        retry!(dependency = shop, hedge = 50ms, async { respond(&service, &[NEVER, ok(1)]).await });
    assert_eq!(call.await, Ok(2));
    assert_eq!((shop.status().in_flight, shop.status().circuit), (0, CircuitState::Closed));
}
