//! `concurrency`, `rate` and `queue_timeout`. `tests/traffic` tries the adaptive limit at length.

mod adaptive;
mod background;
mod by_hand;
mod changes;
mod concurrency;
mod costs;
mod nesting;
mod order;
mod pause;
mod rate;
mod reference_model;
mod store;
mod threads;

use resilience::{ConcurrencyLimit, RateLimit, resilient};
use resilience_tests::{Outcome, Service, millis};
use tokio::time::sleep;

/// A request that takes `time` milliseconds.
async fn work(service: &Service, time: u64) -> Outcome {
    service.arrive();
    sleep(millis(time)).await;
    Ok(())
}

#[resilient(retries = 0, concurrency = slots)]
async fn with_permit(slots: &ConcurrencyLimit, service: &Service, time: u64) -> Outcome {
    work(service, time).await
}

#[resilient(retries = 0, rate = quota)]
async fn with_token(quota: &RateLimit, service: &Service) -> Outcome {
    service.up_after(0)
}

async fn after<F: Future>(delay: u64, future: F) -> F::Output {
    sleep(millis(delay)).await;
    future.await
}

#[track_caller]
fn assert_idle(slots: &ConcurrencyLimit) {
    assert_eq!((slots.in_flight(), slots.waiting()), (0, 0));
}
