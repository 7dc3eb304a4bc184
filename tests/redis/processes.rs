//! Three real processes on one quota, through a restart of Redis.

use crate::server::RedisServer;
use crate::{given_client, own_process};
use futures::future::join_all;
use resilience::{RateLimit, retry};
use resilience_redis::SharedRateLimit;
use resilience_tests::millis;
use std::process::Stdio;
use std::thread::sleep;
use std::time::SystemTime;

const PER_SECOND: u32 = 50;
const BURST: u32 = 5;
const RUN_FOR: u64 = 8000;

fn wall_clock() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis().try_into().unwrap()
}

/// Each of the three prints when each of its calls starts.
#[test]
fn three_processes_stay_within_one_quota_and_use_it() {
    if let Some(client) = given_client() {
        return call_without_pause(client);
    }
    let mut server = RedisServer::start();
    let spawn = || own_process(&server.url()).stdout(Stdio::piped()).spawn().unwrap();
    let processes = [spawn(), spawn(), spawn()];
    sleep(millis(3000));
    server.kill();
    sleep(millis(2000));
    server.start_again();

    let starts = processes.map(|process| {
        let output = process.wait_with_output().unwrap();
        assert!(output.status.success());
        let text = String::from_utf8(output.stdout).unwrap();
        Vec::from_iter(
            text.lines().filter_map(|line| line.split_once("start ")?.1.parse::<u64>().ok()),
        )
    });
    let mut all = starts.concat();
    all.sort_unstable();
    let allowed = |time: u64| (time * u64::from(PER_SECOND)) as f64 / 1000.0 + f64::from(BURST);
    let used = all.len() as f64 / allowed(all[all.len() - 1] - all[0]);
    let in_second_from =
        |start: &u64| all.iter().filter(|at| (*start..start + 1000).contains(at)).count();
    let busiest = all.iter().map(in_second_from).max().unwrap();
    println!("{:.1}% of the quota, and at most {busiest} in a second", 100.0 * used);

    assert!((0.95..=1.01).contains(&used), "{used}");
    assert!(busiest as f64 <= 1.05 * allowed(1000), "{busiest}");
    assert!(
        starts.iter().all(|own| own.len() > all.len() / 4),
        "{:?}",
        starts.map(|own| own.len())
    );
}

#[tokio::main(flavor = "current_thread")]
async fn call_without_pause(client: redis::Client) {
    let limit = RateLimit::new(PER_SECOND, millis(1000)).burst(BURST);
    let quota = SharedRateLimit::new(client, "api", limit).processes(3);
    let caller = async || {
        loop {
            let call = retry!(retries = 0, rate = quota, async { Ok::<_, ()>(wall_clock()) });
            println!("start {}", call.await.unwrap());
        }
    };
    let callers = join_all((0..20).map(|_| caller()));
    assert!(tokio::time::timeout(millis(RUN_FOR), callers).await.is_err());
    assert!(quota.status().connected);
}
