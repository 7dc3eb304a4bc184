//! The errors of hyper's own client, of tower's layers and of reqwest's middleware.

use crate::http_server::{Reply, Server};
use crate::http2_server;
use hyper_util::client::legacy::Client;
use hyper_util::rt::TokioExecutor;
use resilience::Verdict::{self, Busy, Fail, Retry, Stop};
use resilience::{Classify, transient, unsent};
use resilience_tests::{closed_port, millis};
use std::error::Error;
use std::task::{Context, Poll};
use tower::{BoxError, ServiceBuilder, ServiceExt};

/// The verdicts of an error, which must be the same inside a chain.
fn verdicts(error: impl Classify + Error + Send + Sync + 'static) -> (Verdict, Verdict) {
    let direct = (transient(&error), unsent(&error));
    let wrapped = anyhow::Error::new(error).context("calling");
    assert_eq!((transient(&wrapped), unsent(&wrapped)), direct, "{wrapped:?}");
    direct
}

async fn with_hyper(url: &str, is_http2: bool) -> (Verdict, Verdict) {
    let client = Client::builder(TokioExecutor::new()).http2_only(is_http2).build_http::<String>();
    match client.get(url.parse().unwrap()).await {
        Err(error) => verdicts(error),
        Ok(response) => {
            let body = axum::body::to_bytes(axum::body::Body::new(response.into_body()), 1000);
            let error: BoxError = body.await.unwrap_err().into();
            (transient(&error), unsent(&error))
        }
    }
}

#[tokio::test]
async fn hypers_client_over_http1() {
    let port = closed_port();
    let refused = format!("http://{}/", port.local_addr().unwrap());
    assert_eq!(with_hyper(&refused, false).await, (Retry, Retry));
    assert_eq!(with_hyper("/no/host", false).await, (Stop, Stop));
    for (reply, expected) in [
        (Reply::Reset, (Retry, Fail)),
        (Reply::Raw(""), (Retry, Fail)),
        (Reply::Raw("HTTP/1.1 200 OK\r\ncontent-length: 100\r\n\r\nonly this"), (Retry, Fail)),
        (Reply::Raw("220 mail server ready\r\n\r\n"), (Stop, Stop)),
    ] {
        assert_eq!(with_hyper(&Server::start([reply]).await.url, false).await, expected);
    }
}

#[tokio::test]
async fn hypers_client_over_http2() {
    for (fault, expected) in http2_server::FAULTS {
        assert_eq!(with_hyper(&http2_server::start(fault), true).await, expected, "{fault:?}");
    }
}

struct NeverReady;

impl tower::Service<()> for NeverReady {
    type Response = ();
    type Error = BoxError;
    type Future = std::future::Pending<Result<(), BoxError>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        Poll::Pending
    }

    fn call(&mut self, (): ()) -> Self::Future {
        panic!("a request that was shed was sent")
    }
}

#[tokio::test(start_paused = true)]
async fn towers_timeout_and_load_shedding() {
    let hang = |()| std::future::pending::<Result<(), BoxError>>();
    let late = ServiceBuilder::new().timeout(millis(5)).service_fn(hang).oneshot(()).await;
    let elapsed = late.unwrap_err().downcast::<tower::timeout::error::Elapsed>().unwrap();
    assert_eq!(verdicts(*elapsed), (Retry, Fail));

    let shed = ServiceBuilder::new().load_shed().service(NeverReady).oneshot(()).await;
    let overloaded = shed.unwrap_err().downcast::<tower::load_shed::error::Overloaded>().unwrap();
    assert_eq!(verdicts(*overloaded), (Busy, Busy));
}

#[tokio::test]
async fn the_error_of_a_middleware_is_judged_by_what_is_inside() {
    use reqwest_middleware::{ClientBuilder, Error};
    let client = ClientBuilder::new(reqwest::Client::builder().no_proxy().build().unwrap()).build();
    let (silent, port) = (Server::start([Reply::Silence]).await, closed_port());
    let late = client.get(&silent.url).timeout(millis(20)).send().await.unwrap_err();
    assert_eq!(verdicts(late), (Retry, Fail));

    let refused = async || {
        client.get(format!("http://{}/", port.local_addr().unwrap())).send().await.unwrap_err()
    };
    assert_eq!(verdicts(refused().await), (Retry, Retry));
    assert_eq!(verdicts(Error::middleware(refused().await)), (Retry, Retry));

    let ours =
        resilience::retry!(retries = 0, timeout = 1ms, into_error = Error::middleware, async {
            std::future::pending::<Result<(), Error>>().await
        });
    assert_eq!(verdicts(ours.await.unwrap_err()), (Retry, Fail));
    assert_eq!(verdicts(Error::Middleware(anyhow::anyhow!("no token"))), (Stop, Stop));
}
