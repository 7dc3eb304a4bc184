//! Dropping the future, panics and `stop_on`

use futures::FutureExt;
use resilience::resilient;
use resilience_tests::{Fault, Outcome, Service, Witness, millis, sendable};
use std::panic::AssertUnwindSafe;
use tokio::time::{Instant, sleep, sleep_until, timeout};

#[resilient(
    backoff = fixed(1s),
    on_failure = |_, _| service.log("failed"),
    on_give_up = |_, _| service.log("gave up"),
)]
async fn upload(service: &Service, lent: Witness, consumed: Witness) -> Outcome {
    let _borrowed = &lent;
    let _owned = consumed;
    sleep(millis(100)).await;
    service.down()
}

async fn cancel_after(time: u64) -> Service {
    let service = Service::default();
    let call = upload(&service, service.witness("lent"), service.witness("consumed"));
    assert!(timeout(millis(time), call).await.is_err());
    sleep(millis(60_000)).await;
    service
}

#[tokio::test(start_paused = true)]
async fn dropping_during_an_attempt_runs_nothing_further() {
    let service = cancel_after(50).await;
    assert_eq!(service.requests(), 0);
    assert_eq!(service.logged(), ["clone consumed", "drop consumed", "drop consumed", "drop lent"]);
}

#[tokio::test(start_paused = true)]
async fn dropping_during_a_wait_runs_nothing_further() {
    let service = cancel_after(500).await;
    assert_eq!(service.requests(), 1);
    let expected = ["clone consumed", "drop consumed", "failed", "drop consumed", "drop lent"];
    assert_eq!(service.logged(), expected);
}

#[tokio::test(start_paused = true)]
async fn the_failure_is_dropped_before_the_wait() {
    #[resilient(backoff = fixed(1s))]
    async fn call(service: &Service) -> Result<(), Witness> {
        Err(service.witness("error"))
    }
    let service = Service::default();
    let mut call = std::pin::pin!(call(&service));
    assert!(futures::poll!(&mut call).is_pending());
    assert_eq!(service.logged(), ["drop error"]);
}

#[tokio::test(start_paused = true)]
async fn a_panic_is_not_retried() {
    #[resilient]
    async fn call(service: &Service) -> Outcome {
        panic!("attempt {}", service.arrive())
    }
    let service = Service::default();
    assert!(AssertUnwindSafe(call(&service)).catch_unwind().await.is_err());
    assert_eq!(service.requests(), 1);
}

#[resilient(
    retries = forever,
    backoff = fixed(1s),
    stop_on = sleep_until(shutdown),
    on_give_up = |_, event| service.log(event.reason),
)]
async fn serve(service: &Service, shutdown: Instant) -> Outcome {
    sleep(millis(500)).await;
    service.down()
}

#[tokio::test(start_paused = true)]
async fn stop_on_ends_a_wait_with_the_last_failure() {
    let service = Service::default();
    let result = sendable(serve(&service, Instant::now() + millis(2200))).await;
    assert_eq!((result, service.clock()), (Err(Fault::Down(2)), 2200));
    assert_eq!(service.logged(), ["stopped"]);
}

#[tokio::test(start_paused = true)]
async fn stop_on_lets_an_attempt_finish() {
    let service = Service::default();
    let result = serve(&service, Instant::now() + millis(100)).await;
    assert_eq!((result, service.clock()), (Err(Fault::Down(1)), 500));
}

#[tokio::test(start_paused = true)]
async fn stop_on_may_borrow_an_argument_uniquely_and_beats_a_zero_wait() {
    #[resilient(retries = 9, backoff = none, stop_on = signal.recv())]
    async fn call(service: &Service, signal: &mut tokio::sync::mpsc::Receiver<()>) -> Outcome {
        service.down()
    }
    let (_, mut closed) = tokio::sync::mpsc::channel(1);
    assert_eq!(call(&Service::default(), &mut closed).await, Err(Fault::Down(1)));
}
