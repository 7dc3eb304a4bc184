//! `ShedLayer` around simulated servers, on the paused clock. `CASES` sets the size of each draw.

use http::{Request, Response, StatusCode};
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use resilience::{CallContext, CircuitState};
use resilience_tower::{ShedBody, ShedLayer};
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tower::util::BoxCloneSyncService;
use tower::{ServiceBuilder, ServiceExt};

/// A request's body is the seconds of work that it needs.
type Server = BoxCloneSyncService<Request<f64>, Response<ShedBody<Served>>, Infallible>;

/// A body without a `Default`.
#[derive(Debug)]
struct Served;

/// How long a client waits, in requests' work.
const PATIENCE: f64 = 25.0;
/// In requests' work: the time that the limit gets to find an overload and to clear its backlog, and the
/// time after that.
const ONSET: f64 = 200.0;
const SCORED: f64 = 100.0;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fate {
    Served(Duration),
    Shed,
    Left,
}

#[derive(Clone, Copy, PartialEq)]
enum Client {
    Waits,
    Leaves,
    /// It says how long it will wait, and then waits on, as a proxy in between may.
    SendsDeadline,
    InBackground,
}

fn seconds(seconds: f64) -> Duration {
    Duration::from_secs_f64(seconds)
}

fn draw() -> impl Iterator<Item = (u64, SmallRng)> {
    let cases = std::env::var("CASES").map_or(2, |cases| cases.parse().unwrap());
    (0..cases).map(|seed| (seed, SmallRng::seed_from_u64(seed)))
}

fn exponential(random: &mut SmallRng) -> f64 {
    -(1.0 - random.random::<f64>()).ln()
}

/// Its handlers return any status, which is never to be taken for a refusal. Like a database, its
/// workers finish a request whose client has left.
fn server(layer: ShedLayer, workers: usize) -> Server {
    let workers = Arc::new(Semaphore::new(workers));
    let handle = move |request: Request<f64>| {
        let (workers, work) = (Arc::clone(&workers), *request.body());
        async move {
            let working = tokio::spawn(async move {
                let _worker = workers.acquire().await;
                sleep(seconds(work)).await;
            });
            working.await.unwrap();
            let status = [200, 429, 500, 503][(work * 1000.0) as usize % 4];
            Ok(Response::builder().status(status).header("retry-after", 9).body(Served).unwrap())
        }
    };
    Server::new(ServiceBuilder::new().layer(layer).service_fn(handle))
}

async fn send(server: Server, request: Request<f64>, patience: Duration) -> Fate {
    let sent = Instant::now();
    let Ok(Ok(response)) = timeout(patience, server.oneshot(request)).await else {
        return Fate::Left;
    };
    let status = response.status();
    if response.into_body().into_inner().is_some() {
        return Fate::Served(sent.elapsed());
    }
    assert_eq!(status, StatusCode::SERVICE_UNAVAILABLE);
    Fate::Shed
}

fn share_shed(fates: &[Fate]) -> f64 {
    fates.iter().filter(|fate| **fate == Fate::Shed).count() as f64 / fates.len() as f64
}

struct Load {
    workers: usize,
    work: f64,
    /// How much of a request's work is exponentially distributed.
    spread: f64,
}

impl Load {
    fn any(random: &mut SmallRng) -> Self {
        let (workers, work) = (random.random_range(4..16), random.random_range(10..100));
        Self { workers, work: f64::from(work) / 1000.0, spread: random.random_range(0.0..0.6) }
    }

    /// Sends so many times the capacity, for so many times a request's work.
    async fn offer(
        &self,
        server: &Server,
        (times_capacity, length): (f64, f64),
        client: Client,
        mut random: SmallRng,
    ) -> Vec<Fate> {
        let (mut requests, mut at) = (JoinSet::new(), Instant::now());
        let (end, patience) = (at + seconds(length * self.work), seconds(PATIENCE * self.work));
        while at < end {
            // In whole milliseconds, like the timer.
            let work = self.work * (1.0 - self.spread + self.spread * exponential(&mut random));
            let mut request = Request::new((work * 1000.0).round() / 1000.0);
            let context = match client {
                Client::SendsDeadline => CallContext::new().deadline(patience),
                Client::InBackground => CallContext::new().background(),
                Client::Waits | Client::Leaves => CallContext::new(),
            };
            context.write_headers(request.headers_mut());
            let leaves = matches!(client, Client::Leaves | Client::InBackground);
            requests.spawn(send(
                server.clone(),
                request,
                if leaves { patience } else { Duration::MAX },
            ));
            at += seconds(
                self.work / self.workers as f64 / times_capacity * exponential(&mut random),
            );
            if at > Instant::now() {
                sleep_until(at).await;
            }
        }
        requests.join_all().await
    }

    /// The share of the capacity that was served within the patience.
    fn goodput(&self, fates: &[Fate], length: f64) -> f64 {
        let is_in_time = |fate: &&Fate| matches!(fate, Fate::Served(time) if time.as_secs_f64() <= PATIENCE * self.work);
        fates.iter().filter(is_in_time).count() as f64 / (self.workers as f64 * length)
    }
}

#[tokio::test(start_paused = true)]
async fn while_every_client_waits_for_its_response_nothing_is_shed_whatever_the_load() {
    for (seed, mut random) in draw() {
        let load = Load::any(&mut random);
        let server = server(ShedLayer::new(), load.workers);
        for times_capacity in [0.6, 3.0, 0.6] {
            let fates =
                load.offer(&server, (times_capacity, SCORED), Client::Waits, random.fork()).await;
            assert_eq!(share_shed(&fates), 0.0, "{seed}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn each_kind_of_evidence_keeps_an_overloaded_server_busy_and_it_sheds_nothing_afterwards() {
    for (seed, mut random) in draw() {
        for client in [Client::Leaves, Client::SendsDeadline, Client::Waits] {
            let (load, overload) = (Load::any(&mut random), random.random_range(1.5..4.0));
            let layer = ShedLayer::new();
            let layer = if client == Client::Waits {
                layer.max_latency(seconds(PATIENCE * load.work))
            } else {
                layer
            };
            let server = server(layer, load.workers);
            load.offer(&server, (0.3, 30.0), client, random.fork()).await;
            let onset = load.offer(&server, (overload, ONSET), client, random.fork());
            let later = async {
                sleep(seconds(ONSET * load.work)).await;
                load.offer(&server, (overload, SCORED), client, random.fork()).await
            };
            let goodput = load.goodput(&tokio::join!(onset, later).1, SCORED);
            let afterwards = load.offer(&server, (0.6, SCORED), client, random.fork()).await;
            assert!(
                goodput >= 0.9 && share_shed(&afterwards) == 0.0,
                "{seed} {}: {goodput}",
                client as u8
            );
        }
    }
}

#[tokio::test(start_paused = true)]
async fn background_requests_are_shed_first() {
    for (seed, mut random) in draw() {
        let load = Load::any(&mut random);
        let server = server(ShedLayer::new(), load.workers);
        let (_, background, urgent) = tokio::join!(
            load.offer(&server, (0.4, ONSET), Client::Leaves, random.fork()),
            load.offer(&server, (2.6, ONSET + SCORED), Client::InBackground, random.fork()),
            async {
                sleep(seconds(ONSET * load.work)).await;
                load.offer(&server, (0.4, SCORED), Client::Leaves, SmallRng::seed_from_u64(!seed))
                    .await
            },
        );
        let (urgent, background) = (share_shed(&urgent), share_shed(&background));
        assert!(urgent < 0.03 && background > 0.6, "{seed}: {urgent} {background}");
    }
}

#[tokio::test(start_paused = true)]
async fn health_checks_and_exceptions_are_neither_counted_nor_limited() {
    let layer = ShedLayer::new()
        .max_latency(seconds(1.0))
        .except(|request| request.uri().path() == "/poll");
    let server = server(layer.clone().except(|request| request.method() == "OPTIONS"), 1000);
    let burst = async |method: &str, path: &str| {
        let request = || Request::builder().method(method).uri(path).body(5.0).unwrap();
        JoinSet::from_iter((0..30).map(|_| send(server.clone(), request(), Duration::MAX)))
            .join_all()
            .await
    };
    assert_eq!(burst("GET", "/poll").await, [Fate::Served(seconds(5.0)); 30]);
    assert_eq!(layer.status().circuit, CircuitState::Closed);

    for (method, path, is_exempt) in [
        ("GET", "/health", true),
        ("GET", "/healthz?verbose", true),
        ("GET", "/livez", true),
        ("GET", "/readyz", true),
        ("POST", "/grpc.health.v1.Health/Check", true),
        ("GET", "/poll", true),
        ("OPTIONS", "/", true),
        ("GET", "/healthy-recipes", false),
    ] {
        let after_silence = async {
            sleep(seconds(1.1)).await;
            burst(method, path).await
        };
        let (late, fates) = tokio::join!(burst("GET", "/"), after_silence);
        assert_eq!(late, [Fate::Served(seconds(5.0)); 30], "a late handler runs to its end");
        assert_eq!(share_shed(&fates) == 0.0, is_exempt, "{path}");
        sleep(seconds(60.0)).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_handler_sees_the_background_mark_and_no_time_limit() {
    let layer = ShedLayer::new().max_latency(seconds(1.0));
    let service = ServiceBuilder::new()
        .layer(layer)
        .service_fn(async |_| Ok::<_, ()>(Response::new(CallContext::current())));
    let mut request = Request::new(());
    CallContext::new().background().deadline(seconds(2.0)).write_headers(request.headers_mut());
    let seen = service.oneshot(request).await.unwrap().into_body().into_inner();
    assert_eq!(seen, Some(CallContext::new().background()));
}

#[tokio::test(start_paused = true)]
async fn the_inner_services_error_is_passed_on_and_a_dropped_request_frees_its_permit() {
    let layer = ShedLayer::new();
    let failing =
        ServiceBuilder::new().layer(layer.clone()).service_fn(async |request: Request<f64>| {
            sleep(seconds(*request.body())).await;
            Err::<Response<()>, _>("its own")
        });
    assert_eq!(failing.clone().oneshot(Request::new(0.1)).await.unwrap_err(), "its own");
    let leaving = tokio::spawn(timeout(seconds(2.0), failing.oneshot(Request::new(100.0))));
    sleep(seconds(1.0)).await;
    assert_eq!(layer.status().in_flight, 1);
    assert!(leaving.await.unwrap().is_err());
    assert_eq!(layer.status().in_flight, 0);
}
