//! A service that has stopped responding.

use super::{after, assert_idle, dependency, work};
use futures::future::join_all;
use resilience::{CircuitState, Dependency, DependencyConfig, WhenOpen, retry};
use resilience_tests::{Fault, Outcome, Service};

const HANGS: u64 = 3_600_000;

/// Twenty calls a second. Gives each one's result, and the milliseconds that it took.
async fn traffic(
    shop: &Dependency,
    service: &Service,
    seconds: u64,
    latency: impl Fn() -> u64,
) -> Vec<(Outcome, u64)> {
    let call = async |_| {
        let called = service.clock();
        let result = retry!(dependency = shop, async {
            after(latency(), std::future::ready(service.up_after(0))).await
        })
        .await;
        (result, service.clock() - called)
    };
    join_all((0..20 * seconds).map(|number| after(number * 50, call(number)))).await
}

#[tokio::test(start_paused = true)]
async fn it_gets_a_few_probes_a_second_and_calls_fail_when_plain_retries_would() {
    let (shop, service) = (dependency(DependencyConfig::new()), Service::default());
    let (results, circuit) = tokio::join!(
        traffic(&shop, &service, 100, || HANGS),
        after(11_000, async { shop.status().circuit })
    );
    assert_eq!(circuit, CircuitState::Open);
    let probes = service.arrivals().iter().filter(|at| (20_000..100_000).contains(*at)).count();
    assert!((80..=4 * 80).contains(&probes), "{probes}");
    let odd =
        results.iter().find(|(result, took)| result.is_ok() || !(30_000..55_000).contains(took));
    assert_eq!(odd, None);
    assert_idle(&shop);
}

#[tokio::test(start_paused = true)]
async fn the_calls_that_waited_are_served_once_it_is_back() {
    let (shop, service) = (dependency(DependencyConfig::new()), Service::default());
    let latency = || if (10_000..35_000).contains(&service.clock()) { HANGS } else { 50 };
    let results = traffic(&shop, &service, 60, latency).await;
    assert!(results.iter().all(|(result, _)| result.is_ok()));
    assert!(results[20 * 37..].iter().all(|(_, took)| *took == 50));
}

#[tokio::test(start_paused = true)]
async fn a_caller_that_gives_up_is_never_held() {
    let (shop, service) =
        (dependency(DependencyConfig::new().when_open(WhenOpen::GiveUp)), Service::default());
    let results = traffic(&shop, &service, 30, || HANGS).await;
    let is_refused_or_probe = |call: &(Outcome, u64)| {
        [(Err(Fault::CircuitOpen), 0), (Err(Fault::TimedOut), 10_000)].contains(call)
    };
    assert!(results[20 * 11..].iter().all(is_refused_or_probe), "{results:?}");
}

#[tokio::test(start_paused = true)]
async fn the_hook_hears_when_it_begins_and_ends_and_reset_ends_it() {
    let (shop, heard) =
        (dependency(DependencyConfig::new().retries(0)), std::cell::RefCell::new(Vec::new()));
    let call = async |time| {
        retry!(
            dependency = shop,
            on_circuit = |event| heard.borrow_mut().push(event.state),
            async { after(time, async { Outcome::Ok(()) }).await }
        )
        .await
    };
    join_all([HANGS; 12].map(call)).await;
    call(1).await.unwrap();
    assert_eq!(heard.take(), [CircuitState::Open, CircuitState::Closed]);

    join_all([HANGS; 20].map(call)).await;
    shop.reset();
    let service = Service::default();
    join_all((0..50).map(|_| work(&shop, &service, 20))).await;
    assert_eq!(service.arrivals(), [0; 50]);
}
