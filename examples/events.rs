//! Follows server-sent events from a server that drops the connection at random.

mod loopback;

use axum::http::{HeaderMap, header::CONTENT_TYPE};
use axum::{Router, body::Body, response::IntoResponse, routing::get};
use futures::{Stream, StreamExt, TryStreamExt, stream};
use sse_stream::{Sse, SseByteStream};
use std::io;

type Error = Box<dyn std::error::Error + Send + Sync>;

const EVENTS: u32 = 50;

fn follow(client: reqwest::Client, url: String) -> impl Stream<Item = Result<Sse, Error>> {
    resilience::retry_stream!(
        retries = 10,
        backoff = exponential(10ms, 1s),
        jitter,
        timeout = 30s,
        retry_on = resilience::transient,
        on_retry = |error, _| println!("{error}; resuming after event {last:?}"),
        state(last: Option<String> = None),
        // An event without an id leaves the last one in force.
        on_item = |event| last = event.id.clone().or(last.take()),
        async move { open(&client, &url, last).await }
    )
}

async fn open(
    client: &reqwest::Client,
    url: &str,
    last: Option<String>,
) -> Result<impl Stream<Item = Result<Sse, Error>> + use<>, Error> {
    let mut request = client.get(url);
    if let Some(id) = last {
        request = request.header("last-event-id", id);
    }
    let response = resilience::error_for_status(request.send().await?)?;
    Ok(SseByteStream::new(response.bytes_stream()).err_into())
}

/// Sends the events after the one that the client names. It may hang up in the middle of any.
async fn unreliable_events(headers: HeaderMap) -> impl IntoResponse {
    let last = headers.get("last-event-id").and_then(|id| id.to_str().ok()?.parse::<u32>().ok());
    let lines = (last.unwrap_or(0).saturating_add(1)..=EVENTS)
        .flat_map(|id| [format!("id: {id}\n"), format!("data: tick {id}\n"), "\n".to_owned()]);
    let body = stream::iter(lines).then(async |line| {
        // Lets the server send what it has so far.
        tokio::task::yield_now().await;
        if fastrand::u8(..20) == 0 { Err(io::Error::other("hanging up")) } else { Ok(line) }
    });
    ([(CONTENT_TYPE, "text/event-stream")], Body::from_stream(body))
}

#[tokio::main(flavor = "current_thread")]
async fn run() -> Result<Vec<String>, Error> {
    let url = loopback::serve(Router::new().route("/", get(unreliable_events))).await?;
    let texts = follow(loopback::client()?, url).map_ok(|event| event.data.unwrap_or_default());
    texts.inspect_ok(|text| println!("received {text:?}")).try_collect().await
}

fn main() -> Result<(), Error> {
    println!("{} events in all", run()?.len());
    Ok(())
}

#[test]
fn every_event_arrives_once_and_in_order() {
    for seed in 0..5 {
        // The server runs on this thread, and so draws from this generator.
        fastrand::seed(seed);
        assert_eq!(run().unwrap(), Vec::from_iter((1..=EVENTS).map(|id| format!("tick {id}"))));
    }
}
