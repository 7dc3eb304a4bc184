//! One caller's `Retry-After` pauses every caller of a rate limit.

use crate::{after, assert_idle, with_permit, with_token, work};
use futures::future::join_all;
use futures::join;
use resilience::{ConcurrencyLimit, RateLimit, Verdict, resilient};
use resilience_tests::{Fault, Outcome, Service, millis};

fn quota() -> RateLimit {
    RateLimit::new(10, millis(1000)).burst(5)
}

/// After `time`, the server asks for a wait of `hint`.
#[resilient(retries = 0, rate = quota, max_retry_after = 5s, retry_on = |_| Verdict::After(millis(hint)))]
async fn throttled(quota: &RateLimit, time: u64, hint: u64) -> Outcome {
    after(time, async { Err(Fault::Rejected) }).await
}

#[tokio::test(start_paused = true)]
async fn everyone_pauses_and_then_resumes_at_the_set_pace() {
    let cases = [
        (quota(), 2000, [2000, 2100, 2200]),
        (quota(), u64::MAX, [5000, 5100, 5200]),
        (quota().share_retry_after(false), 2000, [0; 3]),
    ];
    for (quota, hint, arrivals) in cases {
        let service = Service::default();
        throttled(&quota, 0, hint).await.unwrap_err();
        join_all((0..3).map(|_| with_token(&quota, &service))).await;
        assert_eq!(service.arrivals(), arrivals);
    }
}

#[tokio::test(start_paused = true)]
async fn a_later_hint_only_lengthens_it_and_a_success_does_not_end_it() {
    #[resilient(retries = 0, rate = quota)]
    async fn slow_success(quota: &RateLimit) -> Outcome {
        after(500, async { Ok(()) }).await
    }
    for (second_hint, resumes) in [(10, 1010), (2000, 2100)] {
        let (quota, service) = (quota(), Service::default());
        let _ = join!(
            throttled(&quota, 10, 1000),
            throttled(&quota, 100, second_hint),
            slow_success(&quota),
            after(50, with_token(&quota, &service)),
        );
        assert_eq!(service.arrivals(), [resumes]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_caller_that_cannot_outwait_it_is_refused_at_once() {
    #[resilient(retries = 0, rate = quota, deadline = 1s)]
    async fn hurried(quota: &RateLimit) -> Outcome {
        Ok(())
    }
    let (quota, service) = (quota(), Service::default());
    throttled(&quota, 0, 2000).await.unwrap_err();
    assert_eq!((hurried(&quota).await, service.clock()), (Err(Fault::Limited), 0));
    assert_eq!((after(1500, hurried(&quota)).await, service.clock()), (Ok(()), 2000));
}

#[tokio::test(start_paused = true)]
async fn no_permit_is_held_through_it_and_the_order_is_kept() {
    #[resilient(retries = 0, concurrency = slots, rate = quota)]
    async fn both(
        slots: &ConcurrencyLimit,
        quota: &RateLimit,
        service: &Service,
        name: u64,
    ) -> Outcome {
        service.log(name);
        work(service, 150).await
    }
    let (slots, quota) = (ConcurrencyLimit::new(1), RateLimit::new(10, millis(1000)));
    let (service, unpaused) = (Service::default(), Service::default());
    let _ = join!(
        throttled(&quota, 50, 1000),
        join_all([0, 10, 500].map(|name| after(name, both(&slots, &quota, &service, name)))),
        after(60, with_permit(&slots, &unpaused, 10)),
    );
    assert_eq!(unpaused.arrivals(), [60]);
    assert_eq!(service.arrivals(), [1050, 1200, 1350]);
    assert_eq!(service.logged(), ["0", "10", "500"]);
    assert_idle(&slots);
}

#[cfg(feature = "integrations")]
#[tokio::test(start_paused = true)]
async fn a_harness_that_skips_waits_skips_it() {
    let (quota, service) = (quota(), Service::default());
    let harness = resilience::testing::Harness::new().skip_waits();
    harness.run(throttled(&quota, 0, 2000)).await.0.unwrap_err();
    with_token(&quota, &service).await.unwrap();
    assert_eq!(service.clock(), 0);
}
