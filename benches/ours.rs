//! The operation under this crate's options.

use crate::{MAX, Outcome, is_retryable, operation};
use resilience::{
    CircuitBreaker, ConcurrencyLimit, Dependency, Policy, RateLimit, RetryBudget, resilient,
};

#[resilient(retries = 5, backoff = exponential(100ms, 10s), jitter, retry_on = is_retryable)]
pub async fn headline(input: u64) -> Outcome {
    operation(input).await
}

/// The base is `EXACT_BASE`, as a literal like the headline's.
#[resilient(retries = 5, backoff = exponential(125ms, 10s), retry_on = is_retryable)]
pub async fn without_jitter(input: u64) -> Outcome {
    operation(input).await
}

#[resilient(policy = policy, retry_on = is_retryable)]
pub async fn configured(policy: &Policy, input: u64) -> Outcome {
    operation(input).await
}

static BREAKER: CircuitBreaker = CircuitBreaker::new(10, MAX);
static BUDGET: RetryBudget = RetryBudget::new(0.1);

#[resilient(retries = 5, retry_on = is_retryable, breaker = BREAKER, budget = BUDGET)]
pub async fn guarded(input: u64) -> Outcome {
    operation(input).await
}

/// The `?` makes the body run in a block of its own, as most bodies do.
#[resilient(retries = 5, retry_on = is_retryable, breaker = BREAKER, budget = BUDGET)]
pub async fn guarded_block(input: u64) -> Outcome {
    Ok(operation(input).await? + 1)
}

#[resilient(retries = 0, timeout = 5s)]
pub async fn with_timeout(input: u64) -> Outcome {
    operation(input).await
}

#[resilient(retries = 0, concurrency = slots)]
pub async fn with_permit(slots: &ConcurrencyLimit, input: u64) -> Outcome {
    operation(input).await
}

#[resilient(retries = 0, rate = quota)]
pub async fn with_token(quota: &RateLimit, input: u64) -> Outcome {
    operation(input).await
}

#[resilient(dependency = service, retry_on = is_retryable)]
pub async fn on(service: &Dependency, input: u64) -> Outcome {
    operation(input).await
}

#[resilient(retries = 0, hedge = p95)]
pub async fn hedged(input: u64) -> Outcome {
    operation(input).await
}
