//! No attempt starts after the deadline, however late a wait ends.

use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use resilience::{CircuitBreaker, resilient, retry};
use resilience_tests::{Fault, Outcome, Service, millis};
use std::future::pending;
use std::pin::pin;
use tokio::time::{advance, sleep};

/// Polls `call` up to its first wait, and next when five seconds have passed.
async fn woken_late(call: impl Future<Output = Outcome>) -> Outcome {
    let mut call = pin!(call);
    assert!(futures::poll!(&mut call).is_pending());
    advance(millis(5000)).await;
    call.await
}

#[tokio::test(start_paused = true)]
async fn after_each_kind_of_wait() {
    macro_rules! check {
        ($($option:tt)*) => {{
            let service = Service::default();
            let call = retry!(
                retries = 3,
                deadline = 1s,
                on_attempt = |_| service.log("attempt"),
                on_failure = |_, _| service.log("failure"),
                on_give_up = |_, event| service.log(format!("{} {}", event.reason, event.attempt)),
                $($option)*,
                async { service.down() }
            );
            let case = stringify!($($option)*);
            assert_eq!(woken_late(call).await, Err(Fault::DeadlineExceeded), "{case}");
            assert_eq!(service.logged(), ["attempt", "failure", "out_of_time 1"], "{case}");
        }};
    }
    check!(backoff = fixed(900ms));
    check!(backoff = none);
    check!(backoff = fixed(900ms), stop_on = pending::<()>());
}

#[tokio::test(start_paused = true)]
async fn after_before_retry() {
    #[resilient(retries = 1, backoff = none, deadline = 1s, before_retry = async |_| sleep(millis(900)).await)]
    async fn call(service: &Service) -> Outcome {
        service.down()
    }
    let service = Service::default();
    let mut call = pin!(call(&service));
    assert!(futures::poll!(&mut call).is_pending());
    assert_eq!((woken_late(call).await, service.requests()), (Err(Fault::DeadlineExceeded), 1));
}

#[tokio::test(start_paused = true)]
async fn inside_a_call_with_a_deadline() {
    #[resilient(retries = 3, backoff = fixed(900ms))]
    async fn inner(service: &Service) -> Outcome {
        service.down()
    }
    let service = Service::default();
    let outer = retry!(retries = 0, deadline = 1s, async { inner(&service).await });
    assert_eq!((woken_late(outer).await, service.requests()), (Err(Fault::DeadlineExceeded), 1));

    let (late, idle) = (Service::default(), || pending().boxed_local());
    let among_others = retry!(retries = 0, deadline = 1s, async {
        let mut calls = FuturesUnordered::from_iter([idle(), idle(), inner(&late).boxed_local()]);
        calls.next().await.unwrap()
    });
    assert_eq!(
        (woken_late(among_others).await, late.requests()),
        (Err(Fault::DeadlineExceeded), 1)
    );
}

#[tokio::test(start_paused = true)]
async fn a_call_on_an_executor_of_its_own_cannot_be_dropped_and_does_not_hang() {
    let service = Service::default();
    let inner = retry!(retries = forever, backoff = none, async { service.up_after(1) });
    let mut inner = Some(inner);
    let outer = retry!(retries = 0, deadline = millis(0), async {
        futures::executor::block_on(inner.take().unwrap())
    });
    assert_eq!(outer.await, Ok(()));
}

#[tokio::test]
async fn while_the_runtime_has_not_yet_fired_the_deadlines_timer() {
    #[resilient(retries = 3, backoff = none, on_retry = |_, _| std::thread::sleep(millis(300)))]
    async fn inner(service: &Service) -> Outcome {
        service.down()
    }
    let service = Service::default();
    let mut outer = pin!(retry!(retries = 0, deadline = 250ms, async { inner(&service).await }));
    // Polled by hand, so that the runtime's timer never gets a turn.
    while futures::poll!(&mut outer).is_pending() {}
    assert_eq!(service.requests(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_late_call_leaves_the_probe_to_another() {
    let (breaker, service) = (CircuitBreaker::new(2, millis(100)), Service::default());
    let mut late = pin!(retry!(
        retries = 1,
        backoff = fixed(900ms),
        deadline = 1s,
        breaker = breaker,
        on_circuit = |event| service.log(event.state),
        async { service.down() }
    ));
    assert!(futures::poll!(&mut late).is_pending());
    assert!(crate::attempt(&breaker, 0, crate::Ending::Failure).await.is_err());
    assert_eq!((woken_late(late).await, service.logged()), (Err(Fault::DeadlineExceeded), vec![]));
}

#[tokio::test(start_paused = true)]
async fn a_first_attempt_starts_even_with_no_time_left() {
    let result =
        retry!(retries = 0, deadline = millis(0), async { Service::default().up_after(0) });
    assert_eq!(result.await, Ok(()));
}
