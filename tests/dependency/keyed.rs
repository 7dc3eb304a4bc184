use super::work;
use allocation_counter::measure;
use futures::FutureExt;
use resilience::{Dependencies, DependencyConfig, retry};
use resilience_tests::{Fault, Outcome, Service};
use std::pin::pin;

fn keys(hosts: &Dependencies) -> Vec<String> {
    hosts.statuses().into_iter().filter_map(|status| status.key).collect()
}

#[tokio::test(start_paused = true)]
async fn each_key_has_its_own_guards_and_all_get_a_new_config() {
    let (hosts, service) =
        (Dependencies::new("hosts", DependencyConfig::new(), 10), Service::default());
    hosts.get("b").force_open();
    assert_eq!(work(&hosts.get("b"), &service, 0).await, Err(Fault::CircuitOpen));
    assert_eq!(work(&hosts.get("a"), &service, 0).await, Ok(()));
    hosts.clone().reconfigure(DependencyConfig::new().concurrency(7));
    assert_eq!(hosts.get(3).status().concurrency_limit, Some(7));
    assert!(hosts.statuses().iter().all(|status| status.concurrency_limit == Some(7)));
    assert_eq!(keys(&hosts), ["3", "a", "b"]);
}

#[tokio::test(start_paused = true)]
async fn one_that_is_in_use_is_not_evicted() {
    let (hosts, service) =
        (Dependencies::new("hosts", DependencyConfig::new(), 5), Service::default());
    let _clone = hosts.get("cloned");
    hosts.get("forced").force_open();
    let mut running =
        pin!(retry!(dependency = hosts.get("running"), async { service.hang::<Outcome>().await }));
    assert_eq!(running.as_mut().now_or_never(), None);
    (0..1000).for_each(|key| drop(hosts.get(key)));
    assert_eq!(keys(&hosts), ["998", "999", "cloned", "forced", "running"]);
    assert_eq!(hosts.get("running").status().in_flight, 1);
}

#[test]
fn many_keys_pass_in_bounded_memory() {
    let hosts = Dependencies::new("hosts", DependencyConfig::new(), 100);
    let memory = measure(|| (0..50_000).for_each(|key| drop(hosts.get(key))));
    assert!(memory.bytes_max < 500_000, "{memory:?}");
    assert_eq!(hosts.statuses().len(), 100);
}

#[test]
fn a_key_with_a_config_of_its_own_is_kept_until_it_gets_the_common_one() {
    let hosts = Dependencies::new("hosts", DependencyConfig::new(), 3);
    hosts.get("special").reconfigure(DependencyConfig::new().retries(9));
    hosts.get("same").reconfigure(DependencyConfig::new());
    (0..100).for_each(|key| drop(hosts.get(key)));
    assert_eq!(keys(&hosts), ["98", "99", "special"]);
    hosts.reconfigure(DependencyConfig::new().retries(1));
    hosts.get("special").reconfigure(DependencyConfig::new().retries(1));
    (0..100).for_each(|key| drop(hosts.get(key)));
    assert_eq!(keys(&hosts), ["97", "98", "99"]);
}

#[test]
fn finding_a_known_key_allocates_nothing() {
    let hosts = Dependencies::new("hosts", DependencyConfig::new(), 3);
    let find = |port: u16| drop(hosts.get(format_args!("a.example:{port}")));
    find(8443);
    assert_eq!(measure(|| find(8443)).count_total, 0);
}
