//! `ShedLayer` around simulated servers, on the paused clock. `CASES` sets the size of each draw.

use http::{Request, Response, StatusCode};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use resilience_tower::ShedLayer;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tower::util::BoxCloneSyncService;
use tower::{ServiceBuilder, ServiceExt};

/// A request's body is the seconds of work that it needs.
type Server = BoxCloneSyncService<Request<f64>, Response<&'static str>, Infallible>;

/// In requests' work: the time that the limit gets to find an overload and to clear its backlog, and the
/// time after that.
const ONSET: f64 = 80.0;
const SCORED: f64 = 100.0;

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

/// Its handlers return any status, which is never to be taken for a refusal.
fn server(workers: usize) -> Server {
    let workers = Arc::new(Semaphore::new(workers));
    let handle = move |request: Request<f64>| {
        let workers = Arc::clone(&workers);
        async move {
            let _worker = workers.acquire().await;
            sleep(seconds(*request.body())).await;
            let status = [200, 429, 500, 503][request.body().to_bits() as usize % 4];
            Ok(Response::builder().status(status).header("retry-after", 9).body("served").unwrap())
        }
    };
    Server::new(ServiceBuilder::new().layer(ShedLayer::new()).service_fn(handle))
}

/// The latency, or `None` if the request was shed.
async fn send(server: Server, work: f64, is_background: bool) -> Option<Duration> {
    let request = Request::builder().header("resilience-background", u16::from(is_background));
    let sent = Instant::now();
    let response = server.oneshot(request.body(work).unwrap()).await.unwrap();
    assert!(!response.body().is_empty() || response.status() == StatusCode::SERVICE_UNAVAILABLE);
    (!response.body().is_empty()).then(|| sent.elapsed())
}

#[tokio::test(start_paused = true)]
async fn a_server_with_room_to_spare_sheds_nothing() {
    let mut failures = Vec::new();
    for (seed, mut random) in draw() {
        let (server, mut requests, mut at) = (server(1 << 20), JoinSet::new(), Instant::now());
        // Each phase has its own routes, and either a steady flow or one burst.
        for _ in 0..12 {
            let routes = [(); 2].map(|()| 10_f64.powf(random.random_range(-3.0..1.3)));
            let spread = *[0.0, 0.2, 1.0].choose(&mut random).unwrap();
            let gap =
                if random.random() { 10_f64.powf(random.random_range(-3.0..-1.0)) } else { 0.0 };
            let patience = *[0.5, 1000.0, 1000.0].choose(&mut random).unwrap();
            for _ in 0..random.random_range(5..400) {
                let work = routes.choose(&mut random).unwrap()
                    * (1.0 - spread + spread * exponential(&mut random));
                let request = send(server.clone(), work, random.random_ratio(1, 3));
                requests.spawn(timeout(seconds(patience), request));
                at += seconds(gap * exponential(&mut random));
                sleep_until(at).await;
            }
            at += seconds(*[0.0, 0.3, 30.0].choose(&mut random).unwrap());
            sleep_until(at).await;
        }
        let shed = requests.join_all().await.iter().filter(|outcome| **outcome == Ok(None)).count();
        failures.extend((shed > 0).then_some((seed, shed)));
    }
    assert_eq!(failures, []);
}

struct Load {
    workers: usize,
    work: f64,
    /// How much of a request's work is exponentially distributed.
    spread: f64,
}

impl Load {
    fn any(random: &mut SmallRng) -> Self {
        let (workers, work) = (random.random_range(4..16), random.random_range(5..100));
        Self {
            workers,
            work: f64::from(work) / 1000.0,
            spread: *[0.0, 0.3].choose(random).unwrap(),
        }
    }

    /// In whole milliseconds, like the timer.
    fn work(&self, random: &mut SmallRng) -> f64 {
        (self.work * (1.0 - self.spread + self.spread * exponential(random)) * 1000.0).round()
            / 1000.0
    }

    /// Sends so many times the capacity, for so many times a request's work.
    async fn offer(
        &self,
        server: &Server,
        (times_capacity, length): (f64, f64),
        is_background: bool,
        mut random: SmallRng,
    ) -> Vec<Option<Duration>> {
        let (mut requests, mut at) = (JoinSet::new(), Instant::now());
        let end = at + seconds(length * self.work);
        while at < end {
            requests.spawn(send(server.clone(), self.work(&mut random), is_background));
            at += seconds(
                self.work / self.workers as f64 / times_capacity * exponential(&mut random),
            );
            if at > Instant::now() {
                sleep_until(at).await;
            }
        }
        requests.join_all().await
    }

    /// The share of the capacity that was served, and its 99th percentile in requests' work.
    fn score(&self, outcomes: Vec<Option<Duration>>, time: Duration) -> (f64, f64) {
        let mut served = Vec::from_iter(outcomes.into_iter().flatten());
        served.sort_unstable();
        let capacity = self.workers as f64 * time.as_secs_f64() / self.work;
        (served.len() as f64 / capacity, served[served.len() * 99 / 100].as_secs_f64() / self.work)
    }
}

#[tokio::test(start_paused = true)]
async fn nor_does_one_that_chance_gives_a_queue_now_and_then() {
    let mut failures = Vec::new();
    for (seed, mut random) in draw() {
        let load = Load {
            spread: *[0.0, 0.3, 1.0].choose(&mut random).unwrap(),
            ..Load::any(&mut random)
        };
        let outcomes = load.offer(&server(load.workers), (0.6, 300.0), false, random.fork()).await;
        let shed = outcomes.iter().filter(|outcome| outcome.is_none()).count();
        failures.extend((shed > 0).then_some((seed, shed)));
    }
    assert_eq!(failures, []);
}

#[tokio::test(start_paused = true)]
async fn an_overloaded_server_stays_prompt_and_busy_and_sheds_nothing_afterwards() {
    let mut failures = Vec::new();
    for (seed, mut random) in draw() {
        let (load, overload) =
            (Load::any(&mut random), *[1.5, 3.0, 6.0].choose(&mut random).unwrap());
        let server = server(load.workers);
        if random.random() {
            load.offer(&server, (0.3, 30.0), false, random.fork()).await;
        }
        let onset = load.offer(&server, (overload, ONSET), false, random.fork());
        let later = async {
            sleep(seconds(ONSET * load.work)).await;
            load.offer(&server, (overload, SCORED), false, random.fork()).await
        };
        let (served, slowest) =
            load.score(tokio::join!(onset, later).1, seconds(SCORED * load.work));
        sleep(seconds(1.0)).await;
        let shed_later =
            load.offer(&server, (0.4, 50.0), false, random.fork()).await.contains(&None);
        if served < 0.9 || slowest >= 10.0 || shed_later {
            failures.push((seed, served, slowest, shed_later));
        }
    }
    assert_eq!(failures, []);
}

#[tokio::test(start_paused = true)]
async fn so_does_one_whose_many_clients_each_wait_for_their_response() {
    // These clients bring a shorter backlog, and many more refusals.
    let (onset, scored) = (ONSET * 0.75, SCORED / 2.0);
    let mut failures = Vec::new();
    for (seed, mut random) in draw() {
        let load = Arc::new(Load::any(&mut random));
        let (server, started, mut clients) = (server(load.workers), Instant::now(), JoinSet::new());
        for _ in 0..load.workers * random.random_range(12..24) {
            let (server, load, mut random) = (server.clone(), Arc::clone(&load), random.fork());
            clients.spawn(async move {
                let mut outcomes = Vec::new();
                while started.elapsed() < seconds((onset + scored) * load.work) {
                    let is_scored = started.elapsed() > seconds(onset * load.work);
                    let outcome = send(server.clone(), load.work(&mut random), false).await;
                    outcomes.extend(is_scored.then_some(outcome));
                }
                outcomes
            });
        }
        let (served, slowest) =
            load.score(clients.join_all().await.concat(), seconds(scored * load.work));
        failures.extend((served < 0.9 || slowest >= 10.0).then_some((seed, served, slowest)));
    }
    assert_eq!(failures, []);
}

#[tokio::test(start_paused = true)]
async fn background_requests_are_shed_first() {
    for (seed, mut random) in draw() {
        let load = Load::any(&mut random);
        let server = server(load.workers);
        // While the first backlog clears, every request is shed.
        let onset = ONSET / 2.0;
        let (_, background, urgent) = tokio::join!(
            load.offer(&server, (0.4, onset), false, random.fork()),
            load.offer(&server, (2.6, onset + SCORED), true, random.fork()),
            async {
                sleep(seconds(onset * load.work)).await;
                load.offer(&server, (0.4, SCORED), false, SmallRng::seed_from_u64(!seed)).await
            },
        );
        let shed = |outcomes: &[Option<_>]| {
            outcomes.iter().filter(|outcome| outcome.is_none()).count() as f64
                / outcomes.len() as f64
        };
        assert!(
            shed(&urgent) < 0.03 && shed(&background) > 0.6,
            "{seed}: {} {}",
            shed(&urgent),
            shed(&background)
        );
    }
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
