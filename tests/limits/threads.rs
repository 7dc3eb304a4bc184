//! Real threads and real time.

use crate::assert_idle;
use futures::FutureExt;
use futures::future::{BoxFuture, join_all};
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use resilience::{ConcurrencyLimit, RateLimit, Verdict, resilient};
use resilience_tests::{Fault, Outcome, millis};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Instant;
use tokio::task::yield_now;

/// Counts the bodies that are running, also when one panics or is dropped.
#[derive(Default)]
struct Gauge {
    now: AtomicUsize,
    most: AtomicUsize,
}

struct Running<'a>(&'a Gauge);

impl Gauge {
    fn enter(&self) -> Running<'_> {
        self.most.fetch_max(self.now.fetch_add(1, SeqCst) + 1, SeqCst);
        Running(self)
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.0.now.fetch_sub(1, SeqCst);
    }
}

struct Guarded {
    slots: ConcurrencyLimit,
    quota: RateLimit,
    gauge: Gauge,
}

impl Guarded {
    /// `fate` decides what it does. Only calls that nest no others count as running.
    #[resilient(
        retries = 1, backoff = none, concurrency = self.slots, rate = self.quota,
        queue_timeout = (fate % 7 == 0).then_some(millis(fate % 3)),
        retry_on = |_| if fate % 5000 == 3 { Verdict::After(millis(1)) } else { Verdict::Busy },
    )]
    async fn call(&self, fate: u64, depth: u32) -> Outcome {
        if fate % 10 == 0 && depth < 2 {
            let (first, second) =
                (self.nested(fate / 10, depth + 1), self.nested(fate / 1000, depth + 1));
            return futures::try_join!(first, second).map(drop);
        }
        let _running = self.gauge.enter();
        yield_now().await;
        match fate % 50 {
            1 => std::panic::resume_unwind(Box::new(())),
            2 | 3 => Err(Fault::Rejected),
            _ => Ok(()),
        }
    }

    fn nested(&self, fate: u64, depth: u32) -> BoxFuture<'_, Outcome> {
        self.call(fate, depth).boxed()
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn calls_that_nest_panic_and_are_dropped_leave_nothing_behind() {
    const LIMIT: usize = 8;
    let guarded = [ConcurrencyLimit::new(LIMIT), ConcurrencyLimit::adaptive().between(1, LIMIT)]
        .map(|slots| {
            let quota = RateLimit::new(200, millis(1)).burst(4);
            std::sync::Arc::new(Guarded { slots, quota, gauge: Gauge::default() })
        });
    let mut random = SmallRng::seed_from_u64(1);
    let tasks = (0..100_000).map(|number| {
        let (guarded, fate) = (guarded[number % 2].clone(), random.random());
        let yields_until_dropped = random.random_ratio(1, 5).then(|| random.random_range(0..4));
        tokio::spawn(async move {
            let impatience = async {
                let Some(yields) = yields_until_dropped else {
                    return std::future::pending().await;
                };
                for _ in 0..yields {
                    yield_now().await;
                }
            };
            tokio::select! {
                biased;
                result = guarded.call(fate, 0) => Some(result),
                () = impatience => None,
            }
        })
    });
    let all = join_all(tasks.collect::<Vec<_>>());
    let ended = tokio::time::timeout(millis(300_000), all).await.expect("a call hangs");

    assert!(ended.iter().any(Result::is_err), "no call panicked");
    for expected in [None, Some(Ok(())), Some(Err(Fault::Limited)), Some(Err(Fault::Rejected))] {
        assert!(ended.iter().flatten().any(|end| *end == expected), "no {expected:?}");
    }
    for guarded in guarded {
        assert_idle(&guarded.slots);
        assert!((2..=LIMIT).contains(&guarded.gauge.most.load(SeqCst)));
        assert_eq!(guarded.call(4, 0).await, Ok(()));
    }
}

#[test]
fn one_limit_serves_runtimes_executors_and_blocking_threads() {
    const CALLS: u64 = 20;
    #[resilient(retries = 0, concurrency = guarded.slots, rate = guarded.quota)]
    async fn call(guarded: &Guarded) -> Outcome {
        let _running = guarded.gauge.enter();
        yield_now().await;
        Ok(())
    }
    #[resilient(blocking, retries = 0, concurrency = guarded.slots, rate = guarded.quota)]
    fn call_blocking(guarded: &Guarded) -> Outcome {
        let _running = guarded.gauge.enter();
        std::thread::yield_now();
        Ok(())
    }
    let (slots, quota) = (ConcurrencyLimit::new(1), RateLimit::new(1, millis(1)));
    let (guarded, started) = (&Guarded { slots, quota, gauge: Gauge::default() }, Instant::now());
    let calls = || join_all((0..CALLS).map(|_| call(guarded)));
    let on_tokio = || {
        tokio::runtime::Builder::new_current_thread()
            .enable_time()
            .build()
            .unwrap()
            .block_on(calls())
    };
    std::thread::scope(|scope| {
        scope.spawn(on_tokio);
        scope.spawn(on_tokio);
        scope.spawn(|| futures::executor::block_on(calls()));
        scope.spawn(|| (0..CALLS).for_each(|_| call_blocking(guarded).unwrap()));
    });
    assert!(started.elapsed() >= millis(4 * CALLS - 1));
    assert_eq!(guarded.gauge.most.load(SeqCst), 1);
    assert_idle(&guarded.slots);
}

#[test]
fn a_blocking_call_is_refused_at_its_queue_timeout() {
    #[resilient(blocking, retries = 0, rate = 1/h, queue_timeout = 10ms)]
    fn call() -> Outcome {
        Ok(())
    }
    let started = Instant::now();
    assert_eq!((call(), call()), (Ok(()), Err(Fault::Limited)));
    assert!(started.elapsed() >= millis(10));
}
