//! What a dependency does with no tuning but a timeout of a second.

use super::{after, assert_idle, dependency, fail, work};
use futures::future::join_all;
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use resilience::{CircuitState, Dependency, DependencyConfig, Verdict, retry};
use resilience_tests::{Fault, Outcome, Service, millis};
use std::cell::{Cell, RefCell};
use tokio::time::{sleep, timeout};

fn untuned() -> Dependency {
    dependency(DependencyConfig::new().timeout(millis(1000)))
}

/// Starts a call every `gap` milliseconds, and counts those that give `true`.
async fn count_of(calls: u64, gap: u64, call: impl AsyncFn() -> bool) -> usize {
    let results = join_all((0..calls).map(|index| after(index * gap, call()))).await;
    results.into_iter().filter(|holds| *holds).count()
}

#[tokio::test(start_paused = true)]
async fn every_caller_gets_through_a_quota_that_sends_retry_after() {
    for latency in [0, 5, 100] {
        let (shop, service, this_second) = (untuned(), Service::default(), Cell::new((0, 0)));
        let request = async || {
            service.arrive();
            let (now, (second, served)) = (service.clock() / 1000, this_second.get());
            let served = if second == now { served + 1 } else { 1 };
            this_second.set((now, served));
            sleep(millis(latency)).await;
            if served <= 50 { Ok(()) } else { Err(Fault::Rejected) }
        };
        let call = async || {
            let hint = |_: &Fault| Verdict::After(millis(1000));
            retry!(dependency = shop, retry_on = hint, async { request().await }).await.is_ok()
        };
        assert_eq!(count_of(200, 0, call).await, 200);
        assert_eq!(shop.status().budget_left, Some(100));
        assert_eq!(shop.status().circuit, CircuitState::Closed);
    }
}

#[tokio::test(start_paused = true)]
async fn a_hang_opens_the_circuit_though_callers_leave_before_the_timeout() {
    let (shop, service) = (untuned(), Service::default());
    assert_eq!(count_of(100, 10, async || work(&shop, &service, 20).await.is_ok()).await, 100);
    let call = async || timeout(millis(500), work(&shop, &service, 60_000)).await.is_ok();
    count_of(1000, 10, call).await;
    assert!(service.requests() < 300, "{}", service.requests());
    assert_ne!(shop.status().circuit, CircuitState::Closed);
    assert_idle(&shop);
}

#[tokio::test(start_paused = true)]
async fn impatient_callers_say_nothing_about_a_healthy_service() {
    for warm_up in [0, 100] {
        let (shop, service) = (untuned(), Service::default());
        count_of(warm_up, 10, async || work(&shop, &service, 20).await.is_ok()).await;
        let before = shop.status();
        let left = async || timeout(millis(1), work(&shop, &service, 20)).await.is_err();
        assert_eq!(count_of(2000, 1, left).await, 2000);
        assert_eq!(shop.status(), before);
    }
}

#[tokio::test(start_paused = true)]
async fn a_flaky_service_keeps_its_retries() {
    let (shop, random) = (untuned(), RefCell::new(SmallRng::seed_from_u64(1)));
    let request = async || -> Outcome {
        sleep(millis(20)).await;
        if random.borrow_mut().random_bool(0.3) { Err(Fault::Down(0)) } else { Ok(()) }
    };
    let call = async || retry!(dependency = shop, async { request().await }).await.is_ok();
    // Four attempts all fail for 0.8% of calls.
    assert!(count_of(3000, 5, call).await > 2940);
}

#[tokio::test(start_paused = true)]
async fn a_service_that_is_down_is_spared_and_found_again() {
    let (shop, service) = (untuned(), Service::default());
    assert_eq!(count_of(2000, 5, async || fail(&shop, &service).await.is_ok()).await, 0);
    // Plain retries would send 8,000. The calls of the first second make all their attempts.
    assert!(service.requests() < 4400, "{}", service.requests());
    assert_eq!(after(500, work(&shop, &service, 20)).await, Ok(()));
    // Another operation's success clears the status only once nobody calls the one that failed.
    assert_ne!(shop.status().circuit, CircuitState::Closed);
    assert_eq!(after(2000, work(&shop, &service, 20)).await, Ok(()));
    assert_eq!(shop.status().circuit, CircuitState::Closed);
}
