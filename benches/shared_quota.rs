//! A quota in Redis, from several real processes, beside trypema. It starts `redis-server`, which must be
//! 7.2 or later for trypema.

#[path = "../tests/support/redis_server.rs"]
#[expect(dead_code)]
mod redis_server;

use futures::future::join_all;
use redis_server::RedisServer;
use resilience::{RateLimit, retry};
use resilience_redis::SharedRateLimit;
use std::cell::Cell;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use trypema::redis::{RedisKey, RedisRateLimiterProvider};
use trypema::{BucketSize, RateLimitDecision, RateLimiterBuilder, WindowSize};

const RUN_FOR: Duration = Duration::from_secs(4);
/// In calls a second. Nobody reaches the first.
const AMPLE: u32 = 1_000_000_000;
const TIGHT: u32 = 1000;

fn main() {
    let arguments = Vec::from_iter(std::env::args());
    if let [_, word, limiter, url, quota, callers] = &arguments[..]
        && word == "process"
    {
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        let work = one_process(limiter, url, quota.parse().unwrap(), callers.parse().unwrap());
        return runtime.enable_all().build().unwrap().block_on(work);
    }
    println!(
        "| Quota | Processes | Callers in each | Limiter | Median wait, µs | Calls a second | Commands per call |"
    );
    println!("|---|--:|--:|---|--:|--:|--:|");
    for (quota, callers) in [(AMPLE, 1), (AMPLE, 64), (TIGHT, 64)] {
        for processes in [1, 8] {
            for limiter in ["ours", "trypema"] {
                measure(limiter, quota, processes, callers);
            }
        }
    }
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    runtime.enable_all().build().unwrap().block_on(many_keys());
}

/// 64 callers in one process go round the keys, so with many keys no two calls share a command.
async fn many_keys() {
    println!(
        "\n| Keys | Callers | Calls a second | Connections | Commands when idle | CPU when idle, Redis away |"
    );
    println!("|--:|--:|--:|--:|--:|--:|");
    for (keys, callers) in [(1, 1), (10_000, 1), (1, 64), (10_000, 64)] {
        let mut server = RedisServer::start();
        let limit = || RateLimit::new(AMPLE, Duration::from_secs(1)).burst(AMPLE);
        let limits = Vec::from_iter(
            (0..keys).map(|key| SharedRateLimit::new(server.client(), key.to_string(), limit())),
        );
        let turn = Cell::new(0);
        let call = async || {
            let limit = &limits[turn.replace(turn.get() + 1) % keys];
            retry!(retries = 0, rate = limit, async { Ok::<_, ()>(()) }).await.unwrap();
        };
        tokio::time::sleep(Duration::from_secs(1)).await;
        let calls = call_for_a_while(callers, call).await.len() as f64 / RUN_FOR.as_secs_f64();
        tokio::time::sleep(Duration::from_secs(1)).await;
        assert!(limits.iter().all(|limit| limit.status().connected));
        let connections = server.run::<String>("CLIENT LIST").lines().count() - 1;
        let before = scripts_run(&server);
        tokio::time::sleep(RUN_FOR).await;
        let when_idle = scripts_run(&server) - before;

        server.kill();
        join_all((0..keys).map(|_| call())).await;
        let before = cpu_time();
        tokio::time::sleep(RUN_FOR).await;
        let percent = 100.0 * (cpu_time() - before).div_duration_f64(RUN_FOR);
        println!(
            "| {keys} | {callers} | {calls:.0} | {connections} | {when_idle} | {percent:.2}% |"
        );
    }
}

/// Of all this process's threads, as Linux counts it.
fn cpu_time() -> Duration {
    let of_thread = |thread: std::fs::DirEntry| {
        let counts = std::fs::read_to_string(thread.path().join("schedstat")).unwrap();
        Duration::from_nanos(counts.split(' ').next().unwrap().parse().unwrap())
    };
    std::fs::read_dir("/proc/self/task").unwrap().flatten().map(of_thread).sum()
}

/// Both limiters send nothing but scripts, once they are connected.
fn scripts_run(server: &RedisServer) -> f64 {
    let statistics: String = server.run("INFO commandstats");
    let calls = |line: &str| {
        line.strip_prefix("cmdstat_eval")?
            .split_once("calls=")?
            .1
            .split(',')
            .next()?
            .parse::<f64>()
            .ok()
    };
    statistics.lines().filter_map(calls).sum()
}

fn measure(limiter: &str, quota: u32, processes: usize, callers: usize) {
    let server = RedisServer::start();
    let spawn = |_| {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["process", limiter, &server.url(), &quota.to_string(), &callers.to_string()]);
        command.stdout(Stdio::piped()).spawn().unwrap()
    };
    let (mut calls, mut medians) = (0.0, 0.0);
    for process in Vec::from_iter((0..processes).map(spawn)) {
        let output = String::from_utf8(process.wait_with_output().unwrap().stdout).unwrap();
        let (count, median) = output.trim().split_once(' ').expect("a process has failed");
        calls += count.parse::<f64>().unwrap();
        medians += median.parse::<f64>().unwrap();
    }
    println!(
        "| {} | {processes} | {callers} | {limiter} | {:.0} | {:.0} | {:.2} |",
        if quota == AMPLE { "ample".to_owned() } else { format!("{quota}/s") },
        medians / processes as f64,
        calls / RUN_FOR.as_secs_f64(),
        scripts_run(&server) / calls,
    );
}

async fn one_process(limiter: &str, url: &str, quota: u32, callers: usize) {
    let client = redis::Client::open(url).unwrap();
    if limiter == "ours" {
        // trypema's window of a second allows such a burst too.
        let limit = RateLimit::new(quota, Duration::from_secs(1)).burst(quota);
        let shared = SharedRateLimit::new(client, "bench", limit);
        let call =
            async || retry!(retries = 0, rate = shared, async { Ok::<_, ()>(()) }).await.unwrap();
        report(call_for_a_while(callers, call).await);
        return assert!(shared.status().connected, "{shared:?}");
    }
    let provider =
        RedisRateLimiterProvider::builder(client.get_connection_manager().await.unwrap())
            .window_size(WindowSize::seconds_or_panic(1))
            .bucket_size(BucketSize::milliseconds_or_panic(10))
            .build()
            .unwrap();
    let (key, limit) = (
        RedisKey::try_from("bench").unwrap(),
        trypema::RateLimit::per_second_or_panic(quota.into()),
    );
    let call = async || {
        while let RateLimitDecision::Rejected { retry_after, .. } =
            provider.absolute().inc(&key, &limit, 1).await.unwrap()
        {
            tokio::time::sleep(retry_after).await;
        }
    };
    report(call_for_a_while(callers, call).await);
}

/// Gives the wait of each call that started in time.
async fn call_for_a_while(callers: usize, call: impl AsyncFn()) -> Vec<Duration> {
    let end = Instant::now() + RUN_FOR;
    let caller = async |_| {
        let (mut waits, mut started) = (Vec::new(), Instant::now());
        while tokio::time::timeout_at(end.into(), call()).await.is_ok() && Instant::now() < end {
            waits.push(std::mem::replace(&mut started, Instant::now()).elapsed());
        }
        waits
    };
    join_all((0..callers).map(caller)).await.concat()
}

/// Prints the number of calls, and their median wait in microseconds.
fn report(mut waits: Vec<Duration>) {
    waits.sort_unstable();
    println!("{} {}", waits.len(), waits.get(waits.len() / 2).unwrap_or(&RUN_FOR).as_micros());
}
