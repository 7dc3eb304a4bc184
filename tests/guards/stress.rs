//! Many calls at once, on real threads and real time.

use crate::Ending::{self, Failure, Panic, Rejection, Success};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use resilience::{CircuitBreaker, CircuitState, RetryBudget, resilient};
use resilience_tests::{Fault, Outcome, millis};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use tokio::sync::Barrier;
use tokio::time::{sleep, timeout};

const CALLS: u32 = 100_000;
const BURST: u32 = 50;

static BREAKER: CircuitBreaker = CircuitBreaker::new(12, millis(1));
static BUDGET: RetryBudget = RetryBudget::new(0.01).burst(BURST);
static RETRIES: AtomicU32 = AtomicU32::new(0);
static CHANGES: AtomicU32 = AtomicU32::new(0);

#[resilient(
    retries = 2,
    backoff = exponential(1ms, 4ms),
    jitter,
    attempt = n,
    retry_on = Fault::may_pass,
    breaker = BREAKER,
    budget = BUDGET,
    on_retry = |_, _| { RETRIES.fetch_add(1, Relaxed); },
    on_circuit = |_| { CHANGES.fetch_add(1, Relaxed); },
)]
async fn call(endings: [Ending; 3]) -> Outcome {
    tokio::task::yield_now().await;
    endings[n as usize - 1].outcome()
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn every_call_ends_within_the_budget_and_the_breaker_closes_again() {
    let mut random = SmallRng::seed_from_u64(1);
    let start = Arc::new(Barrier::new(CALLS as usize));
    let tasks = (0..CALLS).map(|_| {
        let endings = [Success, Failure, Failure, Failure, Failure, Rejection, Panic];
        let endings = [(); 3].map(|()| *endings.choose(&mut random).unwrap());
        let (is_cancelled, start) = (random.random_ratio(1, 10), start.clone());
        tokio::spawn(async move {
            start.wait().await;
            if is_cancelled {
                futures::FutureExt::now_or_never(call(endings))
            } else {
                Some(call(endings).await)
            }
        })
    });
    let all = futures::future::join_all(tasks.collect::<Vec<_>>());
    let ended = timeout(millis(300_000), all).await.expect("a call hangs");

    assert!(ended.iter().any(Result::is_err), "no call panicked");
    assert!(ended.iter().any(|end| matches!(end, Ok(None))), "no call was cancelled");
    assert!(CHANGES.load(Relaxed) > 0, "the breaker never opened");
    assert!((1..=BURST + CALLS / 100).contains(&RETRIES.load(Relaxed)), "{RETRIES:?}");

    sleep(millis(2)).await;
    assert_eq!((call([Success; 3]).await, BREAKER.state()), (Ok(()), CircuitState::Closed));
}
