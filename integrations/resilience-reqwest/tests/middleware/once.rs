//! Requests that must happen once, and a request's own timeout.

use axum::Router;
use axum::extract::Path;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::any;
use http::{HeaderMap, StatusCode};
use reqwest_middleware::{ClientBuilder, ClientWithMiddleware};
use resilience::{Backoff, Dependencies, DependencyConfig};
use resilience_reqwest::{ResilientMiddleware, RetryIf};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tokio::net::TcpListener;
use tokio::time::sleep;

const HANG: u16 = 0;

fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// The keys of the requests that a route has had.
type Seen = Arc<Mutex<Vec<Option<String>>>>;

async fn serve(routes: Router) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, routes).into_future());
    url
}

/// `/` gives the statuses in turn, and then the last for ever. `/to/{place}` redirects.
async fn scripted(statuses: &'static [u16], hint: &'static str) -> (String, Seen) {
    let seen = Seen::default();
    let record = Arc::clone(&seen);
    let reply = async move |headers: HeaderMap| -> Response {
        let key = headers.get("idempotency-key").map(|key| key.to_str().unwrap().to_owned());
        record.lock().unwrap().push(key);
        let number = record.lock().unwrap().len();
        match statuses[number.min(statuses.len()) - 1] {
            HANG => std::future::pending().await,
            status => {
                (StatusCode::from_u16(status).unwrap(), [("retry-after", hint)]).into_response()
            }
        }
    };
    let redirect = async |Path(place): Path<String>| Redirect::to(&format!("http://{place}/"));
    (serve(Router::new().route("/", any(reply)).route("/to/{place}", any(redirect))).await, seen)
}

fn via(first: &str, second: &str) -> String {
    format!("{first}/to/{}", second.trim_start_matches("http://"))
}

fn count(seen: &Seen) -> usize {
    seen.lock().unwrap().len()
}

fn quick() -> DependencyConfig {
    DependencyConfig::new().retries(1).backoff(Backoff::none())
}

fn middleware(config: DependencyConfig) -> ResilientMiddleware {
    ResilientMiddleware::with_dependencies(Dependencies::new("hosts", config, 9))
}

fn client(middleware: ResilientMiddleware) -> ClientWithMiddleware {
    ClientBuilder::new(reqwest::Client::builder().no_proxy().build().unwrap())
        .with(middleware)
        .build()
}

#[tokio::test]
async fn no_status_after_a_redirect_is_unsent() {
    let own = || RetryIf::new(|result| RetryIf::unsent().judge(result));
    for status in [&[421], &[425], &[429], &[413]] {
        let ((url, seen), client) = (scripted(status, "0").await, client(middleware(quick())));
        client.post(via(&url, &url)).send().await.unwrap();
        client.put(via(&url, &url)).with_extension(own()).send().await.unwrap();
        assert_eq!(count(&seen), 2, "{status:?}");
        client.get(via(&url, &url)).send().await.unwrap();
        assert_eq!(count(&seen), 4, "{status:?}");
    }
}

#[tokio::test]
async fn a_fragment_or_credentials_are_no_redirect() {
    let (url, seen) = scripted(&[429], "0").await;
    let url = format!("{}/?a=%20b#part", url.replace("://", "://me:word@"));
    client(middleware(quick())).post(url).send().await.unwrap();
    assert_eq!(count(&seen), 2);
}

#[tokio::test]
async fn another_origins_hint_binds_only_the_request_that_got_it() {
    let ((api, _), (storage, seen)) = (scripted(&[200], "").await, scripted(&[503], "20").await);
    // A paused host would refuse the second request.
    let config =
        quick().share_retry_after(true).max_retry_after(millis(19_000)).queue_timeout(millis(0));
    let client = client(middleware(config));
    assert_eq!(client.get(via(&api, &storage)).send().await.unwrap().status(), 503);
    assert_eq!(count(&seen), 1);
    assert_eq!(client.get(&api).send().await.unwrap().status(), 200);
}

#[tokio::test]
async fn a_key_that_may_be_in_use_is_asked_about_beyond_the_last_retry() {
    for (statuses, expected) in [
        (&[HANG, 409, 409, 409, 201][..], (201, 5)),
        (&[504, 409, 409, 201], (201, 4)),
        (&[504, 409, 500, 201], (500, 3)),
        (&[409, 201], (409, 1)),
        (&[429, 409, 201], (409, 2)),
    ] {
        let (url, seen) = scripted(statuses, "").await;
        let client = client(middleware(quick().timeout(millis(500))).add_idempotency_key(true));
        let status = client.post(url).send().await.unwrap().status();
        assert_eq!((status.as_u16(), count(&seen)), expected, "{statuses:?}");
        let keys = seen.lock().unwrap();
        assert!(keys.iter().all(|key| key.is_some() && *key == keys[0]), "{keys:?}");
    }
}

#[tokio::test]
async fn the_questions_use_up_no_retry_and_end_at_the_deadline() {
    let (url, _) = scripted(&[502, 409, 409, 500, 201], "").await;
    let request = client(middleware(quick().retries(2))).post(url).header("idempotency-key", "k");
    assert_eq!(request.send().await.unwrap().status(), 201);

    let (url, seen) = scripted(&[502, 409], "").await;
    let client = client(middleware(quick().deadline(millis(1200))));
    assert_eq!(client.post(url).header("idempotency-key", "k").send().await.unwrap().status(), 409);
    assert!(count(&seen) > 2);

    let (url, seen) = scripted(&[502, 409], "").await;
    assert_eq!(client.put(url).send().await.unwrap().status(), 409);
    assert_eq!(count(&seen), 2, "without a key, a 409 is a conflict");
}

#[tokio::test]
async fn a_requests_own_timeout_replaces_the_configs() {
    let slow = async |headers: HeaderMap| {
        sleep(millis(300)).await;
        headers["resilience-timeout-ms"].to_str().unwrap().to_owned()
    };
    let url = serve(Router::new().fallback(slow)).await;
    let client = client(middleware(quick().timeout(millis(50))).send_context_to("127.0.0.1"));
    let told = client.get(url).timeout(millis(50_000)).send().await.unwrap().text().await.unwrap();
    assert!((40_000..=50_000).contains(&told.parse().unwrap()), "{told}");

    let (url, _) = scripted(&[HANG], "").await;
    assert!(client.get(url).timeout(millis(20)).send().await.unwrap_err().is_timeout());
}
