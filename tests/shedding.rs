//! What real clients, logs and metrics see of a real server that sheds load.

use axum::Router;
use futures::future::join_all;
use metrics_util::debugging::{DebugValue, DebuggingRecorder};
use resilience::Verdict::Busy;
use resilience::{CallContext, retry, transient};
use resilience_tests::{closed_port, millis};
use resilience_tower::{ShedLayer, WriteContextLayer};
use std::cell::Cell;
use std::io::{Read, Seek};
use std::sync::Arc;
use tokio::sync::Mutex;
use tonic::transport::{Endpoint, Server, server::TcpIncoming};
use tonic::{Code, Request, Response, Status};
use tonic_health::pb::health_server::{Health, HealthServer};
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse, health_client::HealthClient};
use tower::{Layer, util::MapRequestLayer};

/// A server with one worker.
#[derive(Clone, Default)]
struct Slow(Arc<Mutex<()>>);

impl Slow {
    async fn work(&self) {
        let _worker = self.0.lock().await;
        tokio::time::sleep(millis(10)).await;
    }
}

#[tonic::async_trait]
impl Health for Slow {
    type WatchStream = futures::stream::Empty<Result<HealthCheckResponse, Status>>;

    async fn check(
        &self,
        _: Request<HealthCheckRequest>,
    ) -> Result<Response<HealthCheckResponse>, Status> {
        self.work().await;
        Ok(Response::new(HealthCheckResponse::default()))
    }

    async fn watch(
        &self,
        _: Request<HealthCheckRequest>,
    ) -> Result<Response<Self::WatchStream>, Status> {
        Ok(Response::new(futures::stream::empty()))
    }
}

/// These tests' clients never leave, so only this limit makes a request late.
fn shed_when_slow() -> ShedLayer {
    ShedLayer::new().max_latency(millis(100))
}

/// The health service is the only generated one at hand, and it is never shed under its own path.
fn send_to<B>(
    path: &'static str,
) -> MapRequestLayer<impl Fn(http::Request<B>) -> http::Request<B> + Clone> {
    MapRequestLayer::new(move |mut request: http::Request<B>| {
        *request.uri_mut() = http::Uri::from_static(path);
        request
    })
}

/// Calls at three times the server's capacity until one is refused. Gives the errors, and checks that each
/// call backed off as after "busy".
async fn overload<E: resilience::Classify>(call: impl AsyncFn() -> Result<(), E>) -> Vec<E> {
    let was_refused = Cell::new(false);
    let caller = async |number: u64| {
        tokio::time::sleep(millis(3 * number)).await;
        if was_refused.get() {
            return None;
        }
        let retrying = retry!(
            retries = 1,
            backoff = exponential(1ms, 1s),
            retry_on = transient,
            on_retry = |_, event| assert_eq!(event.delay, millis(4)),
            async { call().await }
        );
        retrying.await.err().inspect(|_| was_refused.set(true))
    };
    let errors = Vec::from_iter(join_all((0..700).map(caller)).await.into_iter().flatten());
    assert!(!errors.is_empty() && errors.iter().all(|error| transient(error) == Busy));
    errors
}

#[tokio::test]
async fn a_tonic_server_responds_with_unavailable() {
    let listener = closed_port().listen(64).unwrap();
    let endpoint = Endpoint::from_shared(format!("http://{}", listener.local_addr().unwrap()));
    let server =
        Server::builder().layer(shed_when_slow()).layer(send_to("/grpc.health.v1.Health/Check"));
    let incoming = TcpIncoming::from(listener).with_nodelay(Some(true));
    tokio::spawn(server.serve_with_incoming(HealthServer::new(Slow::default()), incoming));

    let channel = send_to("/shop.Stock/Check").layer(endpoint.unwrap().connect_lazy());
    let client = HealthClient::new(WriteContextLayer::new().layer(channel));
    let check = async || client.clone().check(HealthCheckRequest::default()).await.map(drop);
    for status in overload(check).await {
        assert_eq!((status.code(), status.message()), (Code::Unavailable, "server overloaded"));
        assert_eq!(status.metadata().get("content-type").unwrap(), "application/grpc");
    }
}

#[tokio::test]
async fn an_axum_server_responds_with_503_and_reports_what_it_sheds() {
    let mut file = tempfile::tempfile().unwrap();
    let log = tracing_subscriber::fmt().with_writer(file.try_clone().unwrap()).finish();
    // With only one subscriber, tracing lets the thread of another test decide that an event is off.
    let _second = tracing::Dispatch::new(tracing_subscriber::registry());
    let recorder = DebuggingRecorder::new();
    let _reporting =
        (tracing::subscriber::set_default(log), metrics::set_default_local_recorder(&recorder));

    let (listener, slow) = (closed_port().listen(1024).unwrap(), Slow::default());
    let url = format!("http://{}", listener.local_addr().unwrap());
    let routes = Router::new().fallback(async move || slow.work().await).layer(shed_when_slow());
    tokio::spawn(axum::serve(listener, routes).into_future());
    let (client, mut headers) =
        (reqwest::Client::builder().no_proxy().build().unwrap(), Default::default());
    CallContext::new().background().write_headers(&mut headers);
    let get = async || {
        client.get(&url).headers(headers.clone()).send().await?.error_for_status().map(drop)
    };
    let errors = overload(get).await;
    assert!(errors.iter().all(|error| error.status().is_some_and(|status| status == 503)));

    let mut text = String::new();
    file.rewind().and_then(|()| file.read_to_string(&mut text)).unwrap();
    let warning = r#"giving up name="background_request" attempt=0 reason="limited" refused=1"#;
    assert!(
        text.lines().any(|line| line.contains(warning) && line.contains(r#"dependency="server""#)),
        "{text}"
    );
    let counts =
        recorder.snapshotter().snapshot().into_vec().into_iter().filter_map(|(key, .., value)| {
            let is_shed = key.key().name() == "resilience_give_ups_total"
                && key.key().labels().any(|label| label.value() == "background_request");
            if let (true, DebugValue::Counter(count)) = (is_shed, value) {
                Some(count)
            } else {
                None
            }
        });
    assert!(counts.sum::<u64>() >= 2 * errors.len() as u64);
}
