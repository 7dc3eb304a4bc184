//! Sends a batch of prompts to an API with a quota of requests and one of tokens, as fast as those allow.
//!
//! With a Redis URL as its argument, it splits the batch among three processes that share the quotas.

mod api;
mod client;
#[path = "../loopback.rs"]
mod loopback;
#[cfg(all(test, feature = "redis"))]
#[path = "../../tests/support/redis_server.rs"]
#[expect(dead_code)]
mod redis_server;

use api::{Quota, REQUESTS, TOKENS, Usage};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

const PROMPTS: u32 = 200;
const PROCESSES: u32 = 3;
/// Tells a further process its number, the API's URL and that of Redis.
const WORKER: &str = "QUOTA_WORKER";

/// The prompts' lengths. Every tenth is long.
fn lengths() -> impl Iterator<Item = u32> {
    (0..PROMPTS).map(|number| if number % 10 == 0 { 2500 } else { 50 + number * 37 % 200 })
}

/// No client can finish sooner than this.
fn least_time() -> Duration {
    let time = |quota: Quota, total: u32| {
        Duration::from_secs(1) * (total - quota.burst) / quota.per_second
    };
    time(REQUESTS, PROMPTS).max(time(TOKENS, lengths().map(api::tokens_used).sum()))
}

#[tokio::main(flavor = "current_thread")]
async fn run(redis: Option<String>) -> Outcome<Usage> {
    if let Ok(orders) = std::env::var(WORKER) {
        let [number, api, redis] = *Vec::from_iter(orders.splitn(3, ' ')) else {
            return Err(format!("{WORKER} is malformed").into());
        };
        let own = lengths().skip(number.parse()?).step_by(PROCESSES as usize);
        client::run(api.to_owned(), own, Some(redis)).await?;
        std::process::exit(0);
    }
    let usage = Arc::<Mutex<Usage>>::default();
    let api = loopback::serve(api::routes(Arc::clone(&usage))).await?;
    tokio::spawn(show_progress(Arc::clone(&usage)));
    let started = Instant::now();
    match redis {
        None => client::run(api, lengths(), None).await?,
        Some(redis) => tokio::task::spawn_blocking(move || run_processes(&api, &redis)).await??,
    }
    let (time, least, usage) = (started.elapsed(), least_time(), *usage.lock().unwrap());
    println!(
        "{} served in {time:.2?}, which is {:.2} times the least possible {least:.2?}. {} got a 429.",
        usage.served,
        time.div_duration_f64(least),
        usage.throttled,
    );
    Ok(usage)
}

async fn show_progress(usage: Arc<Mutex<Usage>>) {
    loop {
        tokio::time::sleep(Duration::from_millis(500)).await;
        println!("{:3} of {PROMPTS}", usage.lock().unwrap().served);
    }
}

fn run_processes(api: &str, redis: &str) -> Outcome {
    let spawn = |number| {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(std::env::args().skip(1)).env(WORKER, format!("{number} {api} {redis}"));
        command.stdout(Stdio::null()).spawn()
    };
    for mut process in (0..PROCESSES).map(spawn).collect::<Result<Vec<_>, _>>()? {
        if !process.wait()?.success() {
            return Err("a process has failed".into());
        }
    }
    Ok(())
}

fn main() -> Outcome {
    run(std::env::args().nth(1)).map(drop)
}

#[test]
fn the_batch_is_served_with_next_to_no_429s() {
    let assert_served = |redis| {
        let Usage { served, throttled, .. } = run(redis).unwrap();
        assert!(served == PROMPTS && throttled <= PROMPTS / 20, "{served} {throttled}");
    };
    assert_served(None);
    #[cfg(feature = "redis")]
    assert_served(Some(redis_server::RedisServer::start().url()));
}
