//! A default never defeats a setting that is written.

use super::{dependency, work};
use resilience::{Backoff, DependencyConfig, retry};
use resilience_tests::{Fault, Outcome, Service, millis};

const MINUTE: u64 = 60_000;

#[tokio::test(start_paused = true)]
async fn a_long_timeout_in_the_config_gets_all_its_retries() {
    let config =
        DependencyConfig::new().timeout(millis(MINUTE)).backoff(Backoff::fixed(millis(1000)));
    let (shop, service) = (dependency(config), Service::default());
    assert_eq!(work(&shop, &service, 2 * MINUTE).await, Err(Fault::TimedOut));
    assert_eq!(service.waits(), [61_000; 3]);
}

#[tokio::test(start_paused = true)]
async fn the_options_beside_the_dependency_count_too() {
    let shop = dependency(DependencyConfig::new());
    macro_rules! time_left {
        ($($option:tt)*) => {
            retry!(dependency = shop, $($option)* async { Outcome::Ok(resilience::time_left()) }).await.unwrap()
        };
    }
    let run_time = millis(MINUTE);
    assert_eq!(time_left!(), Some(millis(30_000)));
    assert_eq!(time_left!(timeout = 1s,), Some(millis(30_000)));
    assert_eq!(time_left!(timeout = run_time, retries = 1,), Some(millis(122_000)));
    assert_eq!(time_left!(backoff = fixed(1min),), Some(millis(191_000)));
    assert_eq!(time_left!(timeout = 2min, deadline = 5s,), Some(millis(5000)));

    shop.reconfigure(DependencyConfig::new().timeout(millis(MINUTE)));
    assert_eq!(time_left!(retries = 0,), Some(millis(61_000)));
    shop.reconfigure(DependencyConfig::new().deadline(millis(30_000)));
    assert_eq!(time_left!(timeout = 2min,), Some(millis(30_000)));
}
