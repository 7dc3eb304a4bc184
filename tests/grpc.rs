//! A real tonic client and server, speaking the health service since it needs no `protoc`.

#[path = "support/http2_server.rs"]
mod http2_server;

use resilience::Verdict::{After, Busy, Fail, Retry, Stop};
use resilience::testing::Harness;
use resilience::{Reason, resilient, transient, unsent};
use resilience_tests::{closed_port, millis};
use std::sync::Mutex;
use tokio::net::TcpSocket;
use tonic::transport::{Channel, Endpoint, Server, server::TcpIncoming};
use tonic::{Code, Request, Response, Status};
use tonic_health::pb::health_server::{Health, HealthServer};
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse, health_client::HealthClient};

/// A code, and the pushback that comes with it.
type Refusal = (Code, Option<&'static str>);

struct Scripted(Mutex<std::vec::IntoIter<Refusal>>);

#[tonic::async_trait]
impl Health for Scripted {
    type WatchStream = futures::stream::Empty<Result<HealthCheckResponse, Status>>;

    async fn check(
        &self,
        _: Request<HealthCheckRequest>,
    ) -> Result<Response<HealthCheckResponse>, Status> {
        let Some((code, pushback)) = self.0.lock().unwrap().next() else {
            return Ok(Response::new(HealthCheckResponse::default()));
        };
        let mut status = Status::new(code, "scripted");
        if let Some(pushback) = pushback {
            status.metadata_mut().insert("grpc-retry-pushback-ms", pushback.parse().unwrap());
        }
        Err(status)
    }

    async fn watch(
        &self,
        _: Request<HealthCheckRequest>,
    ) -> Result<Response<Self::WatchStream>, Status> {
        Ok(Response::new(futures::stream::empty()))
    }
}

fn client(port: &TcpSocket) -> HealthClient<Channel> {
    let url = format!("http://{}", port.local_addr().unwrap());
    HealthClient::new(Endpoint::from_shared(url).unwrap().connect_lazy())
}

fn serve(port: TcpSocket, script: Vec<Refusal>) {
    let service = HealthServer::new(Scripted(Mutex::new(script.into_iter())));
    let incoming = TcpIncoming::from(port.listen(8).unwrap());
    tokio::spawn(Server::builder().serve_with_incoming(service, incoming));
}

fn started(script: Vec<Refusal>) -> HealthClient<Channel> {
    let port = closed_port();
    let client = client(&port);
    serve(port, script);
    client
}

#[resilient(backoff = fixed(1ms), retry_on = transient)]
async fn check(
    client: &mut HealthClient<Channel>,
    request: HealthCheckRequest,
) -> Result<(), Status> {
    client.check(request).await.map(drop)
}

#[tokio::test]
async fn down_then_up() {
    let port = closed_port();
    let mut client = client(&port);
    let (result, report) = Harness::new().run(check(&mut client, Default::default())).await;
    assert_eq!((result.unwrap_err().code(), report.retries.len()), (Code::Unavailable, 3));

    let mut port = Some(port);
    let comes_up = resilience::retry!(
        retry_on = transient,
        on_retry = |_, _| port.take().into_iter().for_each(|port| serve(port, Vec::new())),
        async { client.check(HealthCheckRequest::default()).await }
    );
    assert!(comes_up.await.is_ok() && port.is_none());
}

#[tokio::test]
async fn pushback_sets_the_wait() {
    let mut client = started(vec![
        (Code::ResourceExhausted, Some("2500")),
        (Code::Unavailable, Some("40")),
        (Code::Unavailable, None),
    ]);
    let (result, report) =
        Harness::new().skip_waits().run(check(&mut client, Default::default())).await;
    assert!(result.is_ok());
    assert!(report.retries.iter().map(|retry| retry.delay).eq([2500, 40, 1].map(millis)));

    let mut client = started(vec![(Code::Unavailable, Some("99999999999999999999999"))]);
    let (_, report) = Harness::new().run(check(&mut client, Default::default())).await;
    assert_eq!(report.give_ups[0].reason, Reason::RetryAfterTooLong);
}

#[tokio::test]
async fn each_status() {
    for (refusal, expected) in [
        ((Code::Unavailable, None), (Retry, Fail)),
        ((Code::Unavailable, Some("-1")), (Fail, Fail)),
        ((Code::ResourceExhausted, Some("soon")), (Fail, Fail)),
        ((Code::ResourceExhausted, None), (Busy, Fail)),
        ((Code::DeadlineExceeded, None), (Retry, Fail)),
        ((Code::DeadlineExceeded, Some("5")), (After(millis(5)), Fail)),
        ((Code::Cancelled, None), (Fail, Fail)),
        ((Code::Unknown, None), (Fail, Fail)),
        ((Code::Internal, Some("5")), (Fail, Fail)),
        ((Code::DataLoss, None), (Fail, Fail)),
        ((Code::Unimplemented, None), (Fail, Fail)),
        ((Code::InvalidArgument, Some("5")), (Stop, Stop)),
        ((Code::NotFound, None), (Stop, Stop)),
        ((Code::Aborted, None), (Stop, Stop)),
        ((Code::Unauthenticated, None), (Stop, Stop)),
    ] {
        let status = started(vec![refusal]).check(HealthCheckRequest::default()).await.unwrap_err();
        assert_eq!((transient(&status), unsent(&status)), expected, "{refusal:?}");
        assert_eq!(transient(&anyhow::Error::new(status).context("checking")), expected.0);
    }
}

async fn verdicts(endpoint: Endpoint) -> (resilience::Verdict, resilience::Verdict) {
    let mut client = HealthClient::new(endpoint.connect_lazy());
    let status = client.check(HealthCheckRequest::default()).await.unwrap_err();
    (transient(&status), unsent(&status))
}

#[tokio::test]
async fn each_fault_of_the_connection() {
    for (fault, expected) in http2_server::FAULTS {
        let endpoint = Endpoint::from_shared(http2_server::start(fault)).unwrap();
        assert_eq!(verdicts(endpoint).await, expected, "{fault:?}");
    }
}

#[tokio::test]
async fn a_refused_connection_is_unsent() {
    let port = closed_port();
    let endpoint = Endpoint::from_shared(format!("http://{}", port.local_addr().unwrap()));
    assert_eq!(verdicts(endpoint.unwrap()).await, (Retry, Retry));
}

#[tokio::test]
async fn a_timeout_is_transient_whichever_side_notices() {
    let silent = closed_port().listen(1).unwrap();
    let endpoint = Endpoint::from_shared(format!("http://{}", silent.local_addr().unwrap()));
    assert_eq!(verdicts(endpoint.unwrap().timeout(millis(50))).await, (Retry, Fail));

    let listener = closed_port().listen(1).unwrap();
    let endpoint = Endpoint::from_shared(format!("http://{}", listener.local_addr().unwrap()));
    let hangs = axum::Router::new().fallback(std::future::pending::<()>);
    let server = Server::builder().timeout(millis(10));
    tokio::spawn(server.serve_with_incoming(hangs, TcpIncoming::from(listener)));
    assert_eq!(verdicts(endpoint.unwrap()).await, (Retry, Fail));
}

#[tokio::test]
async fn a_layer_around_the_channel_judges_a_trailers_only_status_as_the_client_does() {
    use std::sync::Arc;
    use tower::Layer;
    let codes = (1..=16).map(|code| (Code::from_i32(code), None));
    let script: Vec<_> =
        codes.chain([(Code::Unavailable, Some("7")), (Code::Unavailable, Some("-1"))]).collect();
    let (port, heard) = (closed_port(), Arc::new(Mutex::new(Vec::new())));
    let channel = Endpoint::from_shared(format!("http://{}", port.local_addr().unwrap()))
        .unwrap()
        .connect_lazy();
    serve(port, script.clone());
    let verdicts = Arc::clone(&heard);
    let judge = move |result: &Result<_, _>| {
        verdicts.lock().unwrap().push((transient(result), unsent(result)));
        Stop
    };
    let back = resilience::Dependency::new("back", resilience::DependencyConfig::new());
    let mut client = HealthClient::new(
        resilience_tower::ResilientLayer::new(back, judge, |_| None).layer(channel),
    );
    for refusal in script {
        let status = client.check(HealthCheckRequest::default()).await.unwrap_err();
        assert_eq!(
            heard.lock().unwrap().pop(),
            Some((transient(&status), unsent(&status))),
            "{refusal:?}"
        );
    }
}
