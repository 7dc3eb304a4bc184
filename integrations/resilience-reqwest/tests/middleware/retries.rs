use axum::Router;
use http::{HeaderMap, Method, StatusCode};
use reqwest_middleware::{ClientBuilder, ClientWithMiddleware, Error};
use resilience::{Backoff, CallContext, Dependencies, DependencyConfig};
use resilience_reqwest::{ResilientMiddleware, RetryIf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use tokio::net::{TcpListener, TcpSocket};

/// Answers every request with one status, and remembers the headers and the bodies.
struct Server {
    url: String,
    seen: Arc<Mutex<Vec<(HeaderMap, String)>>>,
}

impl Server {
    async fn answering(status: u16, retry_after: &'static str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let server = Self { url, seen: Arc::default() };
        let seen = Arc::clone(&server.seen);
        let reply = async move |headers: HeaderMap, body: String| {
            seen.lock().unwrap().push((headers, body));
            (StatusCode::from_u16(status).unwrap(), [("retry-after", retry_after)], "the reply")
        };
        tokio::spawn(axum::serve(listener, Router::new().fallback(reply)).into_future());
        server
    }

    fn bodies(&self) -> Vec<String> {
        self.seen.lock().unwrap().iter().map(|(_, body)| body.clone()).collect()
    }

    fn header(&self, name: &str) -> Vec<Option<String>> {
        let read = |headers: &HeaderMap| Some(headers.get(name)?.to_str().unwrap().to_owned());
        self.seen.lock().unwrap().iter().map(|(headers, _)| read(headers)).collect()
    }
}

fn hosts() -> Dependencies {
    Dependencies::new("hosts", DependencyConfig::new().retries(2).backoff(Backoff::none()), 9)
}

fn quick() -> ResilientMiddleware {
    ResilientMiddleware::with_dependencies(hosts())
}

fn client(middleware: ResilientMiddleware) -> ClientWithMiddleware {
    let direct = reqwest::Client::builder().no_proxy().build().unwrap();
    ClientBuilder::new(direct).with(middleware).build()
}

#[tokio::test]
async fn the_method_and_the_key_decide_what_is_retried_and_the_last_response_is_returned() {
    for (method, key, status, requests) in [
        (Method::GET, None, 502, 3),
        (Method::PUT, None, 502, 3),
        (Method::GET, None, 404, 1),
        (Method::POST, None, 502, 1),
        (Method::PATCH, Some(""), 502, 1),
        (Method::POST, None, 429, 3),
        (Method::POST, Some("k"), 502, 3),
    ] {
        let server = Server::answering(status, "").await;
        let request = client(quick()).request(method.clone(), &server.url).body("order");
        let request = key.into_iter().fold(request, |it, key| it.header("Idempotency-Key", key));
        let response = request.send().await.unwrap();
        assert_eq!(response.status(), status);
        assert_eq!(response.text().await.unwrap(), "the reply");
        assert_eq!(server.bodies(), vec!["order"; requests], "{method} {key:?} {status}");
    }
}

#[tokio::test]
async fn one_request_can_have_its_own_predicate() {
    let on_404 = RetryIf::new(|result| result.as_ref().is_ok_and(|reply| reply.status() == 404));
    for (status, predicate, requests) in [(404, on_404, 3), (502, RetryIf::unsent(), 1)] {
        let server = Server::answering(status, "").await;
        client(quick()).get(&server.url).with_extension(predicate).send().await.unwrap();
        assert_eq!(server.bodies().len(), requests);
    }
}

#[tokio::test]
async fn an_added_key_is_the_same_for_each_attempt_even_under_a_single_layer() {
    let (server, client) =
        (Server::answering(502, "").await, client(quick().add_idempotency_key(true)));
    client.post(&server.url).send().await.unwrap();
    CallContext::new().single_layer().scope(client.post(&server.url).send()).await.unwrap();
    client.get(&server.url).send().await.unwrap();
    let keys = server.header("idempotency-key");
    let runs: Vec<_> = keys.chunk_by(Option::eq).map(|run| (run[0].is_some(), run.len())).collect();
    assert_eq!(runs, [(true, 3), (true, 3), (false, 3)]);
}

#[tokio::test]
async fn a_streaming_body_is_sent_once_and_whole() {
    let server = Server::answering(502, "").await;
    let chunks = futures::stream::iter(["or", "der"].map(Ok::<_, std::io::Error>));
    let request = client(quick()).put(&server.url).body(reqwest::Body::wrap_stream(chunks));
    assert_eq!(request.send().await.unwrap().status(), 502);
    assert_eq!(server.bodies(), ["order"]);
}

#[tokio::test]
async fn it_obeys_retry_after_and_returns_a_response_that_asks_too_much() {
    let (server, started) = (Server::answering(503, "0.1").await, Instant::now());
    client(quick()).get(&server.url).send().await.unwrap();
    assert!(started.elapsed() >= Duration::from_millis(200) && server.bodies().len() == 3);

    let server = Server::answering(429, "3600").await;
    let response = client(ResilientMiddleware::new()).get(&server.url).send().await.unwrap();
    assert_eq!((response.status().as_u16(), server.bodies().len()), (429, 1));
}

#[tokio::test]
async fn each_host_has_its_own_guards_and_errors_keep_their_types() {
    let (hosts, server, closed) =
        (hosts(), Server::answering(200, "").await, TcpSocket::new_v4().unwrap());
    closed.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let closed = closed.local_addr().unwrap();
    let client = client(ResilientMiddleware::with_dependencies(hosts.clone()));
    assert!(client.post(format!("http://{closed}")).send().await.unwrap_err().is_connect());
    assert_eq!(hosts.get(closed).status().budget_left, Some(98));

    hosts.get(closed).force_open();
    let refused = client.get(format!("http://{closed}")).send().await;
    assert!(matches!(refused, Err(Error::Middleware(error)) if error.is::<resilience::Error>()));
    assert_eq!(client.get(&server.url).send().await.unwrap().status(), 200);
}

#[tokio::test]
async fn only_named_hosts_get_the_context() {
    let server = Server::answering(200, "").await;
    let own = server.url.trim_start_matches("http://");
    for (host, is_sent) in [("127.0.0.1", true), (own, true), ("127.0.0.1:80", false), ("a", false)]
    {
        let request = client(quick().send_context_to(host)).get(&server.url).send();
        CallContext::new().single_layer().scope(request).await.unwrap();
        for header in ["resilience-timeout-ms", "resilience-single-layer"] {
            assert_eq!(server.header(header).pop().unwrap().is_some(), is_sent, "{host}");
        }
    }
}

#[test]
#[should_panic = "takes a host such as"]
fn a_url_is_no_host() {
    let _ = quick().send_context_to("http://stock");
}
