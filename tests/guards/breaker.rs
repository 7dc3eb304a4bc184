use crate::Ending::{Failure, Panic, Rejection, Success};
use crate::attempt;
use futures::FutureExt;
use futures::future::join_all;
use resilience::CircuitState::{Closed, HalfOpen, Open};
use resilience::{CircuitBreaker, Reason, Verdict, resilient};
use resilience_tests::{Fault, Outcome, Service, millis, outage, sendable};
use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tokio::time::{sleep, timeout};

const REFUSED: Outcome = Err(Fault::CircuitOpen);

/// Opened by one failure, for a second.
async fn opened() -> CircuitBreaker {
    let breaker = CircuitBreaker::new(1, millis(1000));
    assert!(attempt(&breaker, 0, Failure).await.is_err());
    breaker
}

async fn half_open() -> CircuitBreaker {
    let breaker = opened().await;
    sleep(millis(1000)).await;
    breaker
}

#[tokio::test(start_paused = true)]
async fn only_failures_in_a_row_open_it() {
    let breaker = CircuitBreaker::new(2, millis(1000));
    for ending in [Failure, Success, Failure, Rejection, Failure, Failure] {
        assert_eq!(breaker.state(), Closed);
        assert_eq!(attempt(&breaker, 0, ending).await, ending.outcome());
    }
    assert_eq!((breaker.state(), attempt(&breaker, 0, Success).await), (Open, REFUSED));
}

#[tokio::test(start_paused = true)]
async fn it_follows_the_paused_clock() {
    let breaker = opened().await;
    sleep(millis(999)).await;
    assert_eq!(breaker.state(), Open);
    sleep(millis(1)).await;
    assert_eq!(breaker.state(), HalfOpen);
}

#[tokio::test(start_paused = true)]
async fn half_open_lets_exactly_one_probe_through() {
    let breaker = half_open().await;
    let results = join_all((0..10).map(|_| attempt(&breaker, 10, Success))).await;
    assert_eq!(results, [vec![Ok(())], vec![REFUSED; 9]].concat());
    assert_eq!(breaker.state(), Closed);
}

#[tokio::test(start_paused = true)]
async fn a_failed_probe_reopens_it_and_a_rejected_one_closes_it() {
    let breaker = half_open().await;
    assert_eq!((attempt(&breaker, 0, Failure).await, breaker.state()), (Failure.outcome(), Open));
    sleep(millis(1000)).await;
    assert_eq!(
        (attempt(&breaker, 0, Rejection).await, breaker.state()),
        (Rejection.outcome(), Closed)
    );
}

#[tokio::test(start_paused = true)]
async fn a_probe_that_is_dropped_or_panics_frees_its_place_at_once() {
    let breaker = half_open().await;
    assert!(timeout(millis(1), attempt(&breaker, 10, Success)).await.is_err());
    let mut panicking =
        std::pin::pin!(AssertUnwindSafe(attempt(&breaker, 0, Panic)).catch_unwind());
    assert!((&mut panicking).await.is_err());
    assert_eq!(attempt(&breaker, 0, Success).await, Ok(()));
}

#[tokio::test(start_paused = true)]
async fn a_probe_that_meets_its_deadline_frees_its_place_before_the_fallback() {
    #[resilient(
        retries = 0,
        breaker = breaker,
        deadline = 1ms,
        fallback = async |_, _| attempt(breaker, 0, Success).await,
    )]
    async fn late(breaker: &CircuitBreaker) -> Outcome {
        std::future::pending().await
    }
    assert_eq!(late(&half_open().await).await, Ok(()));
}

#[tokio::test(start_paused = true)]
async fn a_probe_that_hangs_is_replaced_after_open_for() {
    let breaker = half_open().await;
    let mut hanging = std::pin::pin!(attempt(&breaker, 3_600_000, Success));
    assert!(timeout(millis(999), &mut hanging).await.is_err());
    assert_eq!(attempt(&breaker, 0, Success).await, REFUSED);
    sleep(millis(1)).await;
    assert_eq!((attempt(&breaker, 0, Success).await, breaker.state()), (Ok(()), Closed));
}

#[tokio::test(start_paused = true)]
async fn a_late_result_neither_closes_it_nor_restarts_its_timer() {
    let breaker = CircuitBreaker::new(1, millis(1000));
    join_all(
        [(0, Failure), (200, Success), (500, Failure)]
            .map(|(time, ending)| attempt(&breaker, time + 1, ending)),
    )
    .await;
    assert_eq!(breaker.state(), Open);
    sleep(millis(500)).await;
    assert_eq!(breaker.state(), HalfOpen);
}

#[tokio::test(start_paused = true)]
async fn a_call_that_opens_it_returns_its_own_error_without_waiting() {
    let gave_up = outage!(retries = 9, backoff = fixed(1h), breaker(failures = 3, open_for = 1s));
    assert_eq!(gave_up, (vec![3_600_000; 2], Reason::CircuitOpen));
    assert_eq!(
        outage!(retries = 9, breaker(failures = 1_u8.pow(1), open_for = Duration::ZERO)).0,
        [0; 0]
    );
}

#[resilient(retries = 9, backoff = fixed(1s), breaker = breaker)]
async fn slow_failure(breaker: &CircuitBreaker, service: &Service) -> Outcome {
    sleep(millis(10)).await;
    service.down()
}

#[tokio::test(start_paused = true)]
async fn opened_by_another_call_it_stops_this_one() {
    let open_at = async |breaker: &CircuitBreaker, time| {
        sleep(millis(time)).await;
        breaker.force_open();
    };
    let (breaker, service) = (CircuitBreaker::new(9, millis(1)), Service::default());
    let (during_attempt, ()) = tokio::join!(slow_failure(&breaker, &service), open_at(&breaker, 5));
    assert_eq!((during_attempt, service.clock()), (Err(Fault::Down(1)), 10));

    breaker.reset();
    let (during_wait, ()) = tokio::join!(slow_failure(&breaker, &service), open_at(&breaker, 50));
    assert_eq!((during_wait, service.requests()), (REFUSED, 2));
}

#[tokio::test(start_paused = true)]
async fn force_open_holds_until_reset() {
    let breaker = CircuitBreaker::new(1, millis(1000));
    breaker.force_open();
    sleep(millis(5000)).await;
    assert_eq!(attempt(&breaker, 0, Success).await, REFUSED);
    breaker.reset();
    assert_eq!(attempt(&breaker, 0, Success).await, Ok(()));
}

#[tokio::test(start_paused = true)]
async fn every_verdict_but_stop_and_progress_counts_against_it() {
    use Verdict::{After, Busy, Exactly, Fail, Progress, Retry, Stop};
    #[resilient(retries = 0, breaker = breaker, retry_on = |_| verdict)]
    async fn judged(breaker: &CircuitBreaker, verdict: Verdict) -> Outcome {
        Err(Fault::Rejected)
    }
    for verdict in [Stop, Progress, Fail, Retry, Busy, After(millis(1)), Exactly(millis(1))] {
        let breaker = CircuitBreaker::new(1, Duration::MAX);
        assert!(judged(&breaker, verdict).await.is_err());
        assert_eq!(breaker.state() == Closed, matches!(verdict, Stop | Progress), "{verdict:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_timeout_counts_against_it_and_a_deadline_counts_neither_way() {
    #[resilient(
        retries = 0,
        breaker = breaker,
        timeout = 1s,
        deadline = deadline,
        retry_on = |_| false,
    )]
    async fn hang(breaker: &CircuitBreaker, deadline: Option<Duration>) -> Outcome {
        std::future::pending().await
    }
    let breaker = CircuitBreaker::new(2, Duration::MAX);
    assert_eq!(hang(&breaker, None).await, Err(Fault::TimedOut));
    assert_eq!(hang(&breaker, Some(millis(1))).await, Err(Fault::DeadlineExceeded));
    assert_eq!(breaker.state(), Closed);
    assert_eq!((hang(&breaker, None).await, breaker.state()), (Err(Fault::TimedOut), Open));
}

#[tokio::test(start_paused = true)]
async fn on_circuit_sees_each_change_and_a_refused_call_runs_no_attempt() {
    #[resilient(
        retries = 0,
        breaker(failures = 1, open_for = 1s),
        on_attempt = |_| service.log("attempt"),
        on_circuit = |event| service.log(format!("{} {}", event.name, event.state)),
        on_give_up = |_, event| service.log(format!("{} {}", event.reason, event.attempt)),
    )]
    async fn call(service: &Service) -> Outcome {
        service.up_after(1)
    }
    let service = Service::default();
    assert!(call(&service).await.is_err() && call(&service).await.is_err());
    assert_eq!(service.logged(), ["attempt", "call open", "exhausted 1", "circuit_open 0"]);
    sleep(millis(1000)).await;
    assert!(call(&service).await.is_ok());
    assert_eq!(service.logged()[4..], ["call half_open", "attempt", "call closed"]);
}

#[tokio::test(start_paused = true)]
async fn it_may_live_in_a_map_or_behind_a_lock() {
    #[derive(Default)]
    struct Hosts(HashMap<String, CircuitBreaker>);
    impl Hosts {
        #[resilient(
            retries = 0,
            breaker = self.0.entry(host.clone()).or_insert_with(|| CircuitBreaker::new(1, Duration::MAX)),
        )]
        async fn call(&mut self, host: String) -> Result<(), String> {
            self.0.shrink_to_fit();
            Err(host)
        }
    }
    let mut hosts = Hosts::default();
    assert_eq!(sendable(hosts.call("a".into())).await.unwrap_err(), "a");
    assert_eq!(hosts.call("b".into()).await.unwrap_err(), "b");
    assert!(hosts.call("a".into()).await.unwrap_err().contains("is open"));

    #[resilient(retries = 9, breaker = shared.lock().unwrap())]
    async fn locked(shared: &Mutex<Arc<CircuitBreaker>>, service: &Service) -> Outcome {
        assert!(shared.try_lock().is_ok());
        service.down()
    }
    let shared = Mutex::new(Arc::new(CircuitBreaker::new(2, Duration::MAX)));
    assert_eq!(sendable(locked(&shared, &Service::default())).await, Err(Fault::Down(2)));
}

#[tokio::test(start_paused = true)]
async fn a_result_is_never_booked_on_another_breaker() {
    #[resilient(retries = 0, breaker = breaker)]
    async fn swap(breaker: &mut CircuitBreaker) -> Outcome {
        *breaker = CircuitBreaker::new(1, Duration::MAX);
        attempt(breaker, 0, Success).await?;
        Failure.outcome()
    }
    let mut breaker = CircuitBreaker::new(1, Duration::MAX);
    assert_eq!((swap(&mut breaker).await, breaker.state()), (Failure.outcome(), Closed));
}
