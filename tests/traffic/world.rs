//! Client processes that call the service, and how well they did.

use super::service::{Failure, ONSET, Order, Service, Spec};
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;
use std::time::Duration;
use tokio::task::{JoinSet, LocalSet};
use tokio::time::{Instant, advance, sleep_until, timeout};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Callers {
    /// Calls come at random times.
    Arriving,
    /// The same, and each is dropped after so many seconds.
    Leaving(f64),
    /// The same, and at [`ONSET`] the clients are frozen for so many seconds.
    Frozen(f64),
    /// The same, and this many times fewer before [`ONSET`].
    Surging(f64),
    /// So many calls, of which `width` are going at any time. All of them are scored.
    Batch { calls: usize, width: usize },
}

#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub service: Spec,
    pub processes: usize,
    pub callers: Callers,
    /// Calls that arrive in a second, as a share of the capacity before the trouble.
    pub load: f64,
    /// The calls that start in so many seconds are scored, by default from the service's last change on.
    pub scored_from: Option<f64>,
    pub scored_for: f64,
    /// Of the two operations, for the clients that have none of their own.
    pub timeouts: [f64; 2],
    pub seed: u64,
}

/// Of the scored calls that the service could serve.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Score {
    /// Successes, as a share of the calls or of the capacity, whichever is less.
    pub goodput: f64,
    /// The median time of a success, or the time of a whole batch.
    pub time: Duration,
    /// The median time of a failure.
    pub failure_time: Duration,
    /// Requests for each call.
    pub sent: f64,
    pub calls: usize,
    pub successes: usize,
    /// This and `failed_requests` count the calls that are not scored too.
    pub refused: usize,
    /// Those that did not succeed, or whose callers left first.
    pub failed_requests: usize,
}

/// What one process keeps between its calls, and how it makes one.
pub trait Client: 'static {
    async fn call(&self, request: &Request) -> Result<(), Failure>;
}

/// One call's way to the service.
pub struct Request {
    pub order: Order,
    pub timeout: Duration,
    started: Instant,
    service: Rc<RefCell<Service>>,
    sent: Cell<usize>,
}

impl Request {
    pub async fn send(&self) -> Result<(), Failure> {
        self.sent.set(self.sent.get() + 1);
        let (at, result) = self.service.borrow_mut().accept(self.order, self.started.elapsed());
        sleep_until(self.started + at).await;
        result
    }
}

struct Ended {
    is_scored: bool,
    result: Result<(), Failure>,
    took: Duration,
    sent: usize,
}

struct World<C> {
    case: Case,
    started: Instant,
    service: Rc<RefCell<Service>>,
    clients: Vec<C>,
    random: RefCell<SmallRng>,
    calls: Cell<usize>,
    scored_under_way: Cell<usize>,
    ended: RefCell<Vec<Ended>>,
}

pub fn on_paused_clock<F: Future>(future: F) -> F::Output {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    runtime.enable_time().start_paused(true).build().unwrap().block_on(future)
}

pub async fn simulate<C: Client>(case: Case, new_client: impl Fn() -> C) -> Score {
    let world = Rc::new(World {
        case,
        started: Instant::now(),
        service: Rc::new(Service::new(case.service, case.seed).into()),
        clients: (0..case.processes).map(|_| new_client()).collect(),
        random: SmallRng::seed_from_u64(!case.seed).into(),
        calls: Cell::new(0),
        scored_under_way: Cell::new(0),
        ended: RefCell::default(),
    });
    let tasks = LocalSet::new();
    if let Callers::Batch { calls, width } = case.callers {
        tasks.run_until(world.run_batch(calls, width)).await;
        return Score { time: world.started.elapsed(), ..world.score(f64::INFINITY) };
    }
    let from = case.scored_from.unwrap_or(case.service.steady_from());
    tasks.run_until(world.run_arrivals(from..from + case.scored_for)).await;
    let service = case.service;
    world.score(
        service.final_capacity() * (1.0 - service.victims.share_of_attempts()) * case.scored_for,
    )
}

impl<C: Client> World<C> {
    async fn run_batch(self: &Rc<Self>, calls: usize, width: usize) {
        let mut lanes = JoinSet::new();
        for lane in 0..width {
            let world = Rc::clone(self);
            lanes.spawn_local(async move {
                while world.calls.get() < calls {
                    world.call(lane % world.clients.len(), true).await;
                }
            });
        }
        lanes.join_all().await;
    }

    /// The load goes on until the last scored call has ended.
    async fn run_arrivals(self: &Rc<Self>, scored: Range<f64>) {
        let (case, mut time, mut calls) = (self.case, 0.0, JoinSet::new());
        while time < scored.end || self.scored_under_way.get() > 0 {
            let gap = -(1.0 - self.random.borrow_mut().random::<f64>()).ln()
                / (case.load * case.service.capacity());
            time += match case.callers {
                Callers::Surging(factor) if time < ONSET => gap * factor,
                Callers::Frozen(seconds) if (time..time + gap).contains(&ONSET) => {
                    advance(Duration::from_secs_f64(seconds)).await;
                    gap + seconds
                }
                _ => gap,
            };
            sleep_until(self.started + Duration::from_secs_f64(time)).await;
            let process = self.random.borrow_mut().random_range(0..case.processes);
            let (world, is_scored) = (Rc::clone(self), scored.contains(&time));
            calls.spawn_local(async move { world.call(process, is_scored).await });
            while let Some(ended) = calls.try_join_next() {
                ended.expect("no call panics");
            }
        }
    }

    async fn call(&self, process: usize, is_scored: bool) {
        let (number, tenant) =
            (self.calls.replace(self.calls.get() + 1), self.random.borrow_mut().random());
        let order = Order { number, operation: number % 2, tenant };
        let (started, service) = (self.started, Rc::clone(&self.service));
        let own_timeout = Duration::from_secs_f64(self.case.timeouts[order.operation]);
        let (request, called) = (
            Request { order, timeout: own_timeout, started, service, sent: Cell::new(0) },
            Instant::now(),
        );
        let patience = match self.case.callers {
            Callers::Leaving(seconds) => Duration::from_secs_f64(seconds),
            _ => Duration::MAX,
        };
        let is_scored = is_scored && !self.case.service.victims.include(order);
        self.scored_under_way.set(self.scored_under_way.get() + usize::from(is_scored));
        let result = timeout(patience, self.clients[process].call(&request)).await;
        self.scored_under_way.set(self.scored_under_way.get() - usize::from(is_scored));
        self.ended.borrow_mut().push(Ended {
            is_scored,
            result: result.unwrap_or(Err(Failure::TimedOut)),
            took: called.elapsed(),
            sent: request.sent.get(),
        });
    }

    /// The service can serve at most `capacity` of the scored calls.
    fn score(&self, capacity: f64) -> Score {
        let ended = self.ended.borrow();
        let scored = || ended.iter().filter(|call| call.is_scored);
        let times = |is_ok| {
            let mut times = Vec::from_iter(
                scored().filter(|call| call.result.is_ok() == is_ok).map(|call| call.took),
            );
            times.sort();
            times
        };
        let median = |times: &[Duration]| times.get(times.len() / 2).copied().unwrap_or_default();
        let (successes, calls) = (times(true), scored().count() as f64);
        Score {
            goodput: successes.len() as f64 / calls.min(capacity),
            time: median(&successes),
            failure_time: median(&times(false)),
            sent: scored().map(|call| call.sent).sum::<usize>() as f64 / calls,
            calls: calls as usize,
            successes: successes.len(),
            failed_requests: ended
                .iter()
                .map(|call| call.sent - usize::from(call.result.is_ok()))
                .sum(),
            refused: ended.iter().filter(|call| call.result == Err(Failure::Refused)).count(),
        }
    }
}
