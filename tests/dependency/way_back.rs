//! A default dependency holds nobody back because of trouble that is over, or that is another's.

use super::{after, dependency, fail, outage, work};
use futures::future::join_all;
use resilience::{CircuitState, Dependency, DependencyConfig, Verdict, resilient};
use resilience_tests::{Fault, Outcome, Service, millis};
use tokio::time::{Instant, advance, sleep, timeout};

#[resilient(dependency = shop, retries = 0)]
async fn hang(shop: &Dependency) -> Outcome {
    std::future::pending().await
}

#[resilient(dependency = shop, retries = 0, retry_on = |_| verdict)]
async fn turned_away(shop: &Dependency, service: &Service, verdict: Verdict) -> Outcome {
    service.down()
}

/// When each of 50 calls at once reaches a healthy service.
async fn burst(shop: &Dependency) -> Vec<u64> {
    let service = Service::default();
    assert!(join_all((0..50).map(|_| work(shop, &service, 20))).await.iter().all(Result::is_ok));
    service.arrivals()
}

/// All its functions count as one operation, which has failed for three seconds.
async fn down() -> Dependency {
    let shop = dependency(DependencyConfig::new()).operation("all");
    outage(&shop).await;
    shop
}

#[tokio::test(start_paused = true)]
async fn timeouts_of_a_frozen_process() {
    let shop = dependency(DependencyConfig::new()).operation("all");
    tokio::join!(join_all((0..20).map(|_| hang(&shop))), after(1, advance(millis(20_000))));
    assert_eq!(burst(&shop).await, [0; 50]);
}

#[tokio::test(start_paused = true)]
async fn another_operation_that_is_silent() {
    let shop = dependency(DependencyConfig::new());
    let hanging = join_all((0..200).map(|call| after(call * 100, hang(&shop))));
    let (_, arrivals) = tokio::join!(hanging, after(11_050, burst(&shop)));
    assert!(arrivals[0] == 0 && arrivals[49] <= 100, "{arrivals:?}");
}

#[tokio::test(start_paused = true)]
async fn an_outage_that_nobody_has_met_for_a_while() {
    let shop = down().await;
    sleep(millis(3000)).await;
    assert_eq!(burst(&shop).await, [0; 50]);
}

#[tokio::test(start_paused = true)]
async fn a_silence_that_nobody_has_met_for_a_while() {
    let shop = dependency(DependencyConfig::new()).operation("all");
    join_all((0..20).map(|_| hang(&shop))).await;
    assert_eq!(shop.status().circuit, CircuitState::Open);
    sleep(millis(10_000)).await;
    assert_eq!((shop.status().circuit, burst(&shop).await), (CircuitState::Closed, vec![0; 50]));
}

#[tokio::test(start_paused = true)]
async fn errors_and_throttling_keep_no_call_from_its_first_attempt() {
    for verdict in [Verdict::Retry, Verdict::Busy, Verdict::After(millis(50_000))] {
        let (shop, service) = (down().await, Service::default());
        join_all((0..100).map(|_| turned_away(&shop, &service, verdict))).await;
        assert_eq!((service.arrivals(), burst(&shop).await), (vec![0; 100], vec![0; 50]));
    }
}

#[tokio::test(start_paused = true)]
async fn an_outage_that_ends_under_many_calls_without_retries() {
    #[resilient(dependency = shop, retries = 0)]
    async fn once(shop: &Dependency, service: &Service) -> Outcome {
        service.arrive();
        sleep(millis(1)).await;
        Ok(())
    }
    let (shop, service) = (down().await, Service::default());
    assert!(turned_away(&shop, &Service::default(), Verdict::Retry).await.is_err());
    let started = Instant::now();
    assert_eq!(join_all((0..50).map(|_| once(&shop, &service))).await, vec![Ok(()); 50]);
    assert!(started.elapsed() <= millis(60), "{:?}", started.elapsed());
}

#[tokio::test(start_paused = true)]
async fn a_call_in_an_outage_ends_with_its_own_failure() {
    let (shop, service) = (dependency(DependencyConfig::new()), Service::default());
    let calls = (0..200).map(|call| after(call * 10, fail(&shop, &service)));
    let results = join_all(calls).await;
    assert!(results.iter().all(|result| matches!(result, Err(Fault::Down(_)))));
}

#[tokio::test(start_paused = true)]
async fn a_budget_that_others_have_emptied() {
    #[resilient(dependency = shop, retries = forever, backoff = fixed(10ms))]
    async fn insist(shop: &Dependency, service: &Service) -> Outcome {
        service.up_after(1)
    }
    let shop = dependency(DependencyConfig::new().breaker(None));
    let service = Service::default();
    join_all((0..300).map(|_| fail(&shop, &service))).await;
    assert_eq!(shop.status().budget_left, Some(0));
    assert_eq!(timeout(millis(100), insist(&shop, &Service::default())).await, Ok(Ok(())));
}
