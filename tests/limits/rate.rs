//! Tokens: never more than stated, and never fewer.

use crate::{after, with_token};
use futures::future::join_all;
use futures::{join, poll};
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use resilience::{CircuitBreaker, RateLimit, resilient, retry};
use resilience_tests::{Fault, Outcome, Service, millis};
use std::time::Duration;
use tokio::time::{advance, sleep, timeout};

const SECOND: Duration = Duration::from_secs(1);

async fn at_once(calls: usize, quota: &RateLimit, service: &Service) {
    join_all((0..calls).map(|_| with_token(quota, service))).await;
}

#[tokio::test(start_paused = true)]
async fn each_way_to_write_a_rate() {
    macro_rules! gaps {
        ($($rate:tt)*) => {{
            let service = Service::default();
            let _ = retry!(retries = 2, backoff = none, rate = $($rate)*, async { service.down::<()>() }).await;
            service.waits()
        }};
    }
    const COUNT: usize = 4;
    let gaps = [gaps!(100 / s), gaps!(6000 / min), gaps!(1 / h), gaps!(2 / 1.5s), gaps!(COUNT / s)];
    assert_eq!(gaps, [[10; 2], [10; 2], [3_600_000; 2], [750; 2], [250; 2]]);
}

#[tokio::test(start_paused = true)]
async fn an_idle_time_earns_the_burst_and_no_more() {
    for (burst, expected) in [(0, [100, 100, 100, 100]), (1, [100; 4]), (3, [0, 0, 100, 100])] {
        let quota = RateLimit::new(10, SECOND).burst(burst);
        for _ in 0..2 {
            let service = Service::default();
            at_once(5, &quota, &service).await;
            assert_eq!(service.waits(), expected);
            sleep(3600 * SECOND).await;
        }
    }
}

#[tokio::test(start_paused = true)]
async fn no_fraction_of_a_token_is_dropped_even_above_the_timers_resolution() {
    for (count, in_sequence) in
        [(3, false), (7, true), (700, false), (700, true), (9999, false), (9999, true)]
    {
        let (quota, service) = (RateLimit::new(count, SECOND), Service::default());
        let calls = 2 * count as usize + 1;
        if in_sequence {
            for _ in 0..calls {
                with_token(&quota, &service).await.unwrap();
            }
        } else {
            at_once(calls, &quota, &service).await;
        }
        assert_eq!(service.clock(), 2000, "{count} {in_sequence}");
    }
}

#[tokio::test(start_paused = true)]
async fn no_period_holds_too_many_whatever_comes_and_goes() {
    let mut random = SmallRng::seed_from_u64(1);
    for _ in 0..40 {
        let (count, period, burst) =
            (random.random_range(1..40), random.random_range(20..200), random.random_range(1..6));
        let (quota, service) =
            (RateLimit::new(count, millis(period)).burst(burst), Service::default());
        let calls = (0..200).map(|_| {
            let (delay, patience) =
                (random.random_range(0..10) * period, random.random_range(0..3 * period));
            let call = with_token(&quota, &service);
            after(delay + random.random_range(0..5), async move {
                timeout(millis(patience), call).await
            })
        });
        join_all(calls.collect::<Vec<_>>()).await;
        let (arrivals, too_many) = (service.arrivals(), (count + burst) as usize);
        let is_spread = |window: &[u64]| window[too_many - 1] - window[0] >= period;
        assert!(arrivals.windows(too_many).all(is_spread), "{quota:?} {arrivals:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_dropped_waiter_uses_no_token() {
    for dropped in 0..3 {
        let (quota, service) = (RateLimit::new(10, SECOND), Service::default());
        with_token(&quota, &service).await.unwrap();
        let patience = |position| millis(if position == dropped { 50 } else { 1000 });
        join_all((0..3).map(|position| timeout(patience(position), with_token(&quota, &service))))
            .await;
        assert_eq!(service.arrivals(), [0, 100, 200], "{dropped}");
    }
}

#[tokio::test(start_paused = true)]
async fn waiters_that_wake_late_do_not_bunch_up() {
    let (quota, service) = (RateLimit::new(10, SECOND), Service::default());
    join!(at_once(5, &quota, &service), advance(10 * SECOND));
    assert_eq!(service.waits(), [10_000, 100, 100, 100]);
}

#[tokio::test(start_paused = true)]
async fn waiters_that_are_no_longer_polled_do_not_block_the_queue() {
    let (quota, service) = (RateLimit::new(10, SECOND), Service::default());
    let mut forgotten = Box::pin(at_once(11, &quota, &service));
    assert!(poll!(&mut forgotten).is_pending());
    timeout(2 * SECOND, at_once(2, &quota, &service)).await.unwrap();
    forgotten.await;
    assert_eq!(service.waits()[1..], [100; 11]);
}

#[tokio::test(start_paused = true)]
async fn a_high_rate_loses_only_the_time_by_which_timers_are_too_late() {
    let (quota, service) = (RateLimit::new(5000, SECOND), Service::default());
    let coarse_clock = async {
        for _ in 0..20 {
            advance(millis(5)).await;
            for _ in 0..100 {
                tokio::task::yield_now().await;
            }
        }
        service.requests()
    };
    let ((), started) = join!(at_once(500, &quota, &service), coarse_clock);
    assert!((400..=500).contains(&started), "{started}");
}

#[tokio::test(start_paused = true)]
async fn a_refused_attempt_uses_no_token() {
    #[resilient(retries = 0, rate = quota, breaker = breaker, queue_timeout = 0ms)]
    async fn call(quota: &RateLimit, breaker: &CircuitBreaker) -> Outcome {
        Ok(())
    }
    let (quota, breaker) = (RateLimit::new(1, SECOND), CircuitBreaker::new(1, SECOND));
    breaker.force_open();
    assert_eq!(call(&quota, &breaker).await, Err(Fault::CircuitOpen));
    breaker.reset();
    assert_eq!(call(&quota, &breaker).await, Ok(()));
    assert_eq!(after(999, call(&quota, &breaker)).await, Err(Fault::Limited));
    assert_eq!(after(1, call(&quota, &breaker)).await, Ok(()));
}

#[tokio::test(start_paused = true)]
async fn extreme_settings_are_clamped() {
    let gaps = async |quota: RateLimit| {
        let service = Service::default();
        let _ = timeout(10 * SECOND, at_once(3, &quota, &service)).await;
        service.waits()
    };
    assert_eq!(gaps(RateLimit::new(0, SECOND)).await, [0; 0]);
    assert_eq!(gaps(RateLimit::new(1, Duration::ZERO)).await, [0, 0]);
    assert_eq!(gaps(RateLimit::new(1, Duration::MAX)).await, [0; 0]);
    assert_eq!(gaps(RateLimit::new(u32::MAX, Duration::MAX).burst(u32::MAX)).await, [0, 0]);
}

#[test]
fn a_static_limit_outlives_a_paused_clock() {
    static QUOTA: RateLimit = RateLimit::new(1, SECOND);
    for _ in 0..2 {
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        runtime.enable_time().start_paused(true).build().unwrap().block_on(async {
            let service = Service::default();
            at_once(100, &QUOTA, &service).await;
            assert!((99_000..=100_001).contains(&service.clock()), "{}", service.clock());
        });
    }
}
