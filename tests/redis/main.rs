//! Tests against real Redis servers. Each starts its own, so `redis-server` must be installed.

mod access;
mod distance;
mod errors;
mod lifetime;
#[path = "../support/log.rs"]
mod log;
mod outage;
mod processes;
mod quota;
mod relay;
#[path = "../support/redis_server.rs"]
mod server;
mod simulation;
mod tenants;

use resilience::{RateLimit, Verdict, resilient};
use resilience_redis::SharedRateLimit;
use resilience_tests::{Fault, Outcome, Service, millis};
use server::RedisServer;

const HOUR: std::time::Duration = millis(3_600_000);

/// A quota that earns next to nothing while a test runs.
fn fixed(client: redis::Client, key: &str, burst: u32) -> SharedRateLimit {
    SharedRateLimit::new(client, key, RateLimit::new(1, HOUR).burst(burst))
}

/// Each limit has its own position in the queue, as a process of its own would.
fn shared(server: &RedisServer, per_second: u32, burst: u32) -> SharedRateLimit {
    SharedRateLimit::new(
        server.client(),
        "api",
        RateLimit::new(per_second, millis(1000)).burst(burst),
    )
}

#[resilient(retries = 0, rate = quota.cost(cost))]
async fn call(quota: &SharedRateLimit, cost: u32, service: &Service) -> Outcome {
    service.log(cost);
    service.up_after(0)
}

/// Is refused if the quota has no room now.
#[resilient(retries = 0, rate = quota.cost(cost), queue_timeout = 0ms)]
async fn call_now(quota: &SharedRateLimit, cost: u32) -> Outcome {
    Ok(())
}

#[resilient(retries = 0, rate = quota, retry_on = |_| Verdict::After(millis(hint)))]
async fn throttled(quota: &SharedRateLimit, hint: u64) -> Outcome {
    Err(Fault::Rejected)
}

async fn until(condition: impl Fn() -> bool) {
    let waiting = async {
        while !condition() {
            tokio::time::sleep(millis(2)).await;
        }
    };
    tokio::time::timeout(millis(20_000), waiting).await.expect("it never came about");
}

/// The numbers that are stored for the key `api`.
fn stored(server: &RedisServer) -> Vec<f64> {
    let value: Option<String> = server.run("GET resilience:rate:1:api");
    value.unwrap_or_default().split_whitespace().map(|word| word.parse().unwrap()).collect()
}

/// A number from the server's `INFO`, or 0 if it has none under that name.
fn statistic(server: &RedisServer, name: &str) -> usize {
    let all: String = server.run("INFO ALL");
    let digits = all.split_once(name).and_then(|(_, rest)| rest.split([',', '\r']).next());
    digits.map_or(0, |digits| digits.parse().unwrap())
}

fn scripts_run(server: &RedisServer) -> usize {
    statistic(server, "cmdstat_evalsha:calls=")
}

/// Runs this test again in a process of its own, which finds the URL in `QUOTA_URL`.
fn own_process(url: &str) -> std::process::Command {
    let mut command = std::process::Command::new(std::env::current_exe().unwrap());
    command
        .args([std::thread::current().name().unwrap(), "--exact", "--nocapture"])
        .env("QUOTA_URL", url);
    command
}

/// `Some` in a process that [`own_process`] has started.
fn given_client() -> Option<redis::Client> {
    std::env::var("QUOTA_URL").ok().map(|url| redis::Client::open(url).unwrap())
}

fn succeeds(command: &mut std::process::Command) {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
