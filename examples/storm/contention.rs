//! The model in Marc Brooker's "Exponential Backoff And Jitter" (AWS Architecture Blog, 2015).
//!
//! Each client reads a row's version, then writes if it is unchanged, until its write succeeds.

use rand::{RngExt, SeedableRng, rngs::SmallRng};
use rand_distr::StandardNormal;
use resilience::{Backoff, Jitter, Policy, resilient, testing::Harness};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tokio::task::JoinSet;

pub const CLIENTS: u32 = 100;
pub const RUNS: u32 = 10;

/// One millisecond of the model. tokio's timer would round real ones.
const MS: Duration = Duration::from_secs(1);

pub struct Comparison {
    pub strategy: &'static str,
    pub mean_writes: u32,
    /// What the author's simulator gives.
    pub published: u32,
}

struct Row {
    version: u32,
    writes: u32,
    random: SmallRng,
}

async fn network_leg(row: &Mutex<Row>) {
    let deviation: f64 = row.lock().unwrap().random.sample(StandardNormal);
    tokio::time::sleep(MS.mul_f64((10.0 + 2.0 * deviation).abs())).await;
}

#[resilient(policy = policy)]
async fn update(row: Arc<Mutex<Row>>, policy: Policy) -> Result<(), &'static str> {
    network_leg(&row).await;
    let version = row.lock().unwrap().version;
    network_leg(&row).await;
    network_leg(&row).await;
    let reply = row.lock().unwrap().write(version);
    network_leg(&row).await;
    reply
}

impl Row {
    fn write(&mut self, version: u32) -> Result<(), &'static str> {
        self.writes += 1;
        if version != self.version {
            return Err("conflict");
        }
        self.version += 1;
        Ok(())
    }
}

async fn writes(policy: Policy, random: &mut SmallRng) -> u32 {
    let row = Arc::new(Mutex::new(Row { version: 0, writes: 0, random: random.fork() }));
    let client = |_| Harness::new().seed(random.random()).run(update(row.clone(), policy));
    (0..CLIENTS).map(client).collect::<JoinSet<_>>().join_all().await;
    row.lock().unwrap().writes
}

pub fn compare(seed: u64) -> Vec<Comparison> {
    let exponential =
        |base| Policy::new().forever().backoff(Backoff::exponential(base * MS, 2000 * MS));
    let strategies = [
        ("no backoff", Policy::new().forever().backoff(Backoff::none()), 2426),
        ("exponential", exponential(10), 1846),
        ("equal jitter", exponential(10).jitter(Jitter::Equal), 813),
        ("full jitter", exponential(10).jitter(Jitter::Full), 796),
        ("decorrelated jitter", exponential(5).jitter(Jitter::Decorrelated), 999),
    ];
    let mut random = SmallRng::seed_from_u64(seed);
    let compare = |(strategy, policy, published)| {
        let total: u32 =
            (0..RUNS).map(|_| crate::clock::run_paused(writes(policy, &mut random))).sum();
        Comparison { strategy, mean_writes: total / RUNS, published }
    };
    strategies.into_iter().map(compare).collect()
}

#[test]
fn the_writes_are_within_4_percent_of_the_published_ones() {
    for Comparison { strategy, mean_writes, published } in compare(1) {
        assert!(
            mean_writes.abs_diff(published) * 100 <= 4 * published,
            "{strategy}: {mean_writes}"
        );
    }
}
