//! Goodput under trouble, beside the peers, on the services that the traffic tests draw.
//!
//! Every client has a timeout of 1 s and a deadline of 5 s. Those that retry do so 3 times, after an
//! exponential backoff from 100 ms with jitter.

#[path = "../tests/traffic"]
#[expect(dead_code)]
mod traffic {
    pub mod clients;
    pub mod draw;
    pub mod quota;
    pub mod service;
    pub mod world;
}

use backon::{ExponentialBuilder, Retryable};
use resilience::{ConcurrencyLimit, Dependency, DependencyConfig, resilient};
use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;
use tokio::time::{Instant, timeout};
use tower::retry::budget::{Budget, TpsBudget};
use tower_acc::{Aimd, Algorithm, Gradient2, Vegas};
use traffic::clients::judge;
use traffic::draw::{Draw, OVERLOAD};
use traffic::service::{Failure, Trouble, Victims};
use traffic::world::{Case, Client, Request, on_paused_clock, simulate};

const TIMEOUT: Duration = Duration::from_secs(1);
const DEADLINE: Duration = Duration::from_secs(5);
const SERVICES: u64 = 20;

type Outcome = Result<(), Failure>;
type Shape = fn(&mut Case, &mut Draw);

const TROUBLES: [(&str, Shape); 5] = [
    ("30% errors", |case, _| {
        (case.service.victims, case.load) = (Victims::Replica(0.3), 0.7 * case.load)
    }),
    ("After a stall", |case, draw| case.service.trouble = Trouble::Stall(draw.within(1.0..30.0))),
    ("Overload, queueing", |case, draw| case.load = draw.within(OVERLOAD)),
    ("Overload, shedding", |case, draw| {
        (case.load, case.service.sheds) = (draw.within(OVERLOAD), true)
    }),
    ("Twice as slow", |case, _| case.service.trouble = Trouble::Work(2.0)),
];

fn main() {
    println!("| Client | {} |", TROUBLES.map(|(name, _)| name).join(" | "));
    println!("|---|{}", "--:|".repeat(TROUBLES.len()));
    row("no retry", || Once);
    row("backon", || Backon);
    row("backon and tower's budget", || Budgeted(TpsBudget::default()));
    row("backon and tower-acc's AIMD", Limited::<Aimd>::default);
    row("backon and tower-acc's Vegas", Limited::<Vegas>::default);
    row("backon and tower-acc's Gradient2", Limited::<Gradient2>::default);
    row("`concurrency = adaptive`", || Adaptive(ConcurrencyLimit::adaptive()));
    let config = DependencyConfig::new().deadline(DEADLINE);
    row("`Dependency`", || Dependency::new("service", config.clone()));
}

/// The worst goodput under each trouble.
fn row<C: Client>(name: &str, new_client: impl Fn() -> C) {
    let worst = TROUBLES.map(|(_, shape)| {
        let goodput = |seed| {
            let mut draw = Draw::new(seed);
            let mut case = draw.calm(seed);
            case.timeouts = [TIMEOUT.as_secs_f64(); 2];
            shape(&mut case, &mut draw);
            on_paused_clock(simulate(case, &new_client)).goodput
        };
        format!("{:.0}%", 100.0 * (0..SERVICES).map(goodput).fold(1.0, f64::min))
    });
    println!("| {name} | {} |", worst.join(" | "));
}

async fn attempt(request: &Request) -> Outcome {
    timeout(TIMEOUT, request.send()).await.unwrap_or(Err(Failure::TimedOut))
}

async fn with_backon<F: Future<Output = Outcome>>(
    attempt: impl FnMut() -> F,
    may_retry: impl Fn() -> bool,
) -> Outcome {
    let waits = ExponentialBuilder::new().with_min_delay(Duration::from_millis(100)).with_jitter();
    let call = attempt.retry(waits).when(|_| may_retry());
    timeout(DEADLINE, call).await.unwrap_or(Err(Failure::TimedOut))
}

struct Once;

impl Client for Once {
    async fn call(&self, request: &Request) -> Outcome {
        attempt(request).await
    }
}

struct Backon;

impl Client for Backon {
    async fn call(&self, request: &Request) -> Outcome {
        with_backon(|| attempt(request), || true).await
    }
}

struct Budgeted(TpsBudget);

impl Client for Budgeted {
    async fn call(&self, request: &Request) -> Outcome {
        self.0.deposit();
        with_backon(|| attempt(request), || self.0.withdraw()).await
    }
}

/// tower-acc's own layer reads the system's clock, so this drives its algorithm on the paused one.
/// An attempt above the limit is refused, as under tower's `LoadShed`.
#[derive(Default)]
struct Limited<A> {
    algorithm: RefCell<A>,
    /// Each attempt in flight holds a clone.
    permits: Rc<()>,
}

impl<A: Algorithm> Limited<A> {
    async fn attempt(&self, request: &Request) -> Outcome {
        let in_flight = || Rc::strong_count(&self.permits) - 1;
        let (_permit, started) = (Rc::clone(&self.permits), Instant::now());
        if in_flight() > self.algorithm.borrow().max_concurrency() {
            return Err(Failure::Refused);
        }
        let outcome = attempt(request).await;
        let is_strained = outcome.is_err_and(|failure| failure != Failure::Broken);
        self.algorithm.borrow_mut().update(started.elapsed(), in_flight(), is_strained, false);
        outcome
    }
}

impl<A: Algorithm + 'static> Client for Limited<A> {
    async fn call(&self, request: &Request) -> Outcome {
        with_backon(|| self.attempt(request), || true).await
    }
}

struct Adaptive(ConcurrencyLimit);

impl Client for Adaptive {
    #[resilient(retries = 3, timeout = TIMEOUT, deadline = DEADLINE, retry_on = judge, concurrency = self.0)]
    async fn call(&self, request: &Request) -> Outcome {
        request.send().await
    }
}
