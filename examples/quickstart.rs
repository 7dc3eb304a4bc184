//! Calls a flaky HTTP server through `#[resilient]`.

mod loopback;

use axum::{Router, http::StatusCode, routing::get};
use reqwest::{Client, Error};
use resilience::resilient;
use std::sync::atomic::{AtomicU32, Ordering};

fn is_retryable(error: &Error) -> bool {
    error.is_connect() || error.status().is_some_and(|status| status.is_server_error())
}

#[resilient(
    retries = 5,
    backoff = exponential(100ms, 10s),
    jitter,
    retry_on = is_retryable,
    on_retry = |error, event| println!("  attempt {}: {error}; retrying in {:.0?}", event.attempt, event.delay),
)]
async fn fetch(client: &Client, url: String) -> Result<String, Error> {
    println!("GET {url}");
    client.get(url).send().await?.error_for_status()?.text().await
}

static REQUESTS: AtomicU32 = AtomicU32::new(0);

fn flaky_server() -> Router {
    let count = || REQUESTS.fetch_add(1, Ordering::Relaxed);
    let flaky =
        async move || if count() < 3 { Err(StatusCode::SERVICE_UNAVAILABLE) } else { Ok("hello") };
    let invalid = async move || (StatusCode::BAD_REQUEST, count().to_string());
    Router::new().route("/flaky", get(flaky)).route("/invalid", get(invalid))
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (url, client) = (loopback::serve(flaky_server()).await?, loopback::client()?);

    println!("  success: {}\n", fetch(&client, format!("{url}/flaky")).await?);

    if let Err(error) = fetch(&client, format!("{url}/invalid")).await {
        println!("  not retried: {error}");
    }
    Ok(())
}

#[test]
fn the_flaky_request_is_sent_four_times_and_the_invalid_one_once() {
    main().unwrap();
    assert_eq!(REQUESTS.load(Ordering::Relaxed), 4 + 1);
}
