//! A process that is far from Redis.

use crate::relay::Relay;
use crate::server::RedisServer;
use crate::{call_now, fixed, scripts_run, stored, until};
use resilience::retry;
use resilience_tests::{Fault, millis};
use std::sync::atomic::Ordering::SeqCst;

#[tokio::test]
async fn a_hurried_call_is_lent_its_token_once_and_the_sharing_goes_on() {
    let server = RedisServer::start();
    let relay = Relay::to(&server, 200);
    let quota = fixed(relay.client(), "api", 100);
    call_now(&quota, 1).await.unwrap();
    let hurried = retry!(retries = 0, rate = quota, deadline = 190ms, async { Ok::<_, Fault>(()) });
    assert_eq!(hurried.await, Ok(()));

    until(|| quota.status().connected).await;
    assert_eq!(
        (call_now(&quota, 99).await, call_now(&quota, 98).await),
        (Err(Fault::Limited), Ok(()))
    );
    assert_eq!(relay.faults.connections.load(SeqCst), 1);
}

#[tokio::test]
async fn a_new_process_waits_for_its_first_connection() {
    let server = RedisServer::start();
    call_now(&fixed(server.client(), "api", 100), 100).await.unwrap();
    let far = fixed(Relay::to(&server, 300).client(), "api", 100);
    assert_eq!(call_now(&far, 1).await, Err(Fault::Limited));
    assert!(far.status().connected, "{far:?}");
}

#[tokio::test]
async fn probes_that_run_but_get_no_reply_change_no_count() {
    let server = RedisServer::start();
    let relay = Relay::to(&server, 0);
    let far = fixed(relay.client(), "api", 100).processes(50);
    call_now(&far, 1).await.unwrap();

    relay.faults.delay.store(2500, SeqCst);
    call_now(&far, 1).await.unwrap();
    until(|| relay.faults.connections.load(SeqCst) > 1).await;
    // The handshake gets through, and the probe's reply does not.
    relay.faults.delay.store(300, SeqCst);
    let before = scripts_run(&server);
    until(|| scripts_run(&server) > before).await;
    relay.faults.loses_next_reply.store(true, SeqCst);
    tokio::time::sleep(millis(100)).await;
    assert_eq!(stored(&server)[1].round(), 98.0, "its own estimate is at 49");

    until(|| far.status().connected).await;
    assert_eq!(call_now(&fixed(server.client(), "api", 100), 97).await, Ok(()));
}
