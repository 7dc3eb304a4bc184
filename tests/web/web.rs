//! Real waits on the host's timer. A test asks only that none ends early, since a host may be slow.

#![cfg(target_family = "wasm")]

mod fetch;

use futures::future::{Either, pending, select};
use futures::{StreamExt, stream};
use gloo_timers::future::TimeoutFuture;
use resilience::testing::Harness;
use resilience::{Dependency, DependencyConfig, IdempotencyKey, resilient, retry, retry_stream};
use std::cell::Cell;
use std::collections::HashSet;
use std::pin::pin;
use std::rc::Rc;
use std::time::Duration;
use wasm_bindgen_test::wasm_bindgen_test;
use web_time::Instant;

#[wasm_bindgen_test]
async fn jittered_waits_differ_and_never_end_early() {
    #[resilient(retries = 20, backoff = fixed(10ms), jitter, on_retry = |_, event| waits.push(event.delay))]
    async fn call(starts: &mut Vec<Instant>, waits: &mut Vec<Duration>) -> Result<(), ()> {
        starts.push(Instant::now());
        Err(())
    }
    fn sendable<T: Send>(future: T) -> T {
        future
    }
    let (mut starts, mut waits) = (Vec::new(), Vec::new());
    assert_eq!(sendable(call(&mut starts, &mut waits)).await, Err(()));
    assert_eq!(HashSet::<_>::from_iter(&waits).len(), 20);
    assert!(starts.windows(2).zip(waits).all(|(pair, wait)| pair[1] - pair[0] >= wait));
}

#[wasm_bindgen_test]
async fn a_timeout_cuts_off_a_future_that_is_not_send() {
    #[resilient(retries = 1, backoff = none, timeout = 20ms)]
    async fn hang(attempts: Rc<Cell<u32>>) -> Result<(), String> {
        attempts.set(attempts.get() + 1);
        pending().await
    }
    let (started, attempts) = (Instant::now(), Rc::default());
    assert_eq!(
        hang(Rc::clone(&attempts)).await.unwrap_err(),
        "`hang` timed out after 20ms on attempt 2"
    );
    assert!(attempts.get() == 2 && started.elapsed() >= Duration::from_millis(40));
}

#[wasm_bindgen_test]
async fn a_wait_longer_than_set_timeout_holds_does_not_fire() {
    for wait in [Duration::from_millis(1 << 31), Duration::from_millis(1 << 32), Duration::MAX] {
        let call = pin!(retry!(retries = 1, backoff = fixed(wait), async { Err::<(), _>(()) }));
        assert!(matches!(select(call, TimeoutFuture::new(20)).await, Either::Right(_)));
        let call = pin!(retry!(retries = 0, timeout = wait, async {
            pending::<Result<(), String>>().await
        }));
        assert!(matches!(select(call, TimeoutFuture::new(20)).await, Either::Right(_)));
    }
}

#[wasm_bindgen_test]
async fn retrying_at_once_lets_the_hosts_timers_run() {
    let call = pin!(retry!(retries = 100_000, backoff = none, async { Err::<(), _>(()) }));
    assert!(matches!(select(call, TimeoutFuture::new(5)).await, Either::Right(_)));
}

#[wasm_bindgen_test]
async fn a_dependency_limits_its_calls() {
    #[resilient(dependency = shop, idempotency_key = key)]
    async fn call(shop: &Dependency) -> Result<IdempotencyKey, String> {
        TimeoutFuture::new(5).await;
        assert_eq!(shop.status().in_flight, 1);
        Ok(key)
    }
    let config = DependencyConfig::new().concurrency(1).rate(1, Duration::from_millis(10));
    let shop = Dependency::new("shop", config);
    let (first, second) = futures::join!(call(&shop), call(&shop));
    assert_ne!(first.unwrap(), second.unwrap());
}

#[wasm_bindgen_test]
async fn hedges_and_streams_work() {
    let hedged = retry!(retries = 0, hedge = 5ms, attempt = n, async {
        if n == 1 { pending().await } else { Ok::<_, ()>(n) }
    });
    assert_eq!(hedged.await, Ok(2));
    let items = retry_stream!(on_break = reopen, backoff = fixed(1ms), attempt = n, async {
        Ok(stream::iter([Ok(n)].into_iter().chain((n < 2).then_some(Err(())))))
    });
    assert_eq!(items.collect::<Vec<_>>().await, [Ok(1), Ok(2)]);
}

#[wasm_bindgen_test]
async fn the_harness_can_skip_more_time_than_the_page_has_lived() {
    let call =
        retry!(retries = 99, backoff = fixed(1h), max_elapsed = 5h, async { Err::<(), _>(()) });
    assert_eq!(Harness::new().skip_waits().run(call).await.1.retries.len(), 4);
}

#[wasm_bindgen_test]
fn another_crates_derived_error_is_known_inside_anyhow() {
    let error = anyhow::Error::new(resilience_web_tests::Overloaded).context("calling");
    assert_eq!(resilience::transient(&error), resilience::Verdict::Busy);
}
