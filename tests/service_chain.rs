//! Three real services on loopback, each making up to three attempts:
//! front -> HTTP -> middle -> gRPC -> back -> database.

use axum::Router;
use axum::http::StatusCode;
use resilience::{Backoff, CallContext, Dependencies, Dependency, DependencyConfig, retry};
use resilience_reqwest::ResilientMiddleware;
use resilience_tests::{Service, closed_port, millis};
use resilience_tower::{BoxError, ReadContextLayer, ResilientLayer, WriteContextLayer};
use std::time::Duration;
use tonic::transport::{Endpoint, Server, server::TcpIncoming};
use tonic::{Request, Response, Status};
use tonic_health::pb::health_server::{Health, HealthServer};
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse, health_client::HealthClient};
use tower::{Layer, ServiceExt, service_fn};

struct Back {
    database: Service,
    backoff: Duration,
    is_healthy: bool,
}

#[tonic::async_trait]
impl Health for Back {
    type WatchStream = futures::stream::Empty<Result<HealthCheckResponse, Status>>;

    async fn check(
        &self,
        _: Request<HealthCheckRequest>,
    ) -> Result<Response<HealthCheckResponse>, Status> {
        if self.is_healthy {
            self.database.log(CallContext::current().is_background());
            tokio::time::sleep(millis(20)).await;
            return Ok(Response::new(HealthCheckResponse::default()));
        }
        let query = retry!(
            retries = 2,
            backoff = fixed(self.backoff),
            on_give_up = |_, event| self.database.log(event.reason),
            async { self.database.down() }
        );
        query.await.map_err(|_| Status::unavailable("the database is down"))
    }

    async fn watch(
        &self,
        _: Request<HealthCheckRequest>,
    ) -> Result<Response<Self::WatchStream>, Status> {
        Ok(Response::new(futures::stream::empty()))
    }
}

fn three_attempts() -> DependencyConfig {
    DependencyConfig::new().retries(2).backoff(Backoff::none())
}

/// Starts the back and the middle. Gives the middle's URL, and its dependency on the back.
fn start(back: Back, config: DependencyConfig) -> (String, Dependency) {
    let listener = closed_port().listen(64).unwrap();
    let endpoint = Endpoint::from_shared(format!("http://{}", listener.local_addr().unwrap()));
    let server = Server::builder().layer(ReadContextLayer::new());
    tokio::spawn(server.serve_with_incoming(HealthServer::new(back), TcpIncoming::from(listener)));

    let client =
        HealthClient::new(WriteContextLayer::new().layer(endpoint.unwrap().connect_lazy()));
    let check = service_fn(move |message: HealthCheckRequest| {
        let mut client = client.clone();
        async move { client.check(message).await }
    });
    let retry_if = |result: &Result<_, BoxError>| {
        result.as_ref().err().map_or(resilience::Verdict::Stop, resilience::transient)
    };
    let back = Dependency::new("back", config);
    let copy = |message: &HealthCheckRequest| Some(message.clone());
    let check = ResilientLayer::new(back.clone(), retry_if, copy).layer(check);
    let handler = async move || {
        let reply = check.oneshot(HealthCheckRequest::default()).await;
        reply.map_or(StatusCode::BAD_GATEWAY, |_| StatusCode::OK)
    };
    let listener = closed_port().listen(64).unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let routes = Router::new().fallback(handler).layer(ReadContextLayer::new());
    tokio::spawn(axum::serve(listener, routes).into_future());
    (url, back)
}

fn direct() -> reqwest::Client {
    reqwest::Client::builder().no_proxy().build().unwrap()
}

fn front(config: DependencyConfig, trusts: &str) -> reqwest_middleware::ClientWithMiddleware {
    let middleware = ResilientMiddleware::with_dependencies(Dependencies::new("middle", config, 1));
    reqwest_middleware::ClientBuilder::new(direct())
        .with(middleware.send_context_to(trusts))
        .build()
}

fn failing(backoff: u64) -> (String, Service) {
    let database = Service::default();
    let back = Back { database: database.clone(), backoff: millis(backoff), is_healthy: false };
    (start(back, three_attempts().breaker(None)).0, database)
}

#[tokio::test]
async fn a_single_layer_at_the_front_turns_27_calls_into_3() {
    for (trusts, calls) in [("nobody", 27), ("127.0.0.1", 3)] {
        let ((url, database), front) = (failing(0), front(three_attempts(), trusts));
        let call = retry!(retries = 2, backoff = none, single_layer, async {
            Ok::<_, BoxError>(front.get(&url).send().await?.error_for_status()?)
        });
        assert!(call.await.is_err());
        assert_eq!(database.requests(), calls);
    }
}

#[tokio::test]
async fn a_deadline_at_the_front_stops_retries_at_the_back() {
    let (url, database) = failing(400);
    let front = front(three_attempts().deadline(millis(300)), "127.0.0.1");
    drop(front.get(&url).send().await);
    tokio::time::sleep(millis(500)).await;
    assert!(database.requests() > 0);
    assert_eq!(database.logged(), vec!["out_of_time"; database.requests() as usize]);
}

#[tokio::test]
async fn short_times_from_a_stranger_open_no_breaker() {
    let back = Back { database: Service::default(), backoff: millis(0), is_healthy: true };
    let breaker = resilience::CircuitBreaker::new(1, millis(60_000));
    let ((url, back), client) = (start(back, three_attempts().breaker(breaker)), direct());
    for time in [0, 1, 2, 5, 10].repeat(4) {
        let mut headers = http::HeaderMap::new();
        CallContext::new().deadline(millis(time)).write_headers(&mut headers);
        client.get(&url).headers(headers).send().await.unwrap();
    }
    assert_eq!(back.status().circuit, resilience::CircuitState::Closed);
    assert_eq!(client.get(&url).send().await.unwrap().status(), StatusCode::OK);
}

#[tokio::test]
async fn the_background_mark_crosses_a_task_and_both_hops() {
    let database = Service::default();
    let back = Back { database: database.clone(), backoff: millis(0), is_healthy: true };
    let ((url, _), front) = (start(back, three_attempts()), front(three_attempts(), "127.0.0.1"));
    let in_a_task =
        async || tokio::spawn(resilience::inherit(front.get(&url).send())).await.unwrap();
    retry!(retries = 0, background, async { in_a_task().await }).await.unwrap();
    in_a_task().await.unwrap();
    assert_eq!(database.logged(), ["true", "false"]);
}
