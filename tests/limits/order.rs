//! First come, first served, except for callers with a deadline in a lasting overload.

use crate::{after, with_permit, work};
use futures::future::join_all;
use futures::join;
use resilience::{ConcurrencyLimit, RateLimit, resilient};
use resilience_tests::{Outcome, Service};

/// Gives how long it waited.
#[resilient(retries = 0, concurrency = slots, deadline = 2s, state(called = service.clock()))]
async fn hurried(slots: &ConcurrencyLimit, service: &Service) -> Outcome<u64> {
    let waited = service.clock() - called;
    work(service, 10).await.map(|()| waited)
}

/// Three times what 100 a second can serve, for ten seconds. Gives the waits of those served.
async fn overload(call: impl AsyncFn() -> Outcome<u64>) -> Vec<u64> {
    let calls = (0..3000).map(|number| after(number * 10 / 3, async { call().await }));
    let mut waits: Vec<_> = join_all(calls).await.into_iter().flatten().collect();
    waits.sort_unstable();
    waits
}

#[tokio::test(start_paused = true)]
async fn a_burst_is_served_in_order() {
    let (slots, service) = (ConcurrencyLimit::new(1), Service::default());
    let waits = join_all((0..150).map(|_| hurried(&slots, &service))).await;
    assert!(waits.into_iter().eq((0..150).map(|position| Ok(position * 10))));
}

#[tokio::test(start_paused = true)]
async fn callers_that_come_back_for_more_are_all_served_in_time() {
    let (slots, service) = (ConcurrencyLimit::new(1), Service::default());
    let caller = async || {
        for _ in 0..20 {
            hurried(&slots, &service).await?;
        }
        Outcome::Ok(())
    };
    assert_eq!(join_all((0..100).map(|_| caller())).await, vec![Ok(()); 100]);
}

#[tokio::test(start_paused = true)]
async fn in_a_lasting_overload_successes_are_quick_and_no_patient_caller_starves() {
    let (slots, service, patient) =
        (ConcurrencyLimit::new(1), Service::default(), Service::default());
    let (waits, _) = join!(
        overload(async || hurried(&slots, &service).await),
        after(5000, join_all((0..3).map(|_| with_permit(&slots, &patient, 10)))),
    );
    assert!(waits.len() >= 1000 && waits[waits.len() / 2] < 20, "{waits:?}");
    assert!(patient.arrivals().iter().all(|at| *at <= 5060), "{:?}", patient.arrivals());

    let waits = join_all((0..50).map(|_| hurried(&slots, &service))).await;
    assert!(waits.iter().flatten().is_sorted(), "the usual order is back");
}

#[tokio::test(start_paused = true)]
async fn the_same_holds_for_a_rate() {
    #[resilient(retries = 0, rate = quota, deadline = 2s, state(called = service.clock()))]
    async fn call(quota: &RateLimit, service: &Service) -> Outcome<u64> {
        service.up_after(0).map(|()| service.clock() - called)
    }
    let (quota, service) =
        (RateLimit::new(100, resilience_tests::millis(1000)), Service::default());
    let waits = overload(async || call(&quota, &service).await).await;
    assert!(waits.len() >= 1000 && waits[waits.len() / 2] < 20, "{waits:?}");
    assert!(service.waits()[..1000].iter().all(|gap| *gap == 10));
}
