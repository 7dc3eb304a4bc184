//! Several processes on one quota, with faults drawn from a seed. `CASES` sets how many seeds run.
//!
//! The server is real, so the timing differs from run to run. The quota earns nothing meanwhile, so
//! what is checked holds at any timing.

use crate::relay::Relay;
use crate::server::RedisServer;
use crate::{call_now, fixed, until};
use futures::future::join_all;
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use resilience_redis::SharedRateLimit;
use resilience_tests::millis;
use std::cell::Cell;
use std::sync::atomic::Ordering::SeqCst;
use tokio::time::sleep;

const QUOTA: u32 = 4000;
const FAULTS: usize = 10;

struct Process {
    relay: Relay,
    quota: SharedRateLimit,
    /// The tokens that it has used while it reached Redis.
    used: Cell<u32>,
}

impl Process {
    /// Pays an estimate, and settles for what it has used.
    async fn call(&self, random: &mut SmallRng, is_restored: &Cell<bool>) {
        let (paid, used) = (random.random_range(1..20), random.random_range(1..20));
        let is_sharing = || is_restored.get() && self.quota.status().connected;
        let was_sharing = is_sharing();
        if call_now(&self.quota, paid).await.is_ok() {
            self.quota.settle(paid, used);
            self.used.set(self.used.get() + if was_sharing && is_sharing() { used } else { 0 });
        }
    }

    /// A process hears of a restart at its next call.
    async fn rejoin(&self) {
        _ = call_now(&self.quota, 0).await;
        until(|| self.quota.status().connected).await;
    }
}

#[test]
fn together_they_stay_within_the_quota_and_each_rejoins() {
    let cases: u64 = std::env::var("CASES").map_or(8, |cases| cases.parse().unwrap());
    for seeds in Vec::from_iter(0..cases).chunks(8) {
        std::thread::scope(|threads| {
            seeds.iter().for_each(|&seed| _ = threads.spawn(move || run(seed)))
        });
    }
}

#[tokio::main(flavor = "current_thread")]
async fn run(seed: u64) {
    let (mut server, mut random) = (RedisServer::start(), SmallRng::seed_from_u64(seed));
    let count = random.random_range(2..6);
    let processes = Vec::from_iter((0..count).map(|_| {
        let relay = Relay::to(&server, 0);
        Process {
            quota: fixed(relay.client(), "api", QUOTA).processes(count),
            relay,
            used: 0.into(),
        }
    }));
    let all_rejoin = || join_all(processes.iter().map(Process::rejoin));
    all_rejoin().await;
    for process in &processes {
        let head_start = random.random_range(0..200);
        call_now(&process.quota, head_start).await.unwrap();
        process.used.set(head_start);
    }

    let (is_over, is_restored) = (&Cell::new(false), &Cell::new(true));
    let callers = processes.iter().map(|process| {
        let mut random = SmallRng::from_rng(&mut random);
        async move {
            while !is_over.get() {
                process.call(&mut random, is_restored).await;
                sleep(millis(random.random_range(50..600))).await;
            }
        }
    });
    let callers = join_all(callers);
    let faults = async {
        for _ in 0..FAULTS {
            sleep(millis(random.random_range(0..500))).await;
            let faults = &processes[random.random_range(0..processes.len())].relay.faults;
            match random.random_range(0..5) {
                0 | 1 => faults.delay.store(random.random_range(0..700), SeqCst),
                2 | 3 => faults.loses_next_reply.store(true, SeqCst),
                _ => {
                    is_restored.set(false);
                    server.kill();
                    sleep(millis(random.random_range(0..800))).await;
                    server.start_again();
                    sleep(millis(random.random_range(0..300))).await;
                    all_rejoin().await;
                    is_restored.set(true);
                }
            }
        }
        is_over.set(true);
    };
    futures::join!(callers, faults);

    for process in &processes {
        process.relay.faults.delay.store(0, SeqCst);
        process.relay.faults.loses_next_reply.store(false, SeqCst);
    }
    all_rejoin().await;
    sleep(millis(1000)).await;
    for process in processes.iter().cycle().take(QUOTA as usize / 10) {
        if call_now(&process.quota, 10).await.is_ok() && process.quota.status().connected {
            process.used.set(process.used.get() + 10);
        }
    }
    let used: u32 = processes.iter().map(|process| process.used.get()).sum();
    println!("seed {seed}: {used} of {QUOTA}");
    assert!((QUOTA / 2..=QUOTA).contains(&used), "seed {seed}: {used}");
}
