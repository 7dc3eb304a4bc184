//! Sends a real HTTP server twice what it can serve, with and without `concurrency = adaptive`.

mod loopback;

use axum::{Router, routing::get};
use reqwest::Client;
use resilience::resilient;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio::time::{Instant, interval, sleep};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

const WORKERS: u32 = 4;
const WORK: Duration = Duration::from_millis(40);
const OVERLOAD: u32 = 2;
const RUN_FOR: Duration = Duration::from_secs(6);

#[resilient(retries = 1, timeout = 500ms, deadline = 1s)]
async fn without_limit(client: Client, url: String) -> Outcome {
    client.get(url).send().await?.error_for_status()?;
    Ok(())
}

#[resilient(retries = 1, timeout = 500ms, deadline = 1s, concurrency = adaptive)]
async fn with_limit(client: Client, url: String) -> Outcome {
    client.get(url).send().await?.error_for_status()?;
    Ok(())
}

/// Like a server that waits for its database, it finishes a request whose client has left.
fn server() -> Router {
    let workers = Arc::new(Semaphore::new(WORKERS as usize));
    let handle = move || async move {
        let work = tokio::spawn(async move {
            let _worker = workers.acquire().await;
            sleep(WORK).await;
        });
        work.await.map_err(|error| error.to_string())
    };
    Router::new().route("/", get(handle))
}

/// The calls that succeed, as a share of what the server could have served in that time.
async fn goodput<F>(call: fn(Client, String) -> F) -> Outcome<f64>
where
    F: Future<Output = Outcome> + Send + 'static,
{
    let (url, client) = (loopback::serve(server()).await?, loopback::client()?);
    let (mut arrivals, mut calls) = (interval(WORK / WORKERS / OVERLOAD), JoinSet::new());
    let end = Instant::now() + RUN_FOR;
    while arrivals.tick().await < end {
        let call = call(client.clone(), url.clone());
        calls.spawn(async move { call.await.is_ok() && Instant::now() <= end });
    }
    let successes = calls.join_all().await.into_iter().filter(|succeeded| *succeeded).count();
    Ok(successes as f64 / (RUN_FOR.div_duration_f64(WORK) * f64::from(WORKERS)))
}

/// Each client has a server of its own.
#[tokio::main(flavor = "current_thread")]
async fn compare() -> Outcome<(f64, f64)> {
    tokio::try_join!(goodput(without_limit), goodput(with_limit))
}

fn main() -> Outcome {
    println!("Calling a server at {OVERLOAD} times its capacity for {RUN_FOR:?}. Goodput:");
    let (without, with) = compare()?;
    println!("  without a limit         {:3.0}%", 100.0 * without);
    println!("  concurrency = adaptive  {:3.0}%", 100.0 * with);
    Ok(())
}

#[test]
fn more_calls_succeed_with_the_limit() {
    let (without, with) = compare().unwrap();
    assert!(with > without, "{with} {without}");
}
