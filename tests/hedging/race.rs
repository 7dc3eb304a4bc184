//! Which copy wins, and what becomes of the others.

use crate::{NEVER, Reply, down, ok, respond};
use resilience::{Verdict, resilient, retry};
use resilience_tests::{Fault, Outcome, Service, millis, sendable};
use std::time::Duration;
use tokio::time::{sleep, timeout};

#[resilient(retries = 1, backoff = fixed(1s), hedge = 50ms, retry_on = Fault::may_pass)]
async fn call(service: &Service, replies: &[Reply]) -> Outcome<u32> {
    respond(service, replies).await
}

/// The result, when it came, and when each request was sent.
async fn race(replies: &[Reply]) -> (Outcome<u32>, u64, Vec<u64>) {
    let service = Service::default();
    (sendable(call(&service, replies)).await, service.clock(), service.arrivals())
}

#[tokio::test(start_paused = true)]
async fn the_first_success_wins() {
    assert_eq!(race(&[ok(49)]).await, (Ok(1), 49, vec![0]));
    assert_eq!(race(&[ok(50)]).await, (Ok(1), 50, vec![0]));
    assert_eq!(race(&[ok(60), ok(20)]).await, (Ok(1), 60, vec![0, 50]));
    assert_eq!(race(&[NEVER, ok(20)]).await, (Ok(2), 70, vec![0, 50]));
}

#[tokio::test(start_paused = true)]
async fn a_failure_that_is_not_retryable_wins_too() {
    let rejected = (10, Err(Fault::Rejected));
    assert_eq!(race(&[NEVER, rejected]).await, (Err(Fault::Rejected), 60, vec![0, 50]));
}

#[tokio::test(start_paused = true)]
async fn a_retryable_failure_waits_for_the_copy_that_still_runs() {
    assert_eq!(race(&[down(60), ok(100)]).await, (Ok(2), 150, vec![0, 50]));
    assert_eq!(race(&[ok(200), down(10)]).await, (Ok(1), 200, vec![0, 50]));
    assert_eq!(race(&[down(200), down(10), ok(5)]).await, (Ok(3), 1205, vec![0, 50, 1200]));
}

#[tokio::test(start_paused = true)]
async fn a_failure_does_not_wait_for_a_copy_that_has_not_started() {
    assert_eq!(race(&[down(10)]).await, (Err(Fault::Down(0)), 1020, vec![0, 1010]));
}

#[tokio::test(start_paused = true)]
async fn losers_are_dropped_before_the_success_is_reported() {
    let service = Service::default();
    let result = retry!(
        retries = 0,
        hedge(after = 50ms, copies = 2),
        on_success = |_| service.log("won"),
        async { respond(&service, &[NEVER, ok(70), NEVER]).await }
    );
    assert_eq!((result.await, service.arrivals()), (Ok(2), vec![0, 50, 100]));
    assert_eq!(service.logged(), ["drop 2", "drop 1", "drop 3", "won"]);
}

#[tokio::test(start_paused = true)]
async fn dropping_the_call_drops_every_copy() {
    let service = Service::default();
    assert!(timeout(millis(80), call(&service, &[NEVER])).await.is_err());
    assert_eq!(service.logged(), ["drop 1", "drop 2"]);
    sleep(millis(60_000)).await;
    assert_eq!(service.requests(), 2);
}

#[tokio::test(start_paused = true)]
async fn each_copy_has_its_own_timeout() {
    let service = Service::default();
    let result = retry!(retries = 0, hedge = 50ms, timeout = 100ms, async {
        respond(&service, &[NEVER, ok(90)]).await
    });
    assert_eq!((result.await, service.clock()), (Ok(2), 140));
}

#[tokio::test(start_paused = true)]
async fn a_deadline_or_a_cancellation_ends_every_copy() {
    let service = Service::default();
    let late = retry!(retries = 3, hedge = 50ms, deadline = 80ms, async {
        respond(&service, &[NEVER]).await
    });
    assert_eq!((late.await, service.clock()), (Err(Fault::DeadlineExceeded), 80));
    let cancelled = retry!(retries = 3, hedge = 50ms, cancel_on = sleep(millis(80)), async {
        respond(&service, &[NEVER]).await
    });
    assert_eq!((cancelled.await, service.clock()), (Err(Fault::Cancelled), 160));
    assert_eq!((service.requests(), service.logged().len()), (4, 4));
}

#[tokio::test(start_paused = true)]
async fn copies_have_their_own_numbers_and_one_key() {
    #[resilient(
        retries = 1, backoff = none, hedge = 50ms, attempt = n, idempotency_key = key,
        on_attempt = |event| events.push(format!("start {}", event.attempt)),
        on_failure = |_, event| events.push(format!("fail {} {:?}", event.attempt, event.elapsed)),
        on_success = |event| events.push(format!("win {} {:?}", event.attempt, event.elapsed)),
    )]
    async fn call(
        service: &Service,
        keys: &Service,
        events: &mut Vec<String>,
    ) -> Outcome<(u32, u32)> {
        keys.log(key);
        Ok((respond(service, &[down(200), down(10), ok(60), NEVER]).await?, n))
    }
    let (service, keys, mut events) = (Service::default(), Service::default(), Vec::new());
    assert_eq!(call(&service, &keys, &mut events).await, Ok((3, 3)));
    let expected =
        ["start 1", "start 2", "fail 2 10ms", "fail 1 200ms", "start 3", "start 4", "win 3 60ms"];
    assert_eq!(events, expected);
    assert_eq!(keys.logged(), vec![keys.logged()[0].clone(); 4]);
}

#[tokio::test(start_paused = true)]
async fn a_hint_from_any_copy_holds_for_the_retry_and_stops_further_copies() {
    let service = Service::default();
    let judge = |fault: &Fault| match fault {
        Fault::Rejected => Verdict::After(millis(5000)),
        _ => Verdict::Retry,
    };
    let result = retry!(
        retries = 1,
        backoff = none,
        hedge(after = 50ms, copies = 3),
        retry_on = judge,
        async { respond(&service, &[down(400), (10, Err(Fault::Rejected)), ok(1)]).await }
    );
    assert_eq!((result.await, service.arrivals()), (Ok(3), vec![0, 50, 5060]));
}

#[tokio::test(start_paused = true)]
async fn the_delay_may_be_absent_at_run_time() {
    #[resilient(retries = 0, hedge = delay)]
    async fn call(service: &Service, delay: Option<Duration>) -> Outcome<u32> {
        respond(service, &[ok(900), ok(1)]).await
    }
    assert_eq!(call(&Service::default(), None).await, Ok(1));
    assert_eq!(call(&Service::default(), Some(Duration::ZERO)).await, Ok(2));
}
