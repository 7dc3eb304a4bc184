use crate::Ending::{self, Failure, Success};
use crate::attempt;
use resilience::CircuitState::{Closed, Open};
use resilience::{CircuitBreaker, CircuitState};
use resilience_tests::millis;
use std::time::Duration;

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
