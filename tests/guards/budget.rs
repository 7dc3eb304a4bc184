use resilience::{Reason, RetryBudget, resilient};
use resilience_tests::{Outcome, Service, outage};

#[resilient(retries = forever, backoff = none, budget = budget)]
async fn call(budget: &RetryBudget, service: &Service, failures: u32) -> Outcome {
    service.up_after(failures)
}

/// How many retries this many failing calls get.
async fn retries(budget: &RetryBudget, calls: u32) -> u32 {
    let service = Service::default();
    for _ in 0..calls {
        assert!(call(budget, &service, u32::MAX).await.is_err());
    }
    service.requests() - calls
}

#[tokio::test(start_paused = true)]
async fn it_starts_with_its_burst_and_earns_an_exact_share() {
    // The first call finds the budget full, and earns nothing.
    assert_eq!(retries(&RetryBudget::new(0.6).burst(5), 1001).await, 5 + 600);
    assert_eq!(retries(&RetryBudget::new(0.29).burst(5), 101).await, 5 + 29);
    assert_eq!(retries(&RetryBudget::new(0.1), 1).await, 100);
}

#[tokio::test(start_paused = true)]
async fn successes_refill_it_up_to_the_burst() {
    let budget = RetryBudget::new(0.5).burst(3);
    assert_eq!(retries(&budget, 1).await, 3);
    for _ in 0..100 {
        assert!(call(&budget, &Service::default(), 0).await.is_ok());
    }
    assert_eq!(retries(&budget, 1).await, 3);
}

#[tokio::test(start_paused = true)]
async fn odd_settings_are_clamped_and_first_attempts_always_run() {
    assert_eq!(retries(&RetryBudget::new(1.0).burst(0), 10).await, 0);
    assert_eq!(retries(&RetryBudget::new(f64::NAN).burst(1), 10).await, 1);
    assert_eq!(retries(&RetryBudget::new(-1.0).burst(1), 10).await, 1);
    assert_eq!(retries(&RetryBudget::new(f64::INFINITY).burst(1), 10).await, 10);
}

#[tokio::test(start_paused = true)]
async fn a_percentage_is_one_budget_for_the_function() {
    let mut retries = Vec::new();
    for _ in 0..5 {
        let (waits, reason) = outage!(retries = forever, backoff = none, budget = 50%);
        assert_eq!(reason, Reason::BudgetEmpty);
        retries.push(waits.len());
    }
    assert_eq!(retries, [100, 0, 1, 0, 1]);
}

#[tokio::test(start_paused = true)]
async fn it_may_be_behind_the_same_lock_as_a_breaker() {
    let breaker = resilience::CircuitBreaker::new(9, std::time::Duration::MAX);
    let (guards, service) =
        (std::cell::RefCell::new((breaker, RetryBudget::new(0.0).burst(1))), Service::default());
    let call = resilience::retry!(
        retries = 5,
        breaker = guards.borrow_mut().0,
        budget = guards.borrow_mut().1,
        async { service.down::<()>() }
    );
    assert_eq!(call.await, Err(resilience_tests::Fault::Down(2)));
}
