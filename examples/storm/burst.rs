//! More clients than a service can serve, all at once.

use crate::clock;
use crate::flags::Burst;
use crate::strategy::{Guard, Strategy};
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use resilience::testing::Harness;
use resilience::{CircuitBreaker, Policy, RetryBudget, resilient};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

/// How long an attempt takes, and the period in which the service counts its requests.
pub const SLOT: Duration = Duration::from_millis(50);
pub const SLOTS_PER_SECOND: u64 = 20;

#[derive(Debug, PartialEq)]
pub struct Run {
    pub strategy: Strategy,
    pub served: usize,
    pub gave_up: usize,
    /// When the last client had its answer or gave up.
    pub drained: Duration,
    /// The requests in each slot that had any.
    pub load: BTreeMap<u64, Slot>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Slot {
    pub sent: u64,
    pub served: u64,
}

impl Run {
    pub fn sent(&self) -> u64 {
        self.load.values().map(|slot| slot.sent).sum()
    }

    /// In requests a second.
    pub fn peak_after_first_burst(&self) -> u64 {
        self.load.range(1..).map(|(_, slot)| slot.sent * SLOTS_PER_SECOND).max().unwrap_or(0)
    }
}

/// How many slots it takes to show every run.
pub fn slots(runs: &[Run]) -> u64 {
    runs.iter().filter_map(|run| run.load.keys().last()).max().map_or(1, |last| last + 1)
}

pub struct Service {
    started: Instant,
    capacity: u64,
    outage: Duration,
    load: Mutex<BTreeMap<u64, Slot>>,
}

impl Service {
    pub async fn request(&self) -> Result<(), String> {
        let is_served = self.admit(self.started.elapsed());
        sleep(SLOT).await;
        if is_served { Ok(()) } else { Err("overloaded".to_owned()) }
    }

    fn admit(&self, time: Duration) -> bool {
        let slot = (time.as_millis() / SLOT.as_millis()) as u64;
        // A difference of totals, so that rounding loses none of the capacity.
        let served_before = |slot| self.capacity * slot / SLOTS_PER_SECOND;
        let mut load = self.load.lock().unwrap();
        let requests = load.entry(slot).or_default();
        requests.sent += 1;
        let is_served =
            time >= self.outage && requests.sent <= served_before(slot + 1) - served_before(slot);
        requests.served += u64::from(is_served);
        is_served
    }
}

#[resilient(policy = policy)]
async fn unguarded(service: &Service, policy: Policy) -> Result<(), String> {
    service.request().await
}

#[resilient(policy = policy, budget = budget)]
async fn budgeted(service: &Service, policy: Policy, budget: &RetryBudget) -> Result<(), String> {
    service.request().await
}

#[resilient(policy = policy, breaker = breaker)]
async fn with_breaker(
    service: &Service,
    policy: Policy,
    breaker: &CircuitBreaker,
) -> Result<(), String> {
    service.request().await
}

async fn client(service: Arc<Service>, policy: Policy, guard: Arc<Guard>) -> Result<(), String> {
    match &*guard {
        Guard::None => unguarded(&service, policy).await,
        Guard::Budget(budget) => budgeted(&service, policy, budget).await,
        Guard::Breaker(breaker) => with_breaker(&service, policy, breaker).await,
    }
}

/// Runs every strategy.
pub fn compare(burst: &Burst, seed: u64) -> Vec<Run> {
    Strategy::ALL.map(|strategy| clock::run_paused(run(burst, seed, strategy))).into()
}

/// Runs one strategy. The clock must be paused.
pub async fn run(burst: &Burst, seed: u64, strategy: Strategy) -> Run {
    let (policy, guard) = (strategy.policy(burst), Arc::new(strategy.guard()));
    run_clients(burst, seed, strategy, |service| client(service, policy, guard.clone())).await
}

pub async fn run_clients<Call>(
    burst: &Burst,
    seed: u64,
    strategy: Strategy,
    call: impl Fn(Arc<Service>) -> Call,
) -> Run
where
    Call: Future<Output = Result<(), String>> + Send + 'static,
{
    let (started, capacity) = (Instant::now(), burst.capacity.into());
    let service =
        Arc::new(Service { started, capacity, outage: burst.outage, load: Mutex::default() });
    let mut random = SmallRng::seed_from_u64(seed);
    let clients: JoinSet<_> = (0..burst.clients)
        .map(|_| Harness::new().seed(random.random()).run(call(service.clone())))
        .collect();
    let results = clients.join_all().await;
    let served = results.iter().filter(|(result, _)| result.is_ok()).count();
    let load = service.load.lock().unwrap().clone();
    Run { strategy, served, gave_up: results.len() - served, drained: started.elapsed(), load }
}

#[cfg(test)]
mod tests {
    use super::*;
    use clap::Parser;

    fn simulate(flags: &str) -> Vec<Run> {
        let flags = crate::Flags::parse_from(["storm"].into_iter().chain(flags.split_whitespace()));
        compare(&flags.burst, flags.seed)
    }

    #[test]
    fn without_backoff_1320_clients_give_up_within_300_ms() {
        let run = &simulate("")[0];
        assert_eq!(
            (run.strategy.name(), run.gave_up, run.drained.as_millis()),
            ("no backoff", 1320, 300)
        );
    }

    #[test]
    fn a_seed_repeats_its_run() {
        let [first, again, other] =
            [1, 1, 2].map(|seed| simulate(&format!("--clients 99 --seed {seed}")));
        assert!(first == again && first != other);
    }

    #[test]
    fn the_service_serves_its_capacity_and_nothing_during_an_outage() {
        assert_eq!(simulate("--clients 50 --capacity 7 --attempts 20")[0].served, 7);
        assert_eq!(simulate("--clients 200 --outage 200ms")[0].served, 2 * 30);
    }
}
