//! The operation by hand, and through other libraries.

use crate::{BASE, EXACT_BASE, Failure, MAX, Outcome, RETRIES, TIMEOUT, is_retryable, operation};
use backon::{ExponentialBuilder, Retryable};
use tokio::sync::Semaphore;
use tokio_retry::strategy::{ExponentialBackoff, jitter};
use tower::retry::budget::{Budget, TpsBudget};
use tower::{BoxError, Service, ServiceBuilder, ServiceExt};

pub async fn by_hand(input: u64) -> Outcome {
    let mut retries = 0;
    loop {
        match operation(input).await {
            Err(failure) if is_retryable(&failure) && retries < RETRIES => {}
            result => return result,
        }
        tokio::time::sleep(jitter((BASE * (1 << retries)).min(MAX))).await;
        retries += 1;
    }
}

pub async fn with_tokio_timeout(input: u64) -> Outcome {
    tokio::time::timeout(TIMEOUT, operation(input)).await.unwrap_or(Err(Failure::Other))
}

pub async fn with_tokio_retry(input: u64) -> Outcome {
    let waits = ExponentialBackoff::from_millis(2).factor(50).max_delay(MAX).map(jitter);
    tokio_retry::RetryIf::start(waits.take(RETRIES as usize), || operation(input), is_retryable)
        .await
}

pub async fn with_backon<const JITTER: bool>(input: u64) -> Outcome {
    let waits = ExponentialBuilder::new().with_max_delay(MAX);
    let waits = if JITTER {
        waits.with_min_delay(BASE).with_jitter()
    } else {
        waits.with_min_delay(EXACT_BASE)
    };
    (|| operation(input)).retry(waits.with_max_times(RETRIES as usize)).when(is_retryable).await
}

trait MayPass {
    fn may_pass(&self) -> bool;
}

impl MayPass for Failure {
    fn may_pass(&self) -> bool {
        is_retryable(self)
    }
}

impl MayPass for BoxError {
    fn may_pass(&self) -> bool {
        self.downcast_ref().is_none_or(is_retryable)
    }
}

#[derive(Clone)]
struct TowerPolicy<'a> {
    retries: u32,
    budget: Option<&'a TpsBudget>,
}

impl<E: MayPass> tower::retry::Policy<u64, u64, E> for TowerPolicy<'_> {
    type Future = tokio::time::Sleep;

    fn retry(&mut self, _: &mut u64, result: &mut Result<u64, E>) -> Option<Self::Future> {
        let Err(failure) = result else {
            self.budget.inspect(|budget| budget.deposit());
            return None;
        };
        let wait = (BASE * (1 << self.retries)).min(MAX);
        self.retries += 1;
        let may_retry = failure.may_pass() && self.retries <= RETRIES;
        (may_retry && self.budget.is_none_or(Budget::withdraw))
            .then(|| tokio::time::sleep(jitter(wait)))
    }

    fn clone_request(&mut self, input: &u64) -> Option<u64> {
        Some(*input)
    }
}

pub async fn with_tower(budget: Option<&TpsBudget>, input: u64) -> Outcome {
    let policy = TowerPolicy { retries: 0, budget };
    tower::retry::Retry::new(policy, tower::service_fn(operation)).oneshot(input).await
}

/// The nearest that tower has to a `Dependency`. It has no breaker. AIMD is the cheapest of tower-acc's algorithms.
pub fn tower_stack(
    budget: &TpsBudget,
) -> impl Service<u64, Response = u64, Error = BoxError> + Clone + Sync {
    ServiceBuilder::new()
        .timeout(6 * TIMEOUT)
        .retry(TowerPolicy { retries: 0, budget: Some(budget) })
        .layer(tower_acc::ConcurrencyLimitLayer::new(tower_acc::Aimd::default()))
        .timeout(TIMEOUT)
        .service_fn(operation)
}

#[derive(Clone)]
struct AlwaysHedge;

impl tower::hedge::Policy<u64> for AlwaysHedge {
    fn clone_request(&self, input: &u64) -> Option<u64> {
        Some(*input)
    }

    fn can_retry(&self, _: &u64) -> bool {
        true
    }
}

pub fn tower_hedge() -> impl Service<u64, Response = u64, Error = BoxError> + Send {
    tower::hedge::Hedge::new(tower::service_fn(operation), AlwaysHedge, 50, 0.95, MAX)
}

pub async fn with_semaphore(permits: &Semaphore, input: u64) -> Outcome {
    let _permit = permits.acquire().await.or(Err(Failure::Other))?;
    operation(input).await
}

pub async fn with_governor(quota: &governor::DefaultDirectRateLimiter, input: u64) -> Outcome {
    quota.until_ready().await;
    operation(input).await
}
