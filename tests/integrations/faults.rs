use resilience::{CircuitBreaker, CircuitState, Dependency, DependencyConfig, resilient, retry};
use resilience_tests::{Fault, Outcome, Service, millis};
use std::io;

#[resilient(dependency = shop, retries = 0)]
async fn call(shop: &Dependency, service: &Service) -> Outcome {
    service.up_after(0)
}

fn faulty(fail: f64, slow: f64, delay: u64) -> DependencyConfig {
    DependencyConfig::new().timeout(millis(100)).breaker(None).faults(fail, slow, millis(delay))
}

#[tokio::test(start_paused = true)]
async fn the_stated_shares_fail_and_are_delayed() {
    let (shop, service) = (Dependency::new("shop", faulty(0.25, 0.5, 1)), Service::default());
    for _ in 0..4000 {
        assert!(matches!(call(&shop, &service).await, Ok(()) | Err(Fault::Injected)));
    }
    // Each range is more than six standard deviations wide on either side.
    assert!((2800..3200).contains(&service.requests()), "{}", service.requests());
    assert!((1800..2200).contains(&service.clock()), "{}", service.clock());
}

#[tokio::test(start_paused = true)]
async fn a_delay_counts_against_the_timeout() {
    let (shop, service) = (Dependency::new("shop", faulty(0.0, 1.0, 2000)), Service::default());
    assert_eq!(call(&shop, &service).await, Err(Fault::TimedOut));
    assert_eq!((service.requests(), service.clock()), (0, 100));
}

#[tokio::test(start_paused = true)]
async fn transient_and_the_breaker_take_a_fault_for_real() {
    let config = faulty(1.0, 0.0, 0).breaker(CircuitBreaker::new(3, millis(60_000)));
    let shop = Dependency::new("shop", config);
    let call =
        retry!(dependency = shop, retry_on = resilience::transient, async { io::Result::Ok(()) });
    let error = call.await.unwrap_err();
    assert_eq!(error.kind(), io::ErrorKind::ConnectionReset);
    assert!(error.to_string().ends_with("on attempt 3 with an injected fault"));
    assert_eq!(shop.status().circuit, CircuitState::Open);
}
