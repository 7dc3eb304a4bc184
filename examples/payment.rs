//! A payment whose reply is lost. The retry carries the same key, so the card is charged once.

mod loopback;

use axum::http::{HeaderMap, StatusCode};
use axum::{Router, extract::State, routing::post};
use resilience::resilient;
use std::error::Error;
use std::sync::{Arc, Mutex};

#[resilient(
    retries = 3,
    timeout = 1s,
    idempotency_key = key,
    retry_on = resilience::transient,
    on_retry = |error, _| println!("client: {error}"),
)]
async fn pay(
    client: &reqwest::Client,
    url: &str,
    amount: String,
) -> Result<String, Box<dyn Error>> {
    println!("client: paying {amount} with key {key}");
    let request = client.post(url).header("idempotency-key", key.to_string()).body(amount);
    Ok(request.send().await?.error_for_status()?.text().await?)
}

#[derive(Default)]
struct Ledger {
    requests: u32,
    /// The key of each charge.
    charges: Vec<Vec<u8>>,
}

async fn charge(
    State(ledger): State<Arc<Mutex<Ledger>>>,
    headers: HeaderMap,
    amount: String,
) -> Result<String, StatusCode> {
    let key = headers.get("idempotency-key").ok_or(StatusCode::BAD_REQUEST)?.as_bytes();
    {
        let mut ledger = ledger.lock().unwrap();
        ledger.requests += 1;
        if let Some(index) = ledger.charges.iter().position(|charged| charged == key) {
            println!("server: this key is known, so it repeats the receipt");
            return Ok(format!("receipt {}", index + 1));
        }
        ledger.charges.push(key.to_vec());
    }
    println!("server: charged {amount:?}, but the reply is lost");
    std::future::pending().await
}

#[tokio::main(flavor = "current_thread")]
async fn run() -> Result<Ledger, Box<dyn Error>> {
    let ledger = Arc::<Mutex<Ledger>>::default();
    let url =
        loopback::serve(Router::new().route("/", post(charge)).with_state(ledger.clone())).await?;
    println!("client: {}", pay(&loopback::client()?, &url, "$25".to_owned()).await?);
    Ok(std::mem::take(&mut *ledger.lock().unwrap()))
}

fn main() -> Result<(), Box<dyn Error>> {
    let ledger = run()?;
    println!("requests: {}, charges: {}", ledger.requests, ledger.charges.len());
    Ok(())
}

#[test]
fn the_card_is_charged_once() {
    let ledger = run().unwrap();
    assert!(ledger.requests >= 2);
    assert_eq!(ledger.charges.len(), 1);
}
