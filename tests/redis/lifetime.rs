//! A limit at the end of its process, after an idle time, and across a `fork`.

use crate::relay::Relay;
use crate::server::RedisServer;
use crate::{call_now, fixed, given_client, own_process, statistic, stored, succeeds, until};
use futures::executor::block_on;
use std::sync::atomic::Ordering::SeqCst;

#[test]
fn a_settlement_just_before_the_process_ends_arrives() {
    if let Some(client) = given_client() {
        let shared = fixed(client, "api", 1000);
        let quota = shared.to_rate_limit();
        block_on(call_now(&shared, 50)).unwrap();
        drop(shared);
        quota.settle(25, 5);
        quota.settle(25, 5);
        drop(quota);
        std::process::exit(0);
    }
    let server = RedisServer::start();
    for url in [server.url(), Relay::to(&server, 30).url()] {
        (0..10).for_each(|_| succeeds(&mut own_process(&url)));
    }
    assert_eq!(stored(&server)[1].round(), 800.0);
}

#[tokio::test]
async fn a_refund_arrives_after_redis_has_closed_an_idle_connection() {
    let server = RedisServer::start_with("--timeout 1");
    let quota = fixed(server.client(), "api", 100);
    call_now(&quota, 50).await.unwrap();
    until(|| statistic(&server, "connected_clients:") == 1).await;
    tokio::time::sleep(resilience_tests::millis(200)).await;
    quota.settle(50, 10);
    until(|| stored(&server)[1].round() == 90.0).await;
}

#[tokio::test]
async fn a_refund_whose_reply_is_lost_counts_once() {
    let server = RedisServer::start();
    let relay = Relay::to(&server, 0);
    let quota = fixed(relay.client(), "api", 100);
    call_now(&quota, 90).await.unwrap();
    relay.faults.loses_next_reply.store(true, SeqCst);
    quota.settle(90, 60);
    drop(quota);
    assert_eq!((stored(&server)[1].round(), relay.faults.connections.load(SeqCst)), (40.0, 2));
}

#[test]
fn after_a_fork_a_new_limit_shares_and_an_old_one_goes_on_alone() {
    let Some(client) = given_client() else {
        let server = RedisServer::start();
        succeeds(&mut own_process(&server.url()));
        return assert_eq!(stored(&server)[1].round(), 92.0);
    };
    let inherited = fixed(client.clone(), "api", 100);
    block_on(call_now(&inherited, 1)).unwrap();
    // The crate's thread must not hold a lock at the moment of the fork.
    std::thread::sleep(resilience_tests::millis(200));
    if let fork::Fork::Parent(child) = fork::fork().unwrap() {
        return fork::waitpid(child).unwrap();
    }
    let admitted = (0..50).filter(|_| block_on(call_now(&inherited, 1)).is_ok()).count();
    assert_eq!((admitted, inherited.status().connected), (10, false));
    drop(inherited);
    block_on(call_now(&fixed(client, "api", 100), 7)).unwrap();
    std::process::exit(0);
}
