//! Steady traffic to a service that stalls for a while, and queues what arrives meanwhile.

mod run;
mod service;
#[cfg(test)]
mod tests;

pub use run::{FINAL_SECONDS, Outcome, Run, Second};
pub use service::{CAPACITY, STALL_STARTS};

use crate::clock;
use crate::flags::{Overload, literal};
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use rand_distr::Exp1;
use resilience::{Dependency, DependencyConfig, resilient, testing::Harness};
use service::{Failure, Service};
use std::sync::Arc;
use std::time::Duration;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};

/// For how long new calls arrive.
pub const SECONDS: usize = 60;
/// As many as a default `Dependency` makes, so that only the guards differ.
pub const PLAIN_RETRIES: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Client {
    Plain,
    Dependency,
}

impl Client {
    pub const ALL: [Self; 2] = [Self::Plain, Self::Dependency];

    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "plain retries",
            Self::Dependency => "Dependency",
        }
    }

    /// What a user writes to get this client.
    pub fn code(self, overload: &Overload) -> String {
        match self {
            Self::Plain => {
                let timeout = literal(overload.timeout);
                format!(
                    "use resilience::resilient;\n\n#[resilient(retries = {PLAIN_RETRIES}, timeout = {timeout})]"
                )
            }
            Self::Dependency => format!(
                r#"use resilience::{{Dependency, DependencyConfig, resilient}};
use std::{{sync::LazyLock, time::Duration}};

static SERVICE: LazyLock<Dependency> = LazyLock::new(|| {{
    let timeout = Duration::from_millis({});
    Dependency::new("service", DependencyConfig::new().timeout(timeout))
}});

#[resilient(dependency = SERVICE)]
pub async fn call() -> std::io::Result<()> {{
    Ok(()) // Your request goes here.
}}"#,
                overload.timeout.as_millis()
            ),
        }
    }
}

#[resilient(retries = PLAIN_RETRIES, timeout = timeout)]
async fn plain(service: &Service, timeout: Duration) -> Result<(), Failure> {
    service.request().await
}

#[resilient(dependency = dependency)]
async fn guarded(service: &Service, dependency: &Dependency) -> Result<(), Failure> {
    service.request().await
}

/// What all the calls of one run share.
struct World {
    started: Instant,
    service: Service,
    timeout: Duration,
    dependency: Option<Dependency>,
}

/// One finished call. Its times count from the start of the run.
struct Call {
    started: Duration,
    ended: Duration,
    succeeded: bool,
    was_refused: bool,
}

/// What is read of a run at the end of each second.
struct Sample {
    queued: usize,
    limit: Option<usize>,
}

/// Runs both clients, with the same arrivals.
pub fn compare(overload: &Overload, seed: u64) -> [Run; 2] {
    Client::ALL.map(|client| clock::run_paused(run(overload, seed, client)))
}

/// Runs one client. The clock must be paused.
pub async fn run(overload: &Overload, seed: u64, client: Client) -> Run {
    let mut random = SmallRng::seed_from_u64(seed);
    let config = DependencyConfig::new().timeout(overload.timeout);
    let world = Arc::new(World {
        started: Instant::now(),
        service: Service::start(overload, random.fork()),
        timeout: overload.timeout,
        dependency: (client == Client::Dependency).then(|| Dependency::new("service", config)),
    });
    let samples = tokio::spawn(sample_each_second(world.clone()));
    let calls = make_calls(&world, overload.load, random).await;
    let seconds = by_second(&calls, samples.await.expect("sampling does not panic"));
    let succeeded = calls.iter().filter(|call| call.succeeded).count();
    let (sent, failed) = (world.service.received(), calls.len() - succeeded);
    let is_final = |call: &&Call| {
        (SECONDS - FINAL_SECONDS..SECONDS).contains(&(call.ended.as_secs() as usize))
    };
    let final_success_latency =
        median_latency(calls.iter().filter(is_final).filter(|call| call.succeeded));
    let refused = calls.iter().filter(|call| call.was_refused).count();
    Run { client, sent, succeeded, failed, refused, final_success_latency, seconds }
}

/// Starts calls at random times, however the earlier ones fare, as independent users do.
async fn make_calls(world: &Arc<World>, per_second: u32, mut random: SmallRng) -> Vec<Call> {
    let (mut calls, mut arrival) = (JoinSet::new(), 0.0);
    loop {
        arrival += random.sample::<f64, _>(Exp1) / f64::from(per_second);
        if arrival >= SECONDS as f64 {
            return calls.join_all().await;
        }
        sleep_until(world.started + Duration::from_secs_f64(arrival)).await;
        // Boxed, or each wrapper around the call would hold another copy of its future.
        let call = Harness::new().seed(random.random()).run(Box::pin(call(world.clone())));
        calls.spawn(async { call.await.0 });
    }
}

async fn call(world: Arc<World>) -> Call {
    let started = world.started.elapsed();
    let result = match &world.dependency {
        Some(dependency) => guarded(&world.service, dependency).await,
        None => plain(&world.service, world.timeout).await,
    };
    Call {
        started,
        ended: world.started.elapsed(),
        succeeded: result.is_ok(),
        was_refused: result.is_err_and(|error| {
            matches!(error.downcast_ref(), Some(resilience::Error::Limited { .. }))
        }),
    }
}

async fn sample_each_second(world: Arc<World>) -> Vec<Sample> {
    let mut samples = Vec::new();
    for second in 1..=SECONDS as u64 {
        sleep_until(world.started + Duration::from_secs(second)).await;
        let status = world.dependency.as_ref().map(Dependency::status);
        let limit = status.and_then(|status| status.concurrency_limit);
        samples.push(Sample { queued: world.service.take_longest_queue(), limit });
    }
    samples
}

fn by_second(calls: &[Call], samples: Vec<Sample>) -> Vec<Second> {
    let summarize = |(Sample { queued, limit }, second)| {
        let ended: Vec<_> = calls.iter().filter(|call| call.ended.as_secs() == second).collect();
        Second {
            started: calls.iter().filter(|call| call.started.as_secs() == second).count(),
            goodput: ended.iter().filter(|call| call.succeeded).count(),
            latency: median_latency(ended.iter().copied()),
            queued,
            limit,
        }
    };
    samples.into_iter().zip(0..).map(summarize).collect()
}

fn median_latency<'a>(calls: impl Iterator<Item = &'a Call>) -> Option<Duration> {
    let mut latencies: Vec<_> = calls.map(|call| call.ended - call.started).collect();
    latencies.sort_unstable();
    latencies.get(latencies.len() / 2).copied()
}
