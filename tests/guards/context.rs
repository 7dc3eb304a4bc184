//! `CallContext` and `inherit`

use futures::FutureExt;
use resilience::{CallContext, CircuitBreaker, CircuitState, Dependency, DependencyConfig};
use resilience::{inherit, resilient, retry, time_left};
use resilience_tests::{Fault, Outcome, Service, millis};
use std::panic::{AssertUnwindSafe, resume_unwind};
use tokio::time::sleep;

#[resilient(retries = 9, backoff = fixed(100ms))]
async fn down(service: Service) -> Outcome {
    service.down()
}

#[tokio::test(start_paused = true)]
async fn a_spawned_task_obeys_both_limits_only_under_inherit() {
    let [timed, single, free] = [(); 3].map(|()| Service::default());
    let call = retry!(retries = 0, deadline = 250ms, async {
        tokio::spawn(down(free.clone()));
        tokio::spawn(inherit(down(timed.clone()))).await.unwrap()
    });
    assert_eq!(call.await, Err(Fault::Down(3)));
    let call = retry!(retries = 1, single_layer, async {
        tokio::spawn(inherit(down(single.clone()))).await.unwrap()
    });
    assert_eq!(call.await, Err(Fault::Down(2)));
    sleep(millis(1000)).await;
    assert_eq!(free.requests(), 10);
}

#[tokio::test(start_paused = true)]
async fn nothing_leaks_to_a_sibling_even_after_a_panic() {
    let context = CallContext::new().deadline(millis(50)).single_layer();
    let panics = context.scope(retry!(retries = 0, timeout = 20ms, async {
        sleep(millis(10)).await;
        resume_unwind(Box::new(())) as Outcome
    }));
    let sibling = async {
        for _ in 0..4 {
            assert_eq!(CallContext::current(), CallContext::new());
            sleep(millis(5)).await;
        }
    };
    assert!(tokio::join!(AssertUnwindSafe(panics).catch_unwind(), sibling).0.is_err());
}

#[tokio::test(start_paused = true)]
async fn a_scope_only_tightens_and_never_cancels() {
    let outer = CallContext::new().deadline(millis(100)).deadline(millis(900)).single_layer();
    let inner = CallContext::new().deadline(millis(500)).scope(async {
        assert!(CallContext::current().is_single_layer());
        assert_eq!(time_left(), Some(millis(100)));
        sleep(millis(700)).await;
        (time_left(), down(Service::default()).await)
    });
    assert_eq!(outer.scope(inner).await, (Some(millis(0)), Err(Fault::Down(1))));
}

#[tokio::test(start_paused = true)]
async fn the_attempts_time_counts_every_enclosing_timeout() {
    let read = || {
        let context = CallContext::current();
        Outcome::Ok([context.time_left(), context.attempt_time_left()].map(Option::unwrap))
    };
    let call = retry!(retries = 0, timeout = 1s, deadline = 5s, async {
        sleep(millis(100)).await;
        let nested = retry!(retries = 0, timeout = 2s, async { read() }).await?;
        let context = CallContext::current();
        let spawned = tokio::spawn(inherit(async move { read() })).await.unwrap()?;
        Outcome::Ok([nested, spawned, context.scope_blocking(read)?])
    });
    assert_eq!(call.await, Ok([[millis(4900), millis(900)]; 3]));
}

#[test]
fn a_blocking_scope_reaches_another_thread() {
    let (context, service) = (CallContext::new().single_layer(), Service::default());
    let call = move || context.scope_blocking(|| retry!(blocking, { service.down::<()>() }));
    assert_eq!(std::thread::spawn(call).join().unwrap(), Err(Fault::Down(1)));
}

#[tokio::test(start_paused = true)]
async fn a_wait_that_ends_past_the_scope_is_refused_only_where_that_can_be_said() {
    let (shop, service) = (Dependency::new("shop", DependencyConfig::new()), Service::default());
    let plain = retry!(retries = 1, backoff = fixed(10ms), async { service.up_after(2) });
    let guarded = retry!(dependency = shop, backoff = fixed(10ms), async { service.up_after(2) });
    let calls =
        CallContext::new().deadline(millis(50)).scope(async { tokio::join!(plain, guarded) });
    let (results, ()) = tokio::join!(biased; calls, tokio::time::advance(millis(60)));
    assert_eq!(results, (Ok(()), Err(Fault::DeadlineExceeded)));
}

#[tokio::test(start_paused = true)]
async fn failing_for_lack_of_a_scopes_time_opens_no_breaker() {
    for (time, state) in
        [(0, CircuitState::Closed), (9, CircuitState::Closed), (99, CircuitState::Open)]
    {
        let breaker = CircuitBreaker::new(1, millis(1000));
        // A server that is told the time left, and otherwise fails after 20 ms.
        let call = retry!(retries = 0, breaker = breaker, async {
            sleep(time_left().unwrap().min(millis(20))).await;
            Outcome::<()>::Err(Fault::Down(0))
        });
        assert!(CallContext::new().deadline(millis(time)).scope(call).await.is_err());
        assert_eq!(breaker.state(), state);
    }
}
