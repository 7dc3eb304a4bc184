//! One call as a user's crate has it. Features choose its attribute, or add a mistake.

use core::hint::black_box;

pub struct Failure(u32);

impl From<resilience::Error> for Failure {
    fn from(_: resilience::Error) -> Self {
        Self(0)
    }
}

pub fn is_retryable(failure: &Failure) -> bool {
    failure.0 > 1
}

#[cfg_attr(
    feature = "readme",
    resilience::resilient(retries = 5, backoff = exponential(100ms, 10s), jitter, retry_on = is_retryable)
)]
#[cfg_attr(
    feature = "guards",
    resilience::resilient(
        retries = 5, backoff = exponential(100ms, 10s), jitter, retry_on = is_retryable,
        timeout = 1s, breaker(failures = 5, open_for = 30s), budget = 10%,
    )
)]
pub async fn read() -> Result<u32, Failure> {
    crate::pause().await;
    black_box(Err(Failure(2)))
}

#[cfg(feature = "blocking")]
#[resilience::resilient(blocking)]
pub fn sleeps() -> Result<(), Failure> {
    Ok(())
}

#[cfg(any(feature = "concurrency", feature = "hedge", feature = "idempotency_key", feature = "rate", feature = "slow"))]
#[cfg_attr(feature = "concurrency", resilience::resilient(retries = 1, concurrency = 2))]
#[cfg_attr(feature = "hedge", resilience::resilient(retries = 1, hedge = p95))]
#[cfg_attr(feature = "idempotency_key", resilience::resilient(idempotency_key = _key))]
#[cfg_attr(feature = "rate", resilience::resilient(retries = 1, rate = 1/s))]
#[cfg_attr(feature = "slow", resilience::resilient(retries = 1, breaker(failures = 1, open_for = 1s, slow = 1s)))]
pub async fn needs_std() -> Result<(), Failure> {
    Ok(())
}
