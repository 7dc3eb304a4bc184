//! `attempt`, `state` and `idempotency_key`

use resilience::{IdempotencyKey, Verdict, resilient};
use resilience_tests::{Fault, Outcome, Service, sendable};
use std::collections::HashSet;

#[tokio::test(start_paused = true)]
async fn the_attempt_number_is_never_reset() {
    #[resilient(
        retries = 1,
        attempt = n,
        retry_on = |_| if n < 4 { Verdict::Progress } else { Verdict::Stop },
        on_give_up = |_, _| service.log(10 * n),
    )]
    async fn call(service: &Service) -> Outcome {
        service.log(n);
        service.down()
    }
    let service = Service::default();
    assert!(call(&service).await.is_err());
    assert_eq!(service.logged(), ["1", "2", "3", "4", "40"]);
}

#[tokio::test(start_paused = true)]
async fn state_lasts_for_one_call() {
    #[resilient(state(offset: usize = start, seen = Vec::new()), on_retry = |_, _| offset += 1)]
    async fn call(start: usize) -> Outcome<Vec<usize>> {
        seen.push(offset);
        if seen.len() < 3 { Err(Fault::Rejected) } else { Ok(std::mem::take(&mut seen)) }
    }
    assert_eq!(sendable(call(5)).await, Ok(vec![5, 6, 7]));
    assert_eq!(call(0).await, Ok(vec![0, 1, 2]));
}

#[tokio::test(start_paused = true)]
async fn each_call_has_one_key_which_shows_as_a_version_4_uuid() {
    #[resilient(idempotency_key = key, on_give_up = |_, _| keys.push(key))]
    async fn call(keys: &mut Vec<IdempotencyKey>) -> Outcome {
        keys.push(key);
        Err(Fault::Rejected)
    }
    let mut all = HashSet::new();
    for _ in 0..100 {
        let mut keys = Vec::new();
        assert!(call(&mut keys).await.is_err());
        assert_eq!(keys, [keys[0]; 5]);
        assert!(all.insert(keys[0]));

        let text = keys[0].to_string();
        let groups: Vec<_> = text.split('-').collect();
        assert!(groups.iter().map(|group| group.len()).eq([8, 4, 4, 4, 12]), "{text}");
        assert!(u128::from_str_radix(&groups.concat(), 16).is_ok(), "{text}");
        assert!(
            groups[2].starts_with('4') && groups[3].starts_with(['8', '9', 'a', 'b']),
            "{text}"
        );
    }
}
