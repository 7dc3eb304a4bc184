//! `dependency`, `Dependency` and `Dependencies`.

mod budget;
mod defaults;
mod failover;
mod keyed;
mod nesting;
mod operations;
mod reconfigure;
mod recovery;
mod settings;
mod silence;
mod status;
mod tenants;
mod throttling;
mod unwritten;
mod way_back;

use futures::future::join_all;
use resilience::{CircuitState, Dependency, DependencyConfig, resilient};
use resilience_tests::{Outcome, Service, millis};
use tokio::time::{sleep, timeout};

fn dependency(config: DependencyConfig) -> Dependency {
    Dependency::new("shop", config)
}

/// A request that succeeds after `time` milliseconds.
#[resilient(dependency = shop)]
async fn work(shop: &Dependency, service: &Service, time: u64) -> Outcome {
    service.arrive();
    sleep(millis(time)).await;
    Ok(())
}

#[resilient(dependency = shop)]
async fn fail(shop: &Dependency, service: &Service) -> Outcome {
    service.down()
}

async fn after<F: Future>(delay: u64, future: F) -> F::Output {
    sleep(millis(delay)).await;
    future.await
}

/// Three seconds of calls that fail.
async fn outage(shop: &Dependency) {
    let service = Service::default();
    join_all((0..300).map(|call| timeout(millis(3000), after(call * 10, fail(shop, &service)))))
        .await;
    assert_ne!(shop.status().circuit, CircuitState::Closed);
}

#[track_caller]
fn assert_idle(shop: &Dependency) {
    let status = shop.status();
    assert_eq!((status.in_flight, status.waiting), (0, 0));
}
