//! A call inside an attempt on the same dependency.

use super::{after, assert_idle, dependency, fail, work};
use resilience::{CircuitBreaker, CircuitState, DependencyConfig, retry};
use resilience_tests::{Fault, Service, millis};

#[tokio::test(start_paused = true)]
async fn it_shares_the_permit_and_pays_the_rate() {
    let shop = dependency(DependencyConfig::new().concurrency(1).rate(1, millis(100)));
    let service = Service::default();
    let outer = retry!(dependency = shop, async { work(&shop, &service, 5).await });
    assert_eq!((outer.await, service.arrivals()), (Ok(()), vec![100]));
    assert_idle(&shop);
}

#[tokio::test(start_paused = true)]
async fn only_the_outer_call_retries_and_another_dependency_is_not_held_back() {
    let [shop, other] = [(); 2].map(|()| dependency(DependencyConfig::new().breaker(None)));
    for (inner, requests) in [(&shop, 4), (&other, 16)] {
        let service = Service::default();
        let outer = retry!(dependency = shop, async { fail(inner, &service).await });
        assert_eq!(outer.await, Err(Fault::Down(requests)));
    }
}

#[tokio::test(start_paused = true)]
async fn it_passes_the_breaker_in_a_probe() {
    let shop = dependency(DependencyConfig::new().breaker(CircuitBreaker::new(1, millis(100))));
    let service = Service::default();
    assert_eq!(fail(&shop, &service).await, Err(Fault::Down(1)));
    let probe = retry!(dependency = shop, async { work(&shop, &service, 5).await });
    assert_eq!((after(100, probe).await, shop.status().circuit), (Ok(()), CircuitState::Closed));
}
