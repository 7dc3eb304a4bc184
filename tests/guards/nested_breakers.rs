//! Calls inside a probe.

use crate::Ending::{self, Failure, Panic, Success};
use crate::attempt;
use futures::FutureExt;
use resilience::CircuitState::{Closed, HalfOpen, Open};
use resilience::{CircuitBreaker, resilient, retry};
use resilience_tests::{Fault, Outcome, Service, millis};
use std::panic::AssertUnwindSafe;
use std::time::Duration;
use tokio::time::sleep;

const REFUSED: Outcome = Err(Fault::CircuitOpen);

async fn opened_for(time: Duration) -> CircuitBreaker {
    let breaker = CircuitBreaker::new(1, time);
    assert!(attempt(&breaker, 0, Failure).await.is_err());
    breaker
}

async fn half_open() -> CircuitBreaker {
    let breaker = opened_for(millis(1000)).await;
    sleep(millis(1000)).await;
    breaker
}

#[resilient(retries = 0, breaker = breaker)]
async fn around(breaker: &CircuitBreaker, inner: impl Future<Output = Outcome>) -> Outcome {
    inner.await
}

#[tokio::test(start_paused = true)]
async fn they_pass_at_any_depth_and_side_by_side() {
    let (breaker, other) = (half_open().await, half_open().await);
    let both = async {
        tokio::try_join!(attempt(&breaker, 10, Success), attempt(&breaker, 20, Success)).map(drop)
    };
    assert_eq!(around(&breaker, around(&other, around(&breaker, both))).await, Ok(()));
    assert_eq!((breaker.state(), other.state()), (Closed, Closed));
}

#[tokio::test(start_paused = true)]
async fn only_the_probes_own_result_counts() {
    for (nested, own, state) in [(Failure, Success, Closed), (Success, Failure, Open)] {
        let breaker = half_open().await;
        let probe = retry!(retries = 0, breaker = breaker, async {
            assert_eq!(attempt(&breaker, 0, nested).await, nested.outcome());
            assert_eq!(breaker.state(), HalfOpen);
            own.outcome()
        });
        assert_eq!((probe.await, breaker.state()), (own.outcome(), state));
    }
}

#[tokio::test(start_paused = true)]
async fn they_retry_as_often_as_a_closed_breaker_would_let_them() {
    for (failures, expected) in [(2, (Ok(()), Closed)), (50, (Err(Fault::Down(3)), Open))] {
        let (breaker, service) = (CircuitBreaker::new(3, millis(1000)), Service::default());
        futures::future::join_all([(); 3].map(|()| attempt(&breaker, 0, Failure))).await;
        sleep(millis(1000)).await;
        let nested =
            retry!(retries = forever, breaker = breaker, async { service.up_after(failures) });
        assert_eq!((around(&breaker, nested).await, breaker.state()), expected);
    }
}

#[tokio::test(start_paused = true)]
async fn they_pass_in_a_probe_that_has_been_replaced() {
    let breaker = half_open().await;
    let slow = around(&breaker, async {
        sleep(millis(1500)).await;
        attempt(&breaker, 0, Success).await
    });
    let replacement = async {
        sleep(millis(1200)).await;
        attempt(&breaker, 9000, Success).await
    };
    assert_eq!(tokio::join!(slow, replacement), (Ok(()), Ok(())));
}

#[tokio::test(start_paused = true)]
async fn blocking_calls_pass_too() {
    #[resilient(blocking, retries = 0, breaker = breaker)]
    fn nested(breaker: &CircuitBreaker, depth: u32) -> Outcome {
        if depth == 0 { Ok(()) } else { nested(breaker, depth - 1) }
    }
    let breaker = half_open().await;
    assert_eq!((nested(&breaker, 2), breaker.state()), (Ok(()), Closed));
}

#[tokio::test(start_paused = true)]
async fn nothing_outside_the_probe_passes() {
    let breaker = half_open().await;
    let probe = around(&breaker, attempt(&breaker, 10, Success));
    assert_eq!(tokio::join!(biased; probe, attempt(&breaker, 0, Success)), (Ok(()), REFUSED));

    let breaker = half_open().await;
    let panics = AssertUnwindSafe(around(&breaker, async { Ending::outcome(Panic) }));
    assert!(panics.catch_unwind().await.is_err());
    let results =
        tokio::join!(biased; attempt(&breaker, 10, Success), attempt(&breaker, 0, Success));
    assert_eq!(results, (Ok(()), REFUSED));
}

#[tokio::test(start_paused = true)]
async fn a_probe_passes_no_other_breaker_and_none_that_is_forced_open() {
    let (breaker, other) = (half_open().await, opened_for(Duration::MAX).await);
    assert_eq!(around(&breaker, attempt(&other, 0, Success)).await, REFUSED);
    assert_eq!(breaker.state(), Open);

    let breaker = half_open().await;
    let forced = around(&breaker, async {
        breaker.force_open();
        attempt(&breaker, 0, Success).await
    });
    assert_eq!(forced.await, REFUSED);
}

#[tokio::test(start_paused = true)]
async fn two_breakers_whose_probes_call_each_other_both_close() {
    let first = opened_for(millis(1000)).await;
    sleep(millis(500)).await;
    let second = opened_for(millis(1000)).await;
    for _ in 0..20 {
        sleep(millis(100)).await;
        let _ = around(&first, attempt(&second, 0, Success)).await;
        let _ = around(&second, attempt(&first, 0, Success)).await;
    }
    assert_eq!((first.state(), second.state()), (Closed, Closed));
}
