//! Sends real HTTP servers more than they can serve: half their capacity in urgent calls, and a batch of one
//! and a half times their capacity. Compares no protection, a limit in the client, and a server that sheds.

mod loopback;

use axum::{Router, routing::get};
use reqwest::Client;
use resilience::{CallContext, resilient};
use resilience_tower::ShedLayer;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio::time::{Instant, interval, sleep};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

const WORKERS: u32 = 4;
const WORK: Duration = Duration::from_millis(40);
const OVERLOAD: u32 = 2;
const CALLS_PER_URGENT_CALL: u32 = 4;
const RUN_FOR: Duration = Duration::from_secs(6);

#[resilient(retries = 1, timeout = 500ms, deadline = 1s)]
async fn without_limit(client: Client, url: String) -> Outcome {
    request(&client, &url).await
}

#[resilient(retries = 1, timeout = 500ms, deadline = 1s, concurrency = adaptive)]
async fn with_limit(client: Client, url: String) -> Outcome {
    request(&client, &url).await
}

/// The headers tell the server whether this is background work.
async fn request(client: &Client, url: &str) -> Outcome {
    let mut headers = reqwest::header::HeaderMap::new();
    CallContext::current().write_headers(&mut headers);
    client.get(url).headers(headers).send().await?.error_for_status()?;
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

struct Score {
    /// The calls that succeed, as a share of what the server could have served in that time.
    goodput: f64,
    /// The share of the urgent calls that succeed.
    urgent: f64,
}

async fn score<F>(call: fn(Client, String) -> F, server: Router, length: Duration) -> Outcome<Score>
where
    F: Future<Output = Outcome> + Send + 'static,
{
    let (url, client) = (loopback::serve(server).await?, loopback::client()?);
    let mut arrivals = interval(WORK / WORKERS / OVERLOAD);
    let (mut urgent, mut batch) = (JoinSet::new(), JoinSet::new());
    let (end, mut number) = (Instant::now() + length, 0);
    while arrivals.tick().await < end {
        let call = call(client.clone(), url.clone());
        let call = async move { call.await.ok().map(|()| Instant::now()) };
        if number % CALLS_PER_URGENT_CALL == 0 {
            urgent.spawn(call);
        } else {
            batch.spawn(CallContext::new().background().scope(call));
        }
        number += 1;
    }
    let (urgent, batch) = (urgent.join_all().await, batch.join_all().await);
    let in_time = urgent.iter().chain(&batch).flatten().filter(|served| **served <= end).count();
    Ok(Score {
        goodput: in_time as f64 / (length.div_duration_f64(WORK) * f64::from(WORKERS)),
        urgent: urgent.iter().flatten().count() as f64 / urgent.len() as f64,
    })
}

/// Each client has a server of its own.
#[tokio::main(flavor = "current_thread")]
async fn compare(length: Duration) -> Outcome<[Score; 3]> {
    let scores = tokio::try_join!(
        score(without_limit, server(), length),
        score(with_limit, server(), length),
        score(without_limit, server().layer(ShedLayer::new()), length),
    );
    scores.map(Into::into)
}

fn main() -> Outcome {
    println!("Calling a server at {OVERLOAD} times its capacity for {RUN_FOR:?}.");
    println!("{:38} goodput  urgent calls served", "");
    let names =
        ["no protection", "the client has concurrency = adaptive", "the server has a ShedLayer"];
    for (name, Score { goodput, urgent }) in names.into_iter().zip(compare(RUN_FOR)?) {
        println!("{name:38} {:6.0}% {:19.0}%", 100.0 * goodput, 100.0 * urgent);
    }
    Ok(())
}

#[test]
fn either_protection_serves_more_calls_and_more_urgent_ones() {
    let [bare, protected @ ..] = compare(RUN_FOR / 2).unwrap();
    assert!(
        protected.iter().all(|score| score.goodput > bare.goodput && score.urgent > bare.urgent)
    );
}
