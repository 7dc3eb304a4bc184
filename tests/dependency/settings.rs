//! What a dependency supplies, and what wins over it.

use super::{after, dependency, fail, work};
use futures::future::join_all;
use resilience::{
    Backoff, CircuitBreaker, CircuitState, ConcurrencyLimit, Dependency, DependencyConfig,
    RateLimit, Verdict, resilient, retry,
};
use resilience_tests::{Fault, Outcome, Service, millis, sendable};

#[tokio::test(start_paused = true)]
async fn the_defaults_are_three_retries_of_ten_seconds_and_no_deadline() {
    let (shop, service) = (dependency(DependencyConfig::new()), Service::default());
    assert_eq!(sendable(fail(&shop, &service)).await, Err(Fault::Down(4)));

    let service = Service::default();
    assert_eq!(work(&shop, &service, 60_000).await, Err(Fault::TimedOut));
    assert!(service.requests() == 4 && (40_000..=40_700).contains(&service.clock()));
}

#[tokio::test(start_paused = true)]
async fn an_option_beside_it_wins() {
    #[resilient(dependency = shop, retries = 1, timeout = 5ms, breaker = own)]
    async fn hang(shop: &Dependency, own: &CircuitBreaker, service: &Service) -> Outcome {
        service.hang().await
    }
    let shop = dependency(DependencyConfig::new().backoff(Backoff::fixed(millis(70))));
    let (own, service) = (CircuitBreaker::new(2, millis(100)), Service::default());
    shop.force_open();
    assert_eq!(hang(&shop, &own, &service).await, Err(Fault::TimedOut));
    assert_eq!((service.arrivals(), own.state()), (vec![0, 75], CircuitState::Open));
}

#[tokio::test(start_paused = true)]
async fn a_limit_beside_it_holds_as_well_as_its_own() {
    let (slots, quota) = (ConcurrencyLimit::new(2), RateLimit::new(1, millis(10)));
    let config = DependencyConfig::new;
    for (config, beside_rate, beside_permits) in [
        (config(), [0, 10, 20], [0, 0, 100]),
        (config().rate(1, millis(30)), [0, 30, 60], [0, 30, 100]),
        (config().concurrency(1), [0, 100, 200], [0, 100, 200]),
    ] {
        let request =
            async |service: &Service| after(100, std::future::ready(service.up_after(0))).await;
        let (shop, service) = (dependency(config.clone()), Service::default());
        join_all(
            (0..3).map(|_| {
                retry!(dependency = shop, rate = quota, async { request(&service).await })
            }),
        )
        .await;
        assert_eq!(service.arrivals(), beside_rate, "{config:?}");

        let (shop, service) = (dependency(config.clone()), Service::default());
        join_all((0..3).map(|_| {
            retry!(dependency = shop, concurrency = slots, async { request(&service).await })
        }))
        .await;
        assert_eq!(service.arrivals(), beside_permits, "{config:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn each_guard_can_be_turned_off() {
    let off = DependencyConfig::new().timeout(None).deadline(None).concurrency(None);
    let (shop, service) = (dependency(off.budget(None).breaker(None)), Service::default());
    let slow = join_all((0..500).map(|_| work(&shop, &service, 100_000))).await;
    assert_eq!((slow, service.clock()), (vec![Ok(()); 500], 100_000));
    join_all((0..500).map(|_| fail(&shop, &service))).await;
    assert_eq!(service.requests(), 500 + 4 * 500);
    let status = shop.status();
    assert_eq!((status.concurrency_limit, status.budget_left), (None, None));
}

#[tokio::test(start_paused = true)]
async fn a_hint_pauses_the_other_callers_unless_that_is_off() {
    for (shares, start) in [(true, 700), (false, 0)] {
        let shop = dependency(DependencyConfig::new().retries(0).share_retry_after(shares));
        let (service, hint) = (Service::default(), |_: &Fault| Verdict::After(millis(700)));
        let hinted: Outcome =
            retry!(dependency = shop, retry_on = hint, async { service.down() }).await;
        assert!(hinted.is_err() && work(&shop, &service, 0).await.is_ok());
        assert_eq!(service.arrivals(), [0, start]);
    }
}

#[tokio::test(start_paused = true)]
async fn errors_keep_the_name_of_the_call_and_the_status_has_the_dependencys() {
    #[resilient(dependency = shop)]
    async fn order(shop: Dependency) -> Result<(), String> {
        Ok(())
    }
    let shop = dependency(DependencyConfig::new());
    shop.clone().force_open();
    assert!(order(shop.clone()).await.unwrap_err().contains("`order` is open"));
    assert_eq!((&*shop.status().name, shop.status().circuit), ("shop", CircuitState::Open));
    shop.reset();
    assert_eq!(order(shop).await, Ok(()));
}

#[test]
fn a_blocking_call_gets_all_but_the_cut_offs() {
    #[resilient(blocking, dependency = shop)]
    fn slow(shop: &Dependency, in_flight: &mut Vec<usize>) -> Outcome {
        in_flight.push(shop.status().in_flight);
        std::thread::sleep(millis(3));
        Err(Fault::Rejected)
    }
    let config = DependencyConfig::new().timeout(millis(1)).backoff(Backoff::none());
    let shop = dependency(config.breaker(CircuitBreaker::new(2, millis(60_000))));
    let mut in_flight = Vec::new();
    assert_eq!(slow(&shop, &mut in_flight), Err(Fault::Rejected));
    assert_eq!(slow(&shop, &mut in_flight), Err(Fault::CircuitOpen));
    assert_eq!(in_flight, [1, 1]);
}

#[tokio::test(start_paused = true)]
async fn time_before_the_first_attempt_does_not_count_against_its_timeout() {
    #[resilient(dependency = shop, state(_ready = after(900, async {}).await))]
    async fn slow_to_start(shop: &Dependency) -> Outcome {
        after(900, async { Ok(()) }).await
    }
    let config = DependencyConfig::new().retries(0).timeout(millis(1000)).concurrency(1);
    let (shop, service) = (dependency(config.clone()), Service::default());
    let results = tokio::join!(work(&shop, &service, 900), work(&shop, &service, 900));
    assert_eq!(results, (Ok(()), Ok(())));
    assert_eq!(slow_to_start(&dependency(config)).await, Ok(()));
}
