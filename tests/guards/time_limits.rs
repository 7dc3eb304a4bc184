//! `timeout` and `deadline`

use resilience::{Reason, Verdict, resilient};
use resilience_tests::{Fault, Outcome, Service, millis, outage};
use std::time::Duration;

#[resilient(
    retries = 2,
    backoff = fixed(1s),
    timeout = timeout,
    deadline = deadline,
    retry_on = |fault| { service.log(format!("judged {fault:?}")); true },
    on_give_up = |_, event| service.log(event.reason),
)]
async fn hang(service: &Service, timeout: Option<Duration>, deadline: Option<Duration>) -> Outcome {
    let _running = service.witness("attempt");
    service.hang().await
}

#[tokio::test(start_paused = true)]
async fn a_timeout_drops_the_attempt_and_is_judged() {
    let service = Service::default();
    assert_eq!(hang(&service, Some(millis(200)), None).await, Err(Fault::TimedOut));
    assert_eq!((service.waits(), service.clock()), (vec![1200, 1200], 2600));
    assert_eq!(service.logged()[4..], ["drop attempt", "judged TimedOut", "exhausted"]);
}

#[tokio::test(start_paused = true)]
async fn a_deadline_drops_the_attempt_and_is_not_judged() {
    for timeout in [None, Some(millis(500)), Some(Duration::MAX)] {
        let service = Service::default();
        let result = hang(&service, timeout, Some(millis(500))).await;
        assert_eq!((result, service.clock()), (Err(Fault::DeadlineExceeded), 500));
        assert_eq!(service.logged(), ["drop attempt", "out_of_time"]);
    }
}

#[tokio::test(start_paused = true)]
async fn no_wait_reaches_the_deadline() {
    assert_eq!(
        outage!(retries = 9, backoff = fixed(1s), deadline = 3s),
        (vec![1000; 2], Reason::OutOfTime)
    );
    let hinted = outage!(retries = 9, deadline = 3s, retry_on = |_| Verdict::After(millis(3000)));
    assert_eq!(hinted, (vec![], Reason::OutOfTime));
}

#[tokio::test(start_paused = true)]
async fn the_longest_durations_mean_no_limit() {
    let service = Service::default();
    for limit in [Duration::MAX, Duration::MAX / 2] {
        let call = hang(&service, Some(limit), Some(limit));
        assert!(tokio::time::timeout(millis(86_400_000), call).await.is_err());
    }
    assert_eq!(
        outage!(retries = 1, timeout = Duration::MAX, deadline = Duration::MAX).1,
        Reason::Exhausted
    );
}

#[tokio::test(start_paused = true)]
async fn a_result_that_is_ready_beats_the_limit() {
    #[resilient(retries = 0, timeout = 1s)]
    async fn just_in_time() -> Outcome {
        tokio::time::sleep(millis(1000)).await;
        Ok(())
    }
    assert_eq!(just_in_time().await, Ok(()));
}

#[tokio::test]
async fn an_attempt_that_is_always_busy_still_times_out() {
    #[resilient(retries = 0, timeout = 10ms)]
    async fn spin() -> Outcome {
        loop {
            tokio::task::consume_budget().await;
        }
    }
    assert_eq!(spin().await, Err(Fault::TimedOut));
}
