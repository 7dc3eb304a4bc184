//! Resumes a download by `Range`, and stops if the file has changed meanwhile.

mod loopback;

use axum::body::{Body, Bytes};
use axum::http::header::{CONTENT_RANGE, ETAG, IF_RANGE, RANGE};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::{Router, extract::State, routing::get};
use futures::{Stream, StreamExt, TryStreamExt, stream};
use std::io;
use std::sync::{Arc, Mutex};

type Error = Box<dyn std::error::Error + Send + Sync>;

struct Chunk {
    bytes: Bytes,
    /// Names the version of the file that the bytes belong to.
    etag: Option<HeaderValue>,
}

async fn download(client: &reqwest::Client, url: &str) -> Result<Vec<u8>, Error> {
    let chunks = resilience::retry_stream!(
        retries = 3,
        timeout = 30s,
        retry_on = resilience::transient,
        on_retry = |error, _| println!("{error}; resuming at byte {offset}"),
        state(offset: usize = 0, etag: Option<HeaderValue> = None),
        on_item = |chunk| (offset, etag) = (offset + chunk.bytes.len(), chunk.etag.clone()),
        async { open(client, url, offset, etag).await }
    );
    chunks.map_ok(|chunk| chunk.bytes.to_vec()).try_concat().await
}

async fn open(
    client: &reqwest::Client,
    url: &str,
    offset: usize,
    known: Option<HeaderValue>,
) -> Result<impl Stream<Item = Result<Chunk, Error>> + use<>, Error> {
    let mut request = client.get(url);
    if offset > 0 {
        // A weak tag does not promise the same bytes (RFC 9110, section 13.1.5).
        let strong = known.as_ref().filter(|etag| !etag.as_bytes().starts_with(b"W/"));
        let strong = strong.ok_or("the file has no strong ETag, so it cannot be resumed")?;
        request = request.header(RANGE, format!("bytes={offset}-")).header(IF_RANGE, strong);
    }
    let response = resilience::error_for_status(request.send().await?)?;
    let etag = response.headers().get(ETAG).cloned();
    if offset > 0 && etag != known {
        return Err("the file changed during the download".into());
    }
    if offset > 0 && response.status() != StatusCode::PARTIAL_CONTENT {
        return Err("the server does not serve ranges".into());
    }
    Ok(response.bytes_stream().map_ok(move |bytes| Chunk { bytes, etag: etag.clone() }).err_into())
}

/// Each request gets the next version of the file, and later ones the last.
type Versions = Arc<Mutex<Vec<&'static str>>>;

/// Hangs up after eight bytes.
async fn unreliable_file(State(versions): State<Versions>, headers: HeaderMap) -> Response {
    let file = match &mut *versions.lock().unwrap() {
        versions if versions.len() > 1 => versions.remove(0),
        versions => versions[0],
    };
    let etag = format!("\"{}\"", file.replace(' ', "-"));
    let range =
        headers.get(RANGE).filter(|_| headers.get(IF_RANGE).is_some_and(|tag| tag == &etag));
    let from = range.and_then(|range| {
        range.to_str().ok()?.strip_prefix("bytes=")?.strip_suffix('-')?.parse::<usize>().ok()
    });
    let from = from.filter(|from| *from < file.len());

    let bytes = stream::iter(file.bytes().skip(from.unwrap_or(0)).enumerate());
    let body = Body::from_stream(bytes.then(async |(sent, byte)| {
        // Lets the server send what it has so far.
        tokio::task::yield_now().await;
        if sent < 8 { Ok(vec![byte]) } else { Err(io::Error::other("hanging up")) }
    }));
    let Some(from) = from else { return ([(ETAG, etag)], body).into_response() };
    let range = format!("bytes {from}-{}/{}", file.len() - 1, file.len());
    (StatusCode::PARTIAL_CONTENT, [(ETAG, etag), (CONTENT_RANGE, range)], body).into_response()
}

#[tokio::main(flavor = "current_thread")]
async fn run(versions: &[&'static str]) -> Result<String, Error> {
    let routes = Router::new().route("/", get(unreliable_file));
    let url = loopback::serve(routes.with_state(Arc::new(versions.to_vec().into()))).await?;
    Ok(String::from_utf8(download(&loopback::client()?, &url).await?)?)
}

const FILE: &str = "a file that takes more connections than there are retries";
const CHANGED: &str = "the same file after someone has rewritten it";

fn main() {
    println!("{:?}\n", run(&[FILE]));
    println!("{:?}", run(&[FILE, FILE, CHANGED]));
}

#[test]
fn it_resumes_where_it_broke() {
    assert_eq!(run(&[FILE]).unwrap(), FILE);
}

#[test]
fn it_stops_if_the_file_has_changed() {
    let error = run(&[FILE, FILE, CHANGED]).unwrap_err();
    assert_eq!(error.to_string(), "the file changed during the download");
}
