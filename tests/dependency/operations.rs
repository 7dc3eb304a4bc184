//! What is kept for each operation, and what a call does in an outage or a pause.

use super::{after, assert_idle, dependency, fail, outage, work};
use futures::future::join_all;
use resilience::{
    CircuitBreaker, CircuitState, Dependency, DependencyConfig, Verdict, WhenOpen, resilient, retry,
};
use resilience_tests::{Fault, Outcome, Service, millis};
use std::time::Duration;
use tokio::time::{Instant, timeout};

#[resilient(dependency = shop, retries = forever, retry_on = |_| Verdict::After(hint))]
async fn throttled(shop: &Dependency, hint: Duration) -> Outcome {
    Err(Fault::Rejected)
}

#[tokio::test(start_paused = true)]
async fn a_name_takes_the_place_of_the_function() {
    let config = DependencyConfig::new().retries(0).when_open(WhenOpen::GiveUp);
    let (shop, service) = (dependency(config), Service::default());
    outage(&shop.operation("reports")).await;
    assert_eq!(shop.status().circuit, CircuitState::Open);
    assert_eq!(work(&shop.operation("reports"), &service, 1).await, Err(Fault::CircuitOpen));
    assert_eq!(fail(&shop.operation("orders"), &service).await, Err(Fault::Down(1)));
    assert_eq!(fail(&shop, &service).await, Err(Fault::Down(2)));

    shop.reset();
    assert_eq!(work(&shop.operation("reports"), &service, 1).await, Ok(()));
    assert_idle(&shop);
}

#[tokio::test(start_paused = true)]
async fn a_call_backs_off_in_an_outage_unless_it_is_told_to_give_up() {
    let config = DependencyConfig::new().jitter(resilience::Jitter::None);
    for (config, backs_off) in [(config.clone(), true), (config.when_open(WhenOpen::GiveUp), false)]
    {
        let (shop, service) = (dependency(config).operation("all"), Service::default());
        outage(&shop).await;
        let started = Instant::now();
        assert!(fail(&shop, &service).await.is_err());
        assert_eq!(started.elapsed() >= millis(700), backs_off);
        assert!(service.requests() <= 2);

        outage(&shop).await;
        let started = Instant::now();
        let call = retry!(dependency = shop, when_open = give_up, async { service.down::<()>() });
        assert!(call.await.is_err());
        assert_eq!(started.elapsed(), Duration::ZERO);
    }
}

#[tokio::test(start_paused = true)]
async fn a_forced_or_written_breaker_refuses_at_once() {
    let written = DependencyConfig::new().breaker(CircuitBreaker::new(1, millis(9000)));
    let (forced, written) = (dependency(DependencyConfig::new()), dependency(written));
    let (service, started) = (Service::default(), Instant::now());
    forced.force_open();
    assert_eq!(fail(&written, &service).await, Err(Fault::Down(1)));
    for shop in [forced, written] {
        assert_eq!(work(&shop, &service, 1).await, Err(Fault::CircuitOpen));
    }
    assert_eq!(started.elapsed(), Duration::ZERO);
}

#[tokio::test(start_paused = true)]
async fn one_hint_pauses_the_others_only_if_that_is_written_and_for_a_minute_at_most() {
    let (unset, day) = (DependencyConfig::new(), Duration::from_secs(86_400));
    for (config, pause) in
        [(unset.clone(), None), (unset.share_retry_after(true), Some(millis(59_000)))]
    {
        let shop = dependency(config.deadline(None));
        assert!(timeout(millis(1000), throttled(&shop, day)).await.is_err());
        assert_eq!(shop.status().paused_for, pause);

        shop.reset();
        let service = Service::default();
        assert_eq!(work(&shop, &service, 1).await, Ok(()));
        assert_eq!((service.arrivals(), shop.status().paused_for), (vec![0], None));
    }
}

#[tokio::test(start_paused = true)]
async fn the_adaptive_limit_keeps_within_its_bounds() {
    let (shop, service) =
        (dependency(DependencyConfig::new().concurrency_between(2, 5)), Service::default());
    join_all((0..10).map(|_| work(&shop, &service, 4000))).await;
    assert_eq!(service.arrivals(), [[0; 5], [4000; 5]].concat());
    assert_eq!(shop.status().concurrency_limit, Some(5));
}

#[tokio::test(start_paused = true)]
async fn an_unshared_hint_delays_only_its_own_call() {
    #[resilient(dependency = shop, retries = 1, jitter = none, retry_on = |_| Verdict::AfterUnshared(millis(5000)))]
    async fn redirected(shop: &Dependency, service: &Service) -> Outcome {
        service.down()
    }
    let (shop, service) = (dependency(DependencyConfig::new()), Service::default());
    join_all((0..100).map(|call| after(call * 20, redirected(&shop, &service)))).await;
    let expected =
        [0, 5000].into_iter().flat_map(|wait| (0..100).map(move |call| wait + call * 20));
    assert_eq!(service.arrivals(), Vec::from_iter(expected));
}
