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

const SECONDS: u32 = 15;
const CONNECTIONS: usize = 400;
const OVERLOAD: f64 = 3.0;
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
    println!("| Handler | Protection | Offered | Served | 99th percentile |");
    println!("|---|---|--:|--:|--:|");
    for (name, handler) in [("waits", waiting as fn() -> Router), ("computes", computing)] {
        let unloaded = percentile(&load(handler(), 1, 0.0).served, 50);
        let capacity = load(handler(), 2 * WORKERS, 0.0).served.len() as f64;
        let per_second = capacity / f64::from(SECONDS);
        println!("| {name}: {unloaded:.1} ms, {per_second:.0} a second | | | | |");
        let gap = 1000.0 * CONNECTIONS as f64 / (OVERLOAD * per_second);
        for (protection, routes) in [
            ("none", handler()),
            ("`ShedLayer`", handler().layer(ShedLayer::new())),
            ("`LoadShed` and tower-acc's Vegas", with_tower(handler())),
        ] {
            let Responses { served, count } = load(routes, CONNECTIONS, gap);
            println!(
                "| | {protection} | {:.1}× | {:.0}% | {:.1}× |",
                count as f64 / capacity,
                100.0 * served.len() as f64 / capacity,
                percentile(&served, 99) / unloaded,
            );
        }
    }
}

struct Responses {
    /// The milliseconds of those with status 200, sorted.
    served: Vec<f64>,
    count: usize,
}

/// The server has one thread, which leaves the other core to wrk.
fn load(routes: Router, connections: usize, mean_gap: f64) -> Responses {
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
    let _entered = runtime.enter();
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let url = format!("http://{}/", socket.local_addr().unwrap());
    runtime.spawn(axum::serve(socket.listen(1024).unwrap(), routes).into_future());

    let output = Command::new("wrk")
        .args([format!("-t{connections}"), format!("-c{connections}"), format!("-d{SECONDS}")])
        .args(["--timeout", "60", "-s", concat!(env!("CARGO_MANIFEST_DIR"), "/shedding.lua")])
        .args([&url, "--", &mean_gap.to_string()])
        .output()
        .expect("`wrk` must be installed");
    let text = String::from_utf8(output.stdout).unwrap();
    let responses = Vec::from_iter(text.lines().filter_map(|line| line.strip_prefix("response ")));
    let served = responses.iter().filter_map(|line| line.strip_prefix("200 ")?.parse().ok());
    let mut served = Vec::from_iter(served);
    served.sort_by(f64::total_cmp);
    Responses { served, count: responses.len() }
}

fn percentile(sorted: &[f64], percent: usize) -> f64 {
    sorted[sorted.len() * percent / 100]
}
