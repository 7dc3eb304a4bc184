//! `hedge = p95` under many calls.

use rand::{RngExt, SeedableRng, rngs::SmallRng};
use resilience::resilient;
use resilience_tests::{Outcome, millis};
use std::cell::{Cell, RefCell};
use std::time::Duration;
use tokio::time::{Instant, sleep};

/// Responds in 10 to 40 ms, except for the share of requests that take 2 s.
struct Backend {
    slow_share: Cell<f64>,
    requests: Cell<u32>,
    random: RefCell<SmallRng>,
}

impl Backend {
    fn new(slow_share: f64) -> Self {
        let random = SmallRng::seed_from_u64(1).into();
        Self { slow_share: slow_share.into(), requests: 0.into(), random }
    }

    async fn respond(&self) -> Outcome {
        self.requests.set(self.requests.get() + 1);
        let is_slow = self.random.borrow_mut().random_bool(self.slow_share.get());
        let time = if is_slow { 2000 } else { self.random.borrow_mut().random_range(10..=40) };
        sleep(millis(time)).await;
        Ok(())
    }

    /// Makes the calls one after another. Gives their sorted latencies and the number of copies.
    async fn run(&self, calls: u32, call: impl AsyncFn(&Self) -> Outcome) -> (Vec<Duration>, u32) {
        self.requests.set(0);
        let mut latencies = Vec::new();
        for _ in 0..calls {
            let started = Instant::now();
            call(self).await.unwrap();
            latencies.push(started.elapsed());
        }
        latencies.sort();
        (latencies, self.requests.get() - calls)
    }
}

/// A function of its own, since each learns its latencies for the whole process.
macro_rules! hedged {
    () => {{
        #[resilient(retries = 0, hedge = p95)]
        async fn call(backend: &Backend) -> Outcome {
            backend.respond().await
        }
        call
    }};
}

#[tokio::test(start_paused = true)]
async fn it_cuts_the_tail_for_few_more_requests() {
    let (latencies, copies) = Backend::new(0.01).run(20_000, hedged!()).await;
    println!("99.9th percentile {:?}, {copies} copies", latencies[19_979]);
    assert!(latencies[19_979] < millis(100) && copies <= 1400);
}

#[tokio::test(start_paused = true)]
async fn nothing_is_hedged_until_enough_latencies_are_known() {
    assert_eq!(Backend::new(0.3).run(50, hedged!()).await.1, 0);
}

#[tokio::test(start_paused = true)]
async fn when_every_call_turns_slow_the_copies_stay_within_the_budget() {
    let (backend, call) = (Backend::new(0.0), hedged!());
    backend.run(1000, call).await;
    backend.slow_share.set(1.0);
    let all_at_once = futures::future::join_all((0..3000).map(|_| call(&backend)));
    let before = backend.requests.get();
    assert!(all_at_once.await.iter().all(Result::is_ok));
    let copies = backend.requests.get() - before - 3000;
    assert!((1..=100 + 300).contains(&copies), "{copies}");
    assert_eq!(backend.run(1000, call).await.1, 0, "the percentile has not followed");
}
