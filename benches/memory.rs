//! Allocations, the sizes of futures, and very many calls that wait at once.

use allocation_counter::measure;
use resilience_benches::{Also, FAILURES, Measurement, Outcome, RETRIES};
use resilience_benches::{drive, each_case, headline, runtime};
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

const CALLS: u32 = 1000;

fn main() {
    println!("| Case | Future, bytes | Allocations per success | Allocations per retry |");
    println!("|---|--:|--:|--:|");
    each_case(&mut Table);

    println!("\n| Calls waiting at once | ns per call | Bytes per call |\n|--:|--:|--:|");
    for calls in [100_000, 1_000_000] {
        let (started, count) = (Instant::now(), f64::from(calls));
        let bytes = measure(|| wait_together(calls)).bytes_max as f64 / count;
        println!("| {calls} | {:.0} | {bytes:.0} |", started.elapsed().as_nanos() as f64 / count);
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

/// Each task fails once. The paused clock moves only when all of them wait.
fn wait_together(calls: u32) {
    runtime(true).block_on(async {
        FAILURES.store(calls, Relaxed);
        let tasks: Vec<_> = (0..calls).map(|input| tokio::spawn(headline(input.into()))).collect();
        for task in tasks {
            task.await.unwrap().unwrap();
        }
    });
}
