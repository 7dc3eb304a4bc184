//! A shared quota while Redis is well. No test depends on how quickly anything runs.

use crate::server::RedisServer;
use crate::{HOUR, call, call_now, fixed, scripts_run, shared, stored, throttled, until};
use futures::future::join_all;
use futures::join;
use resilience::{RateLimit, retry};
use resilience_redis::SharedRateLimit;
use resilience_tests::{Fault, Service, millis};
use tokio::time::timeout;

#[tokio::test]
async fn costs_and_refunds_are_shared() {
    let server = RedisServer::start();
    let (one, other) = (fixed(server.client(), "api", 100), fixed(server.client(), "api", 100));
    assert_eq!(call_now(&one, 60).await, Ok(()));
    assert_eq!(call_now(&other, 41).await, Err(Fault::Limited));
    assert_eq!(call_now(&other, 30).await, Ok(()));

    let service = Service::default();
    let refund = async {
        until(|| stored(&server).get(5) == Some(&50.0)).await;
        one.settle(60, 20);
    };
    assert_eq!(join!(call(&other, 50, &service), refund).0, Ok(()));

    one.settle(1000, 0);
    until(|| stored(&server)[1] >= 100.0).await;
    assert_eq!(call_now(&other, 500).await, Ok(()), "a full quota allows any cost");
    one.settle(0, 50);
    until(|| stored(&server)[1].round() == -450.0).await;
}

#[tokio::test]
async fn the_rate_holds_and_a_busy_process_starves_nobody() {
    let server = RedisServer::start();
    let (busy, quiet, service) =
        (shared(&server, 100, 1), shared(&server, 100, 1), Service::default());
    let few = async {
        join_all((0..10).map(|_| call(&quiet, 1, &service))).await;
        service.requests()
    };
    let (_, served_by_then) = join!(join_all((0..90).map(|_| call(&busy, 1, &service))), few);
    assert!(served_by_then < 50, "{served_by_then}");
    assert!(service.clock() >= 989, "{}", service.clock());
    assert!(scripts_run(&server) < 200, "the waiters poll: {}", scripts_run(&server));
}

#[tokio::test]
async fn small_calls_of_another_process_do_not_overtake_a_large_one() {
    let server = RedisServer::start();
    let (large, small, service) =
        (shared(&server, 100, 50), shared(&server, 100, 50), Service::default());
    call(&large, 50, &service).await.unwrap();
    let later = async {
        until(|| stored(&server).len() > 4).await;
        call(&small, 1, &service).await
    };
    let _ = join!(call(&large, 49, &service), later);
    assert_eq!(service.logged(), ["50", "49", "1"]);
}

#[tokio::test]
async fn a_hint_pauses_every_process() {
    let server = RedisServer::start();
    let (one, other, service) =
        (shared(&server, 20, 50), shared(&server, 20, 50), Service::default());
    throttled(&one, 600).await.unwrap_err();
    until(|| stored(&server)[3] != 0.0).await;
    join_all((0..3).map(|_| call(&other, 1, &service))).await;
    let arrivals = service.arrivals();
    assert!(arrivals[0] >= 599 && arrivals[2] >= 699, "{arrivals:?}");
}

#[tokio::test]
async fn a_waiter_that_is_dropped_or_dead_loses_its_position() {
    let server = RedisServer::start();
    let (one, other, service) =
        (fixed(server.client(), "api", 10), fixed(server.client(), "api", 10), Service::default());
    call(&one, 5, &service).await.unwrap();
    assert!(timeout(millis(50), call(&one, 10, &service)).await.is_err());
    until(|| stored(&server).len() == 4).await;
    assert_eq!(call_now(&other, 2).await, Ok(()));

    // A value in the documented format: process 7 waits for 10 tokens, and never asks again.
    let (seconds, micros): (u64, u64) = server.run("TIME");
    let value = format!("{seconds}{micros:06} 3 7 0 7 10 300000");
    let started = service.clock();
    redis::cmd("SET").arg("resilience:rate:1:api").arg(value).exec(&mut server.client()).unwrap();
    call(&other, 3, &service).await.unwrap();
    assert!(service.clock() - started >= 250);
}

#[tokio::test]
async fn a_list_pays_all_of_its_limits_or_none() {
    let server = RedisServer::start();
    let (requests, tokens) =
        (fixed(server.client(), "requests", 3), fixed(server.client(), "api", 100));
    let local = RateLimit::new(1, HOUR).burst(3);
    let ask = async |cost| {
        retry!(
            retries = 0,
            rate = [local, requests, tokens.cost(cost)],
            queue_timeout = 0ms,
            async { Ok::<_, Fault>(()) }
        )
        .await
    };
    for (cost, is_served) in
        [(70, true), (70, false), (70, false), (10, true), (10, true), (1, false)]
    {
        assert_eq!(ask(cost).await.is_ok(), is_served, "{cost}");
    }
    until(|| stored(&server)[1].round() == 10.0).await;
}

#[tokio::test]
async fn a_key_is_any_text_and_expires_when_idle() {
    let server = RedisServer::start();
    let keys = ["", "a b", "a\r\nFLUSHALL\r\n", "{tag}*", "'); error('", "ключ"];
    for key in keys {
        let quota = SharedRateLimit::new(server.client(), key, RateLimit::new(1, millis(1000)));
        assert_eq!((call_now(&quota, 1).await, quota.status().connected), (Ok(()), true), "{key}");
        let name = format!("resilience:rate:1:{key}");
        let life: i64 = redis::cmd("PTTL").arg(name).query(&mut server.client()).unwrap();
        assert!((1..=2000).contains(&life), "{key}: {life}");
    }
    until(|| server.run::<usize>("DBSIZE") == 0).await;
}

#[tokio::test]
async fn extreme_settings_reach_the_server_whole() {
    let (server, never) = (RedisServer::start(), std::time::Duration::MAX);
    for (key, limit, has_room_for_two) in [
        ("unlimited", RateLimit::new(1, millis(0)), true),
        ("once", RateLimit::new(1, never), false),
        ("huge", RateLimit::new(u32::MAX, never).burst(u32::MAX), false),
    ] {
        let quota = SharedRateLimit::new(server.client(), key, limit);
        assert_eq!(call_now(&quota, u32::MAX).await, Ok(()), "{key}");
        assert_eq!(call_now(&quota, 1).await.is_ok(), has_room_for_two, "{key}");
        assert!(quota.status().connected, "{:?}", quota.status());
    }
}

#[test]
fn it_needs_no_runtime_and_closes_its_connection_when_dropped() {
    let server = RedisServer::start();
    let quota = shared(&server, 100, 1);
    for _ in 0..3 {
        futures::executor::block_on(call(&quota, 1, &Service::default())).unwrap();
    }
    let plain = quota.to_rate_limit();
    drop(quota);
    let last = retry!(retries = 0, rate = plain, async { Ok::<_, ()>(()) });
    futures::executor::block_on(last).unwrap();
    assert_eq!(stored(&server)[2], 4.0);
    drop(plain);
    let clients = || server.run::<String>("CLIENT LIST").lines().count();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    runtime.block_on(until(|| clients() == 1));
}

#[tokio::test]
async fn a_rate_of_zero_admits_nothing_until_it_is_changed() {
    let server = RedisServer::start();
    let quota = shared(&server, 0, 10);
    assert_eq!(call_now(&quota, 1).await, Err(Fault::Limited));
    quota.to_rate_limit().reconfigure(RateLimit::new(1, HOUR).burst(10));
    assert_eq!((call_now(&quota, 4).await, stored(&server)[1]), (Ok(()), 6.0));
}
