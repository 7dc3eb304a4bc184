//! `cancel_on`

use resilience::{CircuitBreaker, CircuitState, ConcurrencyLimit, Error, resilient, retry};
use resilience_tests::{Fault, Outcome, Service, millis, sendable};
use std::future::{pending, ready};
use std::io;
use tokio::time::sleep;

#[resilient(
    retries = forever,
    backoff = fixed(1s),
    cancel_on = sleep(millis(after)),
    on_give_up = |_, event| service.log(event.reason),
)]
async fn call(service: &Service, after: u64) -> Outcome {
    service.arrive();
    sleep(millis(500)).await;
    Err(Fault::Down(0))
}

#[tokio::test(start_paused = true)]
async fn it_ends_an_attempt_or_a_wait_at_once() {
    for (after, requests) in [(200, 1), (700, 1), (1500, 1), (1600, 2)] {
        let service = Service::default();
        assert_eq!(sendable(call(&service, after)).await, Err(Fault::Cancelled));
        assert_eq!((service.clock(), service.requests()), (after, requests));
        assert_eq!(service.logged(), ["stopped"]);
    }
}

#[tokio::test(start_paused = true)]
async fn nothing_runs_if_it_is_already_ready() {
    let service = Service::default();
    let call = retry!(
        retries = 1,
        cancel_on = ready(()),
        on_attempt = |_| service.log("attempt"),
        async {
            service.log("body");
            io::Result::Ok(())
        }
    );
    let error = call.await.unwrap_err();
    assert_eq!((error.kind(), service.logged()), (io::ErrorKind::Other, vec![]));
    assert!(matches!(error.downcast(), Ok(Error::Cancelled { attempts: 0, .. })));
}

#[tokio::test(start_paused = true)]
async fn a_result_that_is_ready_wins_a_tie() {
    let call = retry!(retries = 0, cancel_on = sleep(millis(100)), async {
        sleep(millis(100)).await;
        Outcome::Ok(())
    });
    assert_eq!(call.await, Ok(()));
}

#[tokio::test(start_paused = true)]
async fn it_ends_a_wait_in_the_queue_and_blames_no_one() {
    #[resilient(retries = 1, cancel_on = sleep(millis(after)), concurrency = slots, breaker = breaker)]
    async fn call(slots: &ConcurrencyLimit, breaker: &CircuitBreaker, after: u64) -> Outcome {
        pending().await
    }
    let (slots, breaker) = (ConcurrencyLimit::new(1), CircuitBreaker::new(1, millis(9000)));
    let service = Service::default();
    let waiter = async { (call(&slots, &breaker, 100).await, service.clock(), slots.waiting()) };
    let ended = tokio::join!(call(&slots, &breaker, 900), waiter);
    assert_eq!(ended, (Err(Fault::Cancelled), (Err(Fault::Cancelled), 100, 0)));
    assert_eq!((slots.in_flight(), breaker.state()), (0, CircuitState::Closed));
}

#[tokio::test(start_paused = true)]
async fn the_signal_may_be_an_argument_or_borrow_one() {
    #[resilient(retries = 1, cancel_on = signal)]
    async fn owned(signal: tokio::sync::oneshot::Receiver<()>) -> Outcome {
        pending().await
    }
    #[resilient(retries = 1, cancel_on = signal.recv())]
    async fn borrowed(
        signal: &mut tokio::sync::mpsc::Receiver<()>,
        text: String,
    ) -> Outcome<String> {
        Ok(text)
    }
    #[resilient(retries = 1, cancel_on = signal.notified())]
    async fn shared(signal: std::sync::Arc<tokio::sync::Notify>) -> Outcome {
        signal.notify_one();
        pending().await
    }
    let closed = tokio::sync::oneshot::channel().1;
    assert_eq!(sendable(owned(closed)).await, Err(Fault::Cancelled));
    let (_open, mut signal) = tokio::sync::mpsc::channel(1);
    assert_eq!(sendable(borrowed(&mut signal, "text".into())).await.unwrap(), "text");
    assert_eq!(sendable(shared(Default::default())).await, Err(Fault::Cancelled));
}
