//! What moves an adaptive limit, and what does not.

use crate::{after, assert_idle, with_permit, work};
use futures::future::join_all;
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use resilience::{ConcurrencyLimit, Verdict, resilient};
use resilience_tests::{Fault, Outcome, Service, millis};
use tokio::sync::Semaphore;
use tokio::time::timeout;

const INITIAL: usize = 20;

/// Fails with `verdict`, unless it times out first.
#[resilient(retries = 0, concurrency = slots, timeout = 1s, retry_on = |_| verdict)]
async fn failing(slots: &ConcurrencyLimit, time: u64, verdict: Verdict) -> Outcome {
    after(time, async { Err(Fault::Rejected) }).await
}

/// So many callers each make one call after another, for `time` milliseconds.
async fn keep_calling<T>(callers: usize, time: u64, call: impl AsyncFn() -> T) {
    let caller = async || loop {
        call().await;
    };
    let _: Result<Vec<()>, _> =
        timeout(millis(time), join_all((0..callers).map(|_| caller()))).await;
}

async fn healthy(slots: &ConcurrencyLimit, callers: usize, time: u64, latency: u64) {
    let service = Service::default();
    keep_calling(callers, time, async || with_permit(slots, &service, latency).await).await;
}

#[tokio::test(start_paused = true)]
async fn timeouts_shrink_it_to_its_minimum_and_it_grows_back() {
    for min in [1, 3] {
        let slots = ConcurrencyLimit::adaptive().between(min, 150);
        healthy(&slots, 100, 500, 20).await;
        keep_calling(100, 5000, async || failing(&slots, 5000, Verdict::Retry).await).await;
        assert_eq!(slots.limit(), min);
        healthy(&slots, 100, 1000, 20).await;
        assert!((100..=150).contains(&slots.limit()), "{slots:?}");
        assert_idle(&slots);
    }
}

#[tokio::test(start_paused = true)]
async fn ordinary_errors_and_impatient_callers_leave_it_alone() {
    let (slots, service) = (ConcurrencyLimit::adaptive(), Service::default());
    healthy(&slots, 30, 500, 20).await;
    let before = slots.limit();
    for (time, verdict) in
        [(1, Verdict::Retry), (20, Verdict::Fail), (60, Verdict::Retry), (5, Verdict::Busy)]
    {
        keep_calling(100, 500, async || failing(&slots, time, verdict).await).await;
    }
    keep_calling(30, 200, async || timeout(millis(1), with_permit(&slots, &service, 20)).await)
        .await;
    assert_eq!(slots.limit(), before);
}

#[tokio::test(start_paused = true)]
async fn callers_that_give_up_on_a_hung_service_shrink_it() {
    let (slots, service) = (ConcurrencyLimit::adaptive(), Service::default());
    healthy(&slots, 10, 500, 20).await;
    keep_calling(10, 3000, async || {
        timeout(millis(500), with_permit(&slots, &service, 9999)).await
    })
    .await;
    assert_eq!(slots.limit(), 1);
}

#[tokio::test(start_paused = true)]
async fn while_it_holds_nobody_back_it_reports_more_than_is_in_use() {
    let slots = ConcurrencyLimit::adaptive();
    healthy(&slots, 5, 20_000, 20).await;
    assert_eq!(slots.limit(), INITIAL);
    healthy(&slots, 200, 1000, 20).await;
    assert!((200..=400).contains(&slots.limit()), "{slots:?}");
}

#[tokio::test(start_paused = true)]
async fn a_burst_on_a_healthy_service_is_not_refused() {
    #[resilient(retries = 0, concurrency = slots, deadline = 3s, queue_timeout = millis(patience))]
    async fn call(slots: &ConcurrencyLimit, service: &Service, patience: u64) -> Outcome {
        work(service, 1000).await
    }
    for patience in [0, 100, u64::MAX] {
        let (slots, service) = (ConcurrencyLimit::adaptive(), Service::default());
        let results = join_all((0..1000).map(|_| call(&slots, &service, patience))).await;
        assert_eq!(results, vec![Ok(()); 1000], "{patience}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_queue_that_fails_nobody_leaves_it_open() {
    #[resilient(retries = 0, concurrency = slots, timeout = 1s)]
    async fn call(slots: &ConcurrencyLimit, workers: &Semaphore) -> Outcome {
        assert_eq!(slots.waiting(), 0);
        let _worker = workers.acquire().await;
        after(20, async { Ok(()) }).await
    }
    let (slots, workers) = (ConcurrencyLimit::adaptive(), Semaphore::new(5));
    keep_calling(200, 20_000, async || call(&slots, &workers).await.unwrap()).await;
}

#[tokio::test(start_paused = true)]
async fn a_service_that_has_become_slower_is_not_taken_for_a_queue() {
    for latency in [27, 50, 200, 900] {
        let slots = ConcurrencyLimit::adaptive();
        healthy(&slots, 5, 1000, 20).await;
        healthy(&slots, 100, 100 * latency, latency).await;
        assert!(slots.limit() >= 100, "{latency} {slots:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_hang_shrinks_it_under_a_deadline_alone() {
    #[resilient(retries = 0, concurrency = slots, deadline = 1s)]
    async fn call(slots: &ConcurrencyLimit, service: &Service) -> Outcome {
        service.hang().await
    }
    for warm_up in [0, 5000] {
        let (slots, service) = (ConcurrencyLimit::adaptive(), Service::default());
        healthy(&slots, 10, warm_up, 300).await;
        join_all((0..1000).map(|number| after(number * 5, call(&slots, &service)))).await;
        assert_eq!(slots.limit(), 1, "{warm_up}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_rate_that_is_not_the_bottleneck_does_not_keep_it_from_growing() {
    #[resilient(retries = 0, concurrency = slots, rate = 1000/s, queue_timeout = 200ms)]
    async fn call(slots: &ConcurrencyLimit, service: &Service) -> Outcome {
        work(service, 500).await
    }
    let (slots, service) = (ConcurrencyLimit::adaptive(), Service::default());
    assert_eq!(join_all((0..100).map(|_| call(&slots, &service))).await, vec![Ok(()); 100]);
}

#[tokio::test(start_paused = true)]
async fn old_trouble_is_forgotten_even_without_traffic() {
    let (slots, service) = (ConcurrencyLimit::adaptive(), Service::default());
    keep_calling(10, 5000, async || failing(&slots, 5000, Verdict::Retry).await).await;
    assert_eq!(slots.limit(), 1);
    after(60_000, join_all((0..INITIAL).map(|_| with_permit(&slots, &service, 10)))).await;
    assert_eq!(service.waits(), [0; INITIAL - 1]);
}

#[tokio::test(start_paused = true)]
async fn a_healthy_service_near_its_timeout_has_no_call_refused() {
    #[resilient(retries = 0, concurrency = slots, timeout = 1s, queue_timeout = 200ms)]
    async fn call(slots: &ConcurrencyLimit, service: &Service, time: u64) -> Outcome {
        work(service, time).await
    }
    let (slots, service) = (ConcurrencyLimit::adaptive(), Service::default());
    let mut random = SmallRng::seed_from_u64(1);
    let calls = (0..10_000)
        .map(|number| after(number * 20, call(&slots, &service, random.random_range(420..780))));
    assert_eq!(join_all(calls).await.into_iter().filter(Result::is_err).count(), 0);
}

#[tokio::test(start_paused = true)]
async fn errors_never_close_it_however_slow() {
    for verdict in [Verdict::Fail, Verdict::Busy, Verdict::Unrecognized] {
        let slots = ConcurrencyLimit::adaptive();
        healthy(&slots, 30, 500, 2).await;
        let before = slots.limit();
        // Each runs to its end, since a call that is dropped late is evidence.
        join_all((0..30).map(|_| failing(&slots, 900, verdict))).await;
        assert_eq!(slots.limit(), before, "{verdict:?}");
        assert_idle(&slots);
    }
}
