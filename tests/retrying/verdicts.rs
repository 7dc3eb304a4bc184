use resilience::Reason::{Exhausted, NotRetryable, OutOfTime, RetryAfterTooLong};
use resilience::Verdict::{self, After, Busy, Exactly, Fail, Progress, Retry, Stop};
use resilience::resilient;
use resilience_tests::{Fault, Outcome, Service, millis, outage};
use std::time::Duration;

#[tokio::test(start_paused = true)]
async fn stop_and_fail_give_up_and_retry_waits() {
    assert_eq!(outage!(retry_on = |_| Stop), (vec![], NotRetryable));
    assert_eq!(outage!(retry_on = |_| false), (vec![], NotRetryable));
    assert_eq!(outage!(retry_on = |_| Fail), (vec![], NotRetryable));
    assert_eq!(outage!(retry_on = |_| Retry, jitter = none), (vec![100, 200, 400], Exhausted));
    assert_eq!(outage!(retry_on = Fault::may_pass, jitter = none).0, [100, 200, 400]);
}

#[tokio::test(start_paused = true)]
async fn busy_waits_four_times_as_long_within_the_max() {
    assert_eq!(outage!(retry_on = |_| Busy, backoff = exponential(10ms, 100ms)).0, [40, 80, 100]);
    assert_eq!(outage!(retry_on = |_| Busy, backoff = fixed(10ms)).0, [40, 40, 40]);
}

#[tokio::test(start_paused = true)]
async fn after_is_never_sooner_than_the_hint() {
    assert_eq!(outage!(retry_on = |_| After(millis(150)), jitter = none).0, [150, 200, 400]);
    let (waits, _) =
        outage!(retry_on = |_| After(millis(900)), backoff = fixed(100ms), jitter = equal);
    assert!(waits.iter().all(|wait| (950..=1000).contains(wait)), "{waits:?}");
}

#[tokio::test(start_paused = true)]
async fn a_hint_that_is_too_long_gives_up_at_once() {
    assert_eq!(outage!(retry_on = |_| After(millis(60_000))).1, Exhausted);
    assert_eq!(outage!(retry_on = |_| After(millis(60_001))), (vec![], RetryAfterTooLong));
    assert_eq!(
        outage!(retry_on = |_| After(millis(11)), max_retry_after = 10ms).1,
        RetryAfterTooLong
    );
    assert_eq!(
        outage!(retry_on = |_| After(millis(99_000)), max_retry_after = Duration::MAX).1,
        Exhausted
    );
    let patient = outage!(
        retries = forever,
        backoff = none,
        retry_on = |_| After(millis(99_000)),
        max_elapsed = 100s
    );
    assert_eq!(patient, (vec![99_000], OutOfTime));
}

#[tokio::test(start_paused = true)]
async fn exactly_makes_any_schedule() {
    let (waits, _) = outage!(attempt = n, retry_on = |_| Exactly(millis(90_000) / n));
    assert_eq!(waits, [90_000, 45_000, 30_000]);
}

#[tokio::test(start_paused = true)]
async fn progress_restarts_the_count_and_the_backoff() {
    fn judge(fault: &Fault) -> Verdict {
        if *fault == Fault::Down(3) { Progress } else { Retry }
    }
    assert_eq!(outage!(retries = 2, jitter = none, retry_on = judge).0, [100, 200, 100, 200]);
}

#[tokio::test(start_paused = true)]
async fn the_predicate_is_asked_once_for_every_error() {
    #[resilient(retries = 1, retry_on = |fault| { service.log(format!("{fault:?}")); true })]
    async fn call(service: &Service, failures: u32) -> Outcome {
        service.up_after(failures)
    }
    let service = Service::default();
    assert!(call(&service, 2).await.is_err() && call(&service, 2).await.is_ok());
    assert_eq!(service.logged(), ["Down(1)", "Down(2)"]);
}

#[tokio::test(start_paused = true)]
async fn a_predicate_may_take_what_the_error_dereferences_to() {
    #[resilient(retry_on = str::is_empty)]
    async fn call(service: &Service) -> Result<(), String> {
        Err("!".repeat(service.arrive() as usize - 1))
    }
    assert_eq!(call(&Service::default()).await, Err("!".to_owned()));
}

#[tokio::test(start_paused = true)]
async fn retry_if_judges_any_value() {
    #[resilient(retry_if = Option::is_none)]
    async fn ready(service: &Service) -> Option<u32> {
        service.up_after(2).ok()?;
        Some(service.requests())
    }
    assert_eq!(ready(&Service::default()).await, Some(3));

    #[resilient(
        retries = 1,
        retry_if = |reply| *reply == Ok(503),
        on_success = |_| service.log("success"),
        on_give_up = |reply, event| service.log(format!("{reply:?} {}", event.reason)),
    )]
    async fn status(service: &Service, reply: Outcome<u16>) -> Outcome<u16> {
        reply
    }
    let service = Service::default();
    for reply in [Ok(503), Ok(404), Err(Fault::Rejected)] {
        assert_eq!(status(&service, reply.clone()).await, reply);
    }
    assert_eq!(service.logged(), ["Ok(503) exhausted", "success", "Err(Rejected) not_retryable"]);
}
