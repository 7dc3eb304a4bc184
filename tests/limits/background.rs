//! Background calls beside urgent ones.

use crate::{after, work};
use futures::future::join_all;
use futures::{StreamExt, join, poll, stream};
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use resilience::{
    CallContext, ConcurrencyLimit, Dependency, DependencyConfig, RateLimit, RetryBudget, Verdict,
    resilient, retry,
};
use resilience_tests::{Fault, Outcome, Service, millis};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout};

const RUN_FOR: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Guard {
    Fixed,
    Rate,
    Adaptive,
    Dependency,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Even,
    /// Its time for a request is exponentially distributed.
    Uneven,
    /// It says "busy" in place of queueing.
    Shedding,
    /// It says "busy" to one request in five, whatever its load.
    Flaky,
}

/// A service with so many workers, and the guards of its one client.
struct World {
    guard: Guard,
    kind: Kind,
    work: Duration,
    workers: Semaphore,
    random: Mutex<SmallRng>,
    served: AtomicU32,
    fixed: ConcurrencyLimit,
    adaptive: ConcurrencyLimit,
    rate: RateLimit,
    dependency: Dependency,
}

impl World {
    fn new(guard: Guard, kind: Kind, workers: u32, work: Duration) -> Arc<Self> {
        Arc::new(Self {
            guard,
            kind,
            work,
            workers: Semaphore::new(workers as usize),
            random: SmallRng::seed_from_u64(workers.into()).into(),
            served: 0.into(),
            fixed: ConcurrencyLimit::new(workers as usize),
            adaptive: ConcurrencyLimit::adaptive(),
            rate: RateLimit::new(workers, work),
            dependency: Dependency::new("service", DependencyConfig::new()),
        })
    }

    fn draw(&self) -> f64 {
        self.random.lock().unwrap().random()
    }

    async fn serve(&self) -> Outcome {
        let is_full = self.kind == Kind::Shedding && self.workers.available_permits() == 0;
        if is_full || (self.kind == Kind::Flaky && self.draw() < 0.2) {
            return Err(Fault::Rejected);
        }
        let _worker = self.workers.acquire().await;
        let scale = if self.kind == Kind::Uneven { -(1.0 - self.draw()).ln() } else { 1.0 };
        sleep(self.work.mul_f64(scale)).await;
        self.served.fetch_add(1, Relaxed);
        Ok(())
    }

    async fn call(&self) -> Outcome {
        macro_rules! under {
            ($($option:tt)*) => {
                retry!(retries = 8, retry_on = |_| Verdict::Busy, $($option)*, async { self.serve().await }).await
            };
        }
        match self.guard {
            Guard::Fixed => under!(concurrency = self.fixed, deadline = 30s),
            Guard::Rate => under!(rate = self.rate, deadline = 30s),
            Guard::Adaptive => under!(concurrency = self.adaptive, timeout = 10s, deadline = 30s),
            Guard::Dependency => under!(dependency = self.dependency),
        }
    }
}

/// Urgent calls for a third of the capacity, from the first second on, beside a batch that keeps so many
/// calls going. Gives their 95th percentile in attempts' times, and the share of the capacity that was used.
async fn beside_batch(
    guard: Guard,
    kind: Kind,
    workers: u32,
    work: Duration,
    batch: u32,
) -> (f64, f64) {
    let (world, mut callers, mut urgent) =
        (World::new(guard, kind, workers, work), JoinSet::new(), JoinSet::new());
    for world in (0..batch).map(|_| Arc::clone(&world)) {
        callers.spawn(CallContext::new().background().scope(async move {
            loop {
                let _refused = world.call().await;
            }
        }));
    }
    let started = Instant::now();
    sleep(millis(1000)).await;
    let mut arrival = Instant::now();
    while arrival < started + RUN_FOR {
        let caller = Arc::clone(&world);
        urgent.spawn(async move { caller.call().await.map(|()| arrival.elapsed()) });
        arrival += (3 * work / workers).mul_f64(2.0 * world.draw());
        tokio::time::sleep_until(arrival).await;
    }
    let capacity = f64::from(workers) * started.elapsed().div_duration_f64(work);
    let used = f64::from(world.served.load(Relaxed)) / capacity;
    let latencies: Outcome<Vec<_>> = urgent.join_all().await.into_iter().collect();
    let mut latencies =
        latencies.unwrap_or_else(|fault| panic!("{guard:?} {kind:?} {workers}: {fault:?}"));
    latencies.sort_unstable();
    (latencies[latencies.len() * 95 / 100].div_duration_f64(work), used)
}

#[tokio::test(start_paused = true)]
async fn urgent_calls_wait_for_about_one_attempt_and_the_batch_uses_the_rest() {
    for guard in [Guard::Fixed, Guard::Rate, Guard::Adaptive, Guard::Dependency] {
        for (workers, work, batch) in [(2, 50, 20), (10, 100, 200), (40, 200, 1000)] {
            let (latency, used) =
                beside_batch(guard, Kind::Even, workers, millis(work), batch).await;
            assert!(
                latency <= if workers < 5 { 3.0 } else { 2.5 } && used >= 0.9,
                "{guard:?} {workers}: {latency} {used}"
            );
        }
    }
}

#[tokio::test(start_paused = true)]
async fn an_adaptive_limit_does_so_for_other_kinds_of_service() {
    // Without a queue, an uneven service's 95th percentile is 3. The other two have retries in theirs.
    for (kind, slowest, least_used) in
        [(Kind::Uneven, 5.0, 0.8), (Kind::Shedding, 12.0, 0.55), (Kind::Flaky, 15.0, 0.7)]
    {
        for (workers, work) in [(8, 50), (20, 100)] {
            let (latency, used) =
                beside_batch(Guard::Dependency, kind, workers, millis(work), 300).await;
            assert!(
                latency <= slowest && used >= least_used,
                "{kind:?} {workers}: {latency} {used}"
            );
        }
    }
}

#[resilient(retries = 0, background, concurrency = slots)]
async fn in_background(slots: &ConcurrencyLimit, service: &Service, time: u64) -> Outcome {
    service.log("background");
    work(service, time).await
}

#[tokio::test(start_paused = true)]
async fn a_batch_recovers_its_pace_at_a_service_that_has_become_slower() {
    let (slots, service) = (ConcurrencyLimit::adaptive(), Service::default());
    let time = || if service.clock() < 500 { 10 } else { 100 };
    let calls = stream::iter(0..).map(|_| in_background(&slots, &service, time()));
    timeout(millis(6000), calls.buffer_unordered(50).count()).await.unwrap_err();
    let last_second = service.arrivals().iter().filter(|at| (5000..6000).contains(*at)).count();
    assert!(last_second >= 400, "{last_second}");
}

#[tokio::test(start_paused = true)]
async fn background_calls_that_are_not_polled_block_nobody_for_long() {
    let (slots, service) = (ConcurrencyLimit::adaptive(), Service::default());
    let mut forgotten = Box::pin(join_all((0..20).map(|_| in_background(&slots, &service, 10))));
    assert!(poll!(&mut forgotten).is_pending());
    timeout(millis(2000), in_background(&slots, &service, 10)).await.unwrap().unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_saturated_limit_gives_background_calls_one_grant_in_twenty() {
    let (slots, quota) = (ConcurrencyLimit::new(1), RateLimit::new(1, millis(10)));
    let call = async |is_rate, is_background, service: &Service| {
        let context =
            if is_background { CallContext::new().background() } else { CallContext::new() };
        let body = async || {
            after(5, async {
                service.log(is_background);
                Outcome::Ok(())
            })
            .await
        };
        match is_rate {
            true => context.scope(retry!(retries = 0, rate = quota, async { body().await })).await,
            false => {
                context
                    .scope(retry!(retries = 0, concurrency = slots, async { body().await }))
                    .await
            }
        }
    };
    for is_rate in [false, true] {
        let service = Service::default();
        join_all((0..70).map(|number| call(is_rate, number < 5, &service))).await;
        let order = service.logged();
        assert_eq!(Vec::from_iter((0..70).filter(|at| order[*at] == "true")), [0, 20, 40, 60, 69]);
    }
}

#[tokio::test(start_paused = true)]
async fn the_mark_reaches_inner_calls_which_do_not_hedge_and_leave_half_a_budget() {
    #[resilient(retries = 0, background)]
    async fn outer(inner: &impl AsyncFn() -> Outcome) -> Outcome {
        assert!(CallContext::current().is_background());
        inner().await
    }
    let (budget, service) = (RetryBudget::new(0.0).burst(10), Service::default());
    let failing = async || retry!(retries = 99, budget = budget, async { service.down() }).await;
    outer(&failing).await.unwrap_err();
    assert_eq!(service.requests(), 6);
    failing().await.unwrap_err();
    assert_eq!((service.requests(), CallContext::current().is_background()), (12, false));

    let (hedged, unhedged) = (Service::default(), Service::default());
    let slow =
        async |service| retry!(retries = 0, hedge = 10ms, async { work(service, 100).await }).await;
    let inner = async || slow(&unhedged).await;
    let _ = join!(outer(&inner), slow(&hedged));
    assert_eq!((hedged.requests(), unhedged.requests()), (2, 1));
}
