//! A breaker that counts slow attempts.

use super::{Ending, attempt};
use resilience::{CircuitBreaker, CircuitState, resilient, retry};
use resilience_tests::{Fault, Outcome, Service, millis};
use tokio::time::{sleep, timeout};

const fn breaker() -> CircuitBreaker {
    CircuitBreaker::new(1, millis(1000)).slow(millis(100))
}

#[tokio::test(start_paused = true)]
async fn a_slow_response_reaches_the_caller_and_counts_as_a_failure() {
    for (time, state) in [(99, CircuitState::Closed), (100, CircuitState::Open)] {
        for ending in [Ending::Success, Ending::Rejection] {
            let breaker = breaker();
            assert_eq!(attempt(&breaker, time, ending).await, ending.outcome());
            assert_eq!(breaker.state(), state);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn an_attempt_that_is_dropped_or_cut_counts_only_if_it_was_slow() {
    for (time, state) in [(99, CircuitState::Closed), (100, CircuitState::Open)] {
        let (dropped, cut, service) = (breaker(), breaker(), Service::default());
        assert!(timeout(millis(time), attempt(&dropped, 5000, Ending::Success)).await.is_err());
        let call = retry!(retries = 0, deadline = millis(time), breaker = cut, async {
            service.hang::<Outcome>().await
        });
        assert_eq!(call.await, Err(Fault::DeadlineExceeded));
        assert_eq!([dropped.state(), cut.state()], [state; 2]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_slow_probe_reopens_and_a_quick_one_closes() {
    let breaker = breaker();
    for (time, state) in
        [(100, CircuitState::Open), (100, CircuitState::Open), (5, CircuitState::Closed)]
    {
        assert_eq!(attempt(&breaker, time, Ending::Success).await, Ok(()));
        assert_eq!(breaker.state(), state);
        sleep(millis(1000)).await;
    }
}

#[tokio::test(start_paused = true)]
async fn the_attribute_takes_slow_and_a_failure_rate() {
    #[resilient(
        retries = 0,
        breaker(failure_rate = 50%, min_attempts = 4, window = 1min, slow = 10ms, open_for = 1h)
    )]
    async fn call(time: u64) -> Outcome {
        sleep(millis(time)).await;
        Ok(())
    }
    for time in [10, 0, 0, 10] {
        assert_eq!(call(time).await, Ok(()));
    }
    assert_eq!(call(0).await, Err(Fault::CircuitOpen));
}
