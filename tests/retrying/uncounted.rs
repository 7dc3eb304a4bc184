//! `Verdict::Uncounted`

use resilience::{CallContext, CircuitBreaker, CircuitState, Reason, RetryBudget, Verdict};
use resilience_tests::{Fault, millis, outage};

/// The requests with these numbers are throttled.
fn throttled(fault: &Fault, numbers: std::ops::RangeInclusive<u32>) -> Verdict {
    match fault {
        Fault::Down(number) if numbers.contains(number) => Verdict::Uncounted(millis(7)),
        _ => Verdict::Retry,
    }
}

#[tokio::test(start_paused = true)]
async fn it_costs_no_retry_backoff_budget_or_breaker() {
    static BUDGET: RetryBudget = RetryBudget::new(0.0).burst(2);
    static BREAKER: CircuitBreaker = CircuitBreaker::new(4, millis(9000));
    let (waits, reason) = outage!(
        retries = 2,
        backoff = linear(100ms, 1s),
        budget = BUDGET,
        breaker = BREAKER,
        retry_on = |fault| throttled(fault, 2..=5)
    );
    assert_eq!((waits, reason), (vec![100, 7, 7, 7, 7, 200], Reason::Exhausted));
    assert_eq!(BREAKER.state(), CircuitState::Closed);
}

#[tokio::test(start_paused = true)]
async fn it_still_obeys_the_limits() {
    let used_up = outage!(retries = 1, backoff = none, retry_on = |fault| throttled(fault, 2..=9));
    assert_eq!(used_up, (vec![0], Reason::Exhausted));
    let too_long = outage!(max_retry_after = 6ms, retry_on = |fault| throttled(fault, 1..=9));
    assert_eq!(too_long, (vec![], Reason::RetryAfterTooLong));
    let summed = outage!(max_total_delay = 15ms, retry_on = |fault| throttled(fault, 1..=9));
    assert_eq!(summed, (vec![7, 7], Reason::OutOfTime));
    let inner = async { outage!(retry_on = |fault| throttled(fault, 1..=9)) };
    assert_eq!(CallContext::new().single_layer().scope(inner).await, (vec![], Reason::OuterLayer));
}
