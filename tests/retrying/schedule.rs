use resilience::Reason::{Exhausted, OutOfTime};
use resilience::{Backoff, Jitter, Policy, resilient};
use resilience_tests::{Outcome, Service, millis, outage};
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

#[tokio::test(start_paused = true)]
async fn each_backoff_waits_its_sequence() {
    let doubling = outage!(retries = 5, backoff = exponential(100ms, 10s));
    assert_eq!(doubling, (vec![100, 200, 400, 800, 1600], Exhausted));
    assert_eq!(outage!(backoff = exponential(100ms, 250ms)).0, [100, 200, 250]);
    assert_eq!(outage!(backoff = exponential(100ms, 1s, factor = 1.5)).0, [100, 150, 225]);
    assert_eq!(outage!(backoff = exponential(100ms, 1s, factor = 3)).0, [100, 300, 900]);
    assert_eq!(outage!(retries = 4, backoff = linear(30ms, 100ms)).0, [30, 60, 90, 100]);
    assert_eq!(outage!(retries = 6, backoff = fibonacci(2ms, 15ms)).0, [2, 2, 4, 6, 10, 15]);
    assert_eq!(outage!(backoff = fixed(7ms)).0, [7, 7, 7]);
    assert_eq!(outage!(backoff = none).0, [0, 0, 0]);
    assert_eq!(outage!(backoff = Backoff::fixed(millis(9))).0, [9, 9, 9]);
}

#[tokio::test(start_paused = true)]
async fn every_unit_and_spelling_of_a_duration() {
    assert_eq!(outage!(retries = 1, backoff = fixed(2_000_000ns)).0, [2]);
    assert_eq!(outage!(retries = 1, backoff = fixed(3000us)).0, [3]);
    assert_eq!(outage!(retries = 1, backoff = fixed(1_000ms)).0, [1000]);
    assert_eq!(outage!(retries = 1, backoff = fixed(1.5s)).0, [1500]);
    assert_eq!(outage!(retries = 1, backoff = fixed(0.1m)).0, [6000]);
    assert_eq!(outage!(retries = 1, backoff = fixed(2min)).0, [120_000]);
    assert_eq!(outage!(retries = 1, backoff = fixed(1h)).0, [3_600_000]);
    assert_eq!(outage!(retries = 1, backoff = fixed(2 * Duration::from_secs(2))).0, [4000]);
}

/// The shortest and the longest of many waits before the third retry.
macro_rules! third_wait {
    ($($option:tt)*) => {{
        let mut seen = BTreeSet::new();
        for _ in 0..300 {
            seen.insert(outage!($($option)*).0[2]);
        }
        (*seen.first().unwrap(), *seen.last().unwrap())
    }};
}

#[tokio::test(start_paused = true)]
async fn stated_jitter_wins_and_only_the_default_backoff_has_it_otherwise() {
    assert!(matches!(third_wait!(), (..=50, 350..=400)));
    assert_eq!(third_wait!(jitter = none), (400, 400));
    assert_eq!(third_wait!(jitter = false), (400, 400));
    assert_eq!(third_wait!(backoff = fixed(400ms)), (400, 400));
    assert!(matches!(third_wait!(backoff = fixed(400ms), jitter), (..=50, 350..=400)));
    assert!(matches!(third_wait!(jitter = true, backoff = fixed(400ms)), (..=50, 350..=400)));
    assert!(matches!(third_wait!(jitter = equal), (200..=225, 375..=400)));
    assert!(matches!(third_wait!(jitter = Jitter::Equal), (200..=225, 375..=400)));
    assert!(matches!(third_wait!(jitter = decorrelated), (100..=200, 1000..=2700)));
}

#[tokio::test(start_paused = true)]
async fn options_beside_a_policy_act_like_its_builder_methods() {
    const POLICY: Policy = Policy::new().retries(2).backoff(Backoff::fixed(millis(10)));
    assert_eq!(outage!(policy = POLICY).0, [10, 10]);
    assert_eq!(outage!(retries = 1, policy = &POLICY).0, [10]);
    assert_eq!(outage!(policy = POLICY, backoff = fixed(5ms)).0, [5, 5]);
    assert_eq!(outage!(policy = Policy::new(), backoff = fixed(5ms)).0, [5, 5, 5]);
    assert_eq!(outage!(policy = POLICY.max_elapsed(millis(15))), (vec![10], OutOfTime));
}

#[tokio::test(start_paused = true)]
async fn forever_outlasts_any_count() {
    #[resilient(retries = forever, backoff = exponential(1s, 1h))]
    async fn call(service: &Service) -> Outcome {
        service.up_after(2000)
    }
    let service = Service::default();
    assert_eq!(call(&service).await, Ok(()));
    assert_eq!(service.waits().last(), Some(&3_600_000));
}

#[tokio::test(start_paused = true)]
async fn max_elapsed_starts_no_wait_that_reaches_it_and_cancels_nothing() {
    assert_eq!(outage!(backoff = fixed(1s), max_elapsed = 2s), (vec![1000], OutOfTime));
    assert_eq!(outage!(backoff = fixed(1s), max_elapsed = Some(millis(2001))).0, [1000, 1000]);
    assert_eq!(outage!(backoff = fixed(1s), max_elapsed = None).1, Exhausted);
    assert_eq!(outage!(backoff = fixed(1s), max_elapsed = Duration::MAX).1, Exhausted);

    #[resilient(max_elapsed = 1s)]
    async fn slow() -> Result<(), ()> {
        tokio::time::sleep(millis(5000)).await;
        Ok(())
    }
    assert_eq!(slow().await, Ok(()));
}

#[tokio::test(start_paused = true)]
async fn reset_after_restarts_the_backoff_but_not_the_count() {
    #[resilient(retries = 4, backoff = exponential(1s, 1h), reset_after = 1min, attempt = n)]
    async fn session(service: &Service) -> Outcome {
        let result = service.down();
        tokio::time::sleep(millis(if n == 3 { 60_000 } else { 0 })).await;
        result
    }
    let service = Service::default();
    assert!(session(&service).await.is_err());
    assert_eq!(service.waits(), [1000, 2000, 60_000 + 1000, 2000]);
}

#[tokio::test(start_paused = true)]
async fn a_zero_wait_lets_other_tasks_run() {
    static READY: AtomicBool = AtomicBool::new(false);
    #[resilient(retries = 1000, backoff = none)]
    async fn poll() -> Result<(), ()> {
        READY.load(SeqCst).then_some(()).ok_or(())
    }
    tokio::spawn(async { READY.store(true, SeqCst) });
    assert_eq!(poll().await, Ok(()));
}

#[test]
fn delays_follow_the_policy_until_reset() {
    let policy = Policy::new().backoff(Backoff::exponential(millis(1), millis(100)));
    let mut delays = policy.delays();
    assert!(delays.by_ref().eq([1, 2, 4].map(millis)));
    assert_eq!(delays.next(), None);
    delays.reset();
    assert_eq!(delays.next(), Some(millis(1)));
    assert!(policy.forever().max_elapsed(millis(15)).delays().eq([1, 2, 4].map(millis)));
}
