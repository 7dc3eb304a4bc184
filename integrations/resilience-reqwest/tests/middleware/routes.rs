//! One bad route does not hold back a host's others.

use futures::future::join_all;
use http::Extensions;
use reqwest::{Request, Response};
use reqwest_middleware::{ClientBuilder, ClientWithMiddleware, Middleware, Next, Result};
use resilience::{CircuitState, Dependencies, DependencyConfig};
use resilience_reqwest::ResilientMiddleware;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;
use tokio::time::{Instant, sleep};

const LATENCY: Duration = Duration::from_millis(20);
const CALLS: u32 = 800;
/// Between calls, so that they go on for over a minute.
const GAP: Duration = Duration::from_millis(80);

/// Stands in for the network, so that the clock can be paused.
struct Host {
    /// For the route of reports. `None` hangs.
    status: Option<u16>,
    reports: AtomicUsize,
}

#[async_trait::async_trait]
impl Middleware for Host {
    async fn handle(&self, request: Request, _: &mut Extensions, _: Next<'_>) -> Result<Response> {
        sleep(LATENCY).await;
        let mut response = http::Response::builder();
        if request.url().path().ends_with("/report") {
            self.reports.fetch_add(1, Relaxed);
            let Some(status) = self.status else { return std::future::pending().await };
            response = response.status(status);
            if status == 429 {
                response = response.header("retry-after", "45");
            }
        }
        Ok(response.body("").unwrap().into())
    }
}

fn builder(hosts: &Dependencies) -> ClientBuilder {
    let direct = reqwest::Client::builder().no_proxy().build().unwrap();
    ClientBuilder::new(direct).with(ResilientMiddleware::with_dependencies(hosts.clone()))
}

/// How long a request took, if it succeeded.
async fn get(client: &ClientWithMiddleware, after: Duration, url: String) -> Option<Duration> {
    sleep(after).await;
    let started = Instant::now();
    client.get(url).send().await.ok()?.error_for_status().ok()?;
    Some(started.elapsed())
}

#[tokio::test(start_paused = true)]
async fn the_others_succeed_at_once_and_one_that_fails_is_spared() {
    let number: fn(u32) -> String = |id| id.to_string();
    let word: fn(u32) -> String =
        |id| id.to_string().bytes().map(|digit| char::from(digit - b'0' + b'a')).collect();
    for (status, id) in [(None, number), (Some(500), word), (Some(503), number), (Some(429), word)]
    {
        let hosts = Dependencies::new("hosts", DependencyConfig::new(), 9);
        let host = Arc::new(Host { status, reports: 0.into() });
        let client = builder(&hosts).with_arc(host.clone()).build();
        let url = |call, route| format!("http://shop.test/users/{}/{route}", id(call));
        // The healthy route is rare, so long runs of the host's requests fail.
        let reports = (0..CALLS).map(|call| get(&client, GAP * call, url(call, "report")));
        let orders =
            (0..CALLS).step_by(100).map(|call| get(&client, GAP * call, url(call, "orders")));
        let (_, orders) = futures::join!(join_all(reports), join_all(orders));
        assert!(orders.iter().all(|time| *time == Some(LATENCY)), "{status:?} {orders:?}");
        let sent = host.reports.load(Relaxed);
        // A hint is obeyed as it is, and the healthy route's responses show that the host is not silent.
        let is_spared = matches!(status, Some(500 | 503));
        assert!(!is_spared || sent < 9 * CALLS as usize / 4, "{status:?} {sent}");
    }
}

#[tokio::test]
async fn a_real_servers_healthy_route_stays_open() {
    use axum::routing::get as route;
    let routes = axum::Router::new()
        .route("/reports/{id}", route(async || http::StatusCode::BAD_GATEWAY))
        .route("/orders/{id}", route(async || "ok"));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(axum::serve(listener, routes).into_future());
    let config = DependencyConfig::new().retries(0).when_open(resilience::WhenOpen::GiveUp);
    let hosts = Dependencies::new("hosts", config, 9);
    let (client, host) = (builder(&hosts).build(), hosts.get(address));

    let mut ids = 0..1000;
    while host.status().circuit == CircuitState::Closed {
        let url = format!("http://{address}/reports/{}", ids.next().unwrap());
        assert_eq!(get(&client, LATENCY, url).await, None);
    }
    assert!(get(&client, Duration::ZERO, format!("http://{address}/orders/7")).await.is_some());
    assert_ne!(host.status().circuit, CircuitState::Closed);
}
