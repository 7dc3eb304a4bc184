//! A quota for each key of a `Dependencies`.

use resilience::{Dependencies, Dependency, DependencyConfig, retry};
use resilience_tests::{Fault, millis};
use tokio::time::sleep;

fn per_minute(count: u32) -> DependencyConfig {
    DependencyConfig::new().rate(count, millis(60_000)).burst(count).queue_timeout(millis(0))
}

/// Uses up the quota, and says how many calls that took.
async fn drain(tenant: Dependency) -> u32 {
    let mut calls = 0;
    while retry!(dependency = tenant, async { Ok::<_, Fault>(()) }).await.is_ok() {
        calls += 1;
    }
    calls
}

fn evict(tenants: &Dependencies, key: &str) {
    (0..20).for_each(|other| drop(tenants.get(other)));
    assert!(tenants.statuses().iter().all(|status| status.key.as_deref() != Some(key)));
}

#[tokio::test(start_paused = true)]
async fn an_evicted_key_keeps_its_balance_and_goes_on_earning() {
    let tenants = Dependencies::new("tenants", per_minute(10), 2);
    assert_eq!(drain(tenants.get("a")).await, 10);
    let mut earned = 0;
    for _ in 0..31 {
        evict(&tenants, "a");
        sleep(millis(1000)).await;
        earned += drain(tenants.get("a")).await;
    }
    assert_eq!(earned, 5);

    evict(&tenants, "a");
    tenants.reconfigure(per_minute(0));
    assert_eq!(drain(tenants.get("b")).await, 0);
    tenants.reconfigure(per_minute(30));
    assert_eq!(drain(tenants.get("a")).await, 20);
}

#[tokio::test(start_paused = true)]
async fn a_reload_leaves_a_keys_own_config_alone_until_it_is_the_common_one() {
    let tenants = Dependencies::new("tenants", per_minute(1), 9);
    let (own, usual) = (tenants.get("own"), tenants.get("usual"));
    own.reconfigure(per_minute(7));
    tenants.reconfigure(per_minute(3));
    assert_eq!((drain(own.clone()).await, drain(usual).await), (7, 3));

    own.reconfigure(per_minute(3));
    tenants.reconfigure(per_minute(5));
    sleep(millis(61_000)).await;
    assert_eq!(drain(own).await, 5);
}
