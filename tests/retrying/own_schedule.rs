//! A `backoff` closure, jitter as a share, and `max_total_delay`

use resilience::{Backoff, Policy, Reason, Verdict, retry};
use resilience_tests::{Fault, Service, millis, outage};
use std::time::Duration;

#[tokio::test(start_paused = true)]
async fn a_closure_gives_each_ceiling() {
    let squares = outage!(retries = 3, backoff = |n| millis(u64::from(n * n)));
    assert_eq!(squares, (vec![1, 4, 9], Reason::Exhausted));
    let listed =
        outage!(retries = forever, backoff = |n| [7, 5].map(millis).get(n as usize - 1).copied());
    assert_eq!(listed, (vec![7, 5], Reason::Exhausted));
    let (jittered, _) = outage!(retries = 100, backoff = |_| millis(100), jitter = equal);
    assert!(jittered.iter().all(|wait| (50..=100).contains(wait)) && !jittered.is_sorted());
}

#[tokio::test(start_paused = true)]
async fn a_closure_restarts_with_the_backoff_and_is_asked_only_when_needed() {
    let (service, mut asked) = (Service::default(), Vec::new());
    let call = retry!(
        retries = 2,
        attempt = attempt,
        retry_on = |_| if attempt == 3 { Verdict::Progress } else { Verdict::Retry },
        backoff = |n| {
            asked.push(n);
            millis(10)
        },
        async { service.down::<()>() }
    );
    assert!(call.await.is_err());
    assert_eq!(asked, [1, 2, 1, 2]);
}

#[tokio::test(start_paused = true)]
async fn a_share_spreads_either_way_but_never_above_max() {
    let range = |waits: &[u64]| (*waits.iter().min().unwrap(), *waits.iter().max().unwrap());
    let (around, _) = outage!(retries = 500, backoff = fixed(1s), jitter = 20%);
    assert!(matches!(range(&around), (800..830, 1170..=1200)), "{:?}", range(&around));
    let (capped, _) = outage!(retries = 500, backoff = exponential(1s, 1s), jitter = 20%);
    assert!(matches!(range(&capped), (800..830, 970..=1000)), "{:?}", range(&capped));
    assert!(capped.iter().filter(|wait| **wait == 1000).count() < 25);
}

#[test]
fn a_share_out_of_range_is_clamped() {
    let share = |share| Policy::new().jitter_share(share);
    assert_eq!([share(f64::NAN), share(-1.0), share(7.0)], [share(0.0), share(0.0), share(1.0)]);
    assert_eq!(share(1.0).backoff(Backoff::fixed(Duration::MAX)).delays().count(), 3);
}

#[tokio::test(start_paused = true)]
async fn max_total_delay_counts_waits_and_not_attempts() {
    let exact = outage!(retries = 9, backoff = linear(1s, 9s), max_total_delay = 6s);
    assert_eq!(exact, (vec![1000, 2000, 3000], Reason::OutOfTime));

    let policy =
        Policy::new().forever().backoff(Backoff::fixed(millis(100))).max_total_delay(millis(250));
    let service = Service::default();
    let slow = retry!(policy = policy, async {
        tokio::time::sleep(millis(5000)).await;
        service.down::<()>()
    });
    assert!(slow.await.is_err());
    assert_eq!((service.requests(), policy.delays().count()), (3, 2));
}

#[tokio::test(start_paused = true)]
async fn a_named_function_is_a_schedule_and_a_named_backoff_is_still_one() {
    fn squares(n: u32) -> Duration {
        millis(u64::from(n * n))
    }
    const STEADY: Backoff = Backoff::fixed(millis(5));
    assert_eq!(outage!(retries = 3, backoff = squares).0, [1, 4, 9]);
    assert_eq!(outage!(retries = 2, backoff = STEADY).0, [5, 5]);
}

#[tokio::test(start_paused = true)]
async fn a_schedule_may_read_the_error() {
    fn by_error(n: u32, error: &Fault) -> Option<Duration> {
        (*error != Fault::Down(3)).then(|| millis(10 * u64::from(n)))
    }
    assert_eq!(outage!(retries = forever, backoff = by_error).0, [10, 20]);
    assert_eq!(outage!(retries = forever, backoff = |n, error| by_error(2 * n, error)).0, [20, 40]);
}

#[tokio::test(start_paused = true)]
async fn a_share_may_be_a_number_from_a_config() {
    const SHARE: f64 = 0.2;
    let (waits, _) = outage!(retries = 200, backoff = fixed(1s), jitter = SHARE);
    assert!(waits.iter().all(|wait| (800..=1200).contains(wait)), "{waits:?}");
    assert!(waits.iter().any(|wait| *wait < 900) && waits.iter().any(|wait| *wait > 1100));
}
