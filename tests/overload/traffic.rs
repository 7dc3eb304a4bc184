//! Client processes that call the service at random times.

use super::service::{Failure, Service, Spec};
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;
use tokio::task::{LocalSet, spawn_local};
use tokio::time::{Instant, sleep_until};

#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub service: Spec,
    pub processes: usize,
    /// Calls a second, as a share of the capacity before the trouble.
    pub load: f64,
    /// For so many seconds after the service's last change, the calls that start are scored.
    pub scored_for: f64,
    pub seed: u64,
}

#[derive(Debug)]
pub struct Score {
    /// Successes, as a share of the calls or of the capacity, whichever is less.
    pub goodput: f64,
    /// Of the calls that succeeded.
    pub median: Duration,
    /// Scored or not.
    pub refused: usize,
    /// The sum over the processes, averaged over the scored calls.
    pub mean_limit: f64,
}

/// What one process keeps between its calls, and how it makes one.
pub trait Client: 'static {
    async fn call(&self, server: &Server) -> Result<(), Failure>;

    fn concurrency_limit(&self) -> usize {
        0
    }
}

/// The service on tokio's clock.
pub struct Server {
    started: Instant,
    service: RefCell<Service>,
}

impl Server {
    pub async fn request(&self) -> Result<(), Failure> {
        let (at, result) = self.service.borrow_mut().accept(self.started.elapsed());
        sleep_until(self.started + at).await;
        result
    }
}

struct World<C> {
    server: Server,
    clients: Vec<C>,
    /// Whether each call is scored, and its time if it succeeded.
    results: RefCell<Vec<(bool, Result<Duration, Failure>)>>,
}

pub fn run<C: Client>(case: Case, new_client: impl Fn() -> C) -> Score {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime = runtime.enable_time().start_paused(true).build().unwrap();
    LocalSet::new().block_on(&runtime, generate(case, new_client))
}

async fn generate<C: Client>(case: Case, new_client: impl Fn() -> C) -> Score {
    let (started, service) = (Instant::now(), Service::new(case.service, case.seed).into());
    let world = Rc::new(World {
        server: Server { started, service },
        clients: (0..case.processes).map(|_| new_client()).collect(),
        results: RefCell::default(),
    });
    let scored = case.service.steady_from()..case.service.steady_from() + case.scored_for;
    let (mut random, mut time, mut limits) = (SmallRng::seed_from_u64(!case.seed), 0.0, Vec::new());
    // The load goes on until the last scored call has had its whole deadline.
    while time < scored.end + 5.0 {
        time -= (1.0 - random.random::<f64>()).ln() / (case.load * case.service.capacity());
        sleep_until(started + Duration::from_secs_f64(time)).await;
        let (is_scored, process) = (scored.contains(&time), random.random_range(0..case.processes));
        if is_scored {
            limits.push(world.clients[process].concurrency_limit() * case.processes);
        }
        let world = Rc::clone(&world);
        spawn_local(async move {
            let called = Instant::now();
            let result =
                world.clients[process].call(&world.server).await.map(|()| called.elapsed());
            world.results.borrow_mut().push((is_scored, result));
        });
    }

    let results = world.results.take();
    let mut times: Vec<_> =
        results.iter().filter(|(is_scored, _)| *is_scored).flat_map(|(_, time)| *time).collect();
    times.sort();
    let calls = limits.len() as f64;
    let capacity = case.service.final_capacity() * (1.0 - case.service.errors);
    Score {
        goodput: times.len() as f64 / calls.min(capacity * case.scored_for),
        median: times.get(times.len() / 2).copied().unwrap_or(Duration::MAX),
        refused: results.iter().filter(|(_, result)| *result == Err(Failure::Refused)).count(),
        mean_limit: limits.iter().sum::<usize>() as f64 / calls,
    }
}
