//! A shared quota while Redis is down, hangs, refuses the script or restarts.

use crate::relay::Relay;
use crate::server::RedisServer;
use crate::{call, call_now, fixed, shared, stored, throttled, until};
use futures::future::join_all;
use resilience::{RateLimit, retry};
use resilience_redis::SharedRateLimit;
use resilience_tests::{Fault, Service, millis};
use std::io::{Read, Seek};

#[tokio::test]
async fn down_at_the_start_it_goes_on_at_its_part_and_logs_once() {
    let mut file = tempfile::tempfile().unwrap();
    let log = tracing_subscriber::fmt().with_writer(file.try_clone().unwrap()).finish();
    // With only one subscriber, tracing lets the thread of another test decide that an event is off.
    let _second = tracing::Dispatch::new(tracing_subscriber::registry());
    let _logging = tracing::subscriber::set_default(log);
    let mut server = RedisServer::start();
    server.kill();
    let limit = RateLimit::new(100, millis(1000));
    let quota = SharedRateLimit::new(server.client(), "api\nERROR forged", limit).processes(4);

    let service = Service::default();
    assert_eq!(join_all((0..11).map(|_| call(&quota, 1, &service))).await, [const { Ok(()) }; 11]);
    assert!(service.clock() >= 399, "{}", service.clock());
    let status = quota.status();
    assert!(!status.connected && status.share == 0.25 && status.error.unwrap().contains("refused"));

    server.start_again();
    until(|| quota.status().connected).await;
    call(&quota, 1, &service).await.unwrap();
    let mut text = String::new();
    file.rewind().and_then(|()| file.read_to_string(&mut text)).unwrap();
    let lines = Vec::from_iter(text.lines());
    assert!(
        matches!(lines[..], [away, back] if away.contains("WARN") && back.contains("is back")),
        "{text}"
    );
}

#[tokio::test]
async fn a_hang_fails_no_call_however_short_its_deadline() {
    let server = RedisServer::start();
    let quota = shared(&server, 1000, 100);
    until(|| quota.status().connected).await;
    server.run::<()>("CLIENT PAUSE 1500");
    let hurried = retry!(retries = 0, rate = quota, deadline = 240ms, async { Ok::<_, Fault>(()) });
    assert_eq!(hurried.await, Ok(()));
    assert!(quota.status().error.unwrap().contains("no response"));
    assert_eq!(call_now(&quota, 1).await, Ok(()));
    until(|| quota.status().connected).await;
}

#[tokio::test]
async fn each_process_keeps_its_recent_share() {
    let mut server = RedisServer::start();
    let (heavy, light, service) =
        (shared(&server, 1000, 1000), shared(&server, 1000, 1000), Service::default());
    for _ in 0..10 {
        call(&heavy, 3, &service).await.and(call(&light, 1, &service).await).unwrap();
    }
    server.kill();
    call(&heavy, 1, &service).await.and(call(&light, 1, &service).await).unwrap();
    let percent = |quota: &SharedRateLimit| (quota.status().share * 100.0).round();
    assert_eq!((percent(&heavy), percent(&light), light.status().connected), (75.0, 25.0, false));
}

#[tokio::test]
async fn a_restart_forgets_neither_what_was_spent_nor_a_pause() {
    let mut server = RedisServer::start();
    let limit = || RateLimit::new(1, millis(3_600_000)).burst(100);
    let quota = SharedRateLimit::new(server.client(), "api", limit());
    call_now(&quota, 90).await.unwrap();
    server.kill();
    server.start_again();
    assert_eq!(call_now(&quota, 20).await, Err(Fault::Limited));
    assert!(quota.status().connected, "a connection that was closed is no outage");

    server.kill();
    throttled(&quota, 50_000).await.unwrap_err();
    server.start_again();
    until(|| stored(&server).get(3).is_some_and(|pause| *pause > 0.0)).await;
    let newcomer = SharedRateLimit::new(server.client(), "api", limit());
    assert_eq!(call_now(&newcomer, 1).await, Err(Fault::Limited));
}

#[tokio::test]
async fn an_idle_process_restores_the_pause_that_only_it_knew_of() {
    let mut server = RedisServer::start();
    let (idle, other) = (shared(&server, 100, 1), shared(&server, 100, 1));
    call_now(&other, 1).await.unwrap();
    throttled(&idle, 50_000).await.unwrap_err();
    let is_paused = |server: &_| stored(server).get(3).is_some_and(|pause| *pause > 0.0);
    until(|| is_paused(&server)).await;
    server.kill();
    server.start_again();
    let _may_be_first = call_now(&other, 1).await;
    until(|| is_paused(&server)).await;
}

#[tokio::test]
async fn a_server_that_refuses_the_script_is_away_until_it_stops() {
    for (fault, cure, cause) in [
        ("CONFIG SET maxmemory 1", "CONFIG SET maxmemory 0", "OOM"),
        ("SET resilience:rate:1:api mine", "DEL resilience:rate:1:api", "something other"),
    ] {
        let server = RedisServer::start();
        server.run::<()>(fault);
        let (quota, service) = (shared(&server, 20, 1).processes(1), Service::default());
        for _ in 0..6 {
            call(&quota, 1, &service).await.unwrap();
            assert!(quota.status().error.is_some_and(|error| error.contains(cause)), "{quota:?}");
        }
        server.run::<()>(cure);
        until(|| quota.status().connected).await;
    }
}

#[tokio::test]
async fn a_process_that_starts_during_an_outage_takes_a_tenth_and_reports_it() {
    let mut server = RedisServer::start();
    server.kill();
    let quota = fixed(server.client(), "api", 100);
    assert_eq!(join_all((0..100).map(|_| call_now(&quota, 1))).await.iter().flatten().count(), 10);
    server.start_again();
    until(|| quota.status().connected).await;
    assert_eq!(stored(&server)[1].round(), 90.0);
}

#[tokio::test]
async fn what_was_spent_survives_a_restart_when_an_idle_process_comes_first() {
    let mut server = RedisServer::start();
    let relay = Relay::to(&server, 0);
    let (idle, busy) = (fixed(relay.client(), "api", 100), fixed(server.client(), "api", 100));
    let other_key = fixed(server.client(), "other", 100);
    call_now(&idle, 1).await.unwrap();
    call_now(&busy, 10).await.unwrap();
    busy.settle(10, 89);
    until(|| stored(&server)[1].round() == 10.0).await;
    // Once this has its response, so has the settlement.
    call_now(&busy, 0).await.and(call_now(&other_key, 1).await).unwrap();
    server.kill();
    server.start_again();
    call_now(&idle, 4).await.unwrap();

    // The busy process speaks up for all its keys as soon as it has a call for one.
    call_now(&other_key, 1).await.unwrap();
    until(|| stored(&server)[1].round() == 6.0).await;
    assert_eq!((call_now(&busy, 7).await, call_now(&busy, 6).await), (Err(Fault::Limited), Ok(())));
}

#[tokio::test]
async fn what_was_spent_survives_a_second_restart() {
    let mut server = RedisServer::start();
    let relay = Relay::to(&server, 0);
    let (idle, busy) = (fixed(relay.client(), "api", 100), fixed(server.client(), "api", 100));
    call_now(&idle, 1).await.and(call_now(&busy, 89).await).unwrap();
    for first in [&busy, &idle] {
        server.kill();
        server.start_again();
        call_now(first, 1).await.unwrap();
    }
    assert_eq!(call_now(&busy, 10).await, Err(Fault::Limited));
}
