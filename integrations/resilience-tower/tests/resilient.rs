use resilience::{Backoff, CircuitBreaker, CircuitState, Dependency, DependencyConfig, Error};
use resilience_tower::{BoxError, ResilientLayer};
use std::cell::Cell;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tower::{Layer, Service, ServiceBuilder, ServiceExt, service_fn};

fn shop(config: DependencyConfig) -> Dependency {
    Dependency::new("shop", config.backoff(Backoff::fixed(Duration::from_millis(10))))
}

fn on_error<T>(result: &Result<T, BoxError>) -> bool {
    result.is_err()
}

/// Sends request 0 to a service that is down. Gives the error, and the requests that arrived.
async fn outage(shop: Dependency, copy: fn(&u8) -> Option<u8>) -> (String, Vec<u8>) {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let record = Arc::clone(&seen);
    let down = service_fn(move |request| {
        record.lock().unwrap().push(request);
        async move { Err::<(), _>(format!("down at {request}")) }
    });
    let result = ResilientLayer::new(shop, on_error, copy).layer(down).oneshot(0).await;
    (result.unwrap_err().to_string(), seen.lock().unwrap().clone())
}

#[tokio::test(start_paused = true)]
async fn it_retries_for_as_long_as_there_is_a_copy() {
    let shop = || shop(DependencyConfig::new());
    assert_eq!(outage(shop(), |n| Some(n + 1)).await, ("down at 3".into(), vec![0, 1, 2, 3]));
    assert_eq!(outage(shop(), |n| (*n == 0).then_some(1)).await, ("down at 1".into(), vec![0, 1]));
    assert_eq!(outage(shop(), |_| None).await, ("down at 0".into(), vec![0]));
}

#[tokio::test(start_paused = true)]
async fn a_request_without_a_copy_is_guarded_too() {
    let shop = shop(DependencyConfig::new().breaker(CircuitBreaker::new(1, Duration::MAX)));
    outage(shop.clone(), |_| None).await;
    assert_eq!(shop.status().circuit, CircuitState::Open);
    assert_eq!(outage(shop, |_| None).await.1, [0_u8; 0]);
}

/// tower's `ConcurrencyLimit` panics if it is called without having been ready.
#[tokio::test(start_paused = true)]
async fn each_attempt_waits_for_readiness_and_reserves_nothing_in_between() {
    let config = DependencyConfig::new().concurrency(1).timeout(Duration::from_secs(1));
    let attempts = Arc::new(Mutex::new(0));
    // A `Cell` is not `Sync`, and nor are many HTTP bodies.
    let mut service = ServiceBuilder::new()
        .layer(ResilientLayer::new(shop(config), on_error, |n: &Cell<u8>| Some(n.clone())))
        .concurrency_limit(1)
        .service_fn(move |request: Cell<u8>| {
            *attempts.lock().unwrap() += 1;
            let fails = *attempts.lock().unwrap() <= 4;
            async move { if fails { Err("down") } else { Ok(request.get()) } }
        });
    let first = service.ready().await.unwrap().call(1.into());
    let second = service.ready().await.unwrap().call(2.into());
    assert_eq!(tokio::try_join!(first, second).unwrap(), (1, 2));
}

#[tokio::test(start_paused = true)]
async fn a_service_that_is_never_ready_times_out() {
    let service = ServiceBuilder::new()
        .layer(ResilientLayer::new(shop(DependencyConfig::new().retries(1)), on_error, |()| {
            Some(())
        }))
        .concurrency_limit(0)
        .service_fn(async |()| Ok::<_, BoxError>(()));
    let error = service.oneshot(()).await.unwrap_err();
    assert!(matches!(error.downcast_ref(), Some(Error::TimedOut { attempts: 2, .. })), "{error}");
}

#[tokio::test(start_paused = true)]
async fn an_operation_that_is_down_leaves_the_others_alone() {
    let shop = shop(DependencyConfig::new().retries(0).when_open(resilience::WhenOpen::GiveUp));
    let service = service_fn(async |route: &str| {
        tokio::time::sleep(Duration::from_millis(100)).await;
        if route == "reports" { Err("down") } else { Ok(()) }
    });
    let layer =
        ResilientLayer::new(shop.clone(), on_error, |_| None).operation(|route: &&str| *route);
    let client = layer.layer(service);
    for _ in 0..26 {
        assert_eq!(client.clone().oneshot("reports").await.unwrap_err().to_string(), "down");
    }
    let refusal = client.clone().oneshot("reports").await.unwrap_err();
    assert!(matches!(refusal.downcast_ref(), Some(Error::CircuitOpen { .. })));
    assert!(client.oneshot("orders").await.is_ok());
}
