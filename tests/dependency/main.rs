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
mod status;
mod unwritten;
mod way_back;

use resilience::{Dependency, DependencyConfig, resilient};
use resilience_tests::{Outcome, Service, millis};
use tokio::time::sleep;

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

#[track_caller]
fn assert_idle(shop: &Dependency) {
    let status = shop.status();
    assert_eq!((status.in_flight, status.waiting), (0, 0));
}
