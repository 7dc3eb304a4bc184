//! Many limits on one server.

use crate::relay::Relay;
use crate::server::RedisServer;
use crate::{call_now, fixed, scripts_run, statistic, until};
use futures::future::join_all;
use resilience_redis::SharedRateLimit;
use resilience_tests::millis;
use std::sync::atomic::Ordering::SeqCst;

async fn call_each(tenants: &[SharedRateLimit]) {
    let results = join_all(tenants.iter().map(|quota| call_now(quota, 1))).await;
    assert!(results.iter().all(Result::is_ok));
}

#[tokio::test]
async fn they_share_one_connection_and_one_probe_and_are_silent_when_idle() {
    let mut server = RedisServer::start();
    let relay = Relay::to(&server, 0);
    let connections = || relay.faults.connections.load(SeqCst);
    let tenants = Vec::from_iter((0..1100).map(|id| fixed(relay.client(), &id.to_string(), 100)));
    call_each(&tenants).await;
    until(|| tenants.iter().all(|quota| quota.status().connected)).await;
    tokio::time::sleep(millis(500)).await;
    let scripts = scripts_run(&server);
    tokio::time::sleep(millis(1000)).await;
    assert_eq!((scripts_run(&server), connections()), (scripts, 1));

    server.kill();
    call_each(&tenants).await;
    tokio::time::sleep(millis(3000)).await;
    assert!(connections() < 20, "without a backoff there would be 30: {}", connections());
    server.start_again();
    until(|| tenants.iter().all(|quota| quota.status().connected)).await;
    assert_eq!(
        (server.run::<usize>("DBSIZE"), statistic(&server, "connected_clients:")),
        (1100, 2)
    );
}

#[tokio::test]
async fn a_key_that_holds_something_else_is_kept_and_cuts_off_no_other() {
    let server = RedisServer::start();
    server.run::<()>("LPUSH resilience:rate:1:list mine");
    server.run::<()>("SET resilience:rate:1:number 7");
    let tenants = ["list", "number", "good"].map(|key| fixed(server.client(), key, 100));
    let connected = || tenants.each_ref().map(|quota| quota.status().connected);
    call_each(&tenants).await;
    assert_eq!(
        (connected(), server.run("GET resilience:rate:1:number")),
        ([false, false, true], 7)
    );
    server.run::<()>("DEL resilience:rate:1:number");
    until(|| connected() == [false, true, true]).await;
}

#[tokio::test]
async fn another_database_or_login_has_a_connection_of_its_own() {
    let server = RedisServer::start();
    let open = |url: String| fixed(redis::Client::open(url).unwrap(), "api", 10);
    let [first, second] = [server.url(), server.url() + "/1"].map(open);
    assert_eq!((call_now(&first, 10).await, call_now(&second, 10).await), (Ok(()), Ok(())));
    let stranger = open(server.url().replace("//", "//nobody:wrong@"));
    until(|| stranger.status().error.is_some()).await;
    assert!(first.status().connected);
}
