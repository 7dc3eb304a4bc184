use super::{after, assert_idle, dependency, fail, work};
use futures::future::join_all;
use resilience::{CircuitBreaker, CircuitState, DependencyConfig};
use resilience_tests::{Fault, Service, millis};

#[tokio::test(start_paused = true)]
async fn a_running_call_keeps_its_timeout_and_a_new_one_gets_the_new() {
    let config = |limit| DependencyConfig::new().retries(0).timeout(millis(limit));
    let (shop, service) = (dependency(config(100)), Service::default());
    let later = async {
        shop.reconfigure(config(10));
        work(&shop, &service, 50).await
    };
    let results = tokio::join!(work(&shop, &service, 50), after(5, later));
    assert_eq!(results, (Ok(()), Err(Fault::TimedOut)));
}

#[tokio::test(start_paused = true)]
async fn an_open_breaker_and_a_spent_budget_stay_so() {
    let config = DependencyConfig::new().breaker(CircuitBreaker::new(4, millis(60_000)));
    let (shop, service) = (dependency(config.clone()), Service::default());
    assert_eq!(fail(&shop, &service).await, Err(Fault::Down(4)));
    shop.reconfigure(config.retries(9).budget(0.2).concurrency(3));
    assert_eq!((shop.status().circuit, shop.status().budget_left), (CircuitState::Open, Some(97)));
    shop.reconfigure(DependencyConfig::new().breaker(None));
    assert_eq!(shop.status().circuit, CircuitState::Closed);
}

#[tokio::test(start_paused = true)]
async fn a_changed_limit_holds_at_once_for_those_who_wait() {
    let config = DependencyConfig::new;
    for (first, second, arrivals) in [
        (config().concurrency(1), config().concurrency(3), [0, 10, 10, 100]),
        (config().concurrency(2), config().concurrency(1), [0, 0, 100, 200]),
        (config().concurrency(1), config().concurrency(None), [0, 10, 10, 10]),
        (config().rate(1, millis(5000)), config(), [0, 10, 10, 10]),
    ] {
        let (shop, service) = (dependency(first), Service::default());
        let calls = join_all((0..4).map(|_| work(&shop, &service, 100)));
        tokio::join!(calls, after(10, async { shop.reconfigure(second) }));
        assert_eq!(service.arrivals(), arrivals);
        assert_idle(&shop);
    }
}

#[tokio::test(start_paused = true)]
async fn attempts_that_started_without_a_limit_count_against_a_new_one() {
    let (shop, service) =
        (dependency(DependencyConfig::new().concurrency(None)), Service::default());
    let later = async {
        shop.reconfigure(DependencyConfig::new().concurrency(1));
        work(&shop, &service, 0).await
    };
    assert_eq!(tokio::join!(work(&shop, &service, 100), after(10, later)), (Ok(()), Ok(())));
    assert_eq!(service.arrivals(), [0, 100]);
}

#[test]
fn every_thread_gets_the_new_config() {
    let shop = dependency(DependencyConfig::new().retries(1));
    shop.reconfigure(DependencyConfig::new().retries(0));
    let call = || futures::executor::block_on(fail(&shop, &Service::default()));
    for _ in 0..9 {
        let result = std::thread::scope(|scope| scope.spawn(call).join().unwrap());
        assert_eq!(result, Err(Fault::Down(1)));
    }
}
