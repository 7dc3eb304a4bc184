//! What holds for every policy, however odd.

use rand::seq::IndexedRandom;
use rand::{SeedableRng, rngs::SmallRng};
use resilience::{Backoff, Jitter, Policy, Verdict, retry};
use resilience_tests::{any_duration, any_policy, millis};

#[test]
fn no_wait_exceeds_the_cap_and_waits_without_jitter_never_shrink() {
    let mut random = SmallRng::seed_from_u64(1);
    for _ in 0..2000 {
        let (policy, cap) = any_policy(&mut random);
        assert!(policy.delays().take(200).all(|wait| wait <= cap), "{policy:?}");
        assert!(policy.jitter(Jitter::None).delays().take(200).is_sorted(), "{policy:?}");
    }
}

#[test]
fn jitter_still_spreads_at_the_cap() {
    let mut random = SmallRng::seed_from_u64(2);
    for _ in 0..100 {
        let cap = any_duration(&mut random).max(millis(1));
        for jitter in [Jitter::Full, Jitter::Equal, Jitter::Decorrelated] {
            let backoff = Backoff::exponential(cap / 100, cap);
            let policy = Policy::new().forever().backoff(backoff).jitter(jitter);
            let late: Vec<_> = policy.delays().skip(100).take(500).collect();
            let (shortest, longest) = (late.iter().min().unwrap(), late.iter().max().unwrap());
            assert!(*shortest < cap / 4 * 3 && *longest > cap / 4 * 3, "{policy:?}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn the_loop_survives_any_policy_with_any_verdict() {
    let mut random = SmallRng::seed_from_u64(3);
    for _ in 0..1000 {
        let [elapsed, hint_limit, healthy, timeout, deadline] =
            [(); 5].map(|()| any_duration(&mut random));
        let (policy, _) = any_policy(&mut random);
        let policy = policy.max_elapsed(elapsed).max_retry_after(hint_limit).reset_after(healthy);
        let mut attempts = 0;
        let call = retry!(
            policy = policy,
            timeout = timeout,
            deadline = deadline,
            retry_on = |verdict| *verdict,
            into_error = |_| Verdict::Retry,
            async {
                attempts += 1;
                let hint = any_duration(&mut random);
                let verdicts = [
                    Verdict::Retry,
                    Verdict::Busy,
                    Verdict::Progress,
                    Verdict::After(hint),
                    Verdict::Exactly(hint),
                ];
                Err::<(), _>(if attempts < 100 {
                    *verdicts.choose(&mut random).unwrap()
                } else {
                    Verdict::Stop
                })
            }
        );
        assert_ne!(tokio::time::timeout(millis(86_400_000), call).await, Ok(Ok(())));
        assert!((1..=100).contains(&attempts), "{policy:?}");
    }
}
