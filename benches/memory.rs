//! Allocations, the sizes of futures, and very many calls that wait at once.

use allocation_counter::measure;
use resilience::{Dependencies, Dependency, DependencyConfig, resilient};
use resilience_benches::{Also, FAILURES, Measurement, Outcome, RETRIES};
use resilience_benches::{drive, each_case, headline, runtime};
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

const CALLS: u32 = 1000;

fn main() {
    println!("| Case | Future, bytes | Allocations per success | Allocations per retry |");
    println!("|---|--:|--:|--:|");
    each_case(&mut Table);

    println!("\n| Calls waiting at once | For | ns per call | Bytes per call |\n|--:|---|--:|--:|");
    let waits =
        [("a backoff", in_backoff as fn(u32)), ("a permit", for_permit), ("a token", for_token)];
    for (name, wait_together) in waits {
        for calls in [100_000, 1_000_000] {
            let (started, count) = (Instant::now(), f64::from(calls));
            let bytes = measure(|| wait_together(calls)).bytes_max as f64 / count;
            let nanoseconds = started.elapsed().as_nanos() as f64 / count;
            println!("| {calls} | {name} | {nanoseconds:.0} | {bytes:.0} |");
        }
    }

    println!("\n| Keys, of which 1,000 are kept | With a spent quota | MB |\n|--:|--:|--:|");
    for one_in in [100, 1] {
        let megabytes = measure(|| a_million_tenants(one_in)).bytes_max as f64 / 1e6;
        println!("| 1000000 | {}% | {megabytes:.1} |", 100 / one_in);
    }
}

fn a_million_tenants(one_in: u64) {
    #[resilient(dependency = tenant)]
    async fn call(tenant: &Dependency) -> Outcome {
        Ok(0)
    }
    let config = DependencyConfig::new().rate(1, Duration::from_secs(3600));
    let tenants = Dependencies::new("tenants", config, 1000);
    runtime(true).block_on(async {
        for key in 0..1_000_000 {
            let tenant = tenants.get(key);
            if key % one_in == 0 {
                call(&tenant).await.unwrap();
            }
        }
    });
}

struct Table;

impl Measurement for Table {
    fn case<F: Future<Output = Outcome>>(
        &mut self,
        name: &str,
        also: Also,
        call: impl Fn(u64) -> F,
    ) {
        let runtime = runtime(true);
        let allocations = |failures| {
            drive(&runtime, &call, 1, failures);
            let counted = measure(|| drive(&runtime, &call, CALLS.into(), failures));
            counted.count_total as f64 / f64::from(CALLS)
        };
        let success = allocations(0);
        let retry =
            (also == Also::Retries).then(|| (allocations(RETRIES) - success) / f64::from(RETRIES));
        let retry = retry.map(|count| format!("{count:.1}")).unwrap_or_default();
        println!("| {name} | {} | {success:.1} | {retry} |", size_of::<F>());
    }
}

/// Each task fails once.
fn in_backoff(calls: u32) {
    FAILURES.store(calls, Relaxed);
    together(calls, headline);
}

/// The first task holds the only permit until all the others wait.
fn for_permit(calls: u32) {
    #[resilient(retries = 0, concurrency = 1)]
    async fn call(input: u64) -> Outcome {
        if input == 0 {
            Box::pin(tokio::time::sleep(Duration::from_secs(1))).await;
        }
        Ok(input)
    }
    together(calls, call);
}

fn for_token(calls: u32) {
    #[resilient(retries = 0, rate = 10_000/s)]
    async fn call(input: u64) -> Outcome {
        Ok(input)
    }
    together(calls, call);
}

/// The paused clock moves only when all the tasks wait.
fn together<F: Future<Output = Outcome> + Send + 'static>(calls: u32, call: fn(u64) -> F) {
    runtime(true).block_on(async {
        let tasks: Vec<_> = (0..calls).map(|input| tokio::spawn(call(input.into()))).collect();
        for task in tasks {
            task.await.unwrap().unwrap();
        }
    });
}
