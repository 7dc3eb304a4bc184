use crate::Ending::{self, Failure, Success};
use crate::attempt;
use resilience::CircuitState::{Closed, Open};
use resilience::{CircuitBreaker, CircuitState, resilient};
use resilience_tests::{Fault, Outcome, millis};
use std::time::Duration;
use tokio::time::sleep;

/// The state after attempts that each take a given number of milliseconds.
async fn after(rate: f64, window: Duration, attempts: &[(u64, Ending)]) -> CircuitState {
    let breaker = CircuitBreaker::new(u32::MAX, Duration::MAX).failure_rate(rate, 4, window);
    for &(time, ending) in attempts {
        assert_eq!(attempt(&breaker, time, ending).await, ending.outcome());
    }
    breaker.state()
}

const WINDOW: Duration = millis(10_000);

#[tokio::test(start_paused = true)]
async fn it_waits_for_enough_attempts_and_opens_even_if_a_success_is_the_last() {
    assert_eq!(after(0.5, WINDOW, &[(0, Failure); 3]).await, Closed);
    let attempts = [Failure, Failure, Success, Success].map(|ending| (0, ending));
    assert_eq!(after(0.5, WINDOW, &attempts).await, Open);
    assert_eq!(after(0.51, WINDOW, &attempts).await, Closed);
}

#[tokio::test(start_paused = true)]
async fn old_results_slide_out_one_by_one() {
    assert_eq!(after(0.5, WINDOW, &[(4000, Failure); 20]).await, Closed);

    // A window that started afresh every ten seconds would part these failures.
    let straddling = [(0, Success), (9000, Failure), (0, Failure), (2000, Failure), (0, Failure)];
    assert_eq!(after(1.0, WINDOW, &straddling).await, Open);
}

#[tokio::test(start_paused = true)]
async fn odd_settings_are_clamped() {
    assert_eq!(after(-1.0, WINDOW, &[(0, Success); 9]).await, Closed);
    assert_eq!(after(7.0, Duration::MAX, &[(9, Failure); 4]).await, Open);
    assert_eq!(after(f64::NAN, WINDOW, &[(0, Failure); 4]).await, Open);
    assert_eq!(after(0.5, Duration::ZERO, &[(1, Failure); 9]).await, Closed);
}

#[tokio::test(start_paused = true)]
async fn a_window_that_is_not_written_stretches_for_one_caller_of_a_service_that_mostly_hangs() {
    #[resilient(retries = 0, timeout = 10s, breaker(failure_rate = 50%, open_for = 1min))]
    async fn call(hangs: bool) -> Outcome {
        sleep(millis(if hangs { 99_000 } else { 5 })).await;
        Ok(())
    }
    // Quick attempts leave it at ten seconds, so these are forgotten.
    for _ in 0..30 {
        assert_eq!(call(false).await, Ok(()));
    }
    sleep(WINDOW).await;
    for number in 0..20 {
        assert_ne!(call(number % 3 > 0).await, Err(Fault::CircuitOpen), "{number}");
        sleep(millis(2000)).await;
    }
    assert_eq!(call(false).await, Err(Fault::CircuitOpen));
}
