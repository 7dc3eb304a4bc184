//! A real axum server under three times its capacity, from `wrk`, which must be installed.

use axum::error_handling::HandleErrorLayer;
use axum::http::StatusCode;
use axum::{BoxError, Router};
use resilience_tower::ShedLayer;
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::sync::Semaphore;
use tower::ServiceBuilder;
use tower_acc::{ConcurrencyLimitLayer, Vegas};

const DEFAULT_SECONDS: u32 = 20;
const CALIBRATION_SECONDS: u32 = 5;
/// The milliseconds that the layers get to find the overload.
const ONSET: f64 = 2000.0;
const CONNECTIONS: usize = 400;
const OVERLOAD: f64 = 3.0;
/// As a multiple of the unloaded latency.
const MAX_LATENCY: f64 = 10.0;
const WORKERS: usize = 8;

/// Like a handler that queries a database through a pool.
fn waiting() -> Router {
    let pool = Arc::new(Semaphore::new(WORKERS));
    Router::new().fallback(async move || {
        let _connection = pool.acquire().await;
        tokio::time::sleep(Duration::from_millis(20)).await;
    })
}

fn computing() -> Router {
    Router::new().fallback(async || {
        let started = Instant::now();
        while started.elapsed() < Duration::from_millis(5) {
            std::hint::spin_loop();
        }
    })
}

/// Around the whole router, since `Router::layer` would give each route a limit of its own.
fn with_tower(routes: Router) -> Router {
    let stack = ServiceBuilder::new()
        .layer(HandleErrorLayer::new(async |_: BoxError| StatusCode::SERVICE_UNAVAILABLE))
        .load_shed()
        .layer(ConcurrencyLimitLayer::new(Vegas::default()));
    Router::new().fallback_service(stack.service(routes))
}

fn main() {
    // With a number of seconds as its argument, it runs only our layer, for that long.
    let chosen = std::env::args().find_map(|word| word.parse().ok());
    let seconds = chosen.unwrap_or(DEFAULT_SECONDS);
    println!("| Handler | Protection | Offered | Served | 99th percentile | The same after 2 s |");
    println!("|---|---|--:|--:|--:|--:|");
    for (name, handler) in [("waits", waiting as fn() -> Router), ("computes", computing)] {
        let unloaded = percentile(&load(handler(), 1, 0.0, CALIBRATION_SECONDS).served, 50);
        let at_capacity = load(handler(), 2 * WORKERS, 0.0, CALIBRATION_SECONDS).served.len();
        let per_second = at_capacity as f64 / f64::from(CALIBRATION_SECONDS);
        let capacity = per_second * f64::from(seconds);
        println!("| {name}: {unloaded:.1} ms, {per_second:.0} a second | | | | | |");
        // wrk waits for every response, so the layer has no other evidence.
        let max_latency = Duration::from_secs_f64(MAX_LATENCY * unloaded / 1000.0);
        let gap = 1000.0 * CONNECTIONS as f64 / (OVERLOAD * per_second);
        for (protection, routes) in [
            ("none", handler()),
            ("`ShedLayer`", handler().layer(ShedLayer::new().max_latency(max_latency))),
            ("`LoadShed` and tower-acc's Vegas", with_tower(handler())),
        ] {
            if chosen.is_some() && protection != "`ShedLayer`" {
                continue;
            }
            let Responses { served, served_later, count } = load(routes, CONNECTIONS, gap, seconds);
            println!(
                "| | {protection} | {:.1}× | {:.0}% | {:.1}× | {:.1}× |",
                count as f64 / capacity,
                100.0 * served.len() as f64 / capacity,
                percentile(&served, 99) / unloaded,
                percentile(&served_later, 99) / unloaded,
            );
        }
    }
}

struct Responses {
    /// The milliseconds of those with status 200, sorted.
    served: Vec<f64>,
    served_later: Vec<f64>,
    count: usize,
}

/// The server has one thread, which leaves the other core to wrk.
fn load(routes: Router, connections: usize, mean_gap: f64, seconds: u32) -> Responses {
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
    let _entered = runtime.enter();
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let url = format!("http://{}/", socket.local_addr().unwrap());
    runtime.spawn(axum::serve(socket.listen(1024).unwrap(), routes).into_future());

    let output = Command::new("wrk")
        .args([format!("-t{connections}"), format!("-c{connections}"), format!("-d{seconds}")])
        .args(["--timeout", "60", "-s", concat!(env!("CARGO_MANIFEST_DIR"), "/shedding.lua")])
        .args([&url, "--", &mean_gap.to_string()])
        .output()
        .expect("`wrk` must be installed");
    let text = String::from_utf8(output.stdout).unwrap();
    let responses = Vec::from_iter(text.lines().filter_map(|line| line.strip_prefix("response ")));
    let sent_from = |from: f64| {
        let latency = |line: &&str| {
            let (latency, sent) = line.strip_prefix("200 ")?.split_once(' ')?;
            latency.parse::<f64>().ok().filter(|_| sent.parse().is_ok_and(|sent: f64| sent >= from))
        };
        let mut latencies = Vec::from_iter(responses.iter().filter_map(latency));
        latencies.sort_by(f64::total_cmp);
        latencies
    };
    Responses { served: sent_from(0.0), served_later: sent_from(ONSET), count: responses.len() }
}

fn percentile(sorted: &[f64], percent: usize) -> f64 {
    sorted[sorted.len() * percent / 100]
}
