//! Allocations, the sizes of futures, and very many calls that wait at once.

use allocation_counter::measure;
use resilience::resilient;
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
